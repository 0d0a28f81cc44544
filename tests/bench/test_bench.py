"""flue-bench, and the script that compares its results."""

import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from running import BIN, ROOT


def run(*command, status=0):
    """Checks a command's exit status, and returns what it printed."""
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stdout


def bench(*words, status=0):
    return run(BIN / "flue-bench", *words, status=status)


def compare(before, after, status):
    return run(sys.executable, ROOT / "bench/compare.py", before, after, status=status)


def test_results_have_their_counters_and_a_regression_is_flagged(tmp_path):
    fast, slow = tmp_path / "fast", tmp_path / "slow"
    assert "efficiency" in bench("--filter=step/plume2d/256", "--threads=1,3", f"--json={fast}")
    results = json.loads(fast.read_text())
    assert [row["team"] for row in results["benchmarks"]] == [1, 3]
    results["benchmarks"][0]["cells_per_second"] /= 2
    slow.write_text(json.dumps(results))
    # A script that crashes exits with 1 too, so the status alone is not enough.
    assert compare(fast, slow, status=1).count("REGRESSION") == 1
    assert "REGRESSION" not in compare(slow, fast, status=0)


def test_a_plot_draws_the_scaling_cases_or_says_that_none_ran(tmp_path):
    plot = tmp_path / "plot"
    bench("--threads=1", f"--plot={plot}", "--filter=step/plume2d/256", status=2)
    bench(
        "--threads=1", f"--plot={plot}", "--filter=scaling/weak/compact/3d", "--scaling-cells=30000"
    )
    assert "weak" in "".join(ElementTree.parse(plot).getroot().itertext())


def test_the_scaling_cases_take_their_number_of_cells(tmp_path):
    path = tmp_path / "results"
    options = ["--threads=1", "--filter=scaling/strong/compact", f"--json={path}"]
    bench(*options, "--scaling-cells=4096")
    rows = json.loads(path.read_text())["benchmarks"]
    assert [row["time_unit"] for row in rows] == ["ms", "ms"]
    for row in rows:
        cells = row["cells_per_second"] * row["real_time"] / 1000 / row["substeps"]
        assert cells == pytest.approx(4096)
    bench(*options, "--scaling-cells=8", status=2)


def test_the_standard_plumes_keep_their_names():
    names = bench("--list")
    assert "\nstep/plume2d/1024" in names
    assert "\nstep/plume3d/128" in names


def test_the_cases_of_ranks_are_there_if_flue_mpi_is():
    names = re.findall(r"^ranks/\S+/threads:\d+", bench("--list", "--threads=1"), re.MULTILINE)
    has_mpi = (BIN / "flue-mpi").exists()
    assert names == (["ranks/memory/fire3d/256/threads:4"] if has_mpi else [])


def test_each_physical_pool_fire_follows_its_simple_twin():
    names = re.findall(r"^pool/(\w+/\w+)", bench("--list", "--threads=1"), re.MULTILINE)
    assert names == ["2d/simple", "2d/physical", "3d/simple", "3d/physical"]


def test_each_effect_is_timed_for_all_of_its_frames_and_has_a_twin():
    names = bench("--list", "--threads=1")
    scenes = list((ROOT / "bench/scenes").glob("*.ini"))
    assert scenes
    for path in scenes:
        frames = re.search(r"^frames = (\d+)", path.read_text(), re.MULTILINE)[1]
        assert f"\neffect/{path.stem}/threads:1/iterations:{frames}/" in names
        if re.search(r"^\[(liquid|waves)", path.read_text(), re.MULTILINE):
            timed = int(frames) - int(frames) // 3
            assert f"\ndeveloped/{path.stem}/threads:1/iterations:{timed}/" in names
        else:
            assert f"\neffect/maccormack/{path.stem}/threads:1/iterations:{frames}/" in names


def test_a_prediction_counts_the_passes_that_are_shared(tmp_path):
    path = tmp_path / "results"
    assert "PREDICTED" in bench("--filter=predict/plume2d/256", f"--json={path}")
    (row,) = json.loads(path.read_text())["benchmarks"]
    assert row["synchronisations"] > 1
    assert row["predicted_speed_up"] > 0


def test_growth_is_the_ratio_of_two_times_and_every_kind_of_crowd_runs(tmp_path):
    path = tmp_path / "results"
    table = bench("--threads=1", "--filter=growth/scene/obstacles/2d/400?/", f"--json={path}")
    few, many = (row["real_time"] for row in json.loads(path.read_text())["benchmarks"])
    assert f"  {many / few:.1f} times the cost of 40\n" in table
    fewest = ["--threads=1", "--filter=growth/.*/2d/(40|1000|20000)/"]
    assert bench(*fewest).count("growth/") == bench(*fewest, "--list").count("growth/")


def test_a_filter_that_matches_nothing_is_refused():
    bench("--filter=nothing", status=2)
