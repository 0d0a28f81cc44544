"""Includes run one way. Only tests and benchmarks see the engine's internals."""

import re
import sys
from pathlib import Path

# The longest prefix that matches a file says what it may include, besides its own folder.
ENGINE = ["engine/sim.h", "engine/core", "kernels/kernels.h", "kernels/shape.h"]
GRID = [*ENGINE, "engine/fluid", "engine/pressure", "engine/objects"]
ALLOWED = {
    "kernels": [],
    "engine": [*GRID, "engine/bodies", "engine/api"],
    "engine/core": ["kernels/kernels.h"],
    "engine/sim": GRID,
    "engine/fluid": GRID,
    "engine/pressure": GRID,
    "engine/objects": GRID,
    "engine/bodies": ENGINE,
    "engine/saving": [*GRID, "engine/bodies", "engine/api"],
    "tools/lib/support": [],
    "tools/lib/formats": ["tools/lib/support"],
    "tools/lib/render": ["tools/lib/support"],
    "tools/lib/scene_file": ["tools/lib/support", "tools/lib/formats", "tools/lib/render/look.h"],
    "tools/lib/playback": ["tools/lib/support", "tools/lib/formats", "tools/lib/scene_file"],
    "tools/lib/bake": ["tools/lib/"],
    "tools/cli": ["tools/"],
    "viewer": [
        "tools/lib/support",
        "tools/lib/formats",
        "tools/lib/render",
        "tools/lib/scene_file",
        "tools/lib/playback",
    ],
}

wrong = []
for path in (
    p for top in ("engine", "kernels", "tools", "viewer") for p in Path(top).rglob("*.[ch]*")
):
    own = max((prefix for prefix in ALLOWED if str(path).startswith(prefix)), key=len, default=None)
    for header in re.findall(r'#include "(.*)"', path.read_text()) if own else []:
        if not header.startswith((own, *ALLOWED[own])):
            wrong.append(f"{path} may not include {header}")
sys.exit("\n".join(wrong) or None)
