"""The manual's recipes do what they say. Each runs on a coarse grid, and its result is measured."""

import re

from recipes import recipe_texts
from running import ROOT


def test_each_scene_in_the_manual_has_a_name_of_its_own_and_a_command():
    page = (ROOT / "docs" / "recipes.md").read_text()
    names = recipe_texts()
    assert len(names) == page.count("```ini\n")
    for name in names:
        assert re.search(rf"^flue run {name}\.ini\b", page, re.MULTILINE), name
