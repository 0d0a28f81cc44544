"""What a newcomer from other tools would type gets an error or a note that says what to write."""

import pytest
from running import flue

TORCH = "[emitter torch]\ncenter = 0.5 0.5 0.5\n"
SHOT = "[time]\nfps = 24\nframes = 48\nfirst_frame = 1001\n"
PHYSICAL = "[combustion]\nmodel = physical\n"
# It is 16 cells across, once the grid has 32 cells a side.
BURNER = "[emitter b]\ncenter = 0.5 0 0.5\nradius = 0.25\n"
POOL = "[boundary]\nall = open\n" + PHYSICAL + BURNER


def messages(text, folder, status=0, cells="8 8 8"):
    (folder / "a.ini").write_text(f"[grid]\ncells = {cells}\n{text}")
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
    TORCH + "power = 5": "power: it has no effect without [combustion] model = physical",
    "[fluid]\ngravity = 1": "gravity: it has no effect without [combustion] model = physical",
    PHYSICAL + "burn_rate = 3": "burn_rate: it has no effect with [combustion] model = physical",
    PHYSICAL + "[change]\ntime = 1\nfluid.heat_buoyancy = 1": "heat_buoyancy: it has no effect",
    POOL + "power = 20": "it is only 4 cells across",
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
    TORCH + "power = -1": "power: -1 is out of range",
    TORCH + "fuel = methane": "name the fuel in [combustion]",
    TORCH + "hrr = 50": "did you mean 'power'",
    PHYSICAL + "fuel = petrol": "heptane",
    PHYSICAL + "fuel = 0.5": "it names what burns",
    PHYSICAL + "power = 50": "it belongs in an [emitter]",
}

BURNER_NOTES = {
    POOL + "power = 200": "is about 1.4 m high, and the grid ends 1 m above",  # by Heskestad
    POOL + "power = 1e7": "is a jet",
    PHYSICAL + BURNER + "power = 20": "short of oxygen after about 70 s",
    POOL + "power = 20\n[fluid]\ndensity_ratio = 2": "soot is smoke too",
}

SOUND_BURNERS = [
    POOL + "power = 50",
    POOL + "power = 200\nvelocity = 20 0 0",
    PHYSICAL + BURNER + "power = 20\nstop = 5",
    POOL + "power = 50\n[turbulence]\nstrength = 1\nmask = heat",
]

SOUND = [
    PHYSICAL + TORCH + "fuel = 0.1",
    "[combustion]\nmodel = simple\nfuel = wood",
    "[fluid]\ngravity = 1\nradiation = 9\n[change]\ntime = 1\ncombustion.model = physical",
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


@pytest.mark.parametrize(("text", "note"), BURNER_NOTES.items())
def test_a_burner_that_will_not_burn_as_meant_gets_one_note(text, note, tmp_path):
    printed = messages(text, tmp_path, cells="32 32 32")
    assert note in printed and printed.count("note:") == 1


@pytest.mark.parametrize("text", SOUND_BURNERS)
def test_a_sound_burner_gets_no_note(text, tmp_path):
    assert "note:" not in messages(text, tmp_path, cells="32 32 32")
