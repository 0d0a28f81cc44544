"""Advection, pressure, forces, emitters and fire in a box with no solids."""

import numpy as np
import pytest
from running import centers, from_stream_function, result, taylor_green_velocity
from stepping import simulate

BACKTRACES = ["euler", "rk2", "rk4"]
# The keys of split advection, and of MacCormack's with each backtrace.
SPLIT = "solver.advection=split"
SHARP_SCHEMES = [SPLIT, *(f"solver.advection=maccormack;solver.backtrace={b}" for b in BACKTRACES)]


def energy(fields):
    """The sum of the squares of a 2D velocity, for each snapshot."""
    return (fields["u"] ** 2).sum(axis=(-1, -2)) + (fields["v"] ** 2).sum(axis=(-1, -2))


def rms(values):
    return np.sqrt(np.mean(values**2))


def divergence(run):
    """The last snapshot's net outflow from each cell."""
    components = [run[name][-1] for name in ("u", "v", "w") if name in run]
    return sum(np.diff(values, axis=-1 - axis) for axis, values in enumerate(components))


@pytest.mark.parametrize(
    "scheme, order",
    [(f"solver.advection=semi-lagrangian;solver.backtrace={b}", 0.85) for b in BACKTRACES]
    + [(scheme, 1.7) for scheme in SHARP_SCHEMES],
)
def test_advection_converges_at_its_order(scheme, order):
    errors = []
    for n in (64, 128):
        x, y = centers(n, n)
        wave = 2 + np.sin(2 * np.pi * x) * np.sin(2 * np.pi * y)
        keys = f"grid.cells={n} {n};boundary.all=periodic;time.dt=1.6/{n};{scheme}"
        frames = n * 5 // 8  # one second, which brings the wave back to its start
        run = simulate(keys, frames, density=wave, u=np.ones((n, n + 1)), v=-np.ones((n + 1, n)))
        errors.append(np.abs(run["density"][0] - wave).mean())
    assert errors[1] > 0
    assert np.log2(errors[0] / errors[1]) > order


def test_higher_order_traces_follow_curves_more_closely():
    x, y = centers(256, 256)
    # This is constant along each streamline, so the flow should leave it alone.
    smoke = 1 + np.sin(2 * np.pi * x) * np.sin(2 * np.pi * y)
    errors = {}
    for backtrace in BACKTRACES:
        keys = (
            "grid.cells=256 256;time.dt=0.08;time.max_cfl=off;solver.advection=semi-lagrangian;"
            f"solver.backtrace={backtrace}"
        )
        run = simulate(keys, 1, density=smoke, **taylor_green_velocity(256))
        errors[backtrace] = np.abs(run["density"][0] - smoke).mean()
    assert errors["euler"] > 5 * errors["rk2"] > 25 * errors["rk4"]


@pytest.mark.parametrize("cells", ["24 20", "13 10 9"])
@pytest.mark.parametrize("solver", ["jacobi", "gauss-seidel", "multigrid"])
def test_each_solver_leaves_the_divergence_that_it_reports(solver, cells):
    shape = np.array(cells.split(), int)[::-1]
    smoke = np.pad(np.random.default_rng(1).random(shape - 2), 1)
    keys = (
        f"grid.cells={cells};fluid.density_buoyancy=1;time.dt=1;solver.pressure={solver};"
        "solver.max_iterations=9000"
    )
    run = simulate(keys, 1, density=smoke)
    # Before the solve, the only velocity is one second's buoyancy on the faces across y.
    lift = (smoke + np.roll(smoke, 1, axis=-2)) / 2
    divergence_before = rms(np.roll(lift, -1, axis=-2) - lift)
    assert 0 < run["divergence"] <= 1e-3
    assert rms(divergence(run)) / divergence_before == pytest.approx(run["divergence"], rel=0.02)


