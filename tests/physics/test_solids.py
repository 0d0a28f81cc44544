"""The flow round obstacles: thin, moving, sealing and drawn."""

import numpy as np
import pytest
from flows import SCHEMES
from PIL import Image
from running import centers, flue, result, sets
from stepping import simulate


def box(name, center, size, **more):
    """The keys of a box that is an obstacle, with a semicolon after each."""
    keys = {"shape": "box", "center": center, "size": size, **more}
    return "".join(f"obstacle {name}.{key}={value};" for key, value in keys.items())


def grid(cells):
    return f"grid.cells={' '.join(map(str, cells))};"


def top_speed(run):
    """The largest component of the velocity, or NaN if any is."""
    return np.max([np.abs(run[name]).max() for name in ("u", "v", "w") if name in run])


@pytest.mark.parametrize("cells", [(48, 48), (16, 16, 12)])
@pytest.mark.parametrize("angle", [0, 27, 45])
@pytest.mark.parametrize("cfl", [0.5, 4, 20])
@pytest.mark.parametrize("scheme", ["maccormack", "split"])
def test_thin_wall_holds_smoke(scheme, cfl, angle, cells):
    x, y = centers(*cells)[:2]
    above_wall = (y - 0.513) * np.cos(np.radians(angle)) - (x - 0.5) * np.sin(np.radians(angle))
    keys = grid(cells) + f"time.max_cfl=off;time.dt={cfl / cells[1]};fluid.density_diffusion=1e-3;"
    keys += f"solver.advection={scheme};"
    keys += box("w", "0.5 0.513 0.5", "9 0.0001 9", rotation=angle)
    # A jet blows at the wall from each side.
    keys += "emitter a.center=0.5 0.25 0.4;emitter a.velocity=0.5 1;"
    keys += "emitter b.center=0.5 0.75 0.4;emitter b.velocity=0.5 -1"
    run = simulate(keys, 25, density=1.0 * (above_wall < 0))
    smoke = run["density"][0]
    assert run["cfl"] > 0.4 * cfl
    assert smoke[above_wall > 0].max() == 0
    assert smoke[above_wall < -1e-3].min() > 0.99


@pytest.mark.parametrize("cfl", [0.5, 6])
@pytest.mark.parametrize("cells", [(48, 48), (20, 20, 12)])
def test_air_behind_a_thin_wall_stays_still(cells, cfl):
    keys = grid(cells) + f"time.max_cfl=off;time.dt={cfl / cells[1]};solver.tolerance=1e-6;"
    keys += box("w", "0.5 0.513 0.5", "9 0.0001 9")
    keys += "emitter a.center=0.5 0.3 0.3;emitter a.radius=0.15;emitter a.velocity=0.5 1"
    u = np.moveaxis(simulate(keys, 20)["u"][0], -2, 0)
    first_above = round(0.513 * cells[1])
    assert np.abs(u[first_above - 1]).max() > 0.2
    assert np.abs(u[first_above:]).max() < 1e-4


@pytest.mark.parametrize("frames", [4, 60])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_moving_wall_keeps_each_side_to_itself(scheme, frames):
    x, _ = centers(64, 64)
    keys = f"grid.cells=64 64;time.fps={frames};time.max_cfl=off;solver.advection={scheme};"
    keys += "boundary.left=open;boundary.right=open;"
    keys += box("w", "0 0", "0.001 9", path="0: 0.3 0.5 | 1: 0.7 0.5")
    run = simulate(keys, frames, density=1.0 * (x > 0.3))
    assert run["density"][0][x < 0.7].max() == 0
    assert run["density"][0][x > 0.7].min() > 0.99
    assert run["u"][0] == pytest.approx(0.4, abs=0.01)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_moving_ball_holds_no_smoke_and_leaves_no_hole(scheme):
    x, y = centers(64, 64)
    keys = "grid.cells=64 64;obstacle b.radius=0.12;obstacle b.path=0: 0.25 0.5 | 1: 0.75 0.5"
    smoke = simulate(f"{keys};solver.advection={scheme}", 60, density=np.ones((64, 64)))["density"][
        0
    ]
    assert np.allclose(smoke, np.hypot(x - 0.75, y - 0.5) > 0.12, atol=1e-4)


BALL_AND_BOX = "obstacle b.center=0.4 0.5 0.5;obstacle b.radius=0.2;" + box(
    "c", "0.8 0.3 0.5", "0.3 0.1 0.4", rotation=33
)


