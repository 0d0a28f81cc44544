#!/usr/bin/python3
"""Makes the pictures in gallery.md and recipes.md, by running the commands given for them.

A picture is made from the PNG files that the commands after it write. A WebP file plays them all. A
JPEG file shows them side by side, or a few moments if there are many. A command with no --every
gives only its last frame, unless it is for a WebP file or uses the Blender add-on. A scene that
stands between a picture and its commands, and opens with the comment `; NAME.ini`, is saved
under that name for them. A flipbook is shown as a row of its tiles over a daylight sky.
"""

import argparse
import json
import math
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

DOCS = Path(__file__).resolve().parent

MAX_MOMENTS = 6  # in one still picture
MAX_COLUMNS = 4
MAX_ROW_ASPECT = 4.2  # a row of frames that would be wider than this is folded
MAX_SHEET_WIDTH = 1600  # pixels
MAX_SINGLE_SIDE = 800
GAP = 4  # pixels between frames
JPEG_QUALITY = 90
LEAST_JPEG_QUALITY = 60
MAX_RECIPE_BYTES = 120_000
WEBP_QUALITY = 85
FRAME_MILLISECONDS = 42  # 24 frames a second
FLIPBOOK_TILES = 8  # in its picture
ZENITH, HORIZON = (0.1, 0.28, 0.75), (0.62, 0.75, 0.92)  # the sky behind them, in linear RGB

PAGES = ("gallery.md", "recipes.md")
PART_OF_ENTRY = re.compile(
    r"\]\(images/(?P<picture>[\w.]+)\)"
    r"|^```ini\n(?P<scene>; (?P<scene_name>\w+\.ini)\b(?s:.*?))^```"
    r"|(?:^|`)(?P<command>(?:flue run|blender) [^`\n]+)",
    re.MULTILINE,
)


@dataclass
class Entry:
    """Pictures, and the scenes and commands that follow them on the page."""

    pictures: list[Path] = field(default_factory=list)
    scenes: dict[str, str] = field(default_factory=dict)  # the text of each file
    commands: list[list[str]] = field(default_factory=list)


def read_entries(page: str) -> list[Entry]:
    entries: list[Entry] = []
    for match in PART_OF_ENTRY.finditer(page):
        if match["picture"]:
            if not entries or entries[-1].commands:
                entries.append(Entry())
            entries[-1].pictures.append(DOCS / "images" / match["picture"])
        elif entries and match["scene"]:
            entries[-1].scenes[match["scene_name"]] = match["scene"]
        elif entries:
            entries[-1].commands.append(shlex.split(match["command"]))
    return entries