@pytest.mark.parametrize("cells", ["96 80", "28 24 20"])
def test_a_short_last_cycle_still_meets_the_tolerance(cells):
    """Some of these tolerances lie just below what a full cycle leaves."""
    shape = np.array(cells.split(), int)[::-1]
    smoke = np.pad(np.random.default_rng(1).random(shape - 2), 1)
    keys = f"grid.cells={cells};fluid.density_buoyancy=1;time.dt=1"
    lift = (smoke + np.roll(smoke, 1, axis=-2)) / 2
    divergence_before = rms(np.roll(lift, -1, axis=-2) - lift)
    left = set()
    for tolerance in np.geomspace(1e-3, 5e-2, 12):
        run = simulate(f"{keys};solver.tolerance={tolerance}", 1, density=smoke)
        assert rms(divergence(run)) / divergence_before <= 1.001 * tolerance
        left.add((run["iterations"], run["divergence"]))
    assert len(left) > len({iterations for iterations, _ in left})  # so some cycles were short


GRIDS_2D = ["64 64", "256 256", "1024 1024", "257 129", "1025 33", "17 300", "1 90", "90 1"]
GRIDS_3D = ["32 32 32", "97 65 33", "257 3 5", "5 200 7"]


@pytest.mark.parametrize("sides", ["slip", "open", "periodic"])
@pytest.mark.parametrize("cells", GRIDS_2D + GRIDS_3D)
def test_multigrid_takes_at_most_four_cycles_on_any_grid(cells, sides):
    keys = (
        f"grid.cells={cells};boundary.all={sides};solver.max_iterations=4;time.dt=0.01;"
        "emitter source.center=0.02 0.15 0.02"
    )
    run = result("plume3d", keys, "--frames=6")
    assert run["unconverged_frames"] == 0
    assert run["iterations"] >= 6


@pytest.mark.parametrize("scheme", SHARP_SCHEMES)
def test_inviscid_vortices_keep_their_energy_and_gain_none(scheme):
    start = taylor_green_velocity(64)
    keys = f"grid.cells=64 64;time.dt=2/64;time.max_cfl=off;{scheme}"
    kept = energy(simulate(keys, 128, every=1, **start)) / energy(start)
    assert kept[-1] > (0.9 if scheme == SPLIT else 0.8)
    assert kept.max() < 1.01


@pytest.mark.parametrize("cfl", [4, 6, 8])
def test_vortices_gain_no_energy_in_a_long_run_of_long_steps(cfl):
    start = taylor_green_velocity(64)
    keys = f"grid.cells=64 64;time.dt={cfl}/64;time.max_cfl=off"
    kept = energy(simulate(keys, 3000, every=100, **start)) / energy(start)
    assert 0.3 < kept.max() < 1


@pytest.mark.parametrize("scheme", SHARP_SCHEMES)
def test_tight_vortices_gain_no_energy(scheme):
    start = from_stream_function(
        lambda x, y: 0.03 * np.exp(-((x - 0.5) ** 2 + (y - 0.5) ** 2) / 0.03**2), 128
    )
    keys = f"grid.cells=128 128;time.dt=0.03;{scheme}"
    kept = energy(simulate(keys, 200, every=10, **start)) / energy(start)
    assert 0.1 < kept.max() < 1.01


@pytest.mark.parametrize("cfl", [0.3, 3.7, 23])
@pytest.mark.parametrize("axis", [0, 1, 2])
def test_a_wind_carries_a_wave_of_velocity_and_smoke_along_any_axis(axis, cfl):
    cells = [5, 5, 5]
    cells[axis] = 48
    shape = cells[::-1]
    phase = 2 * np.pi * centers(*cells)[axis] * cells[1] / 48
    across = (axis + 1) % 3

    def on_faces(values, component):
        """With the first face repeated as the last."""
        return np.concatenate([values, values.take([0], 2 - component)], 2 - component)

    start = {
        "uvw"[axis]: on_faces(np.full(shape, -cfl / cells[1]), axis),
        "uvw"[across]: on_faces(0.01 * np.sin(phase), across),
        "density": 1 + np.sin(phase),
    }
    keys = f"grid.cells={' '.join(map(str, cells))};boundary.all=periodic;time.fps=1"
    run = simulate(keys + ";time.max_cfl=off", 9, **start)
    wave = np.sin(phase + 2 * np.pi * 9 * cfl / 48)
    assert run["uvw"[across]][0] == pytest.approx(on_faces(0.01 * wave, across), abs=1e-6)
    assert run["density"][0] == pytest.approx(1 + wave, abs=0.01)


