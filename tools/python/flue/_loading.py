"""Starts simulations, from scenes and from checkpoints."""

from __future__ import annotations

import contextlib
import ctypes
import operator
import os
import tempfile
from collections.abc import Iterator, Mapping

import numpy as np

from ._checkpoints import scene_beside
from ._errors import InputError
from ._native import StrPath, encode_path, path_text
from ._scene import Scene
from ._section import Part, Section, sections_of, spell_value
from ._session import Session
from ._simulation import Simulation
from ._table import KEYS

_MAX_THREADS = 256  # the library's


def _thread_count(threads: int | None) -> int:
    if threads is None:
        return 0
    if not 1 <= operator.index(threads) <= _MAX_THREADS:
        raise InputError(f"threads must be from 1 to {_MAX_THREADS}, and not {threads}")
    return operator.index(threads)


def _refuse_part(scene: object, cure: str) -> None:
    if isinstance(scene, (Section, Mapping)):
        raise InputError(f"expected a Scene, a file or a built-in scene, and not {scene!r}; {cure}")


def _with_overrides(scene: Scene | StrPath, overrides: tuple[Part, ...]) -> Scene:
    own = scene.copy() if isinstance(scene, Scene) else Scene.read(scene)
    own.set(*overrides)
    return own


@contextlib.contextmanager
def _new_session() -> Iterator[Session]:
    """A traceback would keep a failed one alive, with all its memory."""
    session = Session()
    try:
        yield session
    except BaseException:
        session.close()
        raise


def load(scene: Scene | StrPath, *overrides: Part, threads: int | None = None) -> Simulation:
    """Starts a Scene, a scene file or a built-in scene.

    Overrides are as for Scene.set, and leave the scene itself as it is. By default it runs on all
    the cores that this process may use. The scene's notes are issued as warnings.
    """
    _refuse_part(scene, "put it in a flue.Scene")
    own = _with_overrides(scene, overrides)
    with _new_session() as session:
        count = _thread_count(threads)
        session.call("start", text=own._text(), name=own._folder, number=count, locate=own._locate)
        return Simulation(session, own)


def _as_options(overrides: tuple[Part, ...]) -> list[bytes] | None:
    """What --set would take, or None if that cannot say it."""
    options = []
    for section in sections_of(overrides):
        if section._name is None or "=" in section._name or not section._texts:
            return None
        for key, text in section._texts.items():
            if text is None:
                return None
            options.append(f"{section._header()[1:-1]}.{key}={spell_value(text)}".encode())
    return options


def _resume_by_name(
    checkpoint: StrPath, name: str, options: list[bytes], threads: int
) -> Simulation:
    """By its name, the library can find the text that a built-in scene had in an earlier release."""
    strings = (ctypes.c_char_p * len(options))(*options)
    if os.path.isfile(name):  # its own files must still be found in another working directory
        name = os.path.join(os.getcwd(), name)
    with _new_session() as session:
        found = session.call(
            "resume",
            name=checkpoint,
            text=encode_path(name),
            values=np.array(bytearray(strings), np.uint8),
            number=threads,
        )
        scene = Scene._from_reader(found["sections"], name, found["is_file"])
        for section in list(scene._sections.values()):
            if section._kind == "time" and {"dt", "fps"} <= section._texts.keys():
                scene._put(section._with({"dt" if section._lines["dt"] else "fps": None}))
        if str(found["version"]) != KEYS["scene"]["version"]["default"]:
            scene.set({"scene.version": found["version"]})
        scene._unrecorded |= {"what was done before the checkpoint"}
        return Simulation(session, scene)


def resume(
    checkpoint: StrPath,
    scene: Scene | StrPath | None = None,
    *overrides: Part,
    threads: int | None = None,
) -> Simulation:
    """Goes on from a checkpoint, exactly as the run that saved it would.

    One from Simulation.save_checkpoint has its scene beside it. For one from `flue run`, give the
    scene and the overrides of that run.
    """
    _refuse_part(scene, "give None first, for the scene beside the checkpoint")
    if scene is None:
        scene = scene_beside(checkpoint)
        if not os.path.exists(checkpoint):
            raise InputError(f"there is no checkpoint {path_text(checkpoint)}")
        if not os.path.exists(scene):
            raise InputError(f"there is no {scene}, so give the scene that the checkpoint is of")
    options = _as_options(overrides)
    if not isinstance(scene, Scene) and options is not None:
        return _resume_by_name(checkpoint, path_text(scene), options, _thread_count(threads))
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "scene.ini")
        with open(path, "wb") as file:
            file.write(str(_with_overrides(scene, overrides)).encode())
        return _resume_by_name(checkpoint, path, [], _thread_count(threads))
