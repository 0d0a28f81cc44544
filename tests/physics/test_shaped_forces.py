"""Each kind of [force], against the flow that it should make, at 24 and 240 frames a second."""

import numpy as np
import pytest
from running import centers, section
from stepping import simulate

N = 48
OPEN = f"grid.cells={N} {N};boundary.all=open"
CLOSED = f"grid.cells={N} {N}"
PERIODIC = "grid.cells=16 16;boundary.all=periodic"
X, Y = centers(N, N)
R = np.hypot(X - 0.5, Y - 0.5)

at_both_rates = pytest.mark.parametrize("fps", [24, 240])


def force(keys, name="f"):
    return section(f"force {name}", keys)


def final(keys, fps, seconds, **initial):
    """The fields after so many seconds."""
    run = simulate(f"{keys};time.fps={fps}", round(fps * seconds), **initial)
    return {name: values[0] for name, values in run.items() if isinstance(values, np.ndarray)}


def disc(x, y, radius):
    return np.clip(0.5 + N * (radius - np.hypot(X - x, Y - y)), 0, 1)


def mean(values, weights):
    return (values * weights).sum() / weights.sum()


def radial_and_round(run):
    """The velocity at the cells' centres, away from the grid's middle and anticlockwise round it."""
    u, v = (run["u"][:, 1:] + run["u"][:, :-1]) / 2, (run["v"][1:] + run["v"][:-1]) / 2
    return (u * (X - 0.5) + v * (Y - 0.5)) / R, (v * (X - 0.5) - u * (Y - 0.5)) / R


@at_both_rates
def test_a_push_gives_its_impulse_along_its_turned_direction(fps):
    push = force("strength=3;direction=2 0;rotation=90;start=0.03;stop=0.2")
    run = final(PERIODIC + push, fps, 0.25)
    assert run["v"] == pytest.approx(3 * 0.17, rel=1e-4)
    assert run["u"] == pytest.approx(0, abs=1e-5)


@at_both_rates
def test_a_push_across_a_periodic_side_gives_the_momentum_of_its_soft_shape(fps):
    """Smoothstep is a half on average, so the band acts as one that is one falloff narrower."""
    band = force("shape=box;center=0.5 0.5;size=4 0.5;falloff=0.125;direction=1 0")
    u = final(PERIODIC + band, fps, 0.25)["u"]
    assert u.mean() == pytest.approx(0.25 * (0.5 - 0.125), rel=0.01)
    assert np.ptp(u, axis=1).max() < 1e-6
    assert np.all(u[:3] == 0)


@at_both_rates
@pytest.mark.parametrize("rate", [4, 3000])
def test_drag_is_exponential_and_balances_a_push(fps, rate):
    keys = PERIODIC + force(f"kind=drag;strength={rate}") + force("direction=1 0;strength=6", "g")
    u = final(keys, fps, 0.25, u=np.ones((16, 17)))["u"]
    assert u == pytest.approx(6 / rate + (1 - 6 / rate) * np.exp(-rate / 4), rel=1e-3)


@at_both_rates
def test_pressure_drives_air_through_a_drag_as_darcy_says(fps):
    """The push on all of a periodic channel is balanced by the drag on a quarter of it."""
    plug = force("kind=drag;strength=400;shape=box;center=0.5 0.5;size=0.25 4")
    u = final(PERIODIC + plug + force("direction=1 0;strength=10", "g"), fps, 0.25)["u"]
    assert u == pytest.approx(10 / (400 * 0.25), rel=0.02)


