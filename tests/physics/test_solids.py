import numpy as np
import pytest
from PIL import Image
from running import centers, flue, result, sets, simulate


def box(name, center, size, more=""):
    keys = f"shape=box;center={center};size={size};{more}".split(";")
    return "".join(f"obstacle {name}.{key};" for key in keys if key)


@pytest.mark.parametrize("cells", [(48, 48), (16, 16, 12)])
@pytest.mark.parametrize("angle", [0, 27, 45])
@pytest.mark.parametrize("cfl", [0.5, 4, 20])
def test_thin_wall_holds_smoke(cfl, angle, cells):
    x, y = centers(*cells)[:2]
    height = (y - 0.513) * np.cos(np.radians(angle)) - (x - 0.5) * np.sin(np.radians(angle))
    keys = f"grid.cells={' '.join(map(str, cells))};time.max_cfl=off;time.dt={cfl / cells[1]};"
    keys += (
        box("w", "0.5 0.513 0.5", "9 0.0001 9", f"rotation={angle}")
        + "fluid.density_diffusion=1e-3;"
    )
    for name, place, speed in (("a", 0.25, "0.5 1"), ("b", 0.75, "0.5 -1")):
        keys += f"emitter {name}.center=0.5 {place} 0.4;emitter {name}.velocity={speed};"
    run = simulate(keys, 25, density=1.0 * (height < 0))
    assert run["cfl"] > 0.4 * cfl
    assert (
        run["density"][0][height > 0].max() == 0 and run["density"][0][height < -1e-3].min() > 0.99
    )


@pytest.mark.parametrize("frames", [4, 60])
def test_a_moving_wall_keeps_each_side_to_itself(frames):
    x, _ = centers(64, 64)
    keys = f"grid.cells=64 64;time.fps={frames};time.max_cfl=off;boundary.left=open;boundary.right=open;"
    keys += box("w", "0 0", "0.001 9", "path=0: 0.3 0.5 | 1: 0.7 0.5")
    run = simulate(keys, frames, density=1.0 * (x > 0.3))
    assert run["density"][0][x < 0.7].max() == 0 and run["density"][0][x > 0.7].min() > 0.99
    assert run["u"][0] == pytest.approx(0.4, abs=0.01)


def test_a_moving_ball_holds_no_smoke_and_leaves_no_hole():
    x, y = centers(64, 64)
    keys = "grid.cells=64 64;obstacle b.radius=0.12;obstacle b.path=0: 0.25 0.5 | 1: 0.75 0.5"
    smoke = simulate(keys, 60, density=np.ones((64, 64)))["density"][0]
    assert np.allclose(smoke, np.hypot(x - 0.75, y - 0.5) > 0.12, atol=1e-4)


@pytest.mark.parametrize(
    "solids",
    [
        "",
        "obstacle b.center=0.4 0.5 0.5;obstacle b.radius=0.2;"
        + box("c", "0.8 0.3 0.5", "0.3 0.1 0.4", "rotation=33"),
    ],
)
@pytest.mark.parametrize("cells", [(64, 64), (24, 24, 24)])
def test_layered_air_stays_still(cells, solids):
    keys = f"grid.cells={' '.join(map(str, cells))};fluid.heat_buoyancy=1;{solids}"
    run = simulate(keys, 300, 50, temperature=centers(*cells)[1])
    assert max(np.abs(run["u"]).max(), np.abs(run["v"]).max()) < 1e-3


def test_flow_round_a_cylinder_is_potential_flow():
    keys = "grid.cells=128 128;boundary.left=inflow;boundary.left_velocity=1 0;boundary.right=open;time.dt=1e-6;"
    u = simulate(keys + "obstacle c.center=0.5 0.5;obstacle c.radius=0.08", 1)["u"][0, 76:90, 64]
    assert u == pytest.approx(1 + (0.08 / ((np.arange(76, 90) + 0.5) / 128 - 0.5)) ** 2, rel=0.05)


POCKETS = {
    "all solid": "obstacle a.radius=9",
    "two rooms": box("a", "0.5 0.5", "0.01 9"),
    "one cell": "".join(
        box(k, f"{0.515 + dx} {0.515 + dy}", "0.03 0.03")
        for k, (dx, dy) in enumerate(np.array([(1, 0), (-1, 0), (0, 1), (0, -1)]) / 32)
    ),
    "piston": box("a", "0 0", "0.4 9", "path=0: 0.1 0.5 | 0.5: 0.9 0.5"),
}


@pytest.mark.parametrize("solids", POCKETS)
def test_sealed_pockets_stay_calm(solids):
    keys = (
        "grid.cells=32 32;fluid.heat_buoyancy=0.002;combustion.burn_rate=5;combustion.expansion=1;"
    )
    keys += "emitter e.center=0.55 0.5;emitter e.fuel=1;emitter e.temperature=600;"
    run = simulate(keys + POCKETS[solids], 50, 5)
    assert np.abs(run["u"]).max() < 20 and np.isfinite(run["temperature"]).all()
    assert run["unconverged_frames"] == 0


def test_an_inflow_with_no_way_out_is_reported():
    keys = "grid.cells=32 32;boundary.left=inflow;boundary.left_velocity=1 0;"
    assert "no way out" in flue("check", "plume2d", *sets(keys), status=2).stderr
    keys += "boundary.right=open;"
    assert result("plume2d", keys + box("a", "0.7 0.5", "0.01 0.5"), "--frames=2")["warnings"] == []
    assert (
        "no way out"
        in result("plume2d", keys + box("a", "0.7 0.5", "0.01 9"), "--frames=2")["warnings"][0]
    )


def test_a_plume_in_a_maze_takes_25_iterations():
    keys = "grid.cells=128 128;time.dt=2.5/128;solver.max_iterations=25;"
    for k in range(7):
        keys += box(k, f"{0.4 + 0.2 * (k % 2)} {0.27 + 0.1 * k}", "0.9 0.012")
    assert result("plume2d", keys, "--frames=100")["unconverged_frames"] == 0


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA", "LA", "I;16"])
def test_a_mask_of_any_colour_type_blocks_where_it_is_drawn(mode, tmp_path):
    drawn = np.eye(32, dtype=bool)
    drawn[2:8, 20:29] = True
    image = Image.fromarray(np.where(drawn, 0, 255).astype(np.uint8))
    image = (
        Image.fromarray(np.where(drawn, 0, 65535).astype(np.uint16))
        if mode == "I;16"
        else image.convert(mode)
    )
    if mode == "LA":
        image.putalpha(Image.fromarray(255 * drawn.astype(np.uint8)))
    image.save(tmp_path / "mask.png")
    run = simulate(
        f"grid.cells=32 32;obstacle m.file={tmp_path}/mask.png", 1, density=np.ones((32, 32))
    )
    assert ((run["density"][0] == 0) == drawn[::-1]).all()
