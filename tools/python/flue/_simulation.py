"""The public face of a running scene."""

from __future__ import annotations

import difflib
import operator
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays
from ._checkpoints import scene_saved_beside
from ._editor import Editor
from ._errors import InputError
from ._native import StrPath
from ._picture import Picture
from ._scene import Scene
from ._section import Part, Section, locate_nowhere, sections_of
from ._session import Session
from ._table import BODIES, KEYS
from ._values import Number, Value, Vector


@dataclass(frozen=True)
class Stats:
    """What a call of Simulation.step did. Later versions may add members.

    Attributes
    ----------
    substeps : how many were taken
    iterations : those of the pressure solver
    unconverged_frames : the frames in which a solve stopped above the tolerance
    divergence : what the worst solve left, as solver.tolerance measures it
    cfl : the CFL number of the longest substep
    compression : the mean compression that SPH left in its worst substep
    fuel_burnt : fuel times volume
    heat_released : in kJ, in the physical model
    seconds : the wall-clock time
    """

    substeps: int
    iterations: int
    unconverged_frames: int
    divergence: float
    cfl: float
    compression: float
    fuel_burnt: float
    heat_released: float
    seconds: float


class Simulation:
    """A running scene, from `load` or `resume`.

    Calls from several threads take turns. Its memory is freed by `close`, at the end of a `with`
    block, or when it is collected.
    """

    def __init__(self, session: Session, scene: Scene) -> None:
        if not isinstance(session, Session):
            raise TypeError("flue.load makes a Simulation")
        self._session = session
        self._editor = Editor(session, scene)

    def _call(self, handler: str, **arguments: Any) -> Any:
        return self._session.call(handler, locate=self._editor.scene._locate, **arguments)

    def step(self, frames: int = 1) -> Stats:
        """Goes on by some frames, after any run-up. Other threads run meanwhile.

        Ctrl-C stops it after the present step, and going on from there changes no result.
        """
        frames = operator.index(frames)
        if frames < 0:
            raise InputError(f"cannot step by {frames} frames")
        with self._session.held():
            frame = self.frame
            last = frame + frames
            while frame < last:
                frame = self._call("advance")
            return Stats(**self._call("take_stats"))

    @property
    def frame(self) -> int:
        """The number of frames done."""
        return int(self._call("describe")["frame"])

    @property
    def time(self) -> float:
        """The simulated time in seconds. It is negative until a run-up has been taken."""
        return float(self._call("describe")["time"])

    @property
    def dt(self) -> float:
        """The length of a frame in seconds."""
        return float(self._call("describe")["dt"])

    @property
    def cells(self) -> tuple[int, ...]:
        """The grid's cells along x, y and in 3D z. A field's shape has them the other way round."""
        facts = self._call("describe")
        return tuple(facts["cells"][: facts["dimensions"]])

    @property
    def cell_size(self) -> float:
        """The width of a cell in metres."""
        return float(self._call("describe")["cell_size"])

    @property
    def origin(self) -> tuple[float, ...]:
        """Where the grid's lower corner is in the world, in metres."""
        facts = self._call("describe")
        return tuple(facts["origin"][: facts["dimensions"]])

    @property
    def scene(self) -> Scene:
        """A copy of the scene, with a section for each change that has been made since."""
        with self._session.held():
            return self._editor.scene.copy()

    def state_hash(self) -> str:
        """The hash of the simulated values, as `flue run --json` prints it."""
        return str(self._call("hash_state"))

    def field_names(self) -> list[str]:
        """The fields that `flue run --write npy` would write."""
        return [name for name, field in self._call("list_fields").items() if field["is_used"]]

    def field(self, name: str) -> NDArray[np.float32]:
        """A copy of a field such as "density", indexed [z, y, x] as its .npy file is."""
        with self._session.held():
            return _arrays.get_field(self._session, name)

    def set_field(self, name: str, values: ArrayLike) -> None:
        """Replaces u, v, w, density, temperature, fuel, height or bed with an array or a number."""
        with self._session.held():
            _arrays.set_field(self._session, name, values)
            self._editor.note_unrecorded("set_field")

    def points(self, name: str | None = None) -> dict[str, NDArray[Any]]:
        """Copies of the points of particles, balls or springs, or with no name those of liquids.

        "position" has a row for each. The other arrays are those that such points have:
        "velocity", "age", "temperature", "foam", and "liquid" if there are several.
        """
        with self._session.held():
            if name is None:
                return _arrays.get_points(self._session, _arrays.ALL_LIQUIDS, self.origin)
            section = self._editor.scene._find(name)
            if section._kind not in BODIES:
                raise InputError(f"[{section._title()}] is not particles, balls or springs")
            index = self._editor.scene._index(section)
            return _arrays.get_points(self._session, index, self.origin)

    def probes(self) -> dict[str, float]:
        """What the scene's probes measure now, by the headings of probes.csv without units."""
        return {
            f"{probe}.{quantity}" if probe else quantity: value
            for probe, quantity, value in self._call("read_probes")
        }

    def set(self, *parts: Part) -> None:
        """Changes settings, the look, or the numbers of emitters and forces.

        For example `set(Fluid(cooling=2))`, or `set({"emitter torch.fuel": 0})`.
        """
        with self._session.held():
            self._editor.set(sections_of(parts))

    def move(self, name: str, to: Vector, rotation: Number | Vector | None = None) -> None:
        """Moves an emitter, an obstacle, a force, a tap or a drain during the next step.

        It pushes the fluid on its way, and leaves any path. The rotation is in degrees.
        """
        with self._session.held():
            self._editor.move(name, to, rotation)

    def add(self, section: Section) -> str:
        """Adds an object, a liquid or a probe, or plays an event. Returns its kind and name."""
        with self._session.held():
            return self._editor.add(section)

    def remove(self, name: str) -> None:
        """Removes an object, such as "obstacle log", or just "log" if only one has that name."""
        with self._session.held():
            self._editor.remove(name)

    def render(self, **keys: Value) -> Picture:
        """Draws the present frame. Keys of Render and Camera hold for this picture only."""
        look: dict[str, Value] = {}
        for key, value in keys.items():
            kind = _section_with_key(key)
            Section(kind, None, {key: value})  # for the reader's hint on a wrong key
            look[f"{kind}.{key}"] = value
        change = {"text": str(Section("change", "", look)).encode(), "locate": _in_picture}
        with self._session.held():
            pixels = np.zeros([*self._session.call("size_picture", **change), 4], np.uint8)
            self._session.call("draw_picture", values=pixels, **change)
        return Picture(pixels[:, :, :3].copy())

    def save_vdb(self, path: StrPath, *, half: bool = False) -> None:
        """Writes the smoke and fire as one OpenVDB file, with half floats if asked."""
        with self._session.held():
            self._editor.catch_up()
            self._call("save_vdb", name=path, number=bool(half))

    def save_checkpoint(self, path: StrPath) -> None:
        """Writes the whole state to `path`, and the scene that it belongs to to `path` + ".ini".

        `flue.resume(path)` goes on from it, and so does `flue run PATH.ini --resume PATH`.
        """
        with self._session.held():
            with scene_saved_beside(path, self._editor.scene):
                self._editor.catch_up()
                self._call("save_checkpoint", name=path)

    def close(self) -> None:
        """Frees the simulation. A step in another thread ends early, with ClosedError."""
        self._session.close()

    def __enter__(self) -> Simulation:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a Simulation cannot be copied or pickled; pass its Scene, or save a checkpoint"
        )

    def __repr__(self) -> str:
        if self._session.why_closed:
            return "<flue.Simulation, closed>"
        return f"<flue.Simulation of {' x '.join(map(str, self.cells))} at frame {self.frame}>"


def _section_with_key(key: str) -> str:
    """Of Render and Camera, the one that has this key or the most similar one."""
    near = difflib.get_close_matches(key, [*KEYS["render"], *KEYS["camera"]], n=1)
    return "camera" if near and near[0] in KEYS["camera"] else "render"


def _in_picture(message: str) -> str:
    return locate_nowhere(message).removeprefix("[change] ")
