"""The pictures, volumes, films and flipbooks that a run writes, and the meshes that it reads."""

import importlib.util
import json
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from running import centers, flue, sets, simulate
from small_scenes import FIRE, PLUME, import_openvdb, needs_vdb


def picture(path, linear=False):
    """An 8-bit image as [row, column, channel], from 0 to 1. `linear` undoes sRGB's curve."""
    values = np.asarray(Image.open(path), float) / 255
    if linear:
        color = values[..., :3]
        values[..., :3] = np.where(color < 0.04045, color / 12.92, ((color + 0.055) / 1.055) ** 2.4)
    return values


# ---- Pictures -----------------------------------------------------------------------------------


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
    def drawn_on(threads):
        folder = tmp_path / str(threads)
        flue("run", *FIRE, "--frames=20", "--every=20", f"--threads={threads}", f"--out={folder}")
        return picture(folder / "frame_0020.png")

    fire = drawn_on(1)
    assert np.array_equal(fire, drawn_on(3))
    red, green, blue = fire[32:, 24:40].mean(axis=(0, 1))  # the middle of the lower half
    assert red > green > blue
    assert red > 2 * fire[:16, :, 0].mean()


def test_films_and_deep_pictures_have_every_frame(tmp_path):
    name = "-a:$(b) %d"  # which means something to a shell, to ffmpeg and to printf
    words = ["--set=time.fps=25", "--frames=5", "--write=mp4,gif,png16", f"--out={name}"]
    flue("run", *FIRE, *words, cwd=tmp_path)
    out = tmp_path / name
    as_raw_rgb = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    film = subprocess.check_output(["ffmpeg", "-v", "error", "-i", out / "film.mp4", *as_raw_rgb])
    frames = np.frombuffer(film, np.uint8).reshape(5, 64, 64, 3) / 255
    errors = np.abs(frames - picture(out / "frame_0005.png")).mean(axis=(1, 2, 3))
    assert errors[-1] < 0.02
    assert errors.argmin() == 4  # the picture is dark, so even a wrong frame is near it
    assert Image.open(out / "film.gif").n_frames == 5
    bit_depth = (out / "frame_0005.png").read_bytes()[24]
    assert bit_depth == 16


def test_a_film_without_ffmpeg_fails_and_says_why(tmp_path):
    done = flue("run", *FIRE, "--write=mp4", "--out=out", status=1, env={"PATH": ""}, cwd=tmp_path)
    assert "ffmpeg" in done.stderr


# ---- Volumes ------------------------------------------------------------------------------------


@needs_vdb
@pytest.mark.parametrize("half", [False, True])
def test_vdb_holds_the_fields_in_metres_with_z_up(half, tmp_path):
    openvdb = import_openvdb()
    words = ["--frames=12", "--every=6", "--write=vdb,npy", f"--out={tmp_path}"]
    words += ["--half"] if half else []
    flue("run", *FIRE, *sets("emitter wood.density=1;emitter wood.color=1 0.5 0"), *words)
    grids = {grid.name: grid for grid in openvdb.readAll(str(tmp_path / "smoke_0002.vdb"))[0]}
    assert set(grids) == {"density", "temperature", "flame", "color", "velocity"}

    smoke, heat, w = (
        np.load(tmp_path / f"{name}_0012.npy") for name in ("density", "temperature", "w")
    )
    z, y, x = np.unravel_index(smoke.argmax(), smoke.shape)
    cell_size = 0.045
    thickest_smoke = tuple(cell_size * np.array([x + 0.5, -z - 0.5, y + 0.5]))

    def value_of(name):
        index = grids[name].transform.worldToIndexCellCentered(thickest_smoke)
        return grids[name].getAccessor().getValue(index)

    tolerance = 2e-3 if half else 1e-5
    thousands_of_kelvin = (heat[z, y, x] + 293.15) / 1000
    assert value_of("density") == pytest.approx(smoke.max(), rel=tolerance)
    assert value_of("temperature") == pytest.approx(thousands_of_kelvin, rel=tolerance)
    assert value_of("velocity")[1] == pytest.approx(-w[z : z + 2, y, x].mean(), rel=tolerance)

    smoky_cells = (smoke > 1e-4).sum()
    assert grids["density"].activeVoxelCount() == smoky_cells
    assert 0 < smoky_cells < grids["velocity"].activeVoxelCount()
    assert grids["density"].saveFloatAsHalf == half
    assert json.loads((tmp_path / "smoke.json").read_text())["fps"] == 10


