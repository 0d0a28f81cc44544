"""Includes run one way. Only tests and benchmarks see the engine's internals."""

import re
import sys
from pathlib import Path

# The longest prefix that matches a file says what it may include, besides its own folder.
ENGINE = ["engine/sim.h", "engine/core", "kernels/kernels.h", "kernels/shape.h"]
GRID = [*ENGINE, "engine/fluid", "engine/pressure", "engine/scene"]
ALLOWED = {
    "kernels": [],
    "engine": [*GRID, "engine/bodies", "engine/api"],
    "engine/core": ["kernels/kernels.h"],
    "engine/sim": GRID,
    "engine/fluid": GRID,
    "engine/pressure": GRID,
    "engine/scene": GRID,
    "engine/bodies": ENGINE,
    "engine/saving": [*GRID, "engine/bodies", "engine/api"],
    "tools/base": [],
    "tools/formats": ["tools/base"],
    "tools/render": ["tools/base"],
    "tools/scene": ["tools/base", "tools/formats", "tools/render/look.h"],
    "tools/bake": ["tools/base", "tools/formats", "tools/render", "tools/scene"],
    "tools/cli": ["tools/"],
    "viewer": ["tools/base", "tools/formats", "tools/render", "tools/scene"],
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
