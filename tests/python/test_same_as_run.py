"""The package gives what `flue run` gives: hashes, arrays, pictures, probes and checkpoints."""

import numpy as np
import pytest
from PIL import Image
from running import BIN, ROOT, read_probes, result
from stepping import flue, load

SMALL = "grid.cells=24 32;render.width=48"
CASES = {
    "fire": ("campfire", SMALL),
    "physical fire with probes": (
        "pool_fire",
        "grid.cells=12 16 12;render.width=32;probe.measure=heat_released",
    ),
    "detail": ("plume2d", SMALL + ";detail.factor=2"),
    "window": ("plume2d", "grid.cells=96 96;grid.follow=on;boundary.all=open;render.width=48"),
    "two liquids": ("oil_and_water", SMALL),
    "waves": ("pond", SMALL),
    "run-up and slow motion": ("campfire", SMALL + ";time.run_up=0.05;time.speed=0.3"),
    "fast motion": ("plume2d", SMALL + ";time.speed=2.5;grid.origin=100 -3"),
}


@pytest.mark.parametrize("case", CASES)
def test_a_frame_is_that_of_flue_run(case, tmp_path):
    scene, keys = CASES[case]
    words = ["--frames=5", "--every=5", "--write=npy,png", f"--out={tmp_path}", "--threads=1"]
    run = result(scene, keys, *words)
    sim = load(scene, keys)
    stats = sim.step(5)
    assert (sim.state_hash(), sim.frame) == (run["state_hash"], 5)
    assert (stats.substeps, stats.iterations) == (run["steps"], run["iterations"])
    files = {path.name.partition("_")[0]: np.load(path) for path in tmp_path.glob("*.npy")}
    assert sorted(sim.field_names()) == sorted(files)
    for name, values in files.items():
        assert sim.field(name).dtype == values.dtype
        assert np.array_equal(sim.field(name), values), name
    picture = sim.render()
    picture.save(tmp_path / "own.png")
    assert np.array_equal(picture, Image.open(tmp_path / "frame_0005.png"))
    assert np.array_equal(picture, Image.open(tmp_path / "own.png"))
    assert picture._repr_png_() == (tmp_path / "own.png").read_bytes()
    if sim.probes():
        last_row = {name: values[-1] for name, values in read_probes(tmp_path).items()}
        assert {"frame": 5, "time": sim.time, **sim.probes()} == pytest.approx(last_row)
    assert bool(sim.probes()) == (tmp_path / "probes.csv").exists()


@pytest.mark.parametrize("case", ["fire", "run-up and slow motion"])
def test_checkpoints_pass_both_ways(case, tmp_path):
    scene, keys = CASES[case]
    own, theirs = tmp_path / "é own.flue", tmp_path / "theirs.flue"
    sim = load(scene, keys)
    sim.step(3)
    sim.save_checkpoint(own)
    sim.step(4)
    result(scene, keys, "--frames=3", f"--checkpoint={theirs}")
    assert result(scene, keys, "--frames=7", f"--resume={own}")["state_hash"] == sim.state_hash()
    overrides = dict(key.split("=") for key in keys.split(";"))
    for resumed in (
        flue.resume(own),
        flue.resume(theirs, scene, overrides),
        flue.resume(theirs, sim.scene),
    ):
        resumed.step(4)
        assert (resumed.frame, resumed.state_hash()) == (7, sim.state_hash())
    with pytest.raises(flue.InputError, match="give the scene"):
        flue.resume(theirs)
    with pytest.raises(flue.InputError, match="does not match"):
        flue.resume(theirs, scene, overrides, flue.Fluid(cooling=77))


def test_a_scene_of_an_earlier_version_keeps_its_solver_when_resumed_and_saved_again(tmp_path):
    path, checkpoint = tmp_path / "old.ini", tmp_path / "old.flue"
    path.write_text("[grid]\ncells = 16 16\n[emitter]\ncenter = .5 .2\ndensity = 1\nvelocity = 0 1")
    result(path, "scene.version=1", "--frames=2", f"--checkpoint={checkpoint}")
    with pytest.warns(flue.Note, match="default solver has changed"):
        flue.resume(checkpoint, path).save_checkpoint(checkpoint)
    sim = flue.resume(checkpoint)
    sim.step(2)
    assert sim.state_hash() == result(path, "scene.version=1", "--frames=4")["state_hash"]


