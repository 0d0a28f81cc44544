"""glTF, FBX and PLY files give the solid that the program which exported them shows."""

import base64
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from meshes import BOX_FACES, solid_cells
from running import BIN, flue, result, sets

EXPORTED = Path(__file__).parent / "exported"
CORNERS = np.array(
    [(x, y, z) for x in (0.25, 0.75) for y in (0.25, 0.5) for z in (0.5, 0.75)], "<f4"
)
TRIANGLES = np.array([t for a, b, c, d in BOX_FACES for t in ((a, b, c), (a, c, d))], "<u2")
BUFFER = CORNERS.tobytes() + TRIANGLES.tobytes()

needs_assimp = pytest.mark.skipif(
    not json.loads(flue("info", "--json").stdout)["assimp"], reason="this build has no Assimp"
)


def gltf_text(uri, **changes):
    """One box, whose points and triangles are in the buffer."""
    points = {"componentType": 5126, "count": 8, "type": "VEC3"}
    indices = {"componentType": 5123, "count": 36, "type": "SCALAR", "byteOffset": CORNERS.nbytes}
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [{"bufferView": 0} | points, {"bufferView": 0} | indices],
        "bufferViews": [{"buffer": 0, "byteLength": len(BUFFER)}],
        "buffers": [{"uri": uri, "byteLength": len(BUFFER)}],
    }
    return json.dumps(document | changes)


def embedded(buffer=BUFFER, **changes):
    uri = "data:application/octet-stream;base64," + base64.b64encode(buffer).decode()
    return gltf_text(uri, **changes).encode()


def ply_bytes(form="binary_little_endian", points=CORNERS, faces=BOX_FACES):
    header = f"ply\nformat {form} 1.0\nelement vertex {len(points)}\n"
    header += "".join(f"property float {axis}\n" for axis in "xyz")
    header += f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    if form == "ascii":
        rows = [*points, *((len(face), *face) for face in faces)]
        return (header + "".join(" ".join(map(str, row)) + "\n" for row in rows)).encode()
    order = "<" if "little" in form else ">"
    lists = [bytes([len(face)]) + np.array(face, order + "i4").tobytes() for face in faces]
    return header.encode() + np.array(points, order + "f4").tobytes() + b"".join(lists)


def check(path, keys="", status=0):
    keys = f"grid.cells=8 8 8;obstacle a.file={path};{keys}"
    words = ["--frames=0", "--write=none", "--threads=1", "--json", *sets(keys)]
    return flue("run", os.devnull, *words, status=status, timeout=60).stderr


def is_the_box(path, keys=""):
    expected = np.zeros((8, 8, 8), bool)
    expected[4:6, 2:4, 2:6] = True
    return np.array_equal(solid_cells(path, (8, 8, 8), keys), expected)


@pytest.fixture(scope="module")
def exported_cells():
    return solid_cells(EXPORTED / "boxes.obj", (20, 20, 20), "grid.origin=10 0 0")


@needs_assimp
@pytest.mark.parametrize(
    "name",
    [
        "boxes.ply",
        "boxes.glb",
        "two words.gltf",
        "boxes.fbx",
        "x_up.fbx",
        "rigged.glb",
        "rigged.fbx",
    ],
)
def test_what_blender_exports_stands_where_blender_has_it(exported_cells, name):
    assert exported_cells.sum() > 500
    cells = solid_cells(EXPORTED / name, (20, 20, 20), "grid.origin=10 0 0")
    # Rounding can give a lattice one more sample, which changes a cell that an edge grazes.
    assert (cells != exported_cells).sum() <= 3
    notes = check(EXPORTED / name, "grid.origin=10 0 0")
    assert "which is not played" in notes if "rigged" in name else "note:" not in notes


@needs_assimp
@pytest.mark.parametrize("form", ["ascii", "binary_little_endian", "binary_big_endian"])
def test_each_form_of_ply_is_read_even_if_its_data_starts_with_a_line_feed(tmp_path, form):
    spare_point = np.frombuffer(b"\n" * 12, "<f4")
    faces = np.array(BOX_FACES) + 1
    (tmp_path / "a.ply").write_bytes(ply_bytes(form, [spare_point, *CORNERS], faces))
    assert is_the_box(tmp_path / "a.ply", "obstacle a.up=y")


@needs_assimp
def test_a_distant_node_loses_no_accuracy(tmp_path):
    """Floats near a million are 0.06 apart, so the box would be 0.02 too far to the right."""
    nodes = [
        {"children": [1], "translation": [1e6, 0, 0]},
        {"mesh": 0, "translation": [0.04, 0, 0]},
    ]
    (tmp_path / "a.gltf").write_bytes(embedded(nodes=nodes))
    assert is_the_box(tmp_path / "a.gltf", "grid.origin=999999.99 0 0")


