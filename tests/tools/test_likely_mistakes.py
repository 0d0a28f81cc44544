"""What a newcomer from other tools would type gets an error or a note that says what to write."""

import pytest
from running import flue

EMPTY = "[emitter torch]\ncenter = 0.5 0.5 0.5\n"
TORCH = EMPTY + "density_rate = 1\n"
BURNS = "[combustion]\nburn_rate = 5\n[fluid]\nheat_buoyancy = 0.004\n"
SHOT = "[time]\nfps = 24\nframes = 48\nfirst_frame = 1001\n"
PHYSICAL = "[combustion]\nmodel = physical\n"
# It is 16 cells across, once the grid has 32 cells a side.
BURNER = "[emitter b]\ncenter = 0.5 0 0.5\nradius = 0.25\n"
TABLE = "[obstacle table]\nshape = box\ncenter = 0.5 0 0.5\nsize = 0.8 0.4 0.8\n"
SLAB = "[emitter b]\nshape = box\nsize = 0.5 0.1 0.5\npower = 20\n"
OPEN = "[boundary]\nall = open\n" + PHYSICAL
POOL = OPEN + BURNER


def messages(text, folder, status=0, cells="8 8 8"):
    (folder / "a.ini").write_text(f"[grid]\ncells = {cells}\n{text}")
    words = ("run", folder / "a.ini", "--frames=0", "--write=none", "--threads=1")
    return flue(*words, "--out", folder, status=status).stderr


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
    PHYSICAL + EMPTY: "it gives nothing; a burner needs a power",
    EMPTY: "it gives nothing; set its density for smoke",
    TORCH + "temperature = 600": "will not rise without [fluid] heat_buoyancy",
    BURNS + TORCH + "fuel = 1": "nothing is as hot as [combustion] ignition, 300 K",
    BURNS + TORCH + "fuel_rate = 1\ntemperature = 299": "its fuel will not light",
    PHYSICAL + "[fluid]\ngravity = -9.8": "gravity: it is counted downwards",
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
    TORCH + "power = 1.5 MW": "'1.5 MW' must be in kW, with no unit",
    TORCH + "power = 0: 0 | 1: 50kW": "'50kW' must be in kW, with no unit",
    TORCH + "power = 1e999": "is not a finite number",
    TORCH + "diameter = 0.3": "did you mean 'radius'",
    "[burner b]": "did you mean [emitter NAME]",
    "[thermocouple t]": "did you mean [probe NAME]",
    "[probe]\nmeasure = O2": "did you mean 'oxygen'",
    TORCH + "hrr = 50": "did you mean 'power'",
    PHYSICAL + "fuel = petrol": "heptane",
    PHYSICAL + "fuel = 0.5": "it names what burns",
    PHYSICAL + "power = 50": "it belongs in an [emitter]",
}

BURNER_NOTES = {
    POOL + "power = 200": "is about 1.4 m high, and the grid ends 1 m above",  # by Heskestad
    POOL + "power = 1e7": "is a jet",
    PHYSICAL + BURNER + "power = 20": "go out, though not within about 70 s",
    POOL + "power = 20\n[fluid]\ndensity_ratio = 2": "soot is smoke too",
    OPEN + "[emitter b]\ncenter = 0.5 -0.4 0.5\nradius = 0.41\npower = 20": "only 6 cells across",
    OPEN + TORCH + "radius = 0.01\npower = 1": "only 1 cell across",
    OPEN + TABLE + SLAB + "center = 0.5 0.1 0.5": "it is inside [obstacle table]",
}

SOUND_BURNERS = [
    POOL + "power = 50",
    POOL + "power = 200\nvelocity = 20 0 0",
    PHYSICAL + BURNER + "power = 20\nstop = 5",
    POOL + "power = 50\n[turbulence]\nstrength = 1\nmask = heat",
    OPEN + TORCH + "radius = 0.001\npower = 0.08",  # a candle
    OPEN + "[emitter torch]\npath = 0: 0.2 0.2 0.5 | 1: 0.8 0.2 0.5\npower = 10",
    OPEN + TABLE + SLAB + "center = 0.5 0.15 0.5",  # flush with the table's top
]

SOUND = [
    TORCH + "temperature = 600\nvelocity = 0 1 0",
    TORCH + "temperature = 600\n[fluid]\nheat_buoyancy = 0",
    BURNS + TORCH + "fuel = 1\ntemperature = 300",
    BURNS + TORCH + "fuel = 1\n[emitter match]\ncenter = 0.5 0.5 0.5\ntemperature_rate = 900",
    BURNS + TORCH + "fuel = 1\n[boundary]\nbottom_temperature = 400",
    PHYSICAL + TORCH + "fuel = 0.1",
    PHYSICAL + TORCH + "[adjust]\ntime = 1\ntarget = emitter torch\nfuel = 0.1",
    "[probe]\nmeasure = mean_oxygen\n[change]\ntime = 1\ncombustion.model = physical",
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


def test_a_simple_scene_s_fuel_gets_a_note_in_the_physical_model(tmp_path):
    scene = PHYSICAL + "burn_rate = 3\n" + TORCH + "fuel = 1"
    assert "fuel: the physical model counts fuel in kg/m^3" in messages(scene, tmp_path)


def test_a_burner_from_a_file_is_judged_by_its_own_size(tmp_path):
    corners = "v 0.4 0 0.4\nv 0.65 0 0.4\nv 0.4 0 0.65\nv 0.4 0.2 0.4\n"
    (tmp_path / "b.obj").write_text(corners + "f 1 2 3\nf 1 4 2\nf 2 4 3\nf 1 3 4\n")
    burner = OPEN + "[emitter b]\nfile = b.obj\npower = 20\n"
    assert "cells across" in messages(burner, tmp_path, cells="32 32 32")
    larger = burner + "scale = 3\ncenter = 0.5 0.3 0.5"
    assert "note:" not in messages(larger, tmp_path, cells="32 32 32")


def test_a_time_within_a_longer_run_is_not_taken_for_a_frame(tmp_path):
    (tmp_path / "a.ini").write_text(
        "[grid]\ncells = 4 4\n[time]\nfps = 8\nframes = 16\n[obstacle door]\nstop = 12"
    )
    words = ("run", tmp_path / "a.ini", "--write=none", "--threads=1")
    assert "times are in seconds" in flue(*words).stderr
    assert "note:" not in flue(*words, "--frames=100").stderr
