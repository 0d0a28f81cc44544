"""Changes to a running simulation, and the scenes and checkpoints that record them."""

import numpy as np
import pytest
from running import result
from stepping import flue, load


def start(*more):
    return load(
        flue.Scene(
            flue.Grid(cells=(24, 24), origin=(10, 0)),
            flue.Fluid(density_buoyancy={0: 1, 1: 9}),
            flue.Emitter("jet", center=(10.5, 0.2), density=1, velocity=(0, 1)),
            flue.Obstacle("log", center=(10.5, 0.6)),
            flue.Balls("pile", center=(10.2, 0.8), point_radius=0.03, count=2, time=0.02),
            flue.Stroke("late", time=0.055, from_=(10.1, 0.1), to=(10.9, 0.1), density=2),
            *more,
        )
    )


CLOCKS = [{}, {"time.speed": 0.7, "time.run_up": 0.03}]


@pytest.mark.parametrize("clock", CLOCKS)
def test_the_scene_replays_moves_settings_and_events(clock, tmp_path):
    sim, untouched = start(clock), start(clock)
    sim.set(flue.Fluid(density_decay=0.5))
    for frame in range(8):
        sim.move("log", (10.5 + 0.01 * frame, 0.6))
        if frame == 3:
            sim.set(flue.Fluid(density_buoyancy=-1), {"emitter jet.density": 3})
            sim.add(flue.Grab(target="balls pile", point=1, to=(10.3, 0.5)))
            sim.add(flue.Particles("dust", center=(10.5, 0.3), burst=5))
            sim.add(flue.Stroke(time=0.07, from_=(10.2, 0.5), to=(10.3, 0.5), temperature=9))
        sim.step()
    sim.step(2)
    untouched.step(10)
    sim.scene.save(tmp_path / "replay.ini")
    assert result(tmp_path / "replay.ini", "", "--frames=10")["state_hash"] == sim.state_hash()
    assert sim.state_hash() != untouched.state_hash()
    assert sim.field("temperature").max() > 0


@pytest.mark.parametrize("clock", CLOCKS)
def test_a_checkpoint_holds_all_that_was_done_by_hand(clock, tmp_path):
    sim = start(clock)
    sim.step(3)
    sim.move("log", (10.4, 0.6), rotation=20)
    sim.add(flue.Emitter("side", center=(10.8, 0.4), temperature={0: 0, 1: 900}))
    sim.add(flue.Liquid(center=(10.7, 0.8)))
    sim.step()
    sim.remove("log")
    sim.remove("pile")
    sim.add(flue.Obstacle("log", center=(10.2, 0.4)))
    sim.set_field("density", sim.field("density") + 0.1)
    sim.set(flue.Fluid(density_buoyancy=2), flue.Render(exposure=3, width=32))
    sim.move("side", (10.8, 0.45))
    path = tmp_path / "state.flue"
    sim.save_checkpoint(path)
    resumed = flue.resume(path)
    sim.step(3)
    resumed.step(3)
    run = result(f"{path}.ini", "", "--frames=7", f"--resume={path}")
    assert sim.state_hash() == resumed.state_hash() == run["state_hash"]
    assert np.array_equal(sim.render(), resumed.render())
    resumed.remove("emitter side")
    with pytest.raises(flue.InputError, match="does not match"):
        flue.resume(path, start(clock).scene)
    with pytest.warns(flue.Note, match="may not repeat the run exactly.*set_field"):
        sim.scene.save(tmp_path / "replay.ini")


def test_an_object_acts_from_when_it_is_added_until_it_is_removed():
    sim = load(flue.Scene(flue.Grid(cells=(32, 32)), flue.Time(fps=10)))
    sim.step(3)
    name = sim.add(flue.Emitter(shape="box", center=(0.5, 0.5), size=(0.25, 0.25), density_rate=2))
    sim.add(flue.Probe("middle", position=(0.5, 0.5), measure="density"))
    sim.step(5)
    sim.remove(name)
    sim.step(5)
    assert sim.field("density").mean() == pytest.approx(2 * 0.25**2 * 0.5, rel=1e-4)
    assert sim.probes() == {"middle.density": pytest.approx(1, rel=1e-4)}


def test_a_moved_obstacle_arrives_turned_and_pushes_the_air():
    bar = flue.Obstacle("bar", shape="box", center=(0.4, 0.5), size=(0.6, 0.15))
    sim = load(flue.Scene(flue.Grid(cells=(32, 32)), bar))
    sim.move("bar", (0.5, 0.5), rotation=90)
    sim.step()
    assert np.abs(sim.field("u")).max() > 1
    with pytest.warns(flue.Note, match="inside a solid"):
        sim.add(flue.Probe("in", position=(0.5, 0.75), measure="speed"))
    sim.add(flue.Probe("out", position=(0.3, 0.5), measure="speed"))
    assert [np.isnan(value) for value in sim.probes().values()] == [True, False]


