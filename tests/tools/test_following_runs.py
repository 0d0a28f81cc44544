"""`flue run` on a grid that follows the smoke: what it reports, and how it stops for memory."""

import json
import resource

import numpy as np
import pytest
from running import flue, result, simulate

FLIGHT = """
[grid]
cells = 1600 400
height = 10
follow = on
[time]
fps = 24
frames = 4
[boundary]
all = open
[emitter]
radius = 0.15
path = 0: 2 4 | 1: 50 6
density = 1
"""


@pytest.fixture
def flight(tmp_path):
    (tmp_path / "flight.ini").write_text(FLIGHT)
    return tmp_path / "flight.ini"


def test_the_speed_counts_only_the_cells_that_were_simulated(flight):
    run = result(flight, "", "--frames=1", "--threads=1")
    window = run["window"]
    assert all(first % 8 == 0 for first in window["first"])
    assert np.prod(window["cells"]) < 1600 * 400 / 10
    cells = run["cells_per_second"] * (run["step_seconds"] + window["seconds"]) / run["steps"]
    assert cells == pytest.approx(np.prod(window["cells"]), rel=0.02)


def test_a_run_that_outgrows_its_memory_saves_itself_and_resumes_to_the_bit(flight, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    (out / "stopped.flue").write_text("an earlier run's")
    words = ["run", flight, "--write=none", "--json", "--threads=1", f"--out={out}"]
    stopped = flue(*words, "--max-memory=2 MB", status=1)
    assert 0 < json.loads(stopped.stdout)["frames"] < 4
    for part in ["needs a window of", "0.002 GB is allowed", f"--resume {out}/stopped_2.flue"]:
        assert part in stopped.stderr
    assert (out / "stopped.flue").read_text() == "an earlier run's"
    resumed = flue(*words, f"--resume={out}/stopped_2.flue")
    assert json.loads(resumed.stdout)["state_hash"] == json.loads(flue(*words).stdout)["state_hash"]


def test_the_limit_on_the_data_of_a_process_stops_it_the_same_way(flight, tmp_path):
    words = ["run", flight, "--write=none", "--threads=1", f"--out={tmp_path}"]
    words += ["--set=grid.cells=16000 4000", "--set=emitter.radius=3"]
    stopped = flue(
        *words,
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (200_000_000, 200_000_000)),
    )
    assert "too large for memory" in stopped.stderr
    assert (tmp_path / "stopped.flue").exists()


@pytest.mark.parametrize("size", ["2", "", "-1G", "nan", "1,5G", "3 cows", "1e30"])
def test_a_size_that_is_not_one_is_refused(flight, size):
    assert "--max-memory" in flue("run", flight, f"--max-memory={size}", status=2).stderr


def test_an_initial_field_has_the_shape_of_the_box(tmp_path):
    density = np.zeros((96, 128), np.float32)
    density[60:70, 100:110] = 1
    np.save(tmp_path / "start.npy", density)
    scene = tmp_path / "still.ini"
    scene.write_text("[grid]\ncells = 128 96\nfollow = on\n[initial]\ndensity = start.npy\n")
    flue("run", scene, "--frames=1", "--write=npy", f"--out={tmp_path}/out")
    np.testing.assert_array_equal(np.load(tmp_path / "out/density_0001.npy"), density)


@pytest.mark.parametrize("wind", ["wind.velocity=1 0;wind.drag=1", "wind.velocity=1 0.5"])
def test_the_air_beyond_the_window_is_written_as_the_fixed_grid_has_it(wind):
    """With drag the wind builds up slowly, and the floor and the ceiling stop one that blows up."""
    keys = f"grid.cells=32 64;boundary.left=periodic;boundary.right=periodic;{wind}"
    fixed, following = (simulate(f"{keys};grid.follow={on}", 6) for on in ("off", "on"))
    for field in "uv":
        np.testing.assert_allclose(following[field], fixed[field], atol=0.005)


@pytest.mark.parametrize("water", ["[liquid]\nradius = 0.2", "[waves]\ndepth = 0.1"])
def test_water_is_refused(tmp_path, water):
    (tmp_path / "wet.ini").write_text(f"[grid]\ncells = 32 32\nfollow = on\n{water}\n")
    assert "follow" in flue("run", tmp_path / "wet.ini", "--write=none", status=2).stderr
