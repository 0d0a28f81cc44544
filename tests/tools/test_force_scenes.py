"""Mistakes in a [force] get an error or a note that names them."""

import pytest
from running import flue

GRID = "[grid]\ncells = 16 16\n"
SMOKE = "[emitter a]\ncenter = 0.5 0.5\ndensity = 1\n"
POOL = "[liquid a]\ncenter = 0.5 0.2\n"
FORCE = "[force f]\n"
CURVE = FORCE + "kind = curve\n"


def messages(text, folder, status=0):
    (folder / "a.ini").write_text(GRID + text)
    words = ("run", folder / "a.ini", "--frames=0", "--write=none", "--threads=1")
    return flue(*words, status=status).stderr


NOTES = {
    FORCE: "cancels an even push",
    FORCE + "center = 3 0.5": "outside the grid",
    CURVE + "radius = 0.1\npoints = 2 0 | 3 1": "outside the grid",
    CURVE + "points = 0 0 | 1 1": "give it a radius",
    FORCE + "kind = attract": "the scene has none",
    FORCE + "kind = burst": "cannot swell everywhere",
    FORCE + "kind = drag\nstrength = 0": "its strength is 0",
    FORCE + "kind = drag\nlift = 1": "no effect with kind = drag",
    FORCE + "kind = drag\nfalloff = 1": "acts everywhere",
    FORCE + "kind = vortex\nlift = 1": "no effect in 2D",
    SMOKE + FORCE + "mask = heat": "nothing gives any heat",
    POOL + FORCE + "mask = smoke": "a mask leaves liquids out",
    POOL + FORCE + "kind = sink": "use a [drain]",
    "[fluid]\nconfinement = 1\nconfinement_mask = smoke": "nothing gives any smoke",
    "[turbulence]\nstrength = 1\nmask_level = 2": "without a mask",
}

ERRORS = {
    CURVE: "a curve needs points",
    CURVE + "points = 0 0": "from 2 to 512",
    CURVE + "points = 0 0 | 1 x": "point 2",
    CURVE + "points = 0 0 | 1 1\nshape = box": "only a radius",
    FORCE + "kind = drag\nstrength = -1": "cannot be negative",
    FORCE + "[waves]\ndepth = 1": "cannot have forces",
}


@pytest.mark.parametrize(("text", "note"), NOTES.items())
def test_a_force_that_will_do_nothing_gets_a_note(text, note, tmp_path):
    assert note in messages(text, tmp_path)


@pytest.mark.parametrize(("text", "error"), ERRORS.items())
def test_an_impossible_force_is_an_error(text, error, tmp_path):
    assert error in messages(text, tmp_path, status=2)


@pytest.mark.parametrize(
    "text",
    [
        SMOKE + FORCE + "mask = smoke",
        POOL + FORCE + "kind = attract\ncenter = 5 5",
        CURVE + "radius = 0.1\npoints = 0.5 0.5 | 9 0.5",
    ],
)
def test_a_sound_force_gets_no_note(text, tmp_path):
    assert "note:" not in messages(text, tmp_path)