def test_only_an_added_object_that_will_do_nothing_gets_a_note():
    sim = start(flue.Emitter("lost", center=(0, 9), density=1))
    with pytest.warns(flue.Note) as notes:
        sim.add(flue.Emitter("sound", center=(10.2, 0.2), density=1))
        sim.add(flue.Emitter("astray", center=(0.5, 0.5), density=1))
    assert [str(note.message).partition(":")[0] for note in notes] == ["[emitter astray] center"]


def test_points_are_in_the_world():
    sim = start()
    assert sim.points("pile")["position"].shape == (0, 2)
    sim.add(flue.Liquid(shape="box", center=(10.25, 0.125), size=(0.5, 0.25)))
    assert sim.points()["position"].mean(axis=0) == pytest.approx([10.25, 0.125], abs=0.01)
    sim.step(4)
    balls = sim.points("pile")
    assert balls["position"][:, 0] == pytest.approx([10.2, 10.2], abs=0.1)
    assert balls["velocity"][:, 1] == pytest.approx(-9.81 * 3 / 60, rel=0.02)


REFUSALS = {
    "did you mean 'obstacle log'": lambda sim: sim.move("obstacle lgo", (0, 0)),
    "target must name an emitter, an": lambda sim: sim.move("pile", (10, 0)),
    "not a list of finite numbers": lambda sim: sim.move("log", (np.nan, 0)),
    "three angles": lambda sim: sim.move("log", (10, 0), rotation=(1, 2)),
    "already has": lambda sim: sim.add(flue.Obstacle("LOG")),
    "no_such.png": lambda sim: sim.add(flue.Obstacle(file="no_such.png")),
    "that has passed": lambda sim: sim.add(flue.Liquid(time=0)),
    "expected an object": lambda sim: sim.add(flue.Fluid(cooling=1)),
    "not an object": lambda sim: sim.remove("late"),
    "still to come": lambda sim: sim.remove("log"),
    "grid.cells": lambda sim: sim.set(flue.Grid(cells=(8, 8))),
    "only emitters and forces": lambda sim: sim.set(flue.Obstacle("log", radius=1)),
    "radius": lambda sim: sim.set(flue.Fluid(density_decay=9), flue.Emitter("jet", radius=-1)),
    r"shape is \(3, 3\), and this grid needs \(24, 25\)": lambda sim: sim.set_field("u", np.eye(3)),
    r"value at \(0, 0\) is nan": lambda sim: sim.set_field("density", np.nan),
    "is inf as a 32-bit": lambda sim: sim.set_field("density", 1e300),
    "not complex128": lambda sim: sim.set_field("density", 1j),
    "masked": lambda sim: sim.set_field("fuel", np.ma.masked_less(np.eye(24), 1)),
    "did you mean 'density'": lambda sim: sim.field("densty"),
    "no field 'w'": lambda sim: sim.set_field("w", 0),
    "did you mean 'exposure'": lambda sim: sim.render(exposur=1),
    "not particles": lambda sim: sim.points("log"),
    "cannot step": lambda sim: sim.step(-1),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_a_refusal_names_its_cause_and_changes_nothing(message):
    later = flue.Move(time=1, target="obstacle log", to=(10.5, 0.5))
    sim, twin = start(later), start(later)
    sim.step(2)
    with pytest.raises(flue.InputError, match=message):
        REFUSALS[message](sim)
    sim.step(2)
    twin.step(4)
    assert (sim.state_hash(), str(sim.scene)) == (twin.state_hash(), str(twin.scene))


def test_set_field_takes_any_layout_and_with_detail_the_coarse_grid():
    sim = load(flue.Scene(flue.Grid(cells=(8, 6, 4))))
    values = np.arange(8 * 6 * 4, dtype=">i2").reshape(8, 6, 4).T[::-1]
    sim.set_field("density", values)
    assert np.array_equal(sim.field("density"), values)
    fine = load(flue.Scene(flue.Grid(cells=(8, 8)), flue.Detail(factor=2)))
    with pytest.raises(flue.InputError, match="set on the coarse grid"):
        fine.set_field("density", fine.field("density"))
    fine.set_field("density", np.ones((8, 8)))
    assert fine.field("density") == pytest.approx(np.ones((16, 16)))
