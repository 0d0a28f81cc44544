"""The manual holds together: its links lead somewhere, and its example scenes are valid."""

import re
from pathlib import Path

import pytest
from running import ROOT, flue

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]

FENCED_BLOCK = re.compile(r"^ *```(?P<language>\w*)\n(?P<text>.*?)^ *```", re.MULTILINE | re.DOTALL)
INLINE_CODE = re.compile(r"`[^`\n]*`")
LINK = re.compile(r"\]\(([^)\s]+)[^)]*\)")
HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)
FILE_NAME = re.compile(r"[;#] (\w+\.\w+)\n")  # the comment that opens a whole file


def prose(page: Path) -> str:
    return FENCED_BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page: Path) -> set[str]:
    """The names that GitHub gives to headings. One that repeats gets -1, -2 and so on."""
    found: set[str] = set()
    for heading in HEADING.findall(prose(page)):
        words = re.sub(r"[^\w\- ]", "", LINK.sub("", heading).lower())
        name = stem = words.strip().replace(" ", "-")
        repeats = 0
        while name in found:
            repeats += 1
            name = f"{stem}-{repeats}"
        found.add(name)
    return found


def links(page: Path) -> list[tuple[Path, str]]:
    """The file and the anchor of each relative link and picture."""
    found = []
    for link in LINK.findall(INLINE_CODE.sub("", prose(page))):
        if not re.match(r"[a-z]+:", link):
            path, _, anchor = link.partition("#")
            found.append(((page.parent / path).resolve() if path else page, anchor))
    return found


def test_every_link_anchor_and_picture_resolves():
    known = {page: anchors(page) for page in PAGES}
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in known.get(target, ()))
    ]
    assert not broken, "\n".join(broken)


def test_links_lead_from_the_readme_to_every_page():
    reached = [ROOT / "README.md"]
    for page in reached:  # the list grows as it is read
        reached += {target for target, _ in links(page) if target in PAGES} - set(reached)
    assert sorted(reached) == sorted(PAGES)


@pytest.mark.parametrize("name", ["directing", "fire", "hero_shots", "probes", "shapes", "water"])
def test_a_page_s_scenes_get_no_error_and_no_note(name, tmp_path):
    """An example with no name of its own is added to the last whole scene, as a reader is told."""
    scenes = []
    for block in FENCED_BLOCK.finditer((DOCS / f"{name}.md").read_text(encoding="utf-8")):
        if named := FILE_NAME.match(block["text"]):
            path = tmp_path / named[1]
            path.write_text(block["text"], encoding="utf-8")
            if block["language"] == "ini":
                scenes.append(path)
        elif block["language"] == "ini":
            with scenes[-1].open("a", encoding="utf-8") as scene:
                scene.write(block["text"])
    assert scenes
    for scene in scenes:
        small_picture = ["--set=render.width=16", "--set=render.height=16"]
        assert not flue("check", scene, "--threads=1", *small_picture).stderr
