"""Smoke, fire and water on the CPU.

    import flue

    sim = flue.load("campfire")
    sim.step(60)
    temperature = sim.field("temperature")
    sim.render().save("campfire.png")

There is a class for each section of a scene file, and `help(flue.Emitter)` lists one's keys.
"""

from typing import TYPE_CHECKING as _TYPE_CHECKING

from . import sections as sections
from ._errors import ClosedError as ClosedError
from ._errors import Error as Error
from ._errors import InputError as InputError
from ._errors import Note as Note
from ._errors import RunError as RunError
from ._loading import load as load
from ._loading import resume as resume
from ._picture import Picture as Picture
from ._scene import Scene as Scene
from ._scene import builtin_scenes as builtin_scenes
from ._section import Section as Section
from ._simulation import Simulation as Simulation
from ._simulation import Stats as Stats
from ._table import VERSION as _VERSION
from ._values import Smooth as Smooth
from .sections import *  # noqa: F403

__version__ = _VERSION

if not _TYPE_CHECKING:
    __all__ = [name for name in dir() if not name.startswith("_") and name != "sections"]
    for _name in __all__:  # so that help, tracebacks and pickles name no private module
        globals()[_name].__module__ = __name__