@pytest.mark.skipif(not importlib.util.find_spec("vtkmodules"), reason="VTK is not installed")
def test_vtk_reads_the_sequence(tmp_path):
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkIOXML import vtkXMLImageDataReader

    flue("run", *FIRE, "--frames=6", "--every=3", "--write=vti,npy", f"--out={tmp_path}")
    entries = ElementTree.parse(tmp_path / "fields.pvd").findall(".//DataSet")
    assert [float(entry.get("timestep")) for entry in entries] == [0.05, 0.1]
    reader = vtkXMLImageDataReader()
    reader.SetFileName(str(tmp_path / entries[1].get("file")))
    reader.Update()
    assert reader.GetOutput().GetBounds() == pytest.approx((0, 0.9, 0, 1.35, 0, 0.81))

    cells = reader.GetOutput().GetCellData()
    fuel = np.load(tmp_path / "fuel_0006.npy")
    v = np.load(tmp_path / "v_0006.npy")
    v_at_centers = (v[:, 1:] + v[:, :-1]) / 2
    assert fuel.any() and v.any()
    assert np.array_equal(vtk_to_numpy(cells.GetArray("fuel")), fuel.ravel())
    assert np.array_equal(vtk_to_numpy(cells.GetArray("velocity"))[:, 1], v_at_centers.ravel())


# ---- Meshes -------------------------------------------------------------------------------------


def box_faces():
    """The six faces of a box, each as its four corners."""
    corners = [(x, y, z) for x in (0.25, 0.75) for y in (0.125, 0.5) for z in (0.5, 0.875)]
    faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    return [[corners[k] for k in face] for face in faces]


def write_obj(path, quads):
    """The faces share no vertices, and the file names a material library that is missing."""
    lines = ["mtllib gone.mtl", "o Cube"]
    lines += [f"v {x} {y} {z}" for quad in quads for x, y, z in quad]
    lines += [f"f {k} {k + 1} {k + 2} {k + 3}" for k in range(1, 4 * len(quads), 4)]
    path.write_text("\n".join(lines) + "\n")


def write_stl(path, quads):
    """Binary STL, with z up."""
    triangles = [half for a, b, c, d in quads for half in ((a, b, c), (a, c, d))]
    data = bytes(80) + np.uint32(len(triangles)).tobytes()
    for triangle in triangles:
        normal, attributes = (0, 0, 0), bytes(2)
        corners = [(x, -z, y) for x, y, z in triangle]
        data += np.float32([normal, *corners]).tobytes() + attributes
    path.write_bytes(data)


@needs_vdb
@pytest.mark.parametrize("kind", ["obj", "stl", "vdb"])
def test_the_users_geometry_stands_where_its_file_puts_it(kind, tmp_path):
    openvdb = import_openvdb()
    path = tmp_path / f"a.{kind}"
    x, y, z = centers(24, 24, 24)
    if kind == "vdb":
        openvdb.write(str(path), openvdb.createLevelSetSphere(0.2, (0.5, -0.7, 0.3), 0.01))
        inside = np.sqrt((x - 0.5) ** 2 + (y - 0.3) ** 2 + (z - 0.7) ** 2) < 0.2
    else:
        write = write_obj if kind == "obj" else write_stl
        write(path, box_faces())
        inside = (x > 0.25) & (x < 0.75) & (y > 0.125) & (y < 0.5) & (z > 0.5) & (z < 0.875)
    keys = f"grid.cells=24 24 24;obstacle a.file={path}"
    smoke = simulate(keys, 1, density=np.ones((24, 24, 24)))["density"][0]
    assert ((smoke == 0) != inside).sum() < 0.02 * inside.sum()


def test_a_mesh_with_holes_is_named_and_still_blocks(tmp_path):
    def roof_height(x):
        return 0.3 + 0.3 * x

    outline = ((-0.2, -0.2), (1.2, -0.2), (1.2, 1.2), (-0.2, 1.2))
    write_obj(tmp_path / "a.obj", [[(x, roof_height(x), z) for x, z in outline]])
    keys = f"grid.cells=20 20 20;obstacle a.file={tmp_path}/a.obj"
    assert "4 open edges" in flue("check", "plume3d", *sets(keys)).stderr
    x, y, _ = centers(20, 20, 20)
    smoke = simulate(keys + ";time.dt=0.1", 40, scene="plume3d")["density"][0]
    assert smoke[y > roof_height(x)].max() == 0
    assert smoke[y < 0.3].sum() > 10


# ---- Flipbooks ----------------------------------------------------------------------------------

TILE = 64  # pixels a side