@pytest.mark.parametrize("fps", [24, 240])
@pytest.mark.parametrize("speed", [1.5, -1.5])
@pytest.mark.parametrize("axis", [0, 1])
def test_air_leaves_an_open_side_without_feeling_the_wind_beyond(axis, speed, fps):
    """All of it also drifts sideways, which the wind does not."""
    along, across = ("uv", "vu")[axis]
    start = {"u": np.ones((32, 33)), "v": np.ones((33, 32))}
    start[along] *= speed
    wind = [0, 0]
    wind[axis] = speed
    keys = (
        f"grid.cells=32 32;time.fps={fps};wind.velocity={wind[0]} {wind[1]};boundary.all=periodic"
    )
    for side in (("left", "right"), ("bottom", "top"))[axis]:
        keys += f";boundary.{side}=open"
    drift = np.moveaxis(simulate(keys, fps // 4, **start)[across][0], 1 - axis, 0)
    upstream, downstream = (drift[:4], drift[-8:]) if speed > 0 else (drift[-4:], drift[:8])
    assert upstream == pytest.approx(0, abs=0.01)
    assert downstream == pytest.approx(1, abs=1e-3)


def test_mirrored_and_turned_plumes_match():
    def plume_from(center):
        keys = (
            "grid.cells=22 22 22;time.dt=0.05;solver.tolerance=1e-6;emitter source.radius=0.15;"
            f"emitter source.center={center}"
        )
        return simulate(keys, 18, scene="plume3d")["density"][0]

    plume = plume_from("0.3 0.2 0.6")
    assert plume[:, 9:].sum() > 5  # it has risen
    assert np.abs(plume - plume_from("0.7 0.2 0.6")[:, :, ::-1]).max() < 2e-3
    assert np.abs(plume - plume_from("0.6 0.2 0.3").transpose(2, 1, 0)).max() < 2e-3


def test_a_plume_is_alike_at_any_resolution_and_frame_rate():
    amounts, heights = [], []
    for n, fps in ((48, 60), (96, 60), (192, 60), (96, 24), (96, 120)):
        keys = (
            f"grid.cells={n} {n};time.fps={fps};fluid.density_buoyancy=1;"
            "emitter e.center=0.5 0.2;emitter e.radius=0.1;emitter e.density_rate=2"
        )
        smoke = simulate(keys, fps)["density"][0]
        _, y = centers(n, n)
        amounts.append(smoke.mean())
        heights.append((smoke * y).sum() / smoke.sum())
    assert np.min(heights) > 0.27
    assert np.max(heights) < 1.1 * np.min(heights)
    assert np.max(amounts) < 1.1 * np.min(amounts)


def test_decay_and_wind_are_exponential():
    keys = (
        "grid.cells=8 8;boundary.all=periodic;fluid.density_decay=1;fluid.cooling=2;"
        "fluid.velocity_decay=1;wind.drag=1;wind.velocity=0 4"
    )
    run = simulate(
        keys, 60, density=np.ones((8, 8)), temperature=-np.ones((8, 8)), u=np.ones((8, 9))
    )
    after_a_second = {
        "density": np.exp(-1),
        "temperature": -np.exp(-2),
        "u": np.exp(-2),
        "v": 2 - 2 * np.exp(-2),
    }
    found = {field: run[field].mean() for field in after_a_second}
    assert found == pytest.approx(after_a_second, rel=1e-4)


@pytest.mark.parametrize("frames", [1, 20])
def test_diffusion_spreads_at_its_rate_with_any_step(frames):
    first_variance, diffusivity = 0.001, 0.002
    x, y = centers(96, 96)
    spot = np.exp(-((x - 0.5) ** 2 + (y - 0.5) ** 2) / (2 * first_variance))
    keys = f"grid.cells=96 96;fluid.density_diffusion={diffusivity};time.fps={frames}"
    smoke = simulate(keys, frames, density=spot)["density"][0]
    variance = (smoke * (x - 0.5) ** 2).sum() / smoke.sum()
    assert smoke.sum() == pytest.approx(spot.sum(), rel=2e-3)
    assert variance == pytest.approx(first_variance + 2 * diffusivity, rel=0.02)


# The keys of each emitter, and its area.
EMITTERS = {
    "tiny": ("radius=0.004", np.pi * 0.004**2),
    "soft": ("radius=0.2;softness=0.1", np.pi * 0.2**2),
    "thin": ("shape=box;size=0.3 0.002;rotation=30", 0.3 * 0.002),
    "fast": ("radius=0.01;path=0: 0.1 0.1 | 0.2: 0.9 0.8", np.pi * 0.01**2),
}


@pytest.mark.parametrize("n, fps", [(16, 10), (90, 120)])
@pytest.mark.parametrize("emitter", EMITTERS)
def test_an_emitter_adds_its_rate_times_its_true_volume(emitter, n, fps):
    shape_keys, area = EMITTERS[emitter]
    keys = f"grid.cells={n} {n};time.fps={fps}"
    for key in f"center=0.47 0.52;density_rate=3;start=0.03;stop=0.33;{shape_keys}".split(";"):
        keys += f";emitter e.{key}"
    rate, seconds_on = 3, 0.3
    smoke = simulate(keys, fps // 2)["density"]
    assert smoke.mean() == pytest.approx(rate * seconds_on * area, rel=1e-3)


def test_heat_released_matches_fuel_burnt_and_fire_spreads():
    x, _ = centers(64, 16)
    fuel = np.where(np.abs(x - 3) > 0.2, 1.0, 0)  # with a firebreak at x = 3
    first_heat = np.where(x < 0.2, 500.0, 0)
    keys = (
        "grid.cells=64 16;combustion.burn_rate=9;combustion.heat=1000;combustion.soot=0.3;"
        "combustion.flame_speed=1"
    )
    run = simulate(keys, 240, every=60, fuel=fuel, temperature=first_heat)
    burnt = fuel - run["fuel"][-1]
    front_after_two_seconds = (run["fuel"][1, 8] < 0.5).argmin() / 16
    assert run["fuel"].min() >= 0
    assert (run["fuel"][-1][x > 3.2] == 1).all()
    assert front_after_two_seconds == pytest.approx(2.1, abs=0.4)
    assert np.allclose(run["temperature"][-1] - first_heat, 1000 * burnt, atol=0.05)
    assert np.allclose(run["density"][-1], 0.3 * burnt, atol=1e-5)
    assert run["fuel_burnt"] == pytest.approx(burnt.sum() / 16**2, rel=1e-4)


@pytest.mark.parametrize("top", ["open", "slip"])
def test_burning_gas_expands_even_in_a_sealed_box(top):
    expansion, fps = 2, 60
    keys = (
        f"grid.cells=32 32;boundary.top={top};combustion.burn_rate=3;"
        f"combustion.expansion={expansion};"
        "emitter e.center=0.5 0.3;emitter e.fuel=1;emitter e.temperature=900"
    )
    run = simulate(keys, 2)
    burnt_in_last_frame = run["fuel_burnt"] - simulate(keys, 1)["fuel_burnt"]
    outflow = expansion * burnt_in_last_frame * fps if top == "open" else 0
    assert run["unconverged_frames"] == 0
    assert run["u"][0, 9, 19] > 0.1  # at the fire's right edge
    assert run["v"][0, -1].mean() == pytest.approx(outflow, rel=0.01)


def test_embers_light_fuel():
    keys = (
        "grid.cells=32 32;combustion.burn_rate=9;"
        "particles p.kind=embers;particles p.burst=3;particles p.center=0.5 0.8"
    )
    _, y = centers(32, 32)
    fuel = np.where(y < 0.2, 1.0, 0)
    run = simulate(keys, 90, fuel=fuel)
    assert run["fuel"].sum() < 0.5 * fuel.sum()
    assert run["fuel_burnt"] > 0.5 * fuel.mean()


@pytest.mark.parametrize(
    "keys",
    ["time.dt=1e6", "time.dt=1e3;time.max_cfl=off", "fluid.confinement=1e9", "fluid.viscosity=1e6"],
)
def test_absurd_settings_stay_finite(keys):
    keys = f"grid.cells=24 24;time.max_substeps=8;particles sparks.capacity=50;{keys}"
    run = simulate(keys, 25, scene="campfire")
    for field in ("u", "v", "density", "temperature", "fuel"):
        assert np.isfinite(run[field]).all(), field
    assert run["fuel"].min() >= 0
