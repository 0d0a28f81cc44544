"""Keywords, their help and their stubs come from the table, and the user's text stays text."""

import inspect
import json
import pickle
import random
import re
import runpy

import pytest
import running
from stepping import flue, load


def test_every_key_is_a_keyword_with_its_help():
    for table in json.loads(running.flue("keys", "--json").stdout)["sections"][1:]:
        made = getattr(flue, table["name"].capitalize())
        words = [word.rstrip("_") for word in inspect.signature(made).parameters]
        assert words == ["name"] * table["named"] + [key["name"] for key in table["keys"]]
        for key in table["keys"]:
            assert re.sub(r"\s", "", key["help"]) in re.sub(r"\s", "", made.__doc__)
    assert "radius : m; default 0.1; takes keyframes" in flue.Emitter.__doc__


def test_the_stubs_are_up_to_date(capsys):
    runpy.run_path(running.ROOT / "tests/python/make_stubs.py", run_name="__main__")
    stubs = running.ROOT / "tools/python/flue/sections.pyi"
    assert capsys.readouterr().out == stubs.read_text(), "run tests/python/make_stubs.py"


def test_a_misspelling_gets_the_readers_hint():
    with pytest.raises(flue.InputError, match=r"^\[emitter torch\] radus: .*did you mean 'radius'"):
        flue.Emitter("torch", radus=1)
    with pytest.raises(flue.InputError, match=r"did you mean .?fluid"):
        flue.Scene({"fluids.cooling": 1})
    with pytest.raises(flue.InputError, match="did you mean 'campfire'"):
        flue.load("campfir")


def test_a_wrong_argument_is_named_in_the_callers_terms():
    sim = load("campfire", "grid.cells=8 8")
    for mistake, message in [
        (lambda: flue.load("nothing like it"), r"flue\.builtin_scenes\(\) lists them"),
        (lambda: flue.load(flue.Grid(cells=(8, 8))), r"put it in a flue\.Scene"),
        (lambda: flue.resume("a.flue", {"render.width": 8}), "give None first"),
        (lambda: sim.remove(flue.Emitter("wood")), "expected a section's name"),
        (lambda: sim.render(zom=2), r"^\[camera\] zom: .*did you mean 'zoom'"),
        (lambda: sim.move("wood", 0.5), r"^\[move\] to: "),
    ]:
        with pytest.raises(flue.InputError, match=message):
            mistake()
    with pytest.raises(TypeError, match=r"^Grid\.__init__"):
        flue.Grid((8, 8))


def test_a_scene_has_what_indexing_finds_and_that_cannot_be_assigned():
    scene = flue.Scene(flue.Emitter("vent", radius=1))
    assert "vent" in scene and "emitter vent" in scene
    assert "obstacle vent" not in scene and 0 not in scene
    with pytest.raises(TypeError):
        scene["vent"]["radius"] = 2


def test_errors_and_notes_cite_the_users_own_line(tmp_path):
    path = tmp_path / "é.ini"
    path.write_text("; a test\n\n[grid]\ncells = 8 8\n\n[emitter]\n\nradius = wide\ndensity = 1")
    with pytest.raises(flue.InputError) as error:
        flue.load(path, flue.Grid(height=2))
    assert str(error.value) in running.flue("check", path, status=2).stderr
    assert f"{path}:8: " in str(error.value)
    with pytest.warns(flue.Note, match=r"^\[emitter\] center: .*outside") as notes:
        flue.load(path, {"emitter.radius": 0.2, "emitter.center": (9, 9)})
    assert notes[0].filename == __file__


def test_what_goes_amiss_in_a_step_is_a_note():
    sim = load("plume2d", "grid.cells=16 16;solver.max_iterations=1;solver.pressure=jacobi")
    with pytest.warns(flue.Note, match="did not reach the tolerance"):
        assert sim.step(4).unconverged_frames > 0


def test_sections_merge_unless_they_have_no_name():
    scene = flue.Scene(flue.Emitter(fuel=1), flue.Emitter(fuel=2), flue.Time(dt=0.1))
    scene.set(flue.Emitter("My Torch", fuel=3, radius=1), flue.Time(fps=24))
    scene.set({"emitter my_torch.radius": None, "change a.fluid.cooling": 1})
    scene.remove("emitter 1")
    assert {title: scene[title] for title in pickle.loads(pickle.dumps(scene))} == {
        "emitter 2": {"fuel": "2"},
        "time": {"fps": "24"},
        "emitter My Torch": {"fuel": "3"},
        "change a": {"fluid.cooling": "1"},
    }


def test_any_name_or_value_is_kept_exactly_or_refused(tmp_path):
    pieces = [*"\n\r\t\0 ;#'\"[]=:.\\é“−\u2028\xa0\udcff", "a", "b", "%s", "\n[grid]\nheight=9"]
    generator = random.Random(1)
    kept = 0
    for _ in range(400):
        text = "".join(generator.choices(pieces, k=generator.randint(1, 4)))
        name, value = generator.choice([(text, "x"), ("x", text)])
        try:
            scene = flue.Scene(flue.Probe(name, measure=value))
        except flue.InputError:
            continue
        (tmp_path / "a.ini").write_bytes(str(scene).encode())
        (section,) = flue.Scene.read(tmp_path / "a.ini")._sections.values()
        assert (section._name, section._given()) == (name, {"measure": value})
        kept += 1
    assert 100 < kept < 400
    with pytest.raises(flue.InputError, match="not the name of a key"):
        flue.Change(**{"fluid.cooling = 1\nwind.drag": 2})


@pytest.mark.filterwarnings("error")
def test_the_manuals_examples_run_without_notes(tmp_path, monkeypatch):
    page = (running.ROOT / "docs/python.md").read_text()
    examples = re.findall(r"^```python\n(.*?)^```", page, re.M | re.S)
    assert len(examples) >= 8
    monkeypatch.chdir(tmp_path)
    has_vdb = (running.BIN.parent / "lib/flue/vdb.so").exists()
    names = {}
    for example in examples:
        if has_vdb or "save_vdb" not in example:
            exec(example, names)
    assert (tmp_path / "campfire.png").exists()
