"""An optional part that cannot be built is left out with a message, and so are its tests."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from running import ROOT

# Each part's name in the message, one of its headers, and a file that only it compiles.
PARTS = [
    ("OpenVDB", "openvdb/tools/Interpolation.h", "vdb.cpp"),
    ("Assimp", "assimp/scene.h", "assimp.cpp"),
    ("SDL2", "SDL.h", "window.c"),
    ("Google Benchmark", "benchmark/benchmark.h", "adapter.cpp"),
    ("MPI", "mpi.h", "ending.c"),
    ("hwloc", "hwloc.h", None),
    ("OpenEXR", "openexr.h", None),
    ("libpng", "png.h", None),
]
LIBRARIES = ["openvdb", "assimp", "benchmark", "fftw3f_omp", "HYPRE", "OpenEXRCore"]
PACKAGES = ["tbb", "Imath", "sdl2", "hwloc", "fftw3f", "mpi-c", "ompi-c"]

# What the trial programs call. All other headers are empty.
WORKING_HEADERS = {
    "openvdb/openvdb.h": "namespace openvdb { inline void initialize() {} }",
    "assimp/Importer.hpp": "namespace Assimp { struct Importer {}; }",
    "SDL.h": "static void SDL_Quit(void) {}",
    "benchmark/benchmark.h": "namespace benchmark { inline void Shutdown() {} }",
    "hwloc.h": "static void hwloc_get_api_version(void) {}",
    "openexr.h": "static void exr_finish(void *context) {}",
    "png.h": "static void png_access_version_number(void) {}",
    "fftw3.h": "static void fftwf_init_threads(void) {}",
    "HYPRE_struct_ls.h": "static void HYPRE_Finalize(void) {}",
    "HYPRE.h": "",
    "mpi.h": "static void MPI_Finalize(void) {}",
}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text + "\n")


class MockSystem:
    """A prefix with a mock of each optional library, which comes before the real ones."""

    def __init__(self, folder):
        self.prefix = folder / "prefix"
        self.build = folder / "build"
        for source in [*ROOT.glob("tools/lib/formats/*"), *ROOT.glob("tools/importer/*")]:
            for line in source.read_text().splitlines():
                if line.startswith(("#include <openvdb/", "#include <tbb/", "#include <assimp/")):
                    self.set_header(line.split("<")[1].split(">")[0], "")
        for header, text in WORKING_HEADERS.items():
            self.set_header(header, text)
        for name in LIBRARIES:
            write(self.prefix / f"lib/lib{name}.a", "!<arch>")
        for name in PACKAGES:
            text = (
                f"Name: {name}\nDescription: a mock\nVersion: 99\nCflags: -I{self.prefix}/include"
            )
            write(self.prefix / f"lib/pkgconfig/{name}.pc", text)

    def set_header(self, name, text):
        write(self.prefix / "include" / name, text)

    def configure(self, **environment):
        """Returns what CMake says even if its ordinary output is discarded."""
        command = ["cmake", "-S", ROOT, "-B", self.build, f"-DCMAKE_PREFIX_PATH={self.prefix}"]
        environment = os.environ | {"PKG_CONFIG_PATH": self.prefix / "lib/pkgconfig"} | environment
        done = subprocess.run(command, capture_output=True, text=True, env=environment)
        assert done.returncode == 0, done.stderr
        return done.stderr

    def commands(self):
        """The command that compiles each file, by its name."""
        entries = json.loads((self.build / "compile_commands.json").read_text())
        commands = {}
        for entry in entries:
            files = [entry["file"]]
            if "/Unity/" in entry["file"]:  # which includes the real ones
                files = re.findall('#include "(.*)"', Path(entry["file"]).read_text())
            commands |= {Path(file).name: entry["command"] for file in files}
        return commands

    def skipped_tests(self):
        command = ["ctest", "--test-dir", self.build, "--show-only"]
        lines = subprocess.check_output(command, text=True).splitlines()
        return {line.split()[-2] for line in lines if line.endswith("(Disabled)")}


@pytest.fixture
def system(tmp_path):
    return MockSystem(tmp_path)


def test_a_part_that_cannot_be_built_is_left_out_until_it_is_repaired(system):
    for _, header, _ in PARTS:
        system.set_header(header, f"#error {header} is broken")
    messages = system.configure(CXX=system.prefix / "no-compiler")
    assert messages.count("there is no working C++ compiler") == 3
    assert not any(name.endswith(".cpp") for name in system.commands())
    assert "run.c" in system.commands()

    messages = system.configure()
    for name, header, source in PARTS:
        assert f"building without {name}, " in messages
        assert f"{header} is broken" in messages
        assert source not in system.commands()
    assert "FLUE_HAVE_HWLOC" not in system.commands()["topology.c"]
    assert "FLUE_HAVE_PNG" not in system.commands()["png.c"]
    assert "FLUE_HAVE_OPENEXR" not in system.commands()["exr.c"]
    skipped = system.skipped_tests()
    assert {"viewer/test_window.py", "bench/test_bench.py"} <= skipped
    assert all(name.startswith(("viewer/", "bench/")) for name in skipped)

    for _, header, _ in PARTS:
        system.set_header(header, WORKING_HEADERS.get(header, ""))
    system.set_header("fftw3.h", "#error fftw3.h is broken")
    messages = system.configure()
    assert messages.count("building without") == messages.count("fftw3.h is broken")
    assert {source for _, _, source in PARTS if source} <= system.commands().keys()
    assert "hypre.c" not in system.commands()
    assert "FLUE_HAVE_HWLOC" in system.commands()["topology.c"]
    assert "FLUE_HAVE_PNG" in system.commands()["png_load.c"]
    assert "FLUE_HAVE_OPENEXR" in system.commands()["exr.c"]
    assert not system.skipped_tests()
