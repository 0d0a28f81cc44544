"""What the default advection conserves, and that it keeps even smoke even."""

import numpy as np
import pytest
from stepping import simulate

# Each is the cells across a box one metre wide, the frame rate, and the number of dimensions.
SETUPS = [(64, 24, 2), (32, 240, 2), (41, 60, 2), (21, 24, 3)]

BALL = "obstacle ball.center=0.45 0.6 0.5;obstacle ball.radius=0.12;"
PADDLE = (
    "obstacle paddle.shape=box;obstacle paddle.center=0.5 0.6 0.5;"
    "obstacle paddle.size=0.5 0.06 0.4;obstacle paddle.spin=0 0 200;"
)
BLADE = PADDLE.replace("0.06", "0.002")
PISTON = (
    "obstacle piston.radius=0.12;"
    "obstacle piston.path=0: 0.2 0.6 0.5 | 0.5: 0.8 0.5 0.5 | 1: 0.25 0.7 0.5;"
)
OBSTACLES = {"none": "", "ball": BALL, "paddle": PADDLE, "blade": BLADE, "piston": PISTON}


def box(n, fps, dim):
    """A closed box, one metre along each side."""
    return f"grid.cells={' '.join([str(n)] * dim)};time.fps={fps};"


def totals(field, dim):
    """The integral over a box of one metre a side, for each snapshot."""
    return field.mean(axis=tuple(range(-dim, 0)))


def ball_volume(radius, dim):
    return np.pi * radius**2 if dim == 2 else 4 / 3 * np.pi * radius**3