def tiles_over_sky(folder: Path) -> Image.Image:
    """Blends a premultiplied sheet as a game does, in linear light."""
    layout = json.loads((folder / "flipbook.json").read_text())
    width, height, columns = layout["tile_width"], layout["tile_height"], layout["columns"]
    sheet = np.asarray(Image.open(folder / "flipbook.png")) / 255
    tiles = (
        sheet.reshape(-1, height, columns, width, 4).swapaxes(1, 2).reshape(-1, height, width, 4)
    )
    step = max(len(tiles) // FLIPBOOK_TILES, 1)
    row = np.hstack(list(tiles[step // 2 :: step]))
    color, alpha = row[..., :3], row[..., 3:]
    light = np.where(color <= 0.04045, color / 12.92, ((color + 0.055) / 1.055) ** 2.4)
    haze = np.linspace(0, 1, height)[:, None, None] ** 2
    light += (1 - alpha) * ((1 - haze) * np.array(ZENITH) + haze * np.array(HORIZON))
    color = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return Image.fromarray(np.rint(255 * color.clip(0, 1)).astype(np.uint8))


def run_commands(entry: Entry, build: Path) -> list[Image.Image]:
    """Runs them in an empty folder, and returns the frames in the order they were written."""
    is_animated = any(picture.suffix == ".webp" for picture in entry.pictures)
    frames = []
    with tempfile.TemporaryDirectory() as folder:
        variables = os.environ | {"PWD": folder}  # Blender finds relative paths by this
        variables["BLENDER_USER_SCRIPTS"] = folder
        shutil.unpack_archive(build / "flue_blender.zip", Path(folder) / "addons")
        for name, text in entry.scenes.items():
            (Path(folder) / name).write_text(text)
        for command in entry.commands:
            print(shlex.join(command), flush=True)
            words = [str(DOCS.parent / w) if w.startswith("docs/") else w for w in command]
            subprocess.run(words, cwd=folder, env=variables, check=True, stdout=subprocess.DEVNULL)
            for layout in Path(folder).rglob("flipbook.json"):
                tiles_over_sky(layout.parent).save(layout.with_suffix(".png"))
                layout.unlink()
            written = sorted(Path(folder).rglob("*.png"))
            has_moments = "--every" in command or "--addons" in command
            wanted = written if is_animated or has_moments else written[-1:]
            frames += [Image.open(path).convert("RGB") for path in wanted]
            for path in written:
                path.unlink()
    return frames


def choose_moments(frames: list[Image.Image]) -> list[Image.Image]:
    """An effect changes fastest at its start, so the moments lie closer together there."""
    if len(frames) <= MAX_MOMENTS:
        return frames
    places = [((k + 1) / MAX_MOMENTS) ** 1.5 for k in range(MAX_MOMENTS)]
    return [frames[math.ceil(place * len(frames)) - 1] for place in places]


def side_by_side(frames: list[Image.Image]) -> Image.Image:
    width, height = frames[0].size
    fitting = min(MAX_COLUMNS, max(1, int(MAX_ROW_ASPECT * height / width)))
    rows = math.ceil(len(frames) / fitting)
    columns = math.ceil(len(frames) / rows)
    sheet = Image.new("RGB", (columns * (width + GAP) - GAP, rows * (height + GAP) - GAP))
    for index, frame in enumerate(frames):
        row, column = divmod(index, columns)
        sheet.paste(frame, (column * (width + GAP), row * (height + GAP)))
    is_strip = len(frames) > 1 or width > 3 * height
    side = MAX_SHEET_WIDTH if is_strip else MAX_SINGLE_SIDE
    sheet.thumbnail((side, side), Image.LANCZOS)
    return sheet


def save_picture(path: Path, frames: list[Image.Image]) -> None:
    if path.suffix == ".webp":
        first, *rest = frames
        first.save(
            path,
            save_all=True,
            append_images=rest,
            duration=FRAME_MILLISECONDS,
            quality=WEBP_QUALITY,
        )
    else:
        sheet = side_by_side(choose_moments(frames))
        for quality in range(JPEG_QUALITY, LEAST_JPEG_QUALITY - 1, -3):
            sheet.save(path, quality=quality, subsampling=0, optimize=True)
            if not path.name.startswith("recipe_") or path.stat().st_size <= MAX_RECIPE_BYTES:
                break


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="of the pictures to make; by default all")
    parser.add_argument("--build", type=Path, default=DOCS.parent / "build")
    arguments = parser.parse_args()
    os.environ["PATH"] = f"{arguments.build.resolve() / 'bin'}{os.pathsep}{os.environ['PATH']}"

    entries = [entry for page in PAGES for entry in read_entries((DOCS / page).read_text())]
    known = {picture.stem for entry in entries for picture in entry.pictures}
    names = set(arguments.names) or known
    if names - known:
        sys.exit(f"the gallery has no picture named {', '.join(sorted(names - known))}")
    for entry in entries:
        if any(picture.stem in names for picture in entry.pictures):
            frames = run_commands(entry, arguments.build)
            for picture in entry.pictures:
                save_picture(picture, frames)


if __name__ == "__main__":
    main()