@needs_assimp
def test_a_sequence_may_be_of_imported_files_and_some_may_be_empty(tmp_path):
    (tmp_path / "0.ply").write_bytes(ply_bytes(points=CORNERS - np.float32([0.25, 0, 0])))
    (tmp_path / "1.ply").write_bytes(ply_bytes(points=CORNERS + np.float32([0.25, 0, 0])))
    (tmp_path / "2.ply").write_bytes(ply_bytes(points=[], faces=[]))
    notes = check(tmp_path / "#.ply", "obstacle a.up=y")
    assert "2.ply is empty" in notes
    assert notes.count("note:") == 1


@needs_assimp
def test_a_gltf_file_reads_buffers_from_its_own_folder_only(tmp_path):
    folder = tmp_path / "model"
    (folder / "data").mkdir(parents=True)
    (tmp_path / "model2").mkdir()
    for path in (tmp_path, tmp_path / "model2", folder, folder / "data"):
        (path / "a.bin").write_bytes(BUFFER)
    (folder / "inside.bin").symlink_to("data/a.bin")
    (folder / "outside.bin").symlink_to("../model2/a.bin")
    (folder / "up").symlink_to("..")
    model = folder / "a.gltf"
    for uri in ("./a.bin", "data/%61.bin", "inside.bin"):
        model.write_text(gltf_text(uri))
        assert "note:" not in check(model)
    escapes = ["../a.bin", "data/../../a.bin", "%2e%2e%2fa.bin", "..\\a.bin", "a.bin%00"]
    escapes += [f"{tmp_path}/a.bin", f"file://{tmp_path}/a.bin", "outside.bin", "up/a.bin"]
    for uri in escapes:
        model.write_text(gltf_text(uri))
        assert "its own folder only" in check(model, status=2), uri
    os.mkfifo(folder / "pipe.bin")
    for uri in ("pipe.bin", "missing.bin"):
        model.write_text(gltf_text(uri))
        assert f"its buffer '{uri}'" in check(model, status=2)


@needs_assimp
@pytest.mark.parametrize("name", ["a.gltf", "a.glb"])
def test_a_buffer_is_an_input_of_the_scene(tmp_path, name):
    buffers = [{"uri": "a.bin", "byteLength": len(BUFFER)}] * 2  # a .glb's first is its own
    views = [{"buffer": 1, "byteLength": len(BUFFER)}]
    text = gltf_text("a.bin", buffers=buffers, bufferViews=views).encode().ljust(1000)
    header = b"glTF" + np.array([2, 20 + len(text), len(text)], "<u4").tobytes() + b"JSON"
    (tmp_path / name).write_bytes(header + text if name == "a.glb" else text)
    buffer = tmp_path / "a.bin"
    buffer.write_bytes(BUFFER)
    keys = f"grid.cells=8 8 8;obstacle a.file={tmp_path / name};time.frames=1"
    run = ["run", os.devnull, "--write=none", *sets(keys)]
    assert "will not write over" in flue(*run, f"--checkpoint={buffer}", status=2).stderr
    result(os.devnull, keys, f"--checkpoint={tmp_path}/a.flue")
    result(os.devnull, keys, f"--resume={tmp_path}/a.flue")
    buffer.write_bytes((CORNERS / 2).tobytes() + TRIANGLES.tobytes())
    assert "does not match" in flue(*run, f"--resume={tmp_path}/a.flue", status=2).stderr


def first_half(name):
    data = (EXPORTED / name).read_bytes()
    return data[: len(data) // 2]


ENDLESS = {"componentType": 5126, "count": 2 * 10**9, "type": "VEC3"}
BROKEN = {
    "empty.glb": b"",
    "header.ply": ply_bytes()[:50],
    "text.ply": ply_bytes("ascii")[:-15],
    "binary.ply": ply_bytes()[:-3],
    "count.ply": ply_bytes().replace(b"vertex 8", b"vertex 4000000000"),
    "index.ply": ply_bytes(faces=[(0, 1, 8)]),
    "points.ply": ply_bytes(faces=[]),
    "nan.ply": ply_bytes(points=CORNERS * np.nan),
    "half.glb": first_half("boxes.glb"),
    "half.fbx": first_half("boxes.fbx"),
    "ply.fbx": ply_bytes(),
    "obj.gltf": (EXPORTED / "boxes.obj").read_bytes(),
    "loop.gltf": embedded(nodes=[{"mesh": 0, "children": [0]}]),
    "index.gltf": embedded(BUFFER[:-2] + b"\x09\x00"),
    "count.gltf": embedded(accessors=[{"bufferView": 0} | ENDLESS] * 2),
    "packed.gltf": embedded(extensionsRequired=["KHR_mesh_quantization"]),
}


@needs_assimp
@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_file_is_refused_by_name(tmp_path, name):
    (tmp_path / name).write_bytes(BROKEN[name])
    message = check(tmp_path / name, status=2)
    assert f"{name}: " in message
    assert message.count("\n") == 1


def test_a_build_without_assimp_says_what_it_lacks(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    shutil.copy(BIN / "flue", tmp_path / "bin")
    monkeypatch.setattr("running.BIN", tmp_path / "bin")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(BIN.parent / "lib"), prepend=":")
    assert "libassimp-dev" in check(EXPORTED / "boxes.glb", status=1)
