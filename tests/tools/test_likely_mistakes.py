"""What a newcomer from other tools would type gets an error or a note that says what to write."""

import pytest
from running import flue

TORCH = "[emitter torch]\ncenter = 0.5 0.5 0.5\n"
SHOT = "[time]\nfps = 24\nframes = 48\nfirst_frame = 1001\n"


def messages(text, folder, status=0):
    (folder / "a.ini").write_text("[grid]\ncells = 8 8 8\n" + text)
    words = ("run", folder / "a.ini", "--frames=0", "--write=none", "--threads=1")
    return flue(*words, status=status).stderr


NOTES = {
    SHOT + TORCH + "density = 1012: 0 | 1024: 1": "frame 1012 is at 0.5 s",
    SHOT + TORCH + "path = 1024: 0 0 0 | 1030: 1 1 1": "frame 1024 is at 1 s",
    SHOT + TORCH + "start = 1048": "frame 1048 is at 2 s",
    SHOT + "speed = 1001: 1 | 1010: 0.1": "times are in seconds",
    "[fluid]\ncooling = 0: 0 | 60: 1": "frame 60 is at 1 s",
    TORCH + "shape = box\nradius = 0.2": "radius: it has no effect with shape = box",
    TORCH + "shape = cylinder\nsize = 1 1 1": "size: it has no effect with shape = cylinder",
    TORCH + "scale = 2": "scale: it has no effect with shape = sphere",
    TORCH + "inherit = 1": "while it stands still",
    TORCH + "start = 1\nstop = 1": "stops as it starts",
    "[force f]\nkind = drag\nstop = 0": "stops as it starts",
    "[force f]\nkind = vortex\nradius = 0.3": "at the grid's lower corner",
    "[camera]\nposition = 1 1 1\ntarget = 1 1 1": "the camera's own position",
}

ERRORS = {
    "position = 1 0 0": "did you mean 'origin'",
    TORCH + "shape = cone\nheight = 1": "did you mean 'length'",
    TORCH + "file = ####.obj": "put quotes round",
    TORCH + "file = s_%04d.obj": "a sequence has # for its digits",
    "[force f]\ntype = vortex": "did you mean 'kind'",
    "[force f]\nkind = drag\nstrength = -1": "[force f] strength: a drag's",
    "[vortex v]": "[force NAME] with kind = vortex",
    "[obstacle log]\nfuel = 1": "collide = on",
    "[time]\nstart_frame = 1001": "did you mean 'first_frame'",
    "[camera]\nlook_at = 1 1 1": "did you mean 'target'",
    TORCH + "[change]\nemitter torch.fuel = 1": "[adjust]",
}

SOUND = [
    SHOT + TORCH + "density = 0: 0 | 1: 1 | 1024: 1\nstop = 100",
    TORCH + "start = 5\ninherit = 1\nspin = 0 90 0",
    "[time]\nframes = 3600\n" + TORCH + "start = 30",
    "origin = -0.5 0 -0.5\n[force f]\nkind = vortex\nradius = 0.3",
]


@pytest.mark.parametrize(("text", "note"), NOTES.items())
def test_a_key_that_will_not_do_what_was_meant_gets_one_note(text, note, tmp_path):
    printed = messages(text, tmp_path)
    assert note in printed and printed.count("note:") == 1


@pytest.mark.parametrize(("text", "hint"), ERRORS.items())
def test_an_error_says_what_to_write(text, hint, tmp_path):
    assert hint in messages(text, tmp_path, status=2)


@pytest.mark.parametrize("text", SOUND)
def test_their_sound_neighbours_get_no_note(text, tmp_path):
    assert "note:" not in messages(text, tmp_path)
