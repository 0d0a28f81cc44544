import numpy as np
import pytest
from running import centers, from_stream, result, simulate, vortices


def energy(run):
    return (run["u"] ** 2).sum(axis=(-1, -2)) + (run["v"] ** 2).sum(axis=(-1, -2))


def divergence(run):
    parts = [np.diff(run[name][-1], axis=-1 - k) for k, name in enumerate("uvw") if name in run]
    return np.sqrt(np.mean(sum(parts) ** 2))


@pytest.mark.parametrize("backtrace", ["euler", "rk2", "rk4"])
@pytest.mark.parametrize("scheme, order", [("semi-lagrangian", 0.85), ("maccormack", 1.7)])
def test_advection_converges_at_its_order(scheme, order, backtrace):
    errors = []
    for n in (64, 128):
        x, y = centers(n, n)
        wave = 2 + np.sin(2 * np.pi * x) * np.sin(2 * np.pi * y)
        keys = (
            f"grid.cells={n} {n};boundary.all=periodic;time.dt=1.6/{n};solver.advection={scheme};"
        )
        flow = {"u": np.ones((n, n + 1)), "v": -np.ones((n + 1, n))}
        run = simulate(keys + f"solver.backtrace={backtrace}", n * 5 // 8, density=wave, **flow)
        errors.append(np.abs(run["density"][0] - wave).mean())
    assert np.log2(errors[0] / errors[1]) > order


def test_higher_order_traces_follow_curves_more_closely():
    x, y = centers(256, 256)
    streamlines = 1 + np.sin(2 * np.pi * x) * np.sin(2 * np.pi * y)  # which the flow leaves alone
    errors = []
    for backtrace in ("euler", "rk2", "rk4"):
        keys = "grid.cells=256 256;time.dt=0.08;time.max_cfl=off;solver.advection=semi-lagrangian;"
        run = simulate(
            keys + f"solver.backtrace={backtrace}", 1, density=streamlines, **vortices(256)
        )
        errors.append(np.abs(run["density"][0] - streamlines).mean())
    assert errors[0] > 5 * errors[1] > 25 * errors[2]


@pytest.mark.parametrize("cells", ["24 20", "13 10 9"])
@pytest.mark.parametrize("solver", ["jacobi", "gauss-seidel", "multigrid"])
def test_each_solver_leaves_what_it_reports(solver, cells):
    shape = np.array(cells.split(), int)[::-1]
    smoke = np.pad(np.random.default_rng(1).random(shape - 2), 1)
    keys = f"grid.cells={cells};fluid.density_buoyancy=1;time.dt=1;solver.pressure={solver};"
    run = simulate(keys + "solver.max_iterations=9000", 1, density=smoke)
    lift = (smoke + np.roll(smoke, 1, axis=-2)) / 2
    before = np.sqrt(np.mean((np.roll(lift, -1, axis=-2) - lift) ** 2))
    assert run["divergence"] <= 1e-3
    assert divergence(run) / before == pytest.approx(run["divergence"], rel=0.02)


GRIDS = "64 64|256 256|1024 1024|257 129|1025 33|17 300|1 90|90 1|32 32 32|97 65 33|257 3 5|5 200 7"


@pytest.mark.parametrize("sides", ["slip", "open", "periodic"])
@pytest.mark.parametrize("cells", GRIDS.split("|"))
def test_multigrid_takes_four_cycles_on_any_grid(cells, sides):
    keys = f"grid.cells={cells};boundary.all={sides};solver.max_iterations=4;time.dt=0.01;"
    run = result("plume3d", keys + "emitter source.center=0.02 0.15 0.02", "--frames=6")
    assert run["unconverged_frames"] == 0 and run["iterations"] >= 6


@pytest.mark.parametrize("backtrace", ["euler", "rk2", "rk4"])
def test_inviscid_vortices_keep_their_energy_and_gain_none(backtrace):
    keys = f"grid.cells=64 64;time.dt=2/64;time.max_cfl=off;solver.backtrace={backtrace}"
    kept = energy(simulate(keys, 128, 1, **vortices(64))) / energy(vortices(64))
    assert kept[-1] > 0.8 and kept.max() < 1.01


@pytest.mark.parametrize("backtrace", ["euler", "rk2", "rk4"])
def test_tight_vortices_gain_no_energy(backtrace):
    start = from_stream(
        lambda x, y: 0.03 * np.exp(-((x - 0.5) ** 2 + (y - 0.5) ** 2) / 0.03**2), 128
    )
    run = simulate(
        f"grid.cells=128 128;time.dt=0.03;solver.backtrace={backtrace}", 200, 10, **start
    )
    assert energy(run).max() < 1.01 * energy(start)


def test_mirrored_and_turned_plumes_match():
    keys = "grid.cells=22 22 22;time.dt=0.05;solver.tolerance=1e-6;emitter source.radius=0.15;emitter source.center="
    first, mirrored, swapped = (
        simulate(keys + center, 18, scene="plume3d")["density"][0]
        for center in ("0.3 0.2 0.6", "0.7 0.2 0.6", "0.6 0.2 0.3")
    )
    assert first[:, 9:].sum() > 5
    assert np.abs(first - mirrored[:, :, ::-1]).max() < 2e-3
    assert np.abs(first - swapped.transpose(2, 1, 0)).max() < 2e-3


def test_a_preview_predicts_the_bake():
    found = []
    for n, fps in ((48, 60), (96, 60), (192, 60), (96, 24), (96, 120)):
        keys = (
            f"grid.cells={n} {n};time.fps={fps};fluid.density_buoyancy=1;emitter e.center=0.5 0.2;"
        )
        smoke = simulate(keys + "emitter e.radius=0.1;emitter e.density_rate=2", fps)["density"][0]
        found.append((smoke.mean(), (smoke * centers(n, n)[1]).sum() / smoke.sum()))
    assert np.min(found, axis=0)[1] > 0.27
    assert (np.max(found, axis=0) < 1.1 * np.min(found, axis=0)).all()


def test_decay_and_wind_are_exponential():
    keys = "grid.cells=8 8;boundary.all=periodic;fluid.density_decay=1;fluid.cooling=2;"
    ones = np.ones((8, 8))
    run = simulate(
        keys + "fluid.velocity_decay=1;wind.drag=1;wind.velocity=0 4",
        60,
        density=ones,
        temperature=-ones,
        u=np.ones((8, 9)),
    )
    found = [run[field].mean() for field in ("density", "temperature", "u", "v")]
    assert found == pytest.approx(
        [np.exp(-1), -np.exp(-2), np.exp(-2), 2 - 2 * np.exp(-2)], rel=1e-4
    )


@pytest.mark.parametrize("frames", [1, 20])
def test_diffusion_spreads_at_its_rate_with_any_step(frames):
    x, y = centers(96, 96)
    spot = np.exp(-((x - 0.5) ** 2 + (y - 0.5) ** 2) / 0.002)
    smoke = simulate(
        f"grid.cells=96 96;fluid.density_diffusion=0.002;time.fps={frames}", frames, density=spot
    )["density"][0]
    assert smoke.sum() == pytest.approx(spot.sum(), rel=2e-3)
    assert (smoke * (x - 0.5) ** 2).sum() / smoke.sum() == pytest.approx(
        0.001 + 2 * 0.002, rel=0.02
    )


SHAPES = {
    "e.radius=0.004": np.pi * 0.004**2,
    "e.radius=0.2;emitter e.softness=0.1": np.pi * 0.04,
    "e.shape=box;emitter e.size=0.3 0.002;emitter e.rotation=30": 0.0006,
    "e.radius=0.01;emitter e.path=0: 0.1 0.1 | 0.2: 0.9 0.8": np.pi * 1e-4,
}


@pytest.mark.parametrize("n, fps", [(16, 10), (90, 120)])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_rate_gives_its_true_volume(shape, n, fps):
    keys = f"grid.cells={n} {n};time.fps={fps};emitter e.center=0.47 0.52;emitter e.density_rate=3;"
    run = simulate(keys + f"emitter e.start=0.03;emitter e.stop=0.33;emitter {shape}", fps // 2)
    assert run["density"].mean() == pytest.approx(0.9 * SHAPES[shape], rel=1e-3)


def test_heat_released_matches_fuel_burnt_and_fire_spreads():
    x, _ = centers(64, 16)
    fuel, match = np.where(np.abs(x - 3) > 0.2, 1.0, 0), np.where(x < 0.2, 500.0, 0)
    keys = "grid.cells=64 16;combustion.burn_rate=9;combustion.heat=1000;combustion.soot=0.3;"
    run = simulate(keys + "combustion.flame_speed=1", 240, 60, fuel=fuel, temperature=match)
    burnt = fuel - run["fuel"][-1]
    assert run["fuel"].min() >= 0 and (run["fuel"][-1][x > 3.2] == 1).all()
    assert (run["fuel"][1, 8] < 0.5).argmin() / 16 == pytest.approx(2.1, abs=0.4)
    assert np.allclose(run["temperature"][-1] - match, 1000 * burnt, atol=0.05)
    assert np.allclose(run["density"][-1], 0.3 * burnt, atol=1e-5)
    assert run["fuel_burnt"] == pytest.approx(burnt.sum() / 256, rel=1e-4)


@pytest.mark.parametrize("top", ["open", "slip"])
def test_burning_gas_expands_even_in_a_sealed_box(top):
    keys = f"grid.cells=32 32;boundary.top={top};combustion.burn_rate=3;combustion.expansion=2;"
    run = simulate(keys + "emitter e.center=0.5 0.3;emitter e.fuel=1;emitter e.temperature=900", 2)
    assert run["unconverged_frames"] == 0 and run["u"][0, 9, 19] > 0.1
    assert run["v"][0, -1].mean() == pytest.approx(
        2 * run["fuel_burnt"] * 60 * (top == "open"), rel=0.01
    )


def test_embers_light_fuel():
    keys = "grid.cells=32 32;combustion.burn_rate=9;particles p.kind=embers;particles p.burst=3;particles p.center=0.5 0.8"
    fuel = np.where(centers(32, 32)[1] < 0.2, 1.0, 0)
    assert simulate(keys, 90, fuel=fuel)["fuel"].sum() < 0.5 * fuel.sum()


@pytest.mark.parametrize(
    "keys",
    ["time.dt=1e6", "time.dt=1e3;time.max_cfl=off", "fluid.confinement=1e9", "fluid.viscosity=1e6"],
)
def test_absurd_settings_stay_finite(keys):
    run = simulate("grid.cells=24 24;time.max_substeps=8;" + keys, 25, scene="campfire")
    assert all(np.isfinite(run[field]).all() for field in ("u", "v", "density", "temperature"))
    assert run["fuel"].min() >= 0
