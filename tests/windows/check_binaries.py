"""What the zip holds, what its binaries need, and that programs can link the library."""

import re
import subprocess

import pytest
from running import BIN, ROOT

RUNTIME = {"kernel32.dll", "msvcrt.dll"}
FOR_WINDOWING = "advapi32 gdi32 imm32 ole32 oleaut32 setupapi user32 version winmm".split()
ALLOWED_IMPORTS = {
    "flue.dll": RUNTIME,
    "flue.exe": RUNTIME | {"flue.dll", "shell32.dll"},
    "flue-view.exe": RUNTIME | {"flue.dll", "shell32.dll", *(f"{n}.dll" for n in FOR_WINDOWING)},
}

# It has no C runtime, since Microsoft's is not here.
BARE_CLIENT = """
#include <flue/flue.h>
int _fltused; /* which the runtime would define */
int mainCRTStartup(void) {
    flue_grid grid;
    flue_host host;
    flue_sim *sim = 0;
    flue_grid_init(&grid);
    flue_host_init(&host);
    grid.cells[0] = grid.cells[1] = 16;
    host.threads = 1;
    return flue_create(&grid, 0, &host, &sim, 0) || flue_step(sim, 0.1, 0) ? 1 : 42;
}
"""


def headers_of(binary):
    return subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", binary], text=True)


@pytest.mark.parametrize("name", ALLOWED_IMPORTS)
def test_a_binary_needs_only_what_windows_has(windows, name):
    found = re.findall(r"DLL Name: (\S+)", headers_of(windows.folder / "bin" / name))
    assert RUNTIME <= {library.lower() for library in found} <= ALLOWED_IMPORTS[name]


def test_the_library_exports_the_api_and_nothing_else(windows):
    table = headers_of(windows.folder / "bin/flue.dll").partition("[Ordinal/Name Pointer] Table")[2]
    exports = re.findall(r"\] (\S+)", table.partition("\n\n")[0])
    assert sorted(exports) == sorted((ROOT / "tests/release/symbols.txt").read_text().split())


def test_everything_that_is_linked_has_its_licence(windows):
    names = "flue libsdl2 libpng1.6 zlib freetype mingw-w64 libgcc dejavu".split()
    for name in names:
        assert "opyright" in (windows.folder / f"licences/{name}.txt").read_text()


@pytest.mark.parametrize("release", ["v1", "v1.1"])
def test_a_released_client_prints_what_it_does_natively(windows, tmp_path, release):
    source = ROOT / "tests/release" / release / "client.c"
    libraries = BIN.parent / "lib"
    native = ["cc", source, "-o", tmp_path / "client", f"-L{libraries}", f"-Wl,-rpath,{libraries}"]
    subprocess.run([*native, f"-I{source.parent}", "-lflue", "-lm"], check=True)
    expected = subprocess.check_output([tmp_path / "client"], text=True).split()
    windows.compile(source, tmp_path / "client.exe", f"-I{source.parent}", "-lflue")
    done = windows.run(tmp_path / "client.exe", cwd=windows.folder / "bin")
    assert expected
    assert done.stdout.split() == expected


def test_a_program_with_microsoft_s_conventions_links_the_library(windows, tmp_path):
    (tmp_path / "client.c").write_text(BARE_CLIENT)
    command = "clang --target=x86_64-pc-windows-msvc -fuse-ld=lld -ffreestanding -nostdlib".split()
    command += ["-Werror", f"-I{windows.folder}/include", "-Wl,-subsystem:console", "client.c"]
    subprocess.run([*command, windows.folder / "lib/flue.lib"], cwd=tmp_path, check=True)
    windows.run(tmp_path / "a.exe", cwd=windows.folder / "bin", status=42)
