"""Follows an object's shape through the shot, and gives the keys that describe it.

Each kind is shown the evaluated object at every moment, in order, and then asked for its lines."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .axes import Array, Pose
from .domain import Grid, own_corners
from .folder import SHAPES
from .meshes import Faces, line_of, surface_of, write_obj
from .messages import UserError
from .scene_text import Lines, decimals, keyframes, motion_lines
from .timeline import Moment, Timeline

TOLERANCE = 0.01  # cells; a smaller change of shape or place is no change
LEAST_RADIUS = 1e-6  # m; Flue refuses 0, which an object that is scaled to nothing would have
MAX_OVALNESS = 1.05  # the ratio of a round shape's widths that gets a note
MAX_CURVE_POINTS = 512  # Flue's limit
SURFACE_TYPES = ("MESH", "CURVE", "SURFACE", "FONT", "META")


@dataclass(frozen=True)
class Stage:
    """What all shapes of one scene share."""

    folder: Path
    grid: Grid
    timeline: Timeline
    unit_scale: float


class Shape(ABC):
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.tolerance = TOLERANCE * stage.grid.cell_size
        self.moments: list[Moment] = []
        self.poses: list[Pose] = []
        self.notes: list[str] = []
        self.turns_with_object = True  # otherwise its axes are the world's

    def add(self, evaluated: Any, moment: Moment, pose: Pose) -> None:
        self.moments.append(moment)
        self.poses.append(pose)
        self.measure(evaluated, pose)

    @abstractmethod
    def measure(self, evaluated: Any, pose: Pose) -> None: ...

    @abstractmethod
    def lines(self) -> Lines: ...

    @property
    def times(self) -> list[float]:
        return [moment.take_time for moment in self.moments]

    def motion(self, middles: list[Array]) -> Lines:
        """`middles` are the shape's centre at each moment, in the object's stretched axes."""
        centers = [pose.place(middle) for pose, middle in zip(self.poses, middles, strict=True)]
        rotations = [pose.rotation for pose in self.poses]
        return motion_lines(self.times, np.array(centers), rotations, self.tolerance)

    def length_line(self, name: str, rows: Array) -> str:
        return f"{name} = {keyframes(self.times, rows.reshape(len(rows), -1), self.tolerance)}"


class Primitive(Shape):
    """A sphere, a box, a cylinder or a cone that fits the object's bounds."""

    def __init__(self, stage: Stage, kind: str) -> None:
        super().__init__(stage)
        self.kind = kind
        self.middles: list[Array] = []
        self.sizes: list[Array] = []

    def measure(self, evaluated: Any, pose: Pose) -> None:
        corners = pose.stretched(own_corners(evaluated))
        self.middles.append((corners.min(axis=0) + corners.max(axis=0)) / 2)
        self.sizes.append(np.ptp(corners, axis=0))

    def lines(self) -> Lines:
        sizes = np.array(self.sizes)
        lines = [f"shape = {self.kind}", *self.motion(self.middles)]
        if self.kind == "box":
            return [*lines, self.length_line("size", sizes)]
        widths = sizes if self.kind == "sphere" else sizes[:, ::2]
        if np.any(widths.max(axis=1) > MAX_OVALNESS * widths.min(axis=1)):
            self.notes.append(f"a {self.kind} is round, so it takes the mean of its widths")
        lines.append(self.length_line("radius", np.maximum(widths.mean(axis=1) / 2, LEAST_RADIUS)))
        return lines if self.kind == "sphere" else [*lines, self.length_line("length", sizes[:, 1])]


class Everywhere(Shape):
    """A sphere about the object that holds the whole grid, so that a vortex keeps its centre."""

    def measure(self, evaluated: Any, pose: Pose) -> None:
        pass

    def lines(self) -> Lines:
        grid = self.stage.grid
        middle = grid.origin + grid.size / 2
        furthest = max(float(np.linalg.norm(pose.position - middle)) for pose in self.poses)
        radius = furthest + float(np.linalg.norm(grid.size))
        return [*self.motion([np.zeros(3)] * len(self.poses)), f"radius = {decimals([radius], 3)}"]


