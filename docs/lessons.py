"""Reads tutorial.md and troubleshooting.md, for the script that draws them and for their test.

Each second-level heading starts a lesson. In it:

- an ini block is an edit to the tutorial's scene, where `; was VALUE` marks a key that changes;
- a text block straight after an edit's paragraph quotes the notes that the scene then gets;
- an ini block that opens with `; fire.ini` is the whole scene, and no edit;
- `--set KEY=VALUE` in the prose is a trial, which leaves the scene's file as it is.
"""

import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

DOCS = Path(__file__).resolve().parent
SCENE_NAME = "fire.ini"

BLOCK = re.compile(r"^```(?P<language>\w+)\n(?P<text>.*?)^```", re.MULTILINE | re.DOTALL)
KEY_LINE = re.compile(r"(?P<key>\w+) = (?P<value>[^;]+?)(?: +; was (?P<old>.+))?")
TRIAL = re.compile(r"`(--set [^`]+=[^`]+)`")
PICTURE = re.compile(r"\]\(images/([\w.]+)\)")

Keys = dict[tuple[str, str], str]  # values, by section and key


@dataclass
class Edit:
    keys: Keys
    old_values: Keys  # as the page states them
    scene: Keys  # after the edit
    notes: list[str] = field(default_factory=list)


@dataclass
class Lesson:
    title: str
    prose: str
    pictures: list[Path]
    trials: list[list[str]]  # options of `flue run`
    scene_before: Keys
    edits: list[Edit] = field(default_factory=list)
    commands: list[list[str]] = field(default_factory=list)
    listing: str = ""

    @property
    def scene(self) -> Keys:
        return self.edits[-1].scene if self.edits else self.scene_before


def read_edit(text: str, scene: Keys) -> Edit:
    keys: Keys = {}
    old_values: Keys = {}
    section = ""
    for line in filter(None, text.splitlines()):
        if line.startswith("["):
            section = line.strip("[]")
        elif match := KEY_LINE.fullmatch(line):
            keys[section, match["key"]] = match["value"]
            if match["old"]:
                old_values[section, match["key"]] = match["old"]
        else:
            raise ValueError(f"neither a section nor a key: {line}")
    return Edit(keys, old_values, scene | keys)


def scene_text(scene: Keys) -> str:
    """The file of a reader who adds each key at the end of its section."""
    sections: dict[str, str] = {}
    for (section, key), value in scene.items():
        sections[section] = sections.get(section, f"[{section}]\n") + f"{key} = {value}\n"
    return "\n".join(sections.values())


def read_lesson(text: str, scene: Keys) -> Lesson:
    prose = BLOCK.sub("", text)
    lesson = Lesson(
        title=text.partition("\n")[0],
        prose=prose,
        pictures=[DOCS / "images" / name for name in PICTURE.findall(prose)],
        trials=[shlex.split(trial) for trial in TRIAL.findall(prose)],
        scene_before=scene,
    )
    for language, block in BLOCK.findall(text):
        if block.startswith(f"; {SCENE_NAME}\n"):
            lesson.listing = block.partition("\n")[2]
        elif language == "ini":
            lesson.edits.append(read_edit(block, lesson.scene))
        elif language == "sh":
            lesson.commands += [shlex.split(line) for line in block.splitlines()]
        elif lesson.edits:
            lesson.edits[-1].notes += block.splitlines()
    return lesson


def read_lessons(page: str) -> list[Lesson]:
    lessons: list[Lesson] = []
    for text in (DOCS / page).read_text(encoding="utf-8").split("\n## ")[1:]:
        lessons.append(read_lesson(text, lessons[-1].scene if lessons else {}))
    return lessons
