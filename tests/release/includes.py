#!/usr/bin/python3
"""Checks that the product's parts stand in one order, and that includes run only downwards in it.
It also checks that only the two system layers include headers of the operating system.

Usage: includes.py [ROOT]. Tests and benchmarks may include anything, and are not checked.
"""

import re
import sys
from pathlib import Path

# The parts, lowest first, each with the others that it may include. A part is a folder or a module
# of the viewer. One that is lower but not listed lies beside it, and is out of bounds too.
KERNEL_INTERFACE = [
    f"kernels/{name}.h" for name in ("kernels", "combustion", "morph", "shape", "split")
]
FAMILIES = {
    name: f"kernels/{name}/kernels.h"
    for name in ("liquid", "flip", "sph", "waves", "detail", "forces", "fire")
}
CORE = [*KERNEL_INTERFACE, "engine/core"]
OBJECTS = [*CORE, "engine/domain", "engine/objects"]
FORCES = [*OBJECTS, FAMILIES["forces"], "engine/forces"]
LIQUID = [*FORCES, FAMILIES["liquid"], "engine/liquid"]
WATER = ["engine/liquid", "engine/flip", "engine/sph", "engine/waves"]
ENGINE = [*FORCES, *WATER, "engine/fluid", "engine/detail", "engine/bodies", "engine/trails"]
SUPPORT = ["tools/lib/system", "tools/lib/support"]
FILES = [*SUPPORT, "tools/lib/formats", "tools/lib/solids"]
CHECKSUM = "engine/saving/crc32.h"  # the programs compile its source for themselves
SCENES = [*FILES, CHECKSUM, "tools/lib/scene_file"]
PLAYBACK = [*SCENES, "tools/lib/render", "tools/lib/playback"]
PARTS = {
    "engine/include": [],
    "kernels": [],
    "engine/core": KERNEL_INTERFACE,
    "engine/poisson": [*CORE, "kernels/free_surface/kernels.h", FAMILIES["fire"]],
    "engine/domain": [*CORE, FAMILIES["fire"]],
    "engine/objects": [*CORE, "engine/domain"],
    "engine/forces": [*OBJECTS, FAMILIES["forces"]],
    "engine/liquid": [*FORCES, FAMILIES["liquid"]],
    "engine/flip": [*LIQUID, FAMILIES["flip"], "engine/poisson"],
    "engine/sph": [*LIQUID, FAMILIES["sph"]],
    "engine/waves": [*OBJECTS, FAMILIES["waves"]],
    "engine/fluid": [*LIQUID, FAMILIES["fire"], "engine/poisson"],
    "engine/detail": [*FORCES, FAMILIES["detail"], FAMILIES["fire"], "engine/fluid"],
    "engine/bodies": LIQUID,
    "engine/trails": [
        *LIQUID,
        FAMILIES["detail"],
        "engine/fluid",
        "engine/detail",
        "engine/bodies",
    ],
    "engine/api": ENGINE,
    "engine/saving": [*ENGINE, "engine/api"],
    "tools/lib/system": [],
    "tools/lib/support": ["tools/lib/system"],
    "tools/lib/formats": SUPPORT,
    "tools/lib/solids": [*SUPPORT, "tools/lib/formats"],
    "tools/importer": [*SUPPORT, "tools/lib/formats"],
    "tools/lib/render": [CHECKSUM, *SUPPORT],
    "tools/lib/scene_file": [
        *FILES,
        CHECKSUM,
        "tools/lib/render/look.h",
        "tools/lib/render/soot.h",
        "tools/lib/render/camera.h",
    ],
    "tools/lib/playback": SCENES,
    "tools/lib/bake": PLAYBACK,
    "tools/cli": [*PLAYBACK, "tools/lib/bake"],
    "tools/python": [*PLAYBACK, "tools/lib/bake"],
    "tools/mpi": [
        "engine/core/ranks.h",
        "engine/core/topology.h",
        "engine/api/on_ranks.h",
        *SUPPORT,
        "tools/cli",
    ],
}
VIEWER = """window tunings session knobs metrics widgets liquids painting viewer brush shapes
    settings dragging stepping keyboard mouse panel outline overlay redraw event_loop main""".split()
for place, module in enumerate(VIEWER):
    PARTS[f"viewer/{module}"] = [*PLAYBACK, *(f"viewer/{lower}" for lower in VIEWER[:place])]
PARTS["viewer/web"] = [*PLAYBACK, "viewer/session", "viewer/knobs", "viewer/painting"]

CHECKED_FOLDERS = ("engine", "kernels", "tools", "viewer")
OWN_PATHS = (*CHECKED_FOLDERS, "bench/", "docs/", "tests/", ".")
INCLUDE = re.compile(r'^\s*#\s*include\s*(["<])(.*?)[">]', re.MULTILINE)

# What may include any header: the layers, and flue-mpi, which is built only on Linux.
SYSTEM_FILES = ("engine/core/system_", "tools/lib/system/", "tools/mpi/")
# What the rest may include besides C++'s own: C's library as every system has it, the compilers'
# headers, and the portable libraries that the project uses.
PORTABLE_HEADER = re.compile(
    r"""(assert|ctype|errno|fenv|float|inttypes|limits|locale|math|setjmp|strings?|time)\.h
    | std(align|arg|atomic|bool|def|int|io|lib)\.h
    | (omp|[a-z]mmintrin|arm_neon|wasm_simd128)\.h
    | (flue|assimp|fontconfig|openvdb|tbb)/.*
    | (ft2build|hwloc|openexr|png|SDL)\.h
    | [a-z_]+""",
    re.VERBOSE,
)
# The headers of a host that a folder exists to serve.
HOST_HEADERS = {"viewer/web/": "emscripten"}


def may_include_from_outside(path, header):
    is_of_host = any(
        path.startswith(folder) and header.startswith(name) for folder, name in HOST_HEADERS.items()
    )
    return is_of_host or path.startswith(SYSTEM_FILES) or PORTABLE_HEADER.fullmatch(header)


def lies_in(path, part):
    return path == part or path.startswith((f"{part}/", f"{part}."))


def part_of(path):
    return next((part for part in PARTS if lies_in(path, part)), None)


def faults_of_the_order():
    """The table above must itself be free of circles."""
    order = list(PARTS)
    for part, allowed in PARTS.items():
        for other in allowed:
            if part_of(other) not in order[: order.index(part)]:
                yield f"{part} lists {other}, which is not below it"


def faults_of_file(path, text):
    part = part_of(path)
    if part is None:
        yield f"{path} has no place in the order"
        return
    for quote, header in INCLUDE.findall(text):
        is_from_system = quote == "<" and not header.startswith(OWN_PATHS)
        is_allowed = any(lies_in(header, other) for other in (part, *PARTS[part]))
        if not is_from_system and (".." in header or not is_allowed):
            yield f"{path} may not include {header}"
        if is_from_system and not may_include_from_outside(path, header):
            yield f"{path} may not include {header}, which belongs in a system layer"


def faults(root):
    yield from faults_of_the_order()
    for folder in CHECKED_FOLDERS:
        sources = [
            path for path in (root / folder).rglob("*") if path.suffix in (".c", ".h", ".cpp")
        ]
        if not sources:
            yield f"{root / folder} has no source files"
        for path in sorted(sources):
            yield from faults_of_file(path.relative_to(root).as_posix(), path.read_text())


if __name__ == "__main__":
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[2]
    sys.exit("\n".join(faults(root)) or None)
