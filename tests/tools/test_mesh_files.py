"""OBJ and STL files, as programs and editors save them, give the shape of the clean file."""

import os
import re

import numpy as np
import pytest
from meshes import box, obj_text, solid_cells, stl_bytes, stl_text
from running import centers, flue, sets

CELLS = (8, 8, 8)
BOX = box((0.25, 0.125, 0.5), (0.75, 0.5, 0.875))
OBJ, STL, BINARY = obj_text(BOX), stl_text(BOX), stl_bytes(BOX)


def each_line(pattern, replacement, text):
    changed = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    assert changed != text
    return changed


def saved_by_editors(text):
    return {
        "clean": text,
        "byte order mark": "\ufeff" + text,
        "utf-16": ("\ufeff" + text).encode("utf-16-le"),
        "utf-16 big-endian with no mark": text.encode("utf-16-be"),
        "crlf": text.replace("\n", "\r\n"),
        "cr": text.replace("\n", "\r"),
        "tabs and blank lines": text.replace(" ", " \t").replace("\n", " \n\n\t "),
        "no last line end": text.rstrip(),
        "upper case": text.upper(),
        "comments": "# v 1 2 vertex\n" + text.replace("\n", " # f 1 in C:\\models\\\n"),
        "comment in another code page": text.encode() + "# 表示 ―\n".encode("shift-jis"),
        "decimal commas": text.replace(".", ","),
        "padding": text + "\x1a\0\0\0",
    }


def relative_obj():
    faces = [obj_text([face]).replace("f 1 2 3 4", "f -4 -3 -2 -1") for face in BOX]
    return "".join(faces)


FILES = {
    **{f"{name}.obj": content for name, content in saved_by_editors(OBJ).items()},
    **{f"{name}.stl": content for name, content in saved_by_editors(STL).items()},
    "continued lines.obj": each_line(r"^(\w \S+) (\S+) ", r"\1 \\\n\2\\ \n", OBJ),
    "no leading zero.obj": OBJ.replace(" 0.", " ."),
    "plus signs.obj": OBJ.replace(" 0.", " +0."),
    "commas between numbers.obj": each_line(r"(\.\d+) ", r"\1, ", OBJ),
    "source code.obj": each_line("^v.*", r"\g<0>f;", OBJ),
    "weights.obj": each_line("^v.*", r"\g<0> 1.0", OBJ),
    "homogeneous.obj": each_line(
        "^v (.*)", lambda v: f"v {' '.join(str(-2 * float(x)) for x in v[1].split())} -2", OBJ
    ),
    "weights of zero.obj": each_line("^v.*", r"\g<0> 0", OBJ),
    "infinite weights.obj": each_line("^v.*", r"\g<0> inf", OBJ),
    "unused bad vertices.obj": OBJ + "v 1 2\nv -1.#IND00 1.#QNAN0 0\nv a b c\n",
    "colours.obj": each_line("^v.*", r"\g<0> 0.5 0.2 1 1", OBJ),
    "textures and normals.obj": "vt 0 0\nvn nan 0 0\n"
    + re.sub(r"(?m) \d+(?= |$)", r"\g<0>/1/1", OBJ),
    "relative numbers.obj": relative_obj(),
    "faces first.obj": OBJ[OBJ.index("f") :] + OBJ[: OBJ.index("f")],
    "loose lines and points.obj": OBJ
    + "v 50 50 50\nv 51 50 50\nv nan 0 0\nl 25 26\np 25\nf 25 26\n",
    "a face with no area.obj": OBJ + "v 50 50 50\nv 51 50 50\nv 52 50 50\nf 25 26 27\n",
    "one line.stl": STL.replace("\n", " ").replace("part", "#1"),
    "keywords in the name.stl": STL.replace("part", "vertex of a facet"),
    "padded name.stl": STL.replace("part", "part" + "\0" * 80, 1),
    "two solids.stl": stl_text(BOX[:2]) + stl_text(BOX[2:]),
    "binary.stl": BINARY,
    "binary that starts with solid.stl": b"solid part\n" + BINARY[11:],
    "binary with trailing bytes.stl": b"solid" + BINARY[5:] + b"\r\n" * 40,
    "binary with no count.stl": bytes(84) + BINARY[84:],
}