@at_both_rates
@pytest.mark.parametrize(("strength", "seconds"), [(1, 0.5), (-100, 0.125)])
def test_a_vortex_spins_up_to_its_speed_round_a_solid_core(fps, strength, seconds):
    vortex = force(f"kind=vortex;center=0.5 0.5;radius=0.45;strength={strength}")
    outwards, swirl = radial_and_round(final(CLOSED + vortex, fps, seconds))
    speed = np.sqrt(abs(strength) * 0.45)
    reached = np.sign(strength) * speed * (1 - np.exp(-abs(strength) / speed * seconds))
    wanted = reached * np.minimum(R / (0.45 / 4), 1)
    assert np.abs(swirl - wanted)[R < 0.35].max() < 0.1 * abs(reached)
    assert np.abs(outwards)[R < 0.35].max() < 0.05 * abs(reached)


def test_a_vortex_with_inward_and_lift_makes_a_tornado():
    keys = "grid.cells=16 24 16;boundary.all=open;boundary.bottom=wall"
    run = final(keys + force("kind=vortex;inward=2;lift=3"), 24, 2)
    x, y, z = centers(16, 24, 16)
    x, z = x - 1 / 3, z - 1 / 3
    r = np.hypot(x, z)
    u, v, w = (
        (np.delete(run[name], 0, axis) + np.delete(run[name], -1, axis)) / 2
        for name, axis in (("u", 2), ("v", 1), ("w", 0))
    )
    assert v[r < 0.08].mean() > 0.5
    assert ((u * x + w * z) / r)[(r > 0.1) & (y < 0.1)].mean() < -0.05
    assert ((u * z - w * x) / r)[(r > 0.08) & (r < 0.2)].min() > 0.2


