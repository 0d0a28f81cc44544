"""Flue's parameter table, as `flue keys --json` prints it."""

import json
import subprocess
from dataclasses import dataclass
from typing import Any

from .messages import UserError

MAJOR_VERSION = "1"
NEEDED_KEYS = ("grid.origin", "time.first_frame", "time.speed", "time.run_up", "force.kind")
TIMEOUT = 10  # s

TRIPLES = ("vector", "color")
WORDS = ("choice", "ramp", "text")
KNOWN_TYPES = ("integer", "number", *TRIPLES, *WORDS)

# A key's value: a word or a ramp, or else one or three numbers in Flue's axes.
Value = str | tuple[float, ...]


@dataclass(frozen=True)
class Key:
    name: str
    type: str
    default: Value
    low: float
    high: float
    choices: tuple[str, ...]  # for a number, the word that stands for 0
    unit: str
    help: str
    takes_keyframes: bool


Table = dict[str, dict[str, Key]]  # by section, and then by name


def default_of(entry: dict[str, Any]) -> Value:
    text = str(entry.get("default", ""))
    if entry["type"] in WORDS:
        return text
    if not text or text in entry["choices"]:
        return (0.0,) * (3 if entry["type"] in TRIPLES else 1)
    return tuple(map(float, text.split()))


def key_of(entry: dict[str, Any]) -> Key:
    return Key(
        name=entry["name"],
        type=entry["type"],
        default=default_of(entry),
        low=entry.get("min", 0),
        high=entry.get("max", 0),
        choices=tuple(entry["choices"]),
        unit=entry["unit"],
        help=entry["help"],
        takes_keyframes=entry["keyframes"],
    )


def load_table(program: str) -> Table:
    """Keys of a type that the add-on has no use for, or does not know, are left out."""
    try:
        command = [program, "keys", "--json"]
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=TIMEOUT
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise UserError(f"Cannot run {program}: {error}") from error
    mismatch = f"{program} is not a flue program that matches this add-on"
    advice = "Install the two from one release"
    try:
        printed = json.loads(done.stdout)
        version = str(printed["version"])
        table = {
            section["name"]: {
                entry["name"]: key_of(entry)
                for entry in section["keys"]
                if entry["type"] in KNOWN_TYPES
            }
            for section in printed["sections"]
        }
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{mismatch}: it prints no table of keys. {advice}") from error
    if version.partition(".")[0] != MAJOR_VERSION:
        raise UserError(f"{mismatch}: its version is {version}. {advice}")
    for needed in NEEDED_KEYS:
        section, _, name = needed.partition(".")
        if name not in table.get(section, {}):
            raise UserError(f"{mismatch}: it has no key {needed}. {advice}")
    return table
