"""The text of each built-in scene that has changed since a release is kept, so that the checkpoints
of that release resume under the scene's name.

Run as a script, this prints the lines for released_scenes.txt of the `flue` in FLUE_BUILD.
"""

import json
import re
import zlib
from pathlib import Path

from running import ROOT, flue

RECORD = Path(__file__).with_name("released_scenes.txt")
KEPT = ROOT / "tools/builtin_scenes/released"
LOOK_SECTIONS = ("[render]", "[camera]", "[flipbook]")


def fingerprint(text):
    """A checksum of a scene without its comments, its layout, its look and its length.

    Unlike a checkpoint's own text it has the sections' names, on which --set options depend."""
    lines = []
    section = ""
    for raw_line in text.splitlines():
        line = " ".join(re.sub(r"(^|\s)[;#].*", "", raw_line).split())
        section = line if line.startswith("[") else section
        is_look = section in LOOK_SECTIONS or line.startswith(("render.", "camera."))
        if line and not is_look and not line.startswith("frames ="):
            lines.append(line)
    checksum = zlib.crc32("\n".join(lines).encode())
    return f"{checksum:08x}"


def this_release():
    return flue("--version").stdout.split()[1]


def builtin_fingerprints():
    names = [scene["name"] for scene in json.loads(flue("scenes", "--json").stdout)]
    return {name: fingerprint(flue("scenes", name).stdout) for name in names}


def recorded():
    return [line.split() for line in RECORD.read_text().splitlines()]


def test_a_built_in_scene_that_has_changed_keeps_its_released_text():
    current = builtin_fingerprints()
    faults = []
    for release, name, released in recorded():
        kept = [fingerprint(path.read_text()) for path in KEPT.glob(f"*/{name}.ini")]
        if name not in current:
            faults.append(f"{name} was in {release}, and scripts may name it: put it back")
        elif released not in (current[name], *kept):
            faults.append(
                f"{name} has changed since {release}: save what `flue scenes {name}` prints in that "
                f"release, unedited, as {KEPT.relative_to(ROOT)}/{release}/{name}.ini"
            )
    assert not faults, "\n".join(faults)


def test_this_release_has_recorded_its_built_in_scenes():
    assert this_release() in [release for release, _, _ in recorded()], (
        "once the built-in scenes are final, run this in the project's root: PYTHONPATH=tests "
        "/usr/bin/python3 tests/release/test_released_scenes.py >> tests/release/released_scenes.txt"
    )


def test_a_fingerprint_follows_the_simulation_and_not_the_look():
    text = "[emitter a]\nradius = 1\n[render]\nglow = 1\n[fluid]\ncooling = 2\n"
    for old, new in [("glow = 1", "glow = 0"), ("radius = 1", "radius = 1  ; m\n")]:
        assert fingerprint(text.replace(old, new)) == fingerprint(text)
    for old, new in [("cooling = 2", "cooling = 3"), ("emitter a", "emitter b")]:
        assert fingerprint(text.replace(old, new)) != fingerprint(text)


if __name__ == "__main__":
    for scene_name, scene_fingerprint in builtin_fingerprints().items():
        print(this_release(), scene_name, scene_fingerprint)