@pytest.mark.parametrize("solids", ["", BALL_AND_BOX], ids=["empty", "solids"])
@pytest.mark.parametrize("cells", [(64, 64), (24, 24, 24)])
def test_stably_layered_air_stays_still(cells, solids):
    height = centers(*cells)[1]
    keys = grid(cells) + "fluid.heat_buoyancy=1;" + solids
    run = simulate(keys, 300, every=50, temperature=height)
    assert run["iterations"] > 0  # the pressure had buoyancy to balance
    assert top_speed(run) < 1e-3


def test_flow_round_a_cylinder_is_potential_flow():
    n, radius = 128, 0.08
    keys = (
        f"grid.cells={n} {n};boundary.left=inflow;boundary.left_velocity=1 0;boundary.right=open;"
        f"time.dt=1e-6;obstacle c.center=0.5 0.5;obstacle c.radius={radius}"
    )
    rows = np.arange(76, 90)  # straight above the cylinder
    distance = (rows + 0.5) / n - 0.5
    u = simulate(keys, 1)["u"][0, rows, n // 2]
    assert u == pytest.approx(1 + (radius / distance) ** 2, rel=0.05)


NEIGHBOURS = np.array([(1, 0), (-1, 0), (0, 1), (0, -1)]) / 32
POCKETS = {
    "all solid": "obstacle a.radius=9",
    "two rooms": box("a", "0.5 0.5", "0.01 9"),
    "one cell": "".join(
        box(k, f"{0.515 + dx} {0.515 + dy}", "0.03 0.03") for k, (dx, dy) in enumerate(NEIGHBOURS)
    ),
    "piston": box("a", "0 0", "0.4 9", path="0: 0.1 0.5 | 0.5: 0.9 0.5"),
}


@pytest.mark.parametrize("solids", POCKETS)
def test_fire_in_sealed_pockets_stays_calm(solids):
    keys = (
        "grid.cells=32 32;fluid.heat_buoyancy=0.002;combustion.burn_rate=5;combustion.expansion=1;"
        "emitter e.center=0.55 0.5;emitter e.fuel=1;emitter e.temperature=600;"
    )
    run = simulate(keys + POCKETS[solids], 50, every=5)
    assert (run["fuel_burnt"] > 0) == (solids != "all solid")
    assert top_speed(run) < 20
    assert np.isfinite(run["temperature"]).all()
    assert run["unconverged_frames"] == 0


def test_an_inflow_with_no_way_out_is_reported():
    inflow = "grid.cells=32 32;boundary.left=inflow;boundary.left_velocity=1 0;"
    assert "no way out" in flue("check", "plume2d", *sets(inflow), status=2).stderr

    def warnings_with_wall(size):
        keys = inflow + "boundary.right=open;" + box("a", "0.7 0.5", size)
        return result("plume2d", keys, "--frames=2")["warnings"]

    assert warnings_with_wall("0.01 0.5") == []
    assert "no way out" in warnings_with_wall("0.01 9")[0]


def test_a_plume_in_a_maze_takes_at_most_25_iterations():
    keys = "grid.cells=128 128;time.dt=2.5/128;solver.max_iterations=25;"
    for shelf in range(7):
        keys += box(shelf, f"{0.4 + 0.2 * (shelf % 2)} {0.27 + 0.1 * shelf}", "0.9 0.012")
    run = result("plume2d", keys, "--frames=100")
    assert run["unconverged_frames"] == 0
    assert run["iterations"] >= 100


def black_on_white(drawn, mode):
    """An image in one of Pillow's modes. With "LA", the white is also transparent."""
    if mode == "I;16":
        return Image.fromarray(np.where(drawn, 0, 65535).astype(np.uint16))
    image = Image.fromarray(np.where(drawn, 0, 255).astype(np.uint8)).convert(mode)
    if mode == "LA":
        image.putalpha(Image.fromarray(255 * drawn.astype(np.uint8)))
    return image


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA", "LA", "I;16"])
def test_a_mask_of_any_colour_type_blocks_where_it_is_drawn(mode, tmp_path):
    drawn = np.eye(32, dtype=bool)
    drawn[2:8, 20:29] = True
    black_on_white(drawn, mode).save(tmp_path / "mask.png")
    keys = f"grid.cells=32 32;obstacle m.file={tmp_path}/mask.png"
    smoke = simulate(keys, 1, density=np.ones((32, 32)))["density"][0]
    assert np.array_equal(smoke == 0, drawn[::-1])  # an image's first row is its top
