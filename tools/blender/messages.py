"""What the user is told: mistakes, and flue's own messages in terms of Blender's objects."""

import re
from dataclasses import dataclass

SCENE_LINE = re.compile(r"scene\.ini(:\d+)?: ")
SECTION_OR_SHAPE = re.compile(
    r"\[(?P<section>[a-z]+(?: \w+)?)\]|(?:\./)?shapes/(?P<kind>[a-z]+)_(?P<number>\d+)[_\d#]*\.obj"
)
FLUE_AXIS = re.compile(r"outside the grid, whose [xyz] is .*")
CHANGED_SCENE = re.compile(r"cannot resume .*its scene does not match.*")
CHANGED_SHOT = "The shot has changed since this bake began. Undo that to resume, or press Bake"


class UserError(Exception):
    """Something that the user can put right. Its text says how."""


@dataclass(frozen=True)
class Message:
    text: str
    is_error: bool = False


def quoted(name: str) -> str:
    return "“" + "".join(letter if letter.isprintable() else " " for letter in name) + "”"


def with_object_names(text: str, names: dict[str, str]) -> str:
    """`names` gives the object behind each section's header, such as "emitter 1" or "fluid"."""

    def name_of(match: re.Match[str]) -> str:
        section = match["section"] or f"{match['kind']} {match['number']}"
        if section not in names:
            return match[0]
        if not match["section"]:
            return f"the mesh of {quoted(names[section])}"
        return quoted(names[section]) + ("" if " " in section else f" {section}")

    text = FLUE_AXIS.sub("outside the domain", SCENE_LINE.sub("", text))
    return SECTION_OR_SHAPE.sub(name_of, text)


def messages_of_log(log: str, names: dict[str, str]) -> list[Message]:
    """Picks the errors, warnings and notes out of what flue printed on standard error."""
    messages = []
    for line in log.splitlines():
        kind, _, text = line.partition(": ")
        if kind in ("flue", "warning", "note"):
            text = CHANGED_SCENE.sub(CHANGED_SHOT, text)
            messages.append(Message(with_object_names(text, names), is_error=kind == "flue"))
    return messages
