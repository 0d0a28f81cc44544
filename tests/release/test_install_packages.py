"""tools/install-packages, with only mocks on its path for apt-get and the like."""

import shutil
import subprocess

import pytest
from running import ROOT

# Like the real one, it installs all or nothing, and removes what is in the way unless told not to.
# A file in installed/, unknown/ or conflicting/ says that of the package with its name.
APT_GET = """
if [ "$1" = update ]; then
    [ ! -e offline ]
    exit
fi
shift
packages=()
for word in "$@"; do
    [[ $word == -* ]] || packages+=("$word")
done
for package in "${packages[@]}"; do
    if [ -e "unknown/$package" ]; then
        echo "E: Unable to locate package $package" >&2
        exit 100
    elif [ -e "conflicting/$package" ] && [[ " $* " == *" --no-remove "* ]]; then
        echo "E: Packages need to be removed but remove is disabled." >&2
        exit 100
    fi
done
for package in "${packages[@]}"; do
    [ ! -e "conflicting/$package" ] || : >removed
    : >"installed/$package"
done
"""
MOCKS = {
    "apt-get": APT_GET,
    "dpkg-query": '[ -e "installed/${*: -1}" ] && echo -n installed',
    "id": "echo 1000",
    "sudo": 'exec "$@"',
}


@pytest.fixture
def system(tmp_path):
    for name in ("bin", "installed", "unknown", "conflicting"):
        (tmp_path / name).mkdir()
    for name in ("bash", "env", "uname"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    for name, script in MOCKS.items():
        path = tmp_path / "bin" / name
        path.write_text(f"#!/usr/bin/env bash\n{script}\n")
        path.chmod(0o755)
    return tmp_path


def install(system, *groups, status=0):
    """Returns the messages."""
    command = [ROOT / "tools/install-packages", *groups]
    environment = {"PATH": system / "bin"}
    done = subprocess.run(command, cwd=system, env=environment, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    assert not (system / "removed").exists()
    return done.stderr


def installed(system):
    return {path.name for path in (system / "installed").iterdir()}


def test_a_second_run_has_nothing_to_do(system):
    install(system, "build", "test", "release")
    assert {"cmake", "libopenvdb-dev", "python3-pytest", "gcc-11"} <= installed(system)
    assert install(system, "build", "test", "release") == ""


def test_the_core_is_what_the_library_needs_of_the_build(system):
    install(system, "core")
    core = installed(system)
    assert {"cmake", "libhwloc-dev"} <= core and "libopenmpi-dev" not in core
    for package in core:
        (system / "installed" / package).unlink()
    install(system, "build")
    assert core < installed(system)


@pytest.mark.parametrize("trouble", ["unknown", "conflicting"])
def test_an_optional_package_that_cannot_be_had_is_left_out(trouble, system):
    (system / trouble / "libimath-dev").touch()
    assert "without libimath-dev" in install(system, "build")
    assert "libimath-dev" not in installed(system)
    assert {"cmake", "libsdl2-dev", "libtbb-dev"} <= installed(system)


@pytest.mark.parametrize("trouble", ["unknown", "conflicting"])
def test_a_required_package_that_cannot_be_had_is_an_error(trouble, system):
    (system / trouble / "libpng-dev").touch()
    messages = install(system, "build", status=1)
    assert "E: " in messages
    assert "Flue needs" in messages


def test_lists_that_cannot_be_updated_stop_nothing(system):
    (system / "offline").touch()
    install(system, "build")
    assert "cmake" in installed(system)
    (system / "installed/libsdl2-dev").unlink()
    assert "without these optional ones: libsdl2-dev" in install(system, "build")
