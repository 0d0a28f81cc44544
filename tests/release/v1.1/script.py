"""Frozen at 1.1: a user's script, which uses every public name of the Python package.

Run it in an empty folder. It must pass with every later release."""

import pickle
import warnings
from pathlib import Path

import flue
import numpy as np

SCENES = Path(__file__).parent / "scenes"
SECTION_CLASSES = """Grid Time Boundary Fluid Combustion Wind Turbulence Detail Solver Bodies Liquids
    Waves Initial Render Camera Flipbook Emitter Obstacle Force Particles Balls Springs Liquid Tap
    Drain Probe Stroke Move Grab Release Stiffen Change Adjust""".split()


def raises(kind, function, *arguments, **keywords):
    try:
        function(*arguments, **keywords)
    except kind:
        return True
    return False


def vent_scene():
    return flue.Scene(
        flue.Grid(cells=(16, 32), height=2, origin=(1, 0)),
        flue.Time(fps=50),
        flue.Fluid(density_buoyancy=flue.Smooth({0: 1, 1: 2})),
        flue.Emitter("vent", center=(1.5, 0.4), radius=0.2, density_rate={0: 0, 0.2: 10}),
        flue.Obstacle(name="paddle", shape="box", center=(1.3, 1.5), size=(0.3, 0.1)),
        flue.Particles("dust", center=(1.5, 0.8), burst=5),
        flue.Probe("inside", position=(1.5, 0.4), measure="density"),
        {"fluid.cooling": 1},
    )


def the_names_are_there():
    assert flue.__version__.split(".")[0].isdigit()
    assert {"campfire", "dam"} <= set(flue.builtin_scenes())
    for name in SECTION_CLASSES:
        assert issubclass(getattr(flue, name), flue.Section)
        assert getattr(flue.sections, name) is getattr(flue, name)
    for kind, base in [
        (flue.InputError, ValueError),
        (flue.RunError, RuntimeError),
        (flue.ClosedError, RuntimeError),
    ]:
        assert issubclass(kind, flue.Error) and issubclass(kind, base)
    assert issubclass(flue.Note, UserWarning)


def a_scene_is_edited_saved_and_read():
    scene = vent_scene()
    edited = scene.copy()
    edited.set(flue.Emitter("vent", radius=0.25), {"fluid.cooling": None})
    edited.remove("obstacle paddle")
    edited.save("vent.ini")
    again = flue.Scene.read("vent.ini")
    assert float(again["emitter vent"]["radius"]) == 0.25
    assert "cooling" not in again["fluid"]
    assert "obstacle paddle" in list(scene) and "obstacle paddle" not in list(again)
    assert str(pickle.loads(pickle.dumps(scene))) == str(scene)


def a_simulation_is_stepped_and_read():
    sim = flue.load(vent_scene(), threads=1)
    assert isinstance(sim, flue.Simulation)
    assert (sim.cells, sim.origin, sim.cell_size, sim.dt) == ((16, 32), (1, 0), 0.0625, 0.02)
    sim.step()
    stats = sim.step(frames=9)
    assert isinstance(stats, flue.Stats)
    assert stats.substeps >= 9 and stats.iterations > 0 and stats.unconverged_frames == 0
    assert stats.divergence <= 1e-3 and stats.cfl > 0 and stats.seconds > 0
    assert stats.compression == stats.fuel_burnt == stats.heat_released == 0
    assert sim.frame == 10 and np.isclose(sim.time, 0.2)

    density = sim.field("density")
    assert density.dtype == np.float32 and density.shape == (32, 16)
    assert sim.field("u").shape == (32, 17)
    assert {"density", "u", "v"} <= set(sim.field_names())
    # The rate's mean is 5 a second, for 0.2 s, over the emitter's area.
    assert np.isclose(density.sum() * sim.cell_size**2, np.pi * 0.2**2, rtol=0.03)
    assert np.isclose(sim.probes()["inside.density"], 1, rtol=0.1)
    assert sim.points("dust")["position"].shape == (5, 2)

    sim.set_field("density", 2 * density)
    assert np.array_equal(sim.field("density"), 2 * density)
    sim.close()
    assert density.max() > 0  # the array outlives its simulation
    assert raises(flue.ClosedError, sim.step)


def a_simulation_is_changed_saved_and_resumed():
    with flue.load(vent_scene(), flue.Fluid(confinement=1), threads=1) as sim:
        sim.move("paddle", to=(1.4, 1.5), rotation=10)
        sim.step()
        assert sim.field("u")[24].max() > 1  # the paddle went at 5 m/s
        sim.set(flue.Fluid(density_decay=0.5), {"emitter vent.temperature": 100})
        assert sim.add(flue.Force("breeze", direction=(1, 0))) == "force breeze"
        sim.add(flue.Stroke(from_=(1.2, 1), to=(1.8, 1), radius=0.1, density=3))
        sim.remove("paddle")
        sim.step()
        assert sim.field("temperature").max() > 50 and sim.field("density").max() > 1
        assert "force breeze" in list(sim.scene)

        sim.save_checkpoint("vent.flue")
        with flue.resume("vent.flue", threads=1) as again:
            again.step(2)
            sim.step(2)
            assert again.state_hash() == sim.state_hash()


def a_frame_is_drawn():
    with flue.load("campfire", {"grid.cells": (16, 16)}, threads=1) as sim:
        sim.step(5)
        picture = sim.render(width=24, height=16, view="temperature")
    assert isinstance(picture, flue.Picture)
    assert picture.pixels.shape == (16, 24, 3) and picture.pixels.dtype == np.uint8
    assert np.array_equal(np.asarray(picture), picture.pixels) and picture.pixels.std() > 0
    picture.save("frame.png")
    assert Path("frame.png").read_bytes() == picture.png() == picture._repr_png_()


def a_liquid_gives_its_particles():
    with flue.load(SCENES / "sph.ini", threads=1) as sim:
        sim.step()
        particles = sim.points()
        assert particles["position"].shape == particles["velocity"].shape == (288, 3)
        assert sim.field("liquid").shape == (4, 6, 6)


def smoke_is_saved_as_vdb_or_refused_by_name():
    with flue.load(SCENES / "smoke.ini", threads=1) as sim:
        sim.step()
        try:
            sim.save_vdb("smoke.vdb", half=True)
        except flue.RunError as error:
            assert "OpenVDB" in str(error)
        else:
            assert Path("smoke.vdb").read_bytes().startswith(b" BDV")


def mistakes_are_exceptions_and_warnings():
    assert raises(flue.InputError, flue.Emitter, "vent", radus=0.1)
    assert raises(flue.InputError, flue.load, "no such scene")
    outside = flue.Scene(flue.Grid(cells=(8, 8)), flue.Emitter(center=(5, 5), density=1))
    with warnings.catch_warnings():
        warnings.simplefilter("error", flue.Note)
        assert raises(flue.Note, flue.load, outside)


the_names_are_there()
a_scene_is_edited_saved_and_read()
a_simulation_is_stepped_and_read()
a_simulation_is_changed_saved_and_resumed()
a_frame_is_drawn()
a_liquid_gives_its_particles()
smoke_is_saved_as_vdb_or_refused_by_name()
mistakes_are_exceptions_and_warnings()
