"""Smoke in a given flow that brings it back: Zalesak's slotted disc, and LeVeque's swirl."""

import json
import math
import subprocess
from typing import NamedTuple

from flows import SCHEMES
from running import BIN

# The top speed of each flow, which lasts a second, in box widths a second.
TOP_SPEEDS = {"disc": math.pi, "swirl": 2}


class Carried(NamedTuple):
    error: float  # the integral of the difference from the start, over that of the start
    drift: float  # the relative change in the total
    least: float
    most: float
    seconds: float  # of advection, the velocity's included, on one thread

    def is_whole_and_bounded(self):
        """Both flows start with smoke from 0 to 1."""
        return abs(self.drift) < 1e-4 and self.least >= 0 and self.most < 1.0001


def carry(flow, scheme, n, cfl):
    steps = round(TOP_SPEEDS[flow] * n / cfl)
    words = [BIN.parent / "tests/carry", flow, SCHEMES.index(scheme), n, steps]
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, check=True)
    return Carried(**json.loads(done.stdout))