@pytest.mark.parametrize(("kind", "sign"), [("attract", -1), ("repel", 1)])
def test_attract_and_repel_move_smoke_as_buoyancy_would(kind, sign):
    """A disc that is as dense as the air has an added mass of its own, so it gets half."""
    keys = CLOSED + force(f"kind={kind};center=-99 0.5;mask=smoke;mask_level=1;speed=1e4")
    smoke = disc(0.5, 0.5, 0.1)
    for fps in (24, 240):
        run = final(keys, fps, 0.25, density=smoke)
        assert run["u"][N // 2, N // 2] == pytest.approx(sign * 0.25 / 2, rel=0.1)


@pytest.mark.parametrize("field", ["density", "temperature"])
def test_attract_gathers_smoke_or_heat_with_no_other_key(field):
    cloud = disc(0.2, 0.3, 0.08) * (1 if field == "density" else 1000)
    run = final(CLOSED + force("kind=attract"), 24, 4, **{field: cloud})
    assert mean(R, run[field]) < 0.5 * mean(R, cloud)


@at_both_rates
@pytest.mark.parametrize("strength", [1, 5])
def test_a_burst_swells_smoke_by_the_air_that_it_gives(fps, strength):
    """Smoke that starts outside it keeps its density, and the area within it grows."""
    seconds = 0.125 / strength
    burst = force(f"kind=burst;center=0.5 0.5;strength={strength};start=0.01;stop={0.01 + seconds}")
    ring = disc(0.5, 0.5, 0.25) - disc(0.5, 0.5, 0.15)
    smoke = final(OPEN + burst, fps, 0.25, density=ring)["density"]
    assert smoke.sum() == pytest.approx(ring.sum(), rel=1e-3)
    added_area = 2 * np.pi * 0.1 * strength * seconds
    assert mean(R**2, smoke) - mean(R**2, ring) == pytest.approx(added_area / np.pi, rel=0.07)


@pytest.mark.parametrize("advection", ["split", "maccormack"])
def test_a_burst_thins_the_smoke_in_it_without_making_more(advection):
    burst = force("kind=burst;center=0.5 0.5;stop=0.1") + f";solver.advection={advection}"
    smoke = final(OPEN + burst, 240, 0.125, density=disc(0.5, 0.5, 0.1))["density"]
    assert smoke.sum() == pytest.approx(disc(0.5, 0.5, 0.1).sum(), rel=0.1)
    assert smoke[N // 2, N // 2] == pytest.approx(np.exp(-2 / 0.1 * 0.1), rel=0.2)


@at_both_rates
def test_a_sink_draws_air_as_a_vent_does_and_removes_the_smoke_that_comes(fps):
    ring = disc(0.5, 0.5, 0.25) - disc(0.5, 0.5, 0.15)
    run = final(OPEN + force("kind=sink;center=0.5 0.5"), fps, 0.5, density=ring)
    outwards, _ = radial_and_round(run)
    around = (R > 0.13) & (R < 0.25)
    assert (outwards * R)[around] == pytest.approx(-0.1, rel=0.04)
    assert run["density"].sum() < 0.01 * ring.sum()


def test_a_sink_in_a_closed_box_clears_it_at_the_rate_of_its_flow():
    """Clean air comes back evenly, as much as it takes from outside its own shape."""
    run = final(CLOSED + force("kind=sink;center=0.5 0.5"), 24, 0.5, density=np.ones((N, N)))
    assert run["density"][R > 0.2] == pytest.approx(np.exp(-2 * np.pi * 0.1 * 0.5), rel=0.07)
    assert run["density"].max() <= 1


def test_a_sink_removes_fine_smoke_heat_and_fuel():
    keys = OPEN + force("kind=sink;center=0.5 0.5") + ";detail.factor=2"
    start = dict.fromkeys(("density", "temperature", "fuel"), disc(0.65, 0.5, 0.1))
    run = final(keys, 24, 0.5, **start)
    for name, values in start.items():
        assert run[name].shape == (2 * N, 2 * N)
        assert run[name].mean() < 0.01 * values.mean()


def test_a_window_reaches_out_to_a_sink():
    keys = "grid.cells=144 48;boundary.all=open" + force("kind=sink;center=1.1 0.5;strength=3")
    keys += section("emitter puff", "center=0.5 0.5;density=1;stop=0.05")
    x, _ = centers(144, 48)
    whole, followed = (
        mean(x, final(f"{keys};grid.follow={follow}", 24, 0.5)["density"])
        for follow in ("off", "on")
    )
    assert whole > 0.55
    assert followed - 0.5 == pytest.approx(whole - 0.5, rel=0.2)


CIRCLE = "|".join(
    f"{0.5 + 0.3 * np.cos(angle):.4f} {0.5 + 0.3 * np.sin(abs(angle) % (2 * np.pi)):.4f}"
    for angle in np.linspace(0, 2 * np.pi, 9)
)


@at_both_rates
@pytest.mark.parametrize("speed", [1, 8])
def test_a_curve_carries_smoke_round_at_its_speed_and_holds_it(fps, speed):
    """Nine points make a round circle, of which the smoke goes three quarters."""
    curve = force(f"kind=curve;radius=0.12;points={CIRCLE};strength={speed}")
    seconds = {1: 1.5, 8: 1 / 6}[speed]
    run = final(CLOSED + curve, fps, seconds, density=disc(0.8, 0.5, 0.04))
    smoke = run["density"]
    assert smoke[np.abs(R - 0.3) < 0.1].sum() > 0.95 * smoke.sum()
    angle = np.angle(mean(X - 0.5 + 1j * (Y - 0.5), smoke)) % (2 * np.pi)
    assert angle == pytest.approx(speed * seconds / mean(R, smoke), rel=0.1)
    assert radial_and_round(run)[1].max() == pytest.approx(speed, rel=0.1)


def test_a_curve_moves_and_turns_with_its_path():
    curve = force("kind=curve;radius=0.06;points=0.1 0.2|0.5 0.2;path=0: 0.3 0.2|0.1: 0.7 0.6 @ 90")
    v = final(OPEN + curve + ";force f.start=0.1", 24, 0.25)["v"]
    assert v[round(0.6 * N), int(0.7 * N)] == pytest.approx(1, rel=0.2)
    assert abs(v[round(0.2 * N), round(0.3 * N)]) < 0.1


@at_both_rates
@pytest.mark.parametrize(
    ("end", "place"), [("0.5 0.6", (0.75, 0.6)), ("0.5 0.3 @ 90", (0.5, 0.55))]
)
def test_a_curve_that_moves_takes_its_smoke_along(fps, end, place):
    curve = force(f"kind=curve;radius=0.12;points=0.3 0.3|0.9 0.3;path=0: 0.5 0.3|1: {end}")
    curve += ";force f.strength=0;force f.inward=0.5"
    smoke = final(OPEN + curve, fps, 1, density=disc(0.75, 0.3, 0.04))["density"]
    assert (mean(X, smoke), mean(Y, smoke)) == pytest.approx(place, abs=0.05)


def test_each_octave_of_turbulence_adds_smaller_eddies_and_keeps_the_large():
    def spectrum(octaves, fps=24):
        stir = force(f"kind=turbulence;eddy_size=0.25;octaves={octaves};strength=0.1")
        run = final("grid.cells=96 96;boundary.all=open" + stir, fps, 0.25)
        taper = np.outer(np.hanning(96), np.hanning(96))
        power = sum(np.abs(np.fft.fft2(run[c][:96, :96] * taper)) ** 2 for c in "uv")
        waves = np.hypot(*np.meshgrid(*[np.fft.fftfreq(96, 1 / 96)] * 2))
        return np.array([power[waves < 3].sum(), power[(waves > 7) & (waves < 13)].sum()])

    one, three = spectrum(1), spectrum(3)
    assert three[0] == pytest.approx(one[0], rel=0.4)
    assert three[1] > 5 * one[1]
    assert spectrum(3, fps=240) == pytest.approx(three, rel=0.05)


@pytest.mark.parametrize(
    ("keys", "mask"),
    [
        (force("kind=turbulence"), "force f.mask"),
        (";turbulence.strength=1", "turbulence.mask"),
        (";fluid.confinement=5", "fluid.confinement_mask"),
    ],
)
def test_a_mask_scales_a_force_by_the_smoke_or_the_heat(keys, mask):
    shear = np.tile(np.sin(2 * np.pi * (np.arange(16) + 0.3) / 16)[:, None], (1, 17)) / 10
    start = {"u": shear, "density": np.full((16, 16), 0.5), "temperature": np.full((16, 16), 75)}

    def effect(more):
        return final(f"{PERIODIC}{keys};{more}", 240, 1 / 240, **start)["u"] - shear

    full = effect("")
    error = 0.01 * np.abs(full).max()
    assert error > 1e-6
    assert effect(f"{mask}=smoke;{mask}_level=1") == pytest.approx(full / 2, abs=error)
    assert effect(f"{mask}=heat") == pytest.approx(full / 4, abs=error)


@at_both_rates
@pytest.mark.parametrize("method", ["flip", "sph"])
def test_a_drop_flies_to_an_attractor_against_a_drag(fps, method):
    keys = f"{CLOSED};liquids.gravity=0;liquids.method={method};liquid drop.center=0.25 0.5"
    keys += force("kind=attract;center=99 0.5;strength=6;speed=6") + force(
        "kind=drag;strength=3", "g"
    )
    liquid = final(keys, fps, 0.5)["liquid"]
    travel = 6 / 4 * (0.5 - (1 - np.exp(-4 * 0.5)) / 4)
    assert mean(X, liquid) - 0.25 == pytest.approx(travel, rel=0.05)


def test_a_force_blows_nothing_through_a_wall():
    wall = section("obstacle wall", "shape=box;center=0.5 0.5;size=0.005 2")
    push = force("center=0.45 0.5;radius=0.2;direction=1 0;strength=30")
    run = final(CLOSED + wall + push, 24, 0.5, density=disc(0.35, 0.5, 0.1))
    assert np.all(run["u"][:, N // 2] == 0)
    assert run["density"][X > 0.5].sum() == 0
    assert np.abs(run["u"]).max() > 0.5
