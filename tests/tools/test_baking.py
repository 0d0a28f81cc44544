import json
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from running import centers, flue, sets, simulate
from small_scenes import FIRE, PLUME, needs_vdb


def picture(path, linear=False):
    values = np.asarray(Image.open(path), float) / 255
    if linear:
        color = values[..., :3]
        values[..., :3] = np.where(color < 0.04045, color / 12.92, ((color + 0.055) / 1.055) ** 2.4)
    return values


def test_a_block_of_black_smoke_dims_the_background_by_beer_s_law(tmp_path):
    np.save(tmp_path / "block.npy", np.ones((16, 16, 16)))
    (tmp_path / "a.ini").write_text("[grid]\ncells = 16 16 16\n[initial]\ndensity = block.npy\n")
    keys = (
        "camera.azimuth=0;camera.elevation=0;camera.field_of_view=0;camera.zoom=2;"
        "render.width=37;render.height=35;render.smoke_color=0;render.opacity=0.25;"
        "render.background=1;render.background_top=1"
    )
    flue("run", tmp_path / "a.ini", *sets(keys), "--frames=1", f"--out={tmp_path}")
    seen = picture(tmp_path / "frame_0001.png", linear=True)[..., :3]
    assert np.abs(seen - np.exp(-1)).max() < 0.015


def test_fire_is_drawn_upright_and_orange_on_any_thread_count(tmp_path):
    for threads in (1, 3):
        flue(
            "run",
            *FIRE,
            "--frames=20",
            "--every=20",
            f"--threads={threads}",
            f"--out={tmp_path}/{threads}",
        )
    one, three = (picture(tmp_path / f"{n}/frame_0020.png") for n in (1, 3))
    red, green, blue = one[32:, 24:40].mean(axis=(0, 1))
    assert (one == three).all() and red > green > blue and red > 2 * one[:16, :, 0].mean()


@needs_vdb
@pytest.mark.parametrize("half", [[], ["--half"]])
def test_vdb_holds_the_fields_in_metres_with_z_up(half, tmp_path):
    import pyopenvdb

    keys = sets("emitter wood.density=1;emitter wood.color=1 0.5 0")
    flue(
        "run",
        *FIRE,
        *keys,
        *half,
        "--frames=12",
        "--every=6",
        "--write=vdb,npy",
        f"--out={tmp_path}",
    )
    grids = {grid.name: grid for grid in pyopenvdb.readAll(str(tmp_path / "smoke_0002.vdb"))[0]}
    assert set(grids) == {"density", "temperature", "flame", "color", "velocity"}
    smoke, heat, w = (
        np.load(tmp_path / f"{name}_0012.npy") for name in ("density", "temperature", "w")
    )
    z, y, x = np.unravel_index(smoke.argmax(), smoke.shape)
    place = tuple(0.045 * (np.array([x, -z, y]) + [0.5, -0.5, 0.5]))
    at = {
        name: grid.getAccessor().getValue(grid.transform.worldToIndexCellCentered(place))
        for name, grid in grids.items()
    }
    wanted = [smoke.max(), (heat[z, y, x] + 293.15) / 1000, -w[z : z + 2, y, x].mean()]
    assert [at["density"], at["temperature"], at["velocity"][1]] == pytest.approx(
        wanted, rel=2e-3 if half else 1e-5
    )
    assert (
        grids["density"].activeVoxelCount()
        == (smoke > 1e-4).sum()
        < grids["velocity"].activeVoxelCount()
    )
    assert grids["density"].saveFloatAsHalf == bool(half)
    assert json.loads((tmp_path / "smoke.json").read_text())["fps"] == 10


def cube_faces():
    corners = [(x, y, z) for x in (0.25, 0.75) for y in (0.125, 0.5) for z in (0.5, 0.875)]
    return [[corners[int(k)] for k in face] for face in "0132 4675 0451 2376 0264 1573".split()]


def write_obj(path, faces):
    lines = ["mtllib gone.mtl", "o Cube"] + [f"v {x} {y} {z}" for face in faces for x, y, z in face]
    path.write_text(
        "\n".join(
            lines
            + ["f " + " ".join(str(4 * f + k + 1) for k in range(4)) for f in range(len(faces))]
        )
        + "\n"
    )


