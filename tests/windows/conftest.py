"""The unpacked zip, and a Wine of its own in which to run it."""

import json
import os
import subprocess
import zipfile
from pathlib import Path

import pytest
from running import ROOT, sets, virtual_display

WINE_SETTINGS = {
    "WINEPREFIX": str(ROOT / "build-windows/wine"),
    "WINEARCH": "win64",
    "WINEDEBUG": "-all",
    # Without these Wine would offer to download Mono and Gecko, and add to the user's menus.
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
    "LC_ALL": "C.UTF-8",  # by which it reads the names of files
}


class Windows:
    def __init__(self, folder, environment):
        self.folder = folder
        self.environment = environment

    def start(self, program, *words, **options):
        """`program` is one of the zip's, or an absolute path. The options go to Popen."""
        command = ["wine", self.folder / "bin" / program, *map(str, words)]
        environment = self.environment | options.pop("env", {})
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, env=environment, encoding="utf-8", **pipes, **options)

    def run(self, program, *words, status=0, **options):
        with self.start(program, *words, **options) as process:
            try:
                output, errors = process.communicate(timeout=300)
            finally:
                process.kill()
        assert process.returncode == status, errors
        return subprocess.CompletedProcess(words, status, output, errors)

    def flue(self, *words, **options):
        return self.run("flue.exe", *words, **options)

    def result(self, scene, keys="", *words, **options):
        """As the native result()."""
        done = self.flue("run", scene, "--json", "--write=none", *sets(keys), *words, **options)
        return json.loads(done.stdout)

    @staticmethod
    def path(path):
        """An absolute path as a user of Windows would type it."""
        return "Z:" + str(path).replace("/", "\\")

    def compile(self, source, program, *flags):
        """Builds a C file with MinGW, against nothing of Flue but the zip."""
        command = ["x86_64-w64-mingw32-gcc-posix", source, "-o", program, *flags]
        subprocess.run([*command, f"-I{self.folder}/include", f"-L{self.folder}/lib"], check=True)


@pytest.fixture(scope="session")
def display():
    yield from virtual_display()


@pytest.fixture(scope="session")
def windows(tmp_path_factory, display):
    """The zip lies where a user with a name outside the code page would have put it."""
    archive = Path(os.environ["FLUE_ZIP"])
    downloads = tmp_path_factory.mktemp("user") / "Téléchargements 下载"
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(downloads)
    environment = os.environ | WINE_SETTINGS | {"DISPLAY": display}
    environment.pop("WINEPATH", None)
    Path(environment["WINEPREFIX"]).mkdir(parents=True, exist_ok=True)
    # Wine's services start here, and stay, so that they hold none of the tests' pipes open.
    quiet = {"env": environment, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run(["wineserver", "--persistent"], check=True, **quiet)
    try:
        subprocess.run(["wine", "wineboot"], check=True, **quiet)
        yield Windows(downloads / archive.stem, environment)
    finally:
        subprocess.run(["wineserver", "--kill"], **quiet)  # which ends only this prefix's programs