def flipbook(folder, scene, keys, *words):
    """Bakes 4 by 4 tiles. Returns flipbook.json, with each sheet as [tile, row, column, channel]."""
    layout = (
        f"flipbook.columns=4;flipbook.rows=4;flipbook.tile_width={TILE};flipbook.tile_height={TILE};"
        f"render.width={TILE};render.height={TILE};"
    )
    output = ["--frames=64", "--write=flipbook,png", f"--out={folder}"]
    flue("run", *scene, *sets(layout + keys), *output, *words)
    book = json.loads((folder / "flipbook.json").read_text())
    for name, file in book["sheets"].items():
        sheet = picture(folder / file, linear=name in ("color", "emission"))
        book[name] = sheet.reshape(4, TILE, 4, TILE, -1).swapaxes(1, 2).reshape(16, TILE, TILE, -1)
    return book


@pytest.mark.parametrize("scene", [FIRE, ["flamethrower", "--set=grid.cells=64 64"]])
@pytest.mark.parametrize(
    "backdrop, option",
    [(0, ""), (1, ""), (1, "flipbook.emission=on"), (0, "flipbook.alpha=straight")],
)
def test_a_sheet_over_black_or_white_is_the_direct_picture(scene, backdrop, option, tmp_path):
    keys = f"{option};render.background={backdrop};render.background_top={backdrop};"
    keys += "flipbook.margin=0;render.ground=0"
    keys += "".join(f";obstacle log {k}.center=9 9 9" for k in (1, 2, 3))  # out of sight
    if "flamethrower" in scene:
        keys += ";obstacle barrel.path=0: 9 9 | 1: 9 9"
    book = flipbook(tmp_path, scene, keys)
    assert ("emission" in book) == (option == "flipbook.emission=on")
    assert (book["alpha"] == "straight") == (option == "flipbook.alpha=straight")

    tile = 9
    color, alpha = book["color"][tile, ..., :3], book["color"][tile, ..., 3:]
    if book["alpha"] == "straight":
        color = color * alpha
    emission = book["emission"][tile] if "emission" in book else 0
    composite = np.minimum(color + emission + backdrop * (1 - alpha), 1)
    direct = picture(tmp_path / f"frame_{book['first_frame'] + tile:04d}.png", linear=True)
    assert color.max() > 0.02
    assert np.abs(composite - direct).max() < 0.025


def test_a_loops_seam_is_an_ordinary_step(tmp_path):
    tiles = flipbook(tmp_path, PLUME, "flipbook.loop=on")["color"]
    changes = np.abs(np.roll(tiles, -1, axis=0) - tiles).mean(axis=(1, 2, 3))
    assert 0 < changes[-1] <= changes[:-1].mean()
    assert tiles[:, 0].max() == 0  # the margin is clear


def still_flame(folder, keys):
    """A scene in which a disc of air is held white hot, and nothing moves."""
    (folder / "a.ini").write_text(
        "[grid]\ncells = 32 32\n[fluid]\nheat_buoyancy = 0\n[render]\nflame = 20\n"
        "[emitter hot]\ncenter = 0.5 0.5\nradius = 0.15\ntemperature = 1500\n"
    )
    return [folder / "a.ini", "--threads=1", *sets(keys)]


def test_a_loop_mixes_the_light_of_its_frames(tmp_path):
    # The flame is erased between the two frames that tile 8 mixes equally, which are 41 and 57.
    erased = "emitter hot.stop=0.8;stroke a.time=0.85;stroke a.brush=erase;stroke a.radius=2"
    looped = flipbook(tmp_path / "a", still_flame(tmp_path, erased), "flipbook.loop=on")["color"]
    assert looped[15].max() > 0.9
    # The frame that fades out has no flame, so half of the light is one stop less.
    dimmer = flipbook(tmp_path / "b", still_flame(tmp_path, "render.exposure=-1"), "")["color"]
    middle = np.s_[8, 28:36, 28:36, :3]
    assert np.abs(looped[middle] - dimmer[middle]).max() < 0.05