@pytest.mark.parametrize("obstacle", OBSTACLES)
@pytest.mark.parametrize("n, fps, dim", SETUPS)
def test_a_closed_box_holds_the_smoke_and_fuel_that_were_emitted(n, fps, dim, obstacle):
    keys = box(n, fps, dim) + OBSTACLES[obstacle]
    keys += (
        "fluid.heat_buoyancy=0.003;fluid.cooling=1;emitter e.center=0.5 0.15 0.5;"
        "emitter e.radius=0.07;emitter e.density_rate=5;emitter e.fuel_rate=2;"
        "emitter e.temperature_rate=8000"
    )
    run = simulate(keys, 2 * fps, every=fps // 2)
    emitted = ball_volume(0.07, dim) * np.array([0.5, 1, 1.5, 2])
    assert totals(run["density"], dim) == pytest.approx(5 * emitted, rel=2e-4)
    assert totals(run["fuel"], dim) == pytest.approx(2 * emitted, rel=2e-4)
    assert run["density"].min() == run["fuel"].min() == 0


@pytest.mark.parametrize("obstacle", OBSTACLES)
@pytest.mark.parametrize("n, fps, dim", SETUPS)
def test_even_smoke_stays_even_however_it_is_stirred(n, fps, dim, obstacle):
    keys = box(n, fps, dim) + OBSTACLES[obstacle]
    keys += "turbulence.strength=30;turbulence.size=0.15;time.max_cfl=8"
    run = simulate(keys, fps, density=np.ones((n,) * dim))
    smoke = run["density"][run["density"] > 0]
    assert np.abs(run["u"]).max() > 1
    assert smoke.size > 0.9 * n**dim
    assert np.ptp(smoke) < 1e-3
    assert smoke.mean() == pytest.approx(1, abs=0.02)  # a moving solid's count of cells varies


@pytest.mark.parametrize("sides", ["slip", "open"])
@pytest.mark.parametrize("n, fps, dim", SETUPS)
def test_burning_turns_fuel_into_soot_and_expansion_makes_none(n, fps, dim, sides):
    keys = box(n, fps, dim) + (
        f"boundary.all={sides};combustion.burn_rate=6;combustion.soot=0.5;combustion.expansion=2;"
        "emitter e.center=0.5 0.5 0.5;emitter e.radius=0.1;emitter e.fuel_rate=4;"
        "emitter e.temperature=600;emitter e.stop=0.25"
    )
    run = simulate(keys, fps // 2)
    burnt = run["fuel_burnt"]
    assert burnt > 0.5 * ball_volume(0.1, dim)
    assert totals(run["fuel"], dim) + burnt == pytest.approx(ball_volume(0.1, dim), rel=2e-4)
    assert totals(run["density"], dim) == pytest.approx(0.5 * burnt, rel=2e-4)


@pytest.mark.parametrize("obstacle", ["none", "ball"])
@pytest.mark.parametrize("n, fps, dim", SETUPS)
def test_a_channel_holds_what_came_in_until_some_leaves(n, fps, dim, obstacle):
    keys = box(n, fps, dim) + OBSTACLES[obstacle]
    keys += (
        "boundary.left=inflow;boundary.left_velocity=1 0 0;boundary.left_density=2;"
        "boundary.right=open"
    )
    held = totals(simulate(keys, 2 * fps, every=fps // 2)["density"], dim)
    assert held[0] == pytest.approx(2 * 0.5, rel=2e-4)
    assert 1.7 < held[-1] < 2.001  # the ball and its wake have none


@pytest.mark.parametrize("fps", [24, 240])
def test_what_leaves_an_open_side_is_what_a_longer_channel_holds_beyond_it(fps):
    def channel(length):
        keys = (
            f"grid.cells={length} 32;time.fps={fps};boundary.left=inflow;"
            "boundary.left_velocity=1.3 0;boundary.right=open;emitter e.center=0.5 0.5;"
            "emitter e.radius=0.2;emitter e.density_rate=3"
        )
        return simulate(keys, fps)["density"][0]

    short, long = channel(32), channel(96)
    assert long[:, 32:].sum() > long[:, :32].sum()
    assert (short.sum() + long[:, 32:].sum()) / 32**2 == pytest.approx(
        3 * ball_volume(0.2, 2), rel=5e-3
    )


STIRRERS = {
    "none": "",
    "paddle": "obstacle p.shape=box;obstacle p.center=0.25 0.6;obstacle p.size=0.35 0.05;"
    "obstacle p.spin=200",
    "ball that enters": "obstacle b.radius=0.15;obstacle b.path=0: -0.2 0.6 | 1.5: 0.25 0.6",
}


@pytest.mark.parametrize("stirrer", STIRRERS)
def test_a_still_room_keeps_its_smoke_while_the_next_is_stirred(stirrer):
    keys = box(64, 24, 2) + (
        "obstacle wall.shape=box;obstacle wall.center=0.5 0.5;obstacle wall.size=0.004 2;"
        "fluid.heat_buoyancy=0.02;time.max_cfl=8;emitter e.center=0.25 0.15;"
        "emitter e.radius=0.06;emitter e.density_rate=5;emitter e.temperature_rate=8000;"
    )
    start = np.zeros((64, 64))
    start[20:40, 32:50] = 1
    smoke = simulate(keys + STIRRERS[stirrer], 48, density=start)["density"][0]
    assert smoke[:, 32:].sum() == pytest.approx(start.sum(), rel=1e-3)
    assert smoke[:, :32].sum() / 64**2 == pytest.approx(10 * ball_volume(0.06, 2), rel=2e-3)


@pytest.mark.parametrize("max_cfl", [4, 16, "off"])
@pytest.mark.parametrize("n, fps, dim", SETUPS)
def test_a_narrow_slanting_jet_makes_no_smoke(n, fps, dim, max_cfl):
    """It strains cells so fast that one sweep takes more air from them than they have."""
    keys = box(n, fps, dim) + (
        f"time.max_cfl={max_cfl};emitter e.center=0.5 0.15 0.5;emitter e.radius=0.06;"
        "emitter e.density_rate=5;emitter e.stop=0.04;emitter jet.center=0.5 0.15 0.5;"
        "emitter jet.radius=0.02;emitter jet.velocity=-9 11 7"
    )
    held = totals(simulate(keys, fps // 2)["density"], dim)
    assert held == pytest.approx(5 * 0.04 * ball_volume(0.06, dim), rel=2e-3)


@pytest.mark.parametrize("scheme", ["semi-lagrangian", "maccormack", "split"])
@pytest.mark.parametrize("obstacle", ["paddle", "piston"])
def test_conserve_density_holds_round_moving_obstacles(obstacle, scheme):
    keys = box(48, 24, 2) + OBSTACLES[obstacle]
    keys += f"solver.advection={scheme};solver.conserve_density=on"
    start = np.zeros((48, 48))
    start[:, 24:] = 1
    held = totals(simulate(keys, 24, every=1, density=start)["density"], 2)
    assert held == pytest.approx(held[0], rel=1e-5)