def write(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def check(path, status=0):
    keys = f"grid.cells=8 8 8;obstacle a.file={path}"
    return flue("check", os.devnull, "--threads=1", *sets(keys), status=status).stderr


@pytest.mark.parametrize("name", FILES)
def test_a_variant_gives_the_box(name, tmp_path):
    """The box is moved by its centre, which any stray point would shift."""
    x, y, z = centers(*CELLS)
    inside = (x > 0.25) & (x < 0.75) & (y > 0.25) & (y < 0.625) & (z > 0.5) & (z < 0.875)
    path = write(tmp_path / name, FILES[name])
    assert np.array_equal(solid_cells(path, CELLS, "obstacle a.center=0.5 0.4375 0.6875"), inside)


FAULTS = {
    "empty.obj": ("", "the file is empty"),
    "empty.stl": ("", "the file is empty"),
    "page.obj": ("<html>Not found</html>\n", "no faces, or this is not an OBJ file"),
    "curve.obj": ("v 0 0 0\nv 1 0 0\nl 1 2\n", "no faces, only points or lines"),
    "flat.obj": ("v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n", "none of the mesh's faces has any area"),
    "short vertex.obj": ("\r\nv 1 2\r\n" + OBJ, "line 2: a vertex needs three numbers"),
    "word.obj": ("v 1 2%s 3\n" + OBJ, "line 1: '2%s' is not a number"),
    "lost vertex.obj": (OBJ + "f 1 2 25\n", "line 31: there is no vertex 25: the file has 24"),
    "vertex zero.obj": (OBJ + "f 0 1 2\n", "line 31: there is no vertex 0"),
    "not finite.obj": (OBJ + "v nan 0 0\nf 1 2 25\n", "a vertex is not within 1e6 m"),
    "cut binary.stl": (BINARY[:-60], "cut short: it should have 12 triangles, and has 10"),
    "cut text.stl": (STL[: STL.rindex("vertex")], "a facet needs three vertices"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_named_with_its_file(name, tmp_path):
    content, cause = FAULTS[name]
    assert re.search(f"{name}: .*{cause}", check(write(tmp_path / name, content), status=2))


def test_a_material_library_is_not_opened(tmp_path):
    """Opening a pipe that has no writer would never return."""
    os.mkfifo(tmp_path / "pipe.mtl")
    write(tmp_path / "a.obj", f"mtllib {tmp_path}/pipe.mtl\nusemtl red\n{OBJ}")
    keys = sets(f"grid.cells=8 8 8;obstacle a.file={tmp_path}/a.obj")
    assert not flue("check", os.devnull, *keys, timeout=20).stderr


def test_a_concave_face_keeps_its_notch(tmp_path):
    outline = np.array([(1, 1), (7, 1), (7, 7), (5, 7), (5, 3), (3, 3), (3, 7), (1, 7)]) / 8
    back, front = (np.column_stack([outline, np.full(8, z)]) for z in (0.25, 0.75))
    sides = [np.array([back[k - 1], back[k], front[k], front[k - 1]]) for k in range(8)]
    path = write(tmp_path / "u.obj", obj_text([back[::-1], front, *sides]))
    x, y, z = centers(16, 16, 16)
    block = (abs(x - 0.5) < 0.375) & (abs(y - 0.5) < 0.375) & (abs(z - 0.5) < 0.25)
    notch = (abs(x - 0.5) < 0.125) & (y > 0.375)
    assert np.array_equal(solid_cells(path, (16, 16, 16)), block & ~notch)
