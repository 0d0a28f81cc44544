"""The tutorial's steps add up to its scene, and the keys that it and its cures name exist."""

import json
import re
import sys

import pytest
from running import ROOT, flue

sys.path.insert(0, str(ROOT / "docs"))

from lessons import DOCS, SCENE_NAME, read_lessons, scene_text  # noqa: E402

STEPS = read_lessons("tutorial.md")
SYMPTOMS = read_lessons("troubleshooting.md")
SMALL_PICTURE = ("--set=render.width=16", "--set=render.height=16")
NAMED_KEY = re.compile(r'(?:`|--set "?)([a-z]+)(?: \w+)?\.([a-z_]+)(?==|`)')
FILE_ENDINGS = ("ini", "json", "png", "py")
MAX_PICTURE_BYTES = 1_500_000


def check(folder, scene, *words, status=0):
    (folder / SCENE_NAME).write_text(scene_text(scene))
    done = flue("check", SCENE_NAME, "--threads=1", *words, cwd=folder, status=status)
    return done.stderr.splitlines()


def test_an_empty_file_gets_the_error_that_the_first_step_quotes(tmp_path):
    (error,) = check(tmp_path, {}, status=2)
    assert f"```text\n{error}\n```" in (DOCS / "tutorial.md").read_text(encoding="utf-8")


def test_after_each_edit_the_scene_loads_with_only_the_notes_that_are_quoted(tmp_path):
    edits = [edit for step in STEPS for edit in step.edits]
    assert any(edit.notes for edit in edits)
    for edit in edits:
        assert check(tmp_path, edit.scene, *SMALL_PICTURE) == edit.notes, edit.keys


def test_each_step_changes_only_what_it_says():
    """Its prose names each key, and an edit gives the old value of any that the scene has."""
    for step in STEPS:
        scene = step.scene_before
        for edit in step.edits:
            assert edit.old_values == {name: scene[name] for name in edit.keys if name in scene}
            for name, value in edit.keys.items():
                assert f"`{name[1]}`" in step.prose, (step.title, name)
                assert scene.get(name) != value, (step.title, name)
            scene = edit.scene


def test_the_whole_scene_is_the_sum_of_the_steps():
    assert STEPS[-1].listing == scene_text(STEPS[-1].scene)


@pytest.mark.parametrize("page", ["tutorial.md", "troubleshooting.md"])
def test_every_key_that_a_page_names_exists(page):
    sections = json.loads(flue("keys", "--json").stdout)["sections"]
    known = {(section["name"], key["name"]) for section in sections for key in section["keys"]}
    named = NAMED_KEY.findall((DOCS / page).read_text(encoding="utf-8"))
    keys = {(section, key) for section, key in named if key not in FILE_ENDINGS}
    assert keys
    assert keys <= known


def test_each_pictured_symptom_has_cures_and_loads_with_them():
    pictured = [symptom for symptom in SYMPTOMS if symptom.pictures]
    assert pictured
    for symptom in pictured:
        ((_, _, scene, _, _, *spoiling),) = symptom.commands  # flue run SCENE --frames N ...
        cures = [word for trial in symptom.trials for word in trial]
        assert cures, symptom.title
        assert not flue("check", scene, "--threads=1", *spoiling, *cures, *SMALL_PICTURE).stderr


def test_the_pictures_stay_small():
    pictures = {picture for lesson in STEPS + SYMPTOMS for picture in lesson.pictures}
    assert sum(picture.stat().st_size for picture in pictures) < MAX_PICTURE_BYTES