def test_a_scene_from_code_is_saved_for_flue_run(tmp_path, monkeypatch):
    folder = tmp_path / "fumée ; 'x' #1"
    folder.mkdir()
    monkeypatch.chdir(folder)
    np.save("start.npy", np.random.default_rng(1).random((16, 12)))
    scene = flue.Scene(
        flue.Grid(cells=np.array([12, 16])),
        flue.Time(fps=np.int16(24), frames=4),
        flue.Fluid(density_buoyancy=flue.Smooth({0: np.float32(0.1), 0.1: 3})),
        flue.Initial(density="start.npy"),
        flue.Emitter("炉 ; a", center={0: (0.2, 0.2), 1: (0.5, 0.3)}, density=1, collide=True),
        flue.Obstacle(shape="box", path={0: ((0.4, 0.7), 0), 1: ((0.4, 0.6), 90)}),
        flue.Springs(form="rope", from_=(0.1, 0.9), to=(0.6, 0.9), segments=4),
    )
    monkeypatch.chdir(tmp_path)
    scene.save("saved.ini")
    sim = load(scene)
    sim.step(4)
    assert sim.state_hash() == result("saved.ini")["state_hash"]
    assert str(flue.Scene.read("saved.ini")) == str(scene)


def test_every_built_in_scene_is_written_as_it_was_read(tmp_path):
    names = flue.builtin_scenes()
    assert names == sorted(path.stem for path in ROOT.glob("tools/builtin_scenes/*.ini"))
    for name in names:
        scene = flue.Scene.read(name)
        (tmp_path / "copy.ini").write_text(str(scene))
        again = flue.Scene.read(tmp_path / "copy.ini")
        assert {title: again[title] for title in again} == {title: scene[title] for title in scene}


def test_a_files_paths_start_in_its_folder_and_it_is_never_written_over(tmp_path, monkeypatch):
    (tmp_path / "shot").mkdir()
    np.save(tmp_path / "shot/start.npy", np.full((8, 8), 0.25))
    (tmp_path / "shot/a.ini").write_text("[grid]\ncells = 8 8\n[initial]\ndensity = start.npy")
    monkeypatch.chdir(tmp_path)
    sim = load("shot/a.ini")
    monkeypatch.chdir("/")
    assert (sim.field("density") == 0.25).all()
    for name in ("a.ini", "a", "start.npy"):
        with pytest.raises(flue.InputError, match="will not write over"):
            sim.save_checkpoint(tmp_path / "shot" / name)
    with pytest.raises(flue.RunError, match="cannot write"):
        sim.save_checkpoint(tmp_path / "missing/a.flue")
    assert sorted(path.name for path in tmp_path.glob("shot/*")) == ["a.ini", "start.npy"]
    sim.save_checkpoint(tmp_path / "a.flue")
    monkeypatch.chdir(tmp_path)
    resumed = flue.resume("a.flue", "shot/a.ini")
    monkeypatch.chdir("/")
    resumed.save_checkpoint(tmp_path / "a.flue")


def test_a_vdb_file_has_the_grids_of_flue_run(tmp_path):
    scene, keys = CASES["fire"]
    sim = load(scene, keys)
    sim.step(3)
    if not (BIN.parent / "lib/flue/vdb.so").exists():
        with pytest.raises(flue.RunError, match="OpenVDB"):
            sim.save_vdb(tmp_path / "own.vdb")
        return
    sim.save_vdb(tmp_path / "own.vdb")
    result(scene, keys, "--frames=3", "--write=vdb", f"--out={tmp_path}/out")
    own, theirs = ((tmp_path / name).read_bytes() for name in ("own.vdb", "out/smoke_0003.vdb"))
    after_uuid = 57  # the bytes of the header, which ends with a random identifier
    assert b"temperature" in own
    assert own[after_uuid:] == theirs[after_uuid:]


def test_the_importer_is_found_from_the_package():
    keys = f"grid.cells=12 12 12;grid.height=4;obstacle.file={ROOT}/tests/tools/exported/boxes.ply"
    if not (BIN.parent / "lib/flue/import-mesh").exists():
        with pytest.raises(flue.Error, match="Assimp"):
            load("plume3d", keys)
        return
    sim = load("plume3d", keys)
    sim.step(2)
    assert sim.state_hash() == result("plume3d", keys, "--frames=2")["state_hash"]
