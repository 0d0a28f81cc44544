"""The scene file that is kept beside a checkpoint, which cannot be resumed without it."""

from __future__ import annotations

import os
from contextlib import AbstractContextManager

from ._errors import InputError, RunError
from ._files import pending_file
from ._native import StrPath, path_text
from ._scene import MAX_FILE_BYTES, Scene

# By this line a later save knows that it may replace the file, so it must not change.
_HEADING = b"; The scene of the checkpoint beside it. Saving that again replaces this file.\n"


def scene_beside(checkpoint: StrPath) -> str:
    return f"{path_text(checkpoint)}.ini"


def _is_someone_elses(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            return file.read(len(_HEADING)) != _HEADING
    except OSError:
        return os.path.lexists(path)


def scene_saved_beside(checkpoint: StrPath, scene: Scene) -> AbstractContextManager[None]:
    """Write the checkpoint within the block. If that fails, an earlier pair is left whole."""
    checkpoint = path_text(checkpoint)
    path = scene_beside(checkpoint)
    source = os.path.join(scene._folder, os.path.basename(scene._origin))
    if scene._folder and os.path.realpath(checkpoint) == os.path.realpath(source):
        raise InputError(f"will not write over {source}, which this scene is read from")
    if _is_someone_elses(path):
        raise InputError(f"will not write over {path}, where this checkpoint's scene would go")
    text = _HEADING + b"\n" + str(scene).encode()
    if len(text) > MAX_FILE_BYTES:
        raise RunError(f"the scene and its changes are over the limit of {MAX_FILE_BYTES >> 20} MB")
    return pending_file(path, text)
