"""The folder of a bake or a preview. The add-on writes and deletes only in one that is its own.

A folder is its own if it was empty, and from then on its scene file starts with the signature."""

import re
from pathlib import Path

from .catalog import ROLES
from .job import OUTPUT
from .messages import UserError

SCENE_FILE, SHAPES = "scene.ini", "shapes"
SIGNATURE = "; Written by Flue's Blender add-on, which replaces it at each bake."
OWN_SHAPE = re.compile(rf"({'|'.join(ROLES)})_\d+(_\d+)?\.obj")

# flue clears files of these kinds out of its output folder, and the add-on never asks it for any.
FOREIGN_OUTPUT = (".png", ".exr", ".mp4", ".gif", ".npy", ".vti", ".pvd")


def foreign_files(folder: Path) -> list[Path]:
    """What a bake might destroy. Hidden files are a file browser's, and are safe."""
    scene = folder / SCENE_FILE
    if scene.is_file() and scene.read_bytes().startswith(SIGNATURE.encode()):
        return [path for path in folder.glob(f"{OUTPUT}/*") if path.suffix in FOREIGN_OUTPUT]
    return [path for path in folder.glob("*") if not path.name.startswith(".")]


def claim_folder(folder: Path) -> None:
    """Empties the last scene, and removes its shapes. The signature stays if the export fails."""
    if foreign := foreign_files(folder):
        raise UserError(
            f"{min(foreign)} is not the add-on's own. Move it, or choose another Folder"
        )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / SCENE_FILE).write_text(SIGNATURE + "\n", encoding="ascii")
    (folder / SHAPES).mkdir(exist_ok=True)
    for shape in (folder / SHAPES).iterdir():
        if OWN_SHAPE.fullmatch(shape.name):
            shape.unlink()
