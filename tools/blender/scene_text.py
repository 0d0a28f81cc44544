"""Values and keyframes as a scene file spells them."""

import json
import re
from collections.abc import Iterable, Sequence

import numpy as np

from .axes import Array, continuous_angles
from .messages import UserError
from .table import Key, Value

VALUE_TOLERANCE = 1e-4  # of the range that a value covers
ANGLE_TOLERANCE = 0.01  # degrees
LEAST_INTERVAL = 1e-4  # s between keyframes, so that they differ in single precision
RAMP_TEXT = re.compile(r"[-+\w.,:|/ ]+", re.ASCII)

Lines = list[str]


def numbers(values: Iterable[float]) -> str:
    """To the digits of a Blender property."""
    return " ".join(f"{value + 0.0:.6g}" for value in values)


def decimals(values: Iterable[float], places: int = 6) -> str:
    """For positions and times, whose error must not grow with their size."""
    return " ".join(f"{round(float(value), places) + 0.0:.12g}" for value in values)


def name_comment(name: str) -> str:
    """Only printable ASCII is written, so no name can end the comment."""
    return "; " + json.dumps(name).replace("\x7f", "\\u007f")


def needed_samples(times: Sequence[float], rows: Array, tolerance: Array | float) -> list[int]:
    """Picks the samples between which straight lines pass within the tolerance of all the rest
    (Douglas and Peucker's method). Of those at one time, as in a freeze, the first counts."""
    distinct = [0]
    for index, time in enumerate(times):
        if time - times[distinct[-1]] >= LEAST_INTERVAL:
            distinct.append(index)
    at, scaled = np.array(times)[distinct], rows[distinct] / tolerance
    if np.ptp(scaled, axis=0).max() <= 1:
        return [0]
    kept, spans = {0, len(at) - 1}, [(0, len(at) - 1)]
    while spans:
        start, end = spans.pop()
        fractions = (at[start:end, None] - at[start]) / (at[end] - at[start])
        line = scaled[start] + fractions * (scaled[end] - scaled[start])
        errors = np.abs(scaled[start:end] - line).max(axis=1)
        if errors.max() > 1:
            worst = start + int(errors.argmax())
            kept.add(worst)
            spans += [(start, worst), (worst, end)]
    return [distinct[index] for index in sorted(kept)]


def keyframes(times: Sequence[float], rows: Array, tolerance: float) -> str:
    """A plain value if it does not change."""
    kept = needed_samples(times, rows, tolerance)
    if len(kept) == 1:
        return numbers(rows[0])
    return " | ".join(f"{decimals([times[k]])}: {numbers(rows[k])}" for k in kept)


def value_text(key: Key, times: Sequence[float], values: Sequence[Value]) -> str:
    first = values[0]
    if isinstance(first, str):
        if key.type == "ramp" and first and not RAMP_TEXT.fullmatch(first):
            raise UserError(f"{key.name} takes stops such as 700: 0 | 900: 1, or off")
        return first.strip() or str(key.default)
    if all(value == first for value in values):
        if key.choices and not any(first):
            return key.choices[0]
        if key.type == "integer":
            return str(int(first[0]))
    rows = np.clip(np.array(values, dtype=float), key.low, key.high)
    return keyframes(times, rows, VALUE_TOLERANCE * float(np.ptp(rows, axis=0).max()) or 1)


def key_lines(key: Key, times: Sequence[float], values: Sequence[Value]) -> Lines:
    """Nothing if the key stays at its default."""
    text = value_text(key, times, values)
    return [] if text == value_text(key, [0], [key.default]) else [f"{key.name} = {text}"]


def motion_lines(
    times: Sequence[float], centers: Array, rotations: Sequence[Array], tolerance: float
) -> Lines:
    """A centre and a rotation, or a path if they change."""
    angles = np.array(continuous_angles(rotations))
    tolerances = np.repeat([tolerance, ANGLE_TOLERANCE], 3)
    kept = needed_samples(times, np.hstack([centers, angles]), tolerances)
    turns = np.abs(angles).max() > ANGLE_TOLERANCE
    if len(kept) == 1:
        rotation = [f"rotation = {decimals(angles[0], 3)}"] if turns else []
        return [f"center = {decimals(centers[0])}", *rotation]
    stops = [
        f"{decimals([times[k]])}: {decimals(centers[k])}"
        + (f" @ {decimals(angles[k], 3)}" if turns else "")
        for k in kept
    ]
    return ["path = " + " | ".join(stops)]
