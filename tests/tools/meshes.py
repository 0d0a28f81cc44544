"""Small meshes for the tests, as lists of faces. A face is a list of its corners, with y up."""

from itertools import pairwise

import numpy as np
from running import simulate

BOX_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def box(low, high):
    """It is wound to look outwards. A single number serves for all three axes."""
    xs, ys, zs = zip(np.broadcast_to(low, 3), np.broadcast_to(high, 3), strict=True)
    corners = np.array([(x, y, z) for x in xs for y in ys for z in zs], float)
    return [corners[list(face)] for face in BOX_FACES]


def lathe(profile, segments=24):
    """Turns a list of (radius, y) about the vertical line through the middle of the unit cube."""
    angles = 2 * np.pi * (np.arange(segments + 1) % segments) / segments
    rings = [[(0.5 + r * np.cos(a), y, 0.5 + r * np.sin(a)) for a in angles] for r, y in profile]
    return [
        np.array([below[k], above[k], above[k + 1], below[k + 1]])
        for below, above in pairwise(rings)
        for k in range(segments)
    ]


def sphere(radius, segments=24):
    angles = np.linspace(0, np.pi, segments // 2 + 1)
    profile = [(round(radius * np.sin(a), 12), 0.5 - radius * np.cos(a)) for a in angles]
    return lathe(profile, segments)


def flipped(faces):
    return [face[::-1] for face in faces]


def turned(faces, seed):
    """Gives the faces a random rotation about the middle of the unit cube."""
    rotation = np.linalg.qr(np.random.default_rng(seed).normal(size=(3, 3)))[0]
    return [(face - 0.5) @ rotation + 0.5 for face in faces]


def obj_text(faces, digits=7):
    """The faces share no vertices."""
    lines = [
        f"v {x:.{digits}g} {y:.{digits}g} {z:.{digits}g}" for face in faces for x, y, z in face
    ]
    ends = np.cumsum([len(face) for face in faces])
    for face, end in zip(faces, ends, strict=True):
        lines.append("f " + " ".join(str(k + 1) for k in range(end - len(face), end)))
    return "\n".join(lines) + "\n"


def stl_triangles(quads):
    """STL has z up."""
    halves = [half for a, b, c, d in quads for half in ((a, b, c), (a, c, d))]
    return [[(x, -z, y) for x, y, z in half] for half in halves]


def stl_text(quads):
    lines = ["solid part"]
    for triangle in stl_triangles(quads):
        vertices = [f"vertex {x:e} {y:e} {z:e}" for x, y, z in triangle]
        lines += ["facet normal 0 0 0", "outer loop", *vertices, "endloop", "endfacet"]
    return "\n".join([*lines, "endsolid part\n"])


def stl_bytes(quads):
    triangles = stl_triangles(quads)
    facets = [np.float32([(0, 0, 0), *triangle]).tobytes() + bytes(2) for triangle in triangles]
    return bytes(80) + np.uint32(len(triangles)).tobytes() + b"".join(facets)


def solid_cells(path, cells, keys=""):
    """Which cells an obstacle from this file takes the smoke out of, indexed [z, y, x]."""
    keys = f"grid.cells={' '.join(map(str, cells))};obstacle a.file={path};{keys}"
    return simulate(keys, 1, density=np.ones(cells[::-1]))["density"][0] == 0
