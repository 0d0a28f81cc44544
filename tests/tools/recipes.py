"""Takes scenes from the manual's recipes, so that the tests run the text that a reader copies."""

import re
from pathlib import Path

from running import ROOT

SCENE = re.compile(r"^```ini\n(?P<text>; (?P<name>\w+)\.ini\b.*?)^```", re.MULTILINE | re.DOTALL)


def recipe_texts() -> dict[str, str]:
    """The ini blocks of docs/recipes.md, by name. Each opens with the comment `; NAME.ini`."""
    page = (ROOT / "docs" / "recipes.md").read_text()
    return {match["name"]: match["text"] for match in SCENE.finditer(page)}


def save_recipe(name: str, folder: Path) -> Path:
    """Writes a recipe's scene to NAME.ini in the folder, and returns its path."""
    path = folder / f"{name}.ini"
    path.write_text(recipe_texts()[name])
    return path