def test_a_flame_fades_into_the_margin_through_orange(tmp_path):
    scene = still_flame(tmp_path, "emitter hot.radius=2;render.glow=0;render.flame=200")
    row = flipbook(tmp_path, scene, "flipbook.margin=0.25")["color"][0, TILE // 2]
    red, _, blue, _ = row[TILE // 2]
    assert blue > 0.7 * red
    red, _, blue, _ = row[TILE // 8]  # halfway through the margin
    assert 0.5 < red < 0.9
    assert blue < 0.3 * red


@pytest.mark.parametrize("cells, top", [("32 32", 0), ("32 24", 8)])
def test_glow_dies_away_before_the_edge_of_a_tile_or_of_the_grid(cells, top, tmp_path):
    scene = still_flame(tmp_path, f"grid.cells={cells};emitter hot.center=0.5 0.3")
    red = flipbook(tmp_path, scene, "")["color"][0, ..., 0]
    last_row = TILE - 1 - top
    assert red[last_row:].max() == 0
    assert red[last_row - 3].max() < 0.1  # at the inside of the margin
    assert red[TILE // 2].max() > 0.2  # the glow above the flame


def test_smoke_fades_at_the_edge_of_a_grid_that_does_not_fill_its_tile(tmp_path):
    scene = still_flame(tmp_path, "grid.cells=32 16;emitter hot.radius=3;emitter hot.density=9")
    alpha = flipbook(tmp_path, scene, "flipbook.margin=0.25")["color"][0, :, TILE // 2, 3]
    assert alpha[TILE // 2] > 0.99
    assert np.abs(np.diff(alpha)).max() < 0.25


@pytest.mark.parametrize("cells", [24, 50])
def test_no_motion_vector_is_faster_than_the_air(cells, tmp_path):
    """The finer grid is shaded at its own size, and the coarser at the tile's."""
    keys = f"grid.cells={cells} {cells};grid.height=1.5;flipbook.motion=on"
    book = flipbook(tmp_path, ["campfire"], keys, "--write=npy", "--threads=1")
    frames = range(book["first_frame"], 65)
    speed = max(abs(np.load(tmp_path / f"{c}_{n:04d}.npy")).max() for c in "uv" for n in frames)
    tiles_moved = speed / book["fps"] / 1.5
    assert 0.3 * tiles_moved < book["motion_scale"] <= 1.001 * tiles_moved


def test_motion_vectors_beat_a_cross_fade(tmp_path):
    puff = PLUME + sets(
        "boundary.all=periodic;wind.velocity=0.4 0.3;wind.drag=5;emitter source.center=0.2 0.2;"
        "emitter source.stop=0.1;emitter source.radius=0.14;emitter source.softness=0.1"
    )
    book = flipbook(tmp_path / "a", puff, "flipbook.motion=on", "--every=4")
    # At twice the rate, tile 14 falls midway between the other book's tiles 14 and 15.
    true_alpha = flipbook(tmp_path / "b", puff, "", "--every=2")["color"][14, ..., 3]

    def linear_weights(positions):
        return np.maximum(1 - abs(positions[..., None] - np.arange(TILE)), 0)

    def advected_alpha(tile, time):
        """A tile's alpha, carried along its motion vectors for `time` tiles."""
        move = (book["motion"][tile, ..., :2] * 2 - 1) * book["motion_scale"] * TILE * time
        rows, columns = np.mgrid[:TILE, :TILE] + np.array([move[..., 1], -move[..., 0]])
        weights = linear_weights(rows), linear_weights(columns)
        return np.einsum("yxr,yxc,rc->yx", *weights, book["color"][tile, ..., 3], optimize=True)

    def error_of_blend(time):
        blend = (advected_alpha(14, time) + advected_alpha(15, -time)) / 2
        return np.abs(blend - true_alpha).mean()

    assert error_of_blend(0.5) < 0.8 * error_of_blend(0)


def test_six_way_maps_are_bright_towards_their_light(tmp_path):
    keys = (
        "grid.cells=24 24 24;flipbook.six_way=on;render.opacity=8;render.shadow=1;"
        "emitter source.center=0.5 0.5 0.5;emitter source.radius=0.3;fluid.density_buoyancy=0"
    )
    book = flipbook(tmp_path, ["plume3d"], keys)
    difference = book["light_right_top_back_alpha"][0] - book["light_left_bottom_front_emission"][0]
    right_less_left, top_less_bottom, back_less_front = (difference[..., k] for k in range(3))
    assert right_less_left[32, 47] > 0.1
    assert right_less_left[32, 17] < -0.1
    assert top_less_bottom[17, 32] > 0.1
    assert back_less_front[32, 32] < -0.1


# ---- Profiles -----------------------------------------------------------------------------------


def test_a_profile_names_stages_and_a_trace_names_kernels(tmp_path):
    trace = tmp_path / "trace"
    done = flue("run", *PLUME, "--frames=2", "--write=none", "--profile", f"--trace={trace}")
    assert "project" in done.stderr
    kernels = {event["name"] for event in json.loads(trace.read_text())["traceEvents"]}
    assert {"predict", "relax"} <= kernels
