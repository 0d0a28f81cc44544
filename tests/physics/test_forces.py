"""Confinement's budget, the wind, drag, and jets that have no way out."""

import numpy as np
import pytest
from running import centers, from_stream_function, section
from stepping import simulate


def energy(run):
    components = [run[name] for name in "uvw" if name in run]
    return sum((values**2).reshape(len(values), -1).sum(axis=1) for values in components)


def top_speed(run):
    return max(np.abs(run[name]).max() for name in "uvw" if name in run)


@pytest.mark.parametrize(
    "keys",
    [
        "",
        "time.fps=24;grid.cells=96 96",
        "time.fps=240;grid.cells=32 32",
        "solver.advection=maccormack",
        "boundary.all=periodic",
        "obstacle o.center=0.7 0.6",
    ],
)
def test_confinement_with_no_source_stays_bounded(keys):
    puff = section("emitter puff", "center=0.3 0.48;radius=0.05;velocity=1 0;stop=0.2")
    fps = 24 if "fps=24;" in keys else 240 if "fps=240" in keys else 60
    run = simulate(f"grid.cells=64 64;fluid.confinement=5{puff};{keys}", 30 * fps, every=fps // 4)
    assert top_speed(run) < 3
    assert energy(run).max() < 2 * energy(run)[0]
    assert energy(run)[-1] > energy(run)[0] / 2  # and it still gives back what the grid loses


def test_confinement_keeps_its_full_strength_in_a_steady_fire():
    """A run that turns it on again has a new budget, so it cannot be held back."""
    keys = "grid.cells=128 128;particles sparks.rate=0"
    renewed = f"{keys};change off.time=3;change off.fluid.confinement=0"
    renewed += ";change on.time=3.017;change on.fluid.confinement=12"
    plain = f"{keys};fluid.confinement=0"
    kept, fresh, without = (
        energy(simulate(scene, 420, every=5, scene="campfire"))[40:].mean()
        for scene in (keys, renewed, plain)
    )
    assert kept == pytest.approx(fresh, rel=0.1)
    assert kept > 1.2 * without


@pytest.mark.parametrize("cfl", [2.5, 3, 3.5])
def test_a_vortex_that_travels_along_walls_gains_no_energy(cfl):
    def stream(x, y):
        walls = np.sin(np.pi * x) * np.sin(np.pi * y)
        return -walls * np.log(((x - 0.4) ** 2 + (y - 0.17) ** 2 + 0.06**2) / 0.5)

    for sign in (1, -1):
        start = {name: sign * u for name, u in from_stream_function(stream, 64).items()}
        keys = f"grid.cells=64 64;time.dt={cfl / 64 / top_speed(start)}"
        found = energy(simulate(keys, 400, every=10, **start))
        assert (found / np.minimum.accumulate(found)).max() < 1.02


WIND = "boundary.all=open;boundary.bottom=slip"


@pytest.mark.parametrize("fps", [24, 240])
@pytest.mark.parametrize("n", [16, 32])
@pytest.mark.parametrize("sides", ["open", "periodic"])
def test_a_wind_blows_from_the_start_and_carries_smoke(sides, n, fps):
    x, _ = centers(4 * n, n)
    keys = f"grid.cells={4 * n} {n};time.fps={fps};{WIND};wind.velocity=-2 0"
    keys += section("boundary", f"left={sides};right={sides}")
    run = simulate(keys, fps // 2, density=np.exp(-(((x - 3) / 0.3) ** 2)))
    assert run["u"] == pytest.approx(-2, abs=1e-3)
    assert np.average(x, weights=run["density"][0]) == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize("fps", [24, 240])
@pytest.mark.parametrize("obstacle", ["", "obstacle o.center=1 0.5;obstacle o.radius=0.08"])
def test_a_wind_that_rises_later_blows_through(obstacle, fps):
    keys = f"grid.cells=48 24;time.fps={fps};{WIND};{obstacle}"
    keys += section("change gust", "time=0.5;wind.velocity=2 0")
    entering = simulate(keys, 4 * fps, every=fps // 2)["u"][:, :, 0].mean(axis=1)
    assert entering[0] == 0
    assert entering[-1] == pytest.approx(2, rel=0.1)


def test_a_wind_that_is_set_before_the_first_step_blows_at_once():
    keys = f"grid.cells=16 8;grid.height=20;{WIND}" + section(
        "change c", "time=0;wind.velocity=2 0"
    )
    assert simulate(keys, 1)["u"] == pytest.approx(2)


def test_a_wind_against_a_wall_that_closes_the_grid_stays_bounded():
    keys = "grid.cells=48 24;boundary.left=open;boundary.right=open;wind.velocity=2 0"
    keys += section("obstacle wall", "shape=box;center=1 0.5;size=0.1 2")
    run = simulate(keys, 1200, every=100)
    assert top_speed(run) < 4
    assert np.abs(run["u"].mean(axis=1)).max() < 0.01  # as much turns back as enters


@pytest.mark.parametrize("fps", [24, 240])
@pytest.mark.parametrize("drag", [2, 200])
def test_buoyancy_against_drag_gives_the_terminal_speed(drag, fps):
    keys = f"grid.cells=8 8;time.fps={fps};boundary.all=periodic"
    keys += section("fluid", f"density_buoyancy=3;velocity_decay={drag}")
    rise = simulate(keys, fps // 2, density=np.ones((8, 8)))["v"].mean()
    assert rise == pytest.approx(3 * -np.expm1(-drag / 2) / drag, rel=1e-4)


@pytest.mark.parametrize("fps", [24, 240])
def test_a_jet_with_no_way_out_does_not_blow_up(fps):
    keys = f"grid.cells=32 32;time.fps={fps}"
    keys += section("emitter fan", "shape=box;center=0.5 0.5;size=0.3 2;velocity=1 0")
    assert top_speed(simulate(keys, 10 * fps, every=fps)) < 3