@needs_vdb
@pytest.mark.parametrize("kind", ["obj", "stl", "vdb"])
def test_the_users_geometry_stands_where_its_file_puts_it(kind, tmp_path):
    import pyopenvdb

    x, y, z = centers(24, 24, 24)
    inside, path = (
        (abs(x - 0.5) < 0.25) & (y > 0.125) & (y < 0.5) & (z > 0.5) & (z < 0.875),
        tmp_path / f"a.{kind}",
    )
    if kind == "obj":
        write_obj(path, cube_faces())
    elif kind == "stl":
        triangles = [
            [face[k] for k in half] for face in cube_faces() for half in ((0, 1, 2), (0, 2, 3))
        ]
        rows = [
            np.float32([(0, 0, 0)] + [(a, -c, b) for a, b, c in t]).tobytes() + b"\0\0"
            for t in triangles
        ]
        path.write_bytes(bytes(80) + np.uint32(12).tobytes() + b"".join(rows))
    else:
        pyopenvdb.write(str(path), pyopenvdb.createLevelSetSphere(0.2, (0.5, -0.7, 0.3), 0.01))
        inside = np.sqrt((x - 0.5) ** 2 + (y - 0.3) ** 2 + (z - 0.7) ** 2) < 0.2
    smoke = simulate(
        f"grid.cells=24 24 24;obstacle a.file={path}", 1, density=np.ones((24, 24, 24))
    )["density"][0]
    assert ((smoke == 0) != inside).sum() < 0.02 * inside.sum()


@needs_vdb
def test_a_mesh_with_holes_is_named_and_still_blocks(tmp_path):
    write_obj(
        tmp_path / "a.obj",
        [[(x, 0.3 + 0.3 * x, z) for x, z in ((-0.2, -0.2), (1.2, -0.2), (1.2, 1.2), (-0.2, 1.2))]],
    )
    keys = f"grid.cells=20 20 20;obstacle a.file={tmp_path}/a.obj"
    assert "4 open edges" in flue("check", "plume3d", *sets(keys)).stderr
    x, y, _ = centers(20, 20, 20)
    smoke = simulate(keys + ";time.dt=0.1", 40, scene="plume3d")["density"][0]
    assert smoke[y > 0.3 + 0.3 * x].max() == 0 and smoke[y < 0.3].sum() > 10


def test_vtk_reads_the_sequence(tmp_path):
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkIOXML import vtkXMLImageDataReader

    flue("run", *FIRE, "--frames=6", "--every=3", "--write=vti,npy", f"--out={tmp_path}")
    entries = ElementTree.parse(tmp_path / "fields.pvd").findall(".//DataSet")
    assert [float(entry.get("timestep")) for entry in entries] == [0.05, 0.1]
    reader = vtkXMLImageDataReader()
    reader.SetFileName(str(tmp_path / entries[1].get("file")))
    reader.Update()
    cells, v = reader.GetOutput().GetCellData(), np.load(tmp_path / "v_0006.npy")
    assert reader.GetOutput().GetBounds() == pytest.approx((0, 0.9, 0, 1.35, 0, 0.81))
    assert (
        vtk_to_numpy(cells.GetArray("fuel")) == np.load(tmp_path / "fuel_0006.npy").ravel()
    ).all()
    assert (
        vtk_to_numpy(cells.GetArray("velocity"))[:, 1] == (v[:, 1:] + v[:, :-1]).ravel() / 2
    ).all()


def test_films_and_deep_pictures_have_every_frame(tmp_path):
    flue(
        "run",
        *FIRE,
        "--set=time.fps=25",
        "--frames=5",
        "--write=mp4,gif,png16",
        "--out=-a:$(b) %d",
        cwd=tmp_path,
    )
    out = tmp_path / "-a:$(b) %d"
    film = subprocess.check_output(
        [
            "ffmpeg",
            "-v",
            "error",
            "-i",
            out / "film.mp4",
            "-f",
            "rawvideo",
            "-pix_fmt",
            "rgb24",
            "-",
        ]
    )
    frames = np.frombuffer(film, np.uint8).reshape(5, 64, 64, 3) / 255
    assert np.abs(frames[-1] - picture(out / "frame_0005.png")).mean() < 0.02
    assert (
        Image.open(out / "film.gif").n_frames == 5
        and (out / "frame_0005.png").read_bytes()[24] == 16
    )
    assert (
        "ffmpeg"
        in flue("run", *FIRE, "--write=mp4", f"--out={out}", status=1, env={"PATH": ""}).stderr
    )


