"""Which advection scheme a scene runs with, and the note about a backtrace that does nothing."""

import pytest
from running import ROOT, flue, result, sets

SCENE = ROOT / "tests/release/1.0.0/torch.ini"  # it names no version, advection or backtrace
SCHEMES = ["split", "maccormack", "semi-lagrangian"]
EARLY = "change.a.time=0.2;change.a.solver"
LATE = "change.b.time=0.4;change.b.solver"


@pytest.mark.parametrize(
    "keys, scheme",
    [
        ("", "split"),
        ("scene.version=2", "split"),
        ("scene.version=1", "maccormack"),
        ("solver.tolerance=1e-4", "split"),
        ("solver.backtrace=rk2", "maccormack"),
        ("scene.version=2;solver.backtrace=euler", "maccormack"),
        (f"{EARLY}.backtrace=euler", "maccormack"),
        (f"{EARLY}.advection=maccormack", "split"),
        (f"{EARLY}.advection=maccormack;{EARLY}.backtrace=euler", "split"),
        (f"{LATE}.backtrace=euler;{EARLY}.advection=maccormack", "split"),
        (f"{LATE}.advection=split;{EARLY}.backtrace=euler", "maccormack"),
    ],
)
def test_a_scene_that_names_no_scheme_starts_with(keys, scheme):
    """Naming each scheme in turn also shows that it overrides a version and a backtrace."""
    named = {name: result(SCENE, f"{keys};solver.advection={name}") for name in SCHEMES}
    found = result(SCENE, keys)["state_hash"]
    assert [name for name in SCHEMES if named[name]["state_hash"] == found] == [scheme]


@pytest.mark.parametrize(
    "keys, is_noted",
    [
        ("solver.advection=split", False),
        ("solver.backtrace=euler", False),
        ("solver.advection=split;solver.backtrace=euler", True),
        (f"solver.advection=split;{EARLY}.backtrace=euler", True),
        (f"solver.advection=split;solver.backtrace=euler;{LATE}.advection=maccormack", False),
        (f"solver.backtrace=euler;{LATE}.advection=split", False),
    ],
)
def test_a_backtrace_gets_a_note_if_only_split_follows_it(keys, is_noted):
    assert ("backtrace: it has no effect" in flue("check", SCENE, *sets(keys)).stderr) == is_noted


def test_a_backtrace_has_no_effect_beside_split():
    beside = result(SCENE, "solver.advection=split;solver.backtrace=euler")
    assert beside["state_hash"] == result(SCENE)["state_hash"]


def test_a_checkpoint_of_split_resumes_with_no_note_and_refuses_another_scheme(tmp_path):
    keys = f"{EARLY}.advection=maccormack;{LATE}.advection=split"
    result(SCENE, keys, "--frames=6", f"--checkpoint={tmp_path}/saved")
    words = ["run", SCENE, *sets(keys), f"--resume={tmp_path}/saved", "--write=none", "--json"]
    resumed = flue(*words)
    assert result(SCENE, keys)["state_hash"] in resumed.stdout
    assert "note" not in resumed.stderr
    refused = flue(*words, "--set=scene.version=1", status=2)
    assert "has 'advection = split' where this one has 'advection = maccormack'" in refused.stderr


@pytest.mark.parametrize("name", ["campfire", "campfire3d", "explosion"])
def test_the_built_in_effects_use_split(name):
    keys = "grid.cells=24 24" if name == "campfire" else "grid.cells=12 12 12"
    named = result(name, f"{keys};solver.advection=split", "--frames=6")
    assert result(name, keys, "--frames=6")["state_hash"] == named["state_hash"]
