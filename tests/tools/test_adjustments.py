"""[adjust] sections, which set the keys of an emitter or a force during a run."""

import math

import pytest
from running import flue, result, section, sets, simulate

TORCH = "grid.cells=24 24" + section("emitter torch", "center=0.3 0.5;radius=0.1")


def adjusting(keys):
    return section("adjust later", "time=0.5;target=emitter torch;" + keys)


@pytest.mark.parametrize("fps", [24, 240])
def test_an_emitter_takes_its_new_rate_and_size_from_then_on(fps):
    run = simulate(f"{TORCH};time.fps={fps}" + adjusting("density_rate=2;radius=0.2"), fps)
    assert run["density"].mean() == pytest.approx(0.5 * 2 * math.pi * 0.2**2, rel=1e-3)


def test_a_field_that_only_an_adjustment_brings_in_is_written():
    run = simulate(f"{TORCH};time.fps=4" + adjusting("temperature=300"), 4, every=2)
    assert run["temperature"].max(axis=(1, 2)) == pytest.approx([0, 300])


def test_a_checkpoint_knows_what_was_adjusted(tmp_path):
    scene, checkpoint = tmp_path / "empty.ini", tmp_path / "a.flue"
    scene.touch()
    keys = f"{TORCH};time.fps=4;time.frames=4" + adjusting("density=1")
    result(scene, keys, "--frames=3", "--checkpoint", checkpoint)
    resumed = result(scene, keys, "--resume", checkpoint)
    assert resumed["state_hash"] == result(scene, keys)["state_hash"]
    flue("run", scene, *sets(keys + ";adjust later.density=2"), "--resume", checkpoint, status=2)


@pytest.mark.parametrize(
    "keys, message",
    [
        (adjusting("densty=1"), "did you mean 'density'"),
        (adjusting("start=1"), "cannot be adjusted"),
        (adjusting("fuel=0: 1 | 1: 2"), "sets one value"),
        (adjusting("fuel=1") + ";emitter torch.fuel=0: 1 | 1: 2", "it has keyframes"),
        (adjusting("radius=1") + ";emitter torch.path=0: 0 0 | 1: 1 1", "has a path"),
        (adjusting("target=emitter lamp"), "must name an emitter or a force"),
    ],
)
def test_what_cannot_be_adjusted_is_refused(keys, message):
    assert message in flue("check", "sandbox", *sets(TORCH + keys), status=2).stderr