def flipbook(folder, scene, keys, *words):
    size = "flipbook.columns=4;flipbook.rows=4;flipbook.tile_width=64;flipbook.tile_height=64;render.width=64;render.height=64;"
    flue(
        "run",
        *scene,
        *sets(size + keys),
        "--frames=64",
        "--write=flipbook,png",
        f"--out={folder}",
        *words,
    )
    about = json.loads((folder / "flipbook.json").read_text())
    for name, file in about["sheets"].items():
        sheet = picture(folder / file, linear=name in ("color", "emission"))
        about[name] = sheet.reshape(4, 64, 4, 64, -1).swapaxes(1, 2).reshape(16, 64, 64, -1)
    return about


@pytest.mark.parametrize("scene", [FIRE, ["flamethrower", "--set=grid.cells=64 64"]])
@pytest.mark.parametrize(
    "backdrop, keys",
    [(0, ""), (1, ""), (1, "flipbook.emission=on"), (0, "flipbook.alpha=straight")],
)
def test_a_sheet_over_black_or_white_is_the_direct_picture(scene, backdrop, keys, tmp_path):
    keys += f";render.background={backdrop};render.background_top={backdrop};flipbook.margin=0;render.ground=0"
    keys += "".join(f";obstacle log {k}.center=9 9 9" for k in (1, 2, 3))
    book = flipbook(tmp_path, scene, keys)
    color, alpha = book["color"][9, ..., :3], book["color"][9, ..., 3:]
    color = color * alpha if book["alpha"] == "straight" else color
    laid = np.minimum(
        color + (book["emission"][9] if "emission" in book else 0) + backdrop * (1 - alpha), 1
    )
    direct = picture(tmp_path / f"frame_{book['first_frame'] + 9:04d}.png", linear=True)
    assert color.max() > 0.02 and np.abs(laid - direct).max() < 0.025


def test_a_loops_seam_is_an_ordinary_step(tmp_path):
    tiles = flipbook(tmp_path, PLUME, "flipbook.loop=on")["color"]
    steps = np.abs(np.roll(tiles, -1, axis=0) - tiles).mean(axis=(1, 2, 3))
    assert 0 < steps[-1] <= steps[:-1].mean() and tiles[:, 0].max() == 0


def test_motion_vectors_beat_a_cross_fade(tmp_path):
    puff = PLUME + sets(
        "boundary.all=periodic;wind.velocity=0.4 0.3;wind.drag=5;emitter source.center=0.2 0.2;"
        "emitter source.stop=0.1;emitter source.radius=0.14;emitter source.softness=0.1"
    )
    book = flipbook(tmp_path / "a", puff, "flipbook.motion=on", "--every=4")
    truth = flipbook(tmp_path / "b", puff, "", "--every=2")["color"][14, ..., 3]

    def shifted(tile, by):
        move = (book["motion"][tile, ..., :2] * 2 - 1) * book["motion_scale"] * 64 * by
        rows, columns = np.mgrid[:64, :64] + np.array([move[..., 1], -move[..., 0]])
        down, across = (
            np.maximum(1 - abs(at[..., None] - np.arange(64)), 0) for at in (rows, columns)
        )
        return np.einsum("yxr,yxc,rc->yx", down, across, book["color"][tile, ..., 3], optimize=True)

    errors = [np.abs((shifted(14, by) + shifted(15, -by)) / 2 - truth).mean() for by in (0.5, 0)]
    assert errors[0] < 0.8 * errors[1]


def test_six_way_maps_are_bright_towards_their_light(tmp_path):
    keys = "grid.cells=24 24 24;flipbook.six_way=on;render.opacity=8;render.shadow=1;emitter source.center=0.5 0.5 0.5;emitter source.radius=0.3;fluid.density_buoyancy=0"
    book = flipbook(tmp_path, ["plume3d"], keys)
    difference = book["light_right_top_back_alpha"][0] - book["light_left_bottom_front_emission"][0]
    assert difference[32, 47, 0] > 0.1 > -0.1 > difference[32, 17, 0]
    assert difference[17, 32, 1] > 0.1 > -0.1 > difference[32, 32, 2]


def test_a_trace_has_each_kernel(tmp_path):
    assert (
        "project"
        in flue(
            "run", *PLUME, "--frames=2", "--write=none", "--profile", f"--trace={tmp_path}/t"
        ).stderr
    )
    assert {"predict", "relax"} <= {
        event["name"] for event in json.loads((tmp_path / "t").read_text())["traceEvents"]
    }