class Curve(Shape):
    """The line that a curve force follows."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self.turns_with_object = False
        self.points = np.empty((0, 3))
        self.reaches: list[float] = []

    def measure(self, evaluated: Any, pose: Pose) -> None:
        line = line_of(evaluated) if evaluated.type == "CURVE" else None
        if line is None:
            raise UserError("a curve force needs a curve with one spline, and no bevel or fill")
        picks = np.linspace(0, len(line) - 1, min(len(line), MAX_CURVE_POINTS))
        points = pose.place(pose.stretched(line[picks.round().astype(int)]))
        self.reaches.append(evaluated.original.flue.reach)
        if len(self.poses) == 1:
            self.points = points
        elif not self.notes and not is_same(points, self.points, self.tolerance):
            self.notes.append("a curve force keeps the line that it has at the start")

    def lines(self) -> Lines:
        points = " | ".join(decimals(point) for point in self.points)
        return [f"points = {points}", self.length_line("radius", np.array(self.reaches))]


class Surface(Shape):
    """One file and a path for as long as the mesh is rigid, or else a file for each step."""

    def __init__(self, stage: Stage, stem: str) -> None:
        super().__init__(stage)
        self.stem = f"{SHAPES}/{stem}"
        self.points, self.faces = np.empty((0, 3)), Faces(b"", b"")
        self.has_faces = False
        timeline = stage.timeline
        self.has_frame_numbers = timeline.is_real_time and timeline.first > timeline.run_up_steps
        self.number_of_step_0 = (
            timeline.first - 1 if self.has_frame_numbers else timeline.run_up_steps + 1
        )

    def write_step(self, moment: Moment, pose: Pose) -> None:
        if moment.step is not None:
            name = f"{self.stem}_{self.number_of_step_0 + moment.step:04d}.obj"
            write_obj(self.stage.folder / name, pose.place(self.points), self.faces)

    def measure(self, evaluated: Any, pose: Pose) -> None:
        own_points, faces = surface_of(evaluated)
        points = pose.stretched(own_points)
        self.has_faces |= len(points) > 0
        if len(self.poses) > 1 and self.turns_with_object:
            if faces == self.faces and is_same(points, self.points, self.tolerance):
                return
            self.turns_with_object = False
            for earlier in zip(self.moments[:-1], self.poses[:-1], strict=True):
                self.write_step(*earlier)
        self.points = points
        if faces != self.faces:  # the old ones have their text already
            self.faces = faces
        if not self.turns_with_object:
            self.write_step(self.moments[-1], pose)

    def lines(self) -> Lines:
        if not self.has_faces:
            raise UserError("it has no faces. Choose another Shape, or realise its instances")
        if self.turns_with_object:
            middle = (self.points.min(axis=0) + self.points.max(axis=0)) / 2
            write_obj(self.stage.folder / f"{self.stem}.obj", self.points - middle, self.faces)
            return [f"file = {self.stem}.obj", *self.motion([middle] * len(self.poses))]
        start = [] if self.has_frame_numbers else [f"sequence_start = {decimals(self.times[:1])}"]
        return [f"file = {self.stem}_####.obj", *start]


def is_same(points: Array, others: Array, tolerance: float) -> bool:
    return points.shape == others.shape and bool(np.all(np.abs(points - others) <= tolerance))


def has_shape(obj: Any) -> bool:
    return obj.type == "EMPTY" or obj.type in SURFACE_TYPES


def shape_of(obj: Any, stage: Stage, stem: str) -> Shape:
    """`stem` names its files, if it needs any."""
    if obj.flue.role == "force" and obj.flue.force.kind == "curve":
        return Curve(stage)
    if obj.flue.shape == "everywhere":
        return Everywhere(stage)
    if not has_shape(obj):
        raise UserError("only a mesh, a curve, text, a metaball or an empty has a shape")
    if obj.flue.shape != "own":
        return Primitive(stage, obj.flue.shape)
    if obj.type == "EMPTY":
        return Primitive(stage, "box" if obj.empty_display_type == "CUBE" else "sphere")
    return Surface(stage, stem)
