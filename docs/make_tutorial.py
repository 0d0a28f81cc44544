#!/usr/bin/python3
"""Makes the pictures in tutorial.md and troubleshooting.md, by doing what the pages say.

A step of the tutorial gets a strip: its scene's last frame before the step, after each edit, and
with each trial. A step that renders in Blender gets that render. A symptom gets a strip of its
command's last frame, and then of the same with each trial added in turn. lessons.py has the terms.
"""

import argparse
import hashlib
import os
import shlex
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

from lessons import DOCS, SCENE_NAME, Keys, Lesson, read_lessons, scene_text
from make_gallery import GAP, WEBP_QUALITY, Entry, run_commands
from PIL import Image, ImageDraw, ImageFont

PANEL_HEIGHT = 400  # pixels
CLOSE_UP_HEIGHT = 600  # of a strip that is only a before and an after
FONT, FONT_SIZE, LINE_HEIGHT, TEXT_MARGIN = "DejaVuSansMono.ttf", 15, 19, 6
PAPER, INK = (38, 38, 42), (235, 235, 235)
MAX_KEYS_IN_LABEL = 4  # a longer edit is labelled with its sections
RENDER_QUALITY = 93
LOOK_SECTIONS = ("render", "camera")  # which a resumed run may change
SET_SCRIPT = DOCS / "examples" / "fire_pit.py"

Panel = tuple[list[str], Image.Image]  # the lines of a label, and the frame above it


def last_frame(command: list[str], frames: int, height: int, folder: Path) -> Image.Image:
    print(shlex.join(command), flush=True)
    options = [f"--every={frames}", f"--set=render.height={height}", "--overwrite"]
    subprocess.run([*command, *options], cwd=folder, check=True)
    return Image.open(folder / "out" / f"frame_{frames:04d}.png").convert("RGB")


def draw_scene(scene: Keys, options: list[str], height: int, folder: Path) -> Image.Image:
    """Scenes that differ only in their look share a checkpoint of the frame before the last."""
    (folder / SCENE_NAME).write_text(scene_text(scene), encoding="utf-8")
    frames = int(scene["time", "frames"])
    command = ["flue", "run", SCENE_NAME, *options]
    motion = [f"{name}={value}" for name, value in scene.items() if name[0] not in LOOK_SECTIONS]
    motion += [word for word in options if not word.startswith(("--set", *LOOK_SECTIONS))]
    checkpoint = folder / f"{hashlib.sha256(str(motion).encode()).hexdigest()}.flue"
    if not checkpoint.exists():
        saving = [f"--frames={frames - 1}", "--write=none", f"--checkpoint={checkpoint}"]
        subprocess.run([*command, *saving], cwd=folder, check=True)
    if ("render", "width") in scene:
        width = int(scene["render", "width"]) * height // int(scene["render", "height"])
        command.append(f"--set=render.width={width}")
    return last_frame([*command, f"--resume={checkpoint}"], frames, height, folder)


def label_of_edit(keys: Keys) -> list[str]:
    if len(keys) > MAX_KEYS_IN_LABEL:
        return list(dict.fromkeys(f"[{section}]" for section, _ in keys))
    return [f"{key} = {value}" for (_, key), value in keys.items()]


def label_of_trial(options: list[str]) -> list[str]:
    return [word for word in options if word != "--set"]


def step_panels(step: Lesson, folder: Path) -> list[Panel]:
    stages: list[tuple[list[str], Keys, list[str]]] = [(["before"], step.scene_before, [])]
    stages += [(label_of_edit(edit.keys), edit.scene, []) for edit in step.edits]
    stages += [(["--set", *label_of_trial(trial)], step.scene, trial) for trial in step.trials]
    height = (
        CLOSE_UP_HEIGHT if len(stages) == 2 and ("render", "width") in step.scene else PANEL_HEIGHT
    )
    return [(label, draw_scene(scene, trial, height, folder)) for label, scene, trial in stages]


def symptom_panels(symptom: Lesson, folder: Path) -> list[Panel]:
    command = symptom.commands[0]
    frames = int(command[command.index("--frames") + 1])
    panels = [(["before"], last_frame(command, frames, PANEL_HEIGHT, folder))]
    for trial in symptom.trials:
        command = [*command, *trial]
        panels.append((label_of_trial(trial), last_frame(command, frames, PANEL_HEIGHT, folder)))
    return panels


def save_strip(path: Path, panels: list[Panel]) -> None:
    font = ImageFont.truetype(FONT, FONT_SIZE)
    labels = []
    for label, frame in panels:
        columns = int((frame.width - TEXT_MARGIN) / font.getlength("m"))
        labels.append([part for line in label for part in textwrap.wrap(line, columns)])
    width = sum(frame.width + GAP for _, frame in panels) - GAP
    top = max(frame.height for _, frame in panels) + TEXT_MARGIN
    strip = Image.new(
        "RGB", (width, top + LINE_HEIGHT * max(map(len, labels)) + TEXT_MARGIN), PAPER
    )
    left = 0
    for lines, (_, frame) in zip(labels, panels, strict=True):
        strip.paste(frame, (left, 0))
        for row, line in enumerate(lines):
            ImageDraw.Draw(strip).text(
                (left + TEXT_MARGIN, top + row * LINE_HEIGHT), line, INK, font
            )
        left += frame.width + GAP
    strip.save(path, quality=WEBP_QUALITY)


def blender_renders(step: Lesson) -> list[list[str]]:
    return [command for command in step.commands if command[:2] == ["blender", "-b"]]


def render_in_blender(steps: list[Lesson], wanted: list[Lesson], build: Path) -> None:
    """Bakes once, and then renders the picture of each wanted step."""
    bake = next(command for step in steps for command in step.commands if "--write" in command)
    entry = Entry(
        scenes={SCENE_NAME: scene_text(steps[-1].scene), SET_SCRIPT.name: SET_SCRIPT.read_text()},
        commands=[bake, *(command for step in wanted for command in blender_renders(step))],
    )
    for step, frame in zip(wanted, run_commands(entry, build), strict=True):
        frame.save(step.pictures[0], quality=RENDER_QUALITY)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="of the pictures to make; by default all")
    parser.add_argument("--build", type=Path, default=DOCS.parent / "build")
    parser.add_argument("--keep", type=Path, help="a folder to keep checkpoints in, for next time")
    arguments = parser.parse_args()
    os.environ["PATH"] = f"{arguments.build.resolve() / 'bin'}{os.pathsep}{os.environ['PATH']}"

    steps, symptoms = read_lessons("tutorial.md"), read_lessons("troubleshooting.md")
    known = {lesson.pictures[0].stem: lesson for lesson in steps + symptoms if lesson.pictures}
    if unknown := set(arguments.names) - set(known):
        sys.exit(f"the pages have no picture named {', '.join(sorted(unknown))}")
    wanted = [known[name] for name in arguments.names or known]
    with tempfile.TemporaryDirectory() as temporary:
        folder = (arguments.keep or Path(temporary)).resolve()
        folder.mkdir(exist_ok=True)
        for lesson in wanted:
            if lesson in symptoms:
                save_strip(lesson.pictures[0], symptom_panels(lesson, folder))
            elif not blender_renders(lesson):
                save_strip(lesson.pictures[0], step_panels(lesson, folder))
    if in_blender := [lesson for lesson in wanted if blender_renders(lesson)]:
        render_in_blender(steps, in_blender, arguments.build)


if __name__ == "__main__":
    main()
