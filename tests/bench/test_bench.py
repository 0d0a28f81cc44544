import json
import subprocess
import sys
from xml.etree import ElementTree

from running import BIN, ROOT


def test_results_have_their_counters_and_a_regression_is_flagged(tmp_path):
    words = ["--filter=step/plume2d/256", "--threads=1,3", f"--json={tmp_path}/a"]
    assert "efficiency" in subprocess.check_output([BIN / "flue-bench", *words], text=True)
    results = json.loads((tmp_path / "a").read_text())
    assert [row["team"] for row in results["benchmarks"]] == [1, 3]
    results["benchmarks"][0]["cells_per_second"] /= 2
    (tmp_path / "b").write_text(json.dumps(results))
    compare = [sys.executable, ROOT / "bench/compare.py"]
    assert [subprocess.call([*compare, tmp_path / x, tmp_path / y]) for x, y in ("ab", "ba")] == [
        1,
        0,
    ]


def test_a_plot_draws_the_scaling_cases_or_says_that_none_ran(tmp_path):
    command = [BIN / "flue-bench", "--threads=1", f"--plot={tmp_path}/p"]
    assert subprocess.call([*command, "--filter=step/plume2d/256"]) == 2
    subprocess.check_call([*command, "--filter=scaling/weak/compact/3d"])
    assert "weak" in "".join(ElementTree.parse(tmp_path / "p").getroot().itertext())


def test_the_standard_plumes_keep_their_names():
    names = subprocess.check_output([BIN / "flue-bench", "--list"], text=True)
    assert "\nstep/plume2d/1024" in names and "\nstep/plume3d/128" in names
    assert subprocess.call([BIN / "flue-bench", "--filter=nothing"]) == 2
