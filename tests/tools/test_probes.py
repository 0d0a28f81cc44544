"""[probe] sections, and the CSV file that they write."""

import signal
import subprocess

import numpy as np
import pytest
from running import BIN, flue, read_probes, read_table, sets, wait_for

FIRE = """
[grid]
cells = 16 24
height = 1.5
[time]
fps = 24
frames = 6
[boundary]
top = open
[fluid]
heat_buoyancy = 0.003
[combustion]
burn_rate = 5
soot = 0.5
[emitter torch]
center = 0.5 0.25
radius = 0.15
fuel = 1
temperature = 900
"""
PROBES = """
[probe tip]
position = 0.47 0.4
[probe all]
[probe push]
target = obstacle paddle
[obstacle paddle]
radius = 0.1
path = -1: 0.2 1 | 1: 0.8 1
"""
CELL = 1.5 / 24


@pytest.fixture
def run(tmp_path):
    """Runs a scene's text. Returns its columns, without their units, and its notes."""

    def run_scene(text, keys="", *words, out="out"):
        (tmp_path / "scene.ini").write_text(text, encoding="utf-8")
        words = ["--write=none", "--threads=1", f"--out={out}", *sets(keys), *words]
        done = flue("run", "scene.ini", *words, cwd=tmp_path)
        return read_probes(tmp_path / out) | {"notes": done.stderr}

    return run_scene


def interpolated(values, point, offsets, cell=CELL):
    """Bilinear, in an array whose first node is `offsets` cells from the corner."""
    x, y = (np.arange(n) + offset for n, offset in zip(values.shape[::-1], offsets, strict=True))
    return np.interp(point[1] / cell, y, [np.interp(point[0] / cell, x, row) for row in values])


@pytest.mark.parametrize("factor", [1, 2])
def test_a_moving_probe_reads_each_field_on_its_own_stagger(run, tmp_path, factor):
    probe = "[probe p]\nposition = 0: 100.4 -4.8 | 0.25: 100.52 -4.5\n"
    probe += "measure = u, v, speed, temperature, density, fuel"
    keys = f"grid.origin=100 -5; emitter torch.center=100.5 -4.75; detail.factor={factor}"
    table = run(FIRE + probe, keys + "; time.first_frame=101", "--write=npy")
    assert list(table["frame"]) == list(range(101, 107))
    assert table["time"] == pytest.approx(np.arange(1, 7) / 24, rel=1e-11)
    for row in (2, 5):
        point = np.array([0.4, 0.2]) + np.array([0.12, 0.3]) * (row + 1) / 6
        for name in ("u", "v", "temperature", "density", "fuel"):
            field = np.load(tmp_path / f"out/{name}_{101 + row:04d}.npy")
            offsets = {"u": (0, 0.5), "v": (0.5, 0)}.get(name, (0.5, 0.5))
            expected = interpolated(field, point, offsets, CELL / (factor if name[1:] else 1))
            assert table[f"p.{name}"][row] == pytest.approx(expected, rel=1e-4, abs=1e-7)
    assert table["p.speed"] == pytest.approx(np.hypot(table["p.u"], table["p.v"]))
    assert table["p.temperature"][2] > 100


@pytest.mark.parametrize("fps", [24, 240])
def test_fuel_that_burns_in_still_air_gives_the_totals_of_its_decay(run, tmp_path, fps):
    """A slab of fuel from y = 0.25 to 0.75 burns as exp(-2 t)."""
    fuel = np.zeros((4, 8, 4))
    fuel[:, 2:6] = 0.5
    np.save(tmp_path / "fuel.npy", fuel)
    np.save(tmp_path / "hot.npy", np.full_like(fuel, 1000))
    scene = "[grid]\ncells = 4 8 4\n[initial]\nfuel = fuel.npy\ntemperature = hot.npy\n"
    scene += "[combustion]\nburn_rate = 2\nheat = 1000\nsoot = 0.5\nflame_speed = 0\n[probe]\n"
    scene += "[probe peak]\nmeasure = max_temperature"
    table = run(scene, f"time.fps={fps}", f"--frames={fps // 4}")
    start = 0.5 * 0.5**3
    burnt = start * (1 - np.exp(-2 * table["time"]))
    assert table["total_fuel"] == pytest.approx(start - burnt, rel=1e-3)
    assert np.cumsum(table["fuel_burnt"]) / fps == pytest.approx(burnt, rel=1e-3)
    assert table["total_density"] == pytest.approx(0.5 * burnt, rel=1e-3)
    assert table["peak.max_temperature"] == pytest.approx(1000 + 500 * burnt / start, rel=1e-3)
    assert np.cumsum(table["heat_released"]) / fps == pytest.approx(1206 * burnt, rel=1e-3)
    assert table["flame_height"] == pytest.approx(0.25 + 0.99 * 0.5, rel=1e-4)


def test_a_physical_fire_accounts_for_its_power_in_named_units(run, tmp_path):
    scene = "[grid]\ncells = 12 20 12\n[combustion]\nmodel = physical\nfuel = methane\n"
    scene += "[emitter burner]\ncenter = 0.3 0.1 0.3\nradius = 0.1\npower = 5\n[probe]\n"
    scene += "[probe p]\nposition = 0.3 0.15 0.3\nmeasure = oxygen gas_density temperature"
    table = run(scene, "time.fps=24", "--frames=12")
    headings = read_table(tmp_path / "out/probes.csv")
    assert {"heat_released (kW)", "fuel_burnt (kg/s)", "total_fuel (kg)"} <= set(headings)
    heat = table["heat_released"][-1] / table["fuel_burnt"][-1]
    assert heat == pytest.approx(50e3, rel=0.02)
    released = table["heat_released"].sum() / 24
    assert released + heat * table["total_fuel"][-1] == pytest.approx(5 * 0.5, rel=0.02)
    assert (np.diff(table["mean_oxygen"]) < 0).all()
    assert table["p.oxygen"][-1] < table["mean_oxygen"][-1] < 0.21
    ideal_gas = 293 / (293 + table["p.temperature"][-1])
    assert table["p.gas_density"][-1] == pytest.approx(ideal_gas, rel=0.1)


def test_pressure_in_a_closed_box_is_counted_from_its_mean(run, tmp_path):
    np.save(tmp_path / "smoke.npy", np.ones((16, 16)))
    scene = "[grid]\ncells = 16 16\n[initial]\ndensity = smoke.npy\n[probe]\nposition = 0.3 0.1"
    table = run(scene, "fluid.density_buoyancy=-2", "--frames=2")
    assert table["pressure"][-1] == pytest.approx(1.2 * 2 * 0.4, rel=1e-3)


def test_flame_height_is_counted_from_the_lowest_burner(run):
    scene = FIRE + "[emitter smoke]\ncenter = 0.1 0.1\ndensity = 1\n[probe]"
    raised = "emitter torch.center=0.5 0.75; fluid.heat_buoyancy=0; combustion.flame_speed=0"
    assert run(scene, raised)["flame_height"] == pytest.approx(0.15, abs=CELL / 2)


def test_a_falling_drop_has_its_kinetic_energy_and_a_pool_its_pressure(run):
    scene = "[grid]\ncells = 16 16\n[liquid oil]\nshape = box\ndensity = 800\n[probe]\n"
    drop = run(scene, "liquid oil.center=0.5 0.75; liquid oil.size=0.25 0.25", "--frames=6")
    mass = 800 * 0.25**2
    speeds = np.sqrt(2 * drop["kinetic_energy"] / mass)
    assert np.diff(speeds) / np.diff(drop["time"]) == pytest.approx(9.81, rel=0.01)
    keys = "liquid oil.center=0.5 0.25; liquid oil.size=1 0.5; probe deep.position=0.5 0.1"
    pool = run(scene, keys, "--frames=3")
    assert pool["deep.pressure"][-1] == pytest.approx(800 * 9.81 * 0.4, rel=0.03)
    assert pool["deep.liquid"][-1] == 1
    assert pool["total_liquid"][-1] == pytest.approx(0.5, rel=0.02)


def test_a_standing_wave_trades_height_for_kinetic_energy(run, tmp_path):
    np.save(tmp_path / "h.npy", np.tile(0.001 * np.cos(np.pi * (np.arange(32) + 0.5) / 32), (4, 1)))
    scene = "[grid]\ncells = 32 4\nheight = 0.125\n[waves]\ndepth = 0.1\n[initial]\n"
    table = run(
        scene + "height = h.npy\n[probe gauge]\nposition = 0.25 0.06\n[probe]", "", "--frames=40"
    )
    phase = np.pi * np.sqrt(9.81 * 0.1) * table["time"]
    assert table["gauge.height"] == pytest.approx(0.001 * 0.5**0.5 * np.cos(phase), abs=2e-5)
    assert table["kinetic_energy"].max() == pytest.approx(9810 * 0.001**2 / 4 * 0.125, rel=0.03)


def test_a_probe_on_a_surface_reads_the_air_and_one_inside_reads_nan(run, tmp_path):
    np.save(tmp_path / "warm.npy", np.full((16, 16), 50))
    scene = "[grid]\ncells = 16 16\n[initial]\ntemperature = warm.npy\n"
    scene += "[obstacle ball]\ncenter = 0.5 0.5\nradius = 0.25\n"
    for name, position in {
        "on": "0.65 0.7",
        "in": "0.5 0.6",
        "off": "1.1 0.5",
        "side": "1 0",
    }.items():
        scene += f"[probe {name}]\nposition = {position}\nmeasure = temperature\n"
    table = run(scene, "", "--frames=1")
    assert table["on.temperature"] == table["side.temperature"] == pytest.approx(50)
    assert np.isnan([table["in.temperature"], table["off.temperature"]]).all()
    assert "[probe in] position: it is inside a solid" in table["notes"]
    assert "[probe off] position: it is outside the grid" in table["notes"]
    assert table["notes"].count("note:") == 2


def test_beyond_a_following_window_is_ambient_air(run):
    keys = "grid.cells=256 256; grid.height=16; grid.follow=on; boundary.all=open"
    keys += "; wind.velocity=0.5 0; probe far.position=15 15"
    table = run(FIRE + PROBES, keys, "--frames=3")
    far = [table[f"far.{name}"][-1] for name in ("u", "v", "pressure", "temperature", "density")]
    assert far == [0.5, 0, 0, 0, 0]
    assert table["tip.temperature"][-1] > 100


def test_rows_follow_the_films_frames_in_slow_and_fast_motion(run):
    plain = run(FIRE + PROBES, "time.run_up=0.125")
    slow = run(FIRE + PROBES, "time.run_up=0.125; time.speed=0.5", "--frames=12", "--every=5")
    fast = run(FIRE + PROBES, "time.run_up=0.125; time.speed=2", "--frames=3")
    for name in ("time", "tip.v", "tip.temperature", "all.total_fuel"):
        assert list(slow[name][1::2]) == list(plain[name])
        assert list(fast[name]) == list(plain[name][1::2])
    assert (np.diff(slow["all.total_density"]) > 0).all()
    rates = plain["all.heat_released"]
    assert list(slow["all.heat_released"][1::2]) == list(rates)
    assert fast["all.heat_released"] == pytest.approx((rates[::2] + rates[1::2]) / 2)
    assert fast["push.force_x"] == pytest.approx(plain["push.force_x"].reshape(3, 2).mean(axis=1))
    early = run(FIRE + PROBES, "obstacle paddle.path=-0.875: 0.2 1 | 1.125: 0.8 1")
    assert early["all.heat_released"][3:] == pytest.approx(rates[:3], rel=1e-5)


@pytest.mark.parametrize("speed", ["1", "0.3", "0: 1 | 0.1: 0"])
def test_a_resumed_run_writes_the_same_file_and_loses_nothing(run, tmp_path, speed):
    keys = f"time.speed={speed}; time.first_frame=11"
    run(FIRE + PROBES, keys, "--frames=9", out="whole")
    whole = (tmp_path / "whole/probes.csv").read_bytes()
    run(FIRE + PROBES, keys, "--frames=4", "--checkpoint=saved")
    run(FIRE + PROBES, keys, "--frames=9", "--resume=saved", "--threads=2")
    path = tmp_path / "out/probes.csv"
    assert path.read_bytes() == whole
    assert not (tmp_path / "out/earlier-1").exists()

    path.write_bytes(whole[:-9])  # as if it had been killed in the middle of a row
    run(FIRE + PROBES, keys, "--frames=6", "--resume=saved", "--write=npy")
    assert path.read_bytes().splitlines() == whole.splitlines()[:7]
    assert (tmp_path / "out/earlier-1/probes.csv").read_bytes() == whole[:-9]


def test_probes_may_change_on_resuming_and_the_earlier_rows_are_kept(run, tmp_path):
    run(FIRE + PROBES, "", "--frames=4", "--checkpoint=saved")
    before = (tmp_path / "out/probes.csv").read_bytes()
    table = run(FIRE + PROBES, "probe other.measure=flame_height", "--resume=saved", "--overwrite")
    assert list(table["frame"]) == [5, 6]
    assert "no rows of these probes for frames 1 to 4" in table["notes"]
    assert (tmp_path / "out/earlier-1/probes.csv").read_bytes() == before


def test_a_fresh_run_sets_the_earlier_file_aside_and_probes_change_no_result(run, tmp_path):
    run(FIRE + PROBES, "", "--write=npy")
    run(FIRE + PROBES, "", "--frames=2")
    assert len(read_table(tmp_path / "out/earlier-1/probes.csv")["frame"]) == 6
    (tmp_path / "bare.ini").write_text(FIRE + PROBES[PROBES.index("[obstacle") :])
    flue("run", "bare.ini", "--write=npy", "--out=bare", cwd=tmp_path)
    assert (tmp_path / "bare/v_0006.npy").read_bytes() == (tmp_path / "out/v_0006.npy").read_bytes()
    assert not (tmp_path / "bare/probes.csv").exists()


def test_a_users_own_table_of_that_name_is_never_deleted(run, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/probes.csv").write_text("x,y\n1,2\n")
    assert list(run(FIRE, "", "--write=npy", "--overwrite")["y"]) == [2]
    for _ in range(2):
        run(FIRE + PROBES, "", "--write=npy", "--overwrite")
    assert [path.read_text() for path in tmp_path.glob("out/earlier-*/*")] == ["x,y\n1,2\n"]


def test_rows_can_be_read_while_it_runs_and_survive_a_kill(tmp_path):
    (tmp_path / "scene.ini").write_text(FIRE + PROBES)
    command = [BIN / "flue", "run", "scene.ini", "--frames=9999999", "--write=none", "--threads=1"]
    path = tmp_path / "out/probes.csv"
    with subprocess.Popen(command, cwd=tmp_path) as process:
        try:
            wait_for(lambda: path.exists() and path.read_text().count("\n") > 2, interval=0.005)
        finally:
            process.send_signal(signal.SIGKILL)
    frames = np.loadtxt(path, delimiter=",", skiprows=1)[:, 0]
    assert list(frames) == list(range(1, len(frames) + 1))


def test_any_name_makes_a_heading_that_is_only_text(run, tmp_path):
    names = ["a,b", 'say "x"', "=1+1", "+x", "-x", "@x", "'=1+1", "%s%n", "Küche 炎"]
    run(FIRE + "".join(f"[probe {name}]\nmeasure = flame_height\n" for name in names))
    expected = ["'" * (name[0] in "=+-@'") + f"{name}.flame_height (m)" for name in names]
    assert list(read_table(tmp_path / "out/probes.csv")) == ["frame", "time (s)", *expected]


@pytest.mark.parametrize(
    ("keys", "status", "message"),
    [
        ("center = 0.5 0.5", 2, "did you mean 'position'?"),
        ("point = 0.5 0.5", 2, "did you mean 'position'?"),
        ("fields = u", 2, "did you mean 'measure'?"),
        ("obstacle = log", 2, "did you mean 'target'?"),
        ("measure = temprature", 2, "did you mean 'temperature'?"),
        ("measure = velocity", 2, "did you mean 'speed'"),
        ("measure = temperature", 2, "needs a position"),
        ("measure = ,", 2, "names nothing"),
        ("position = 0.5 0.5\nmeasure = w", 2, "a 2D grid has no w"),
        ("position = 0.5 0.5\nmeasure = u v U", 2, "names u twice"),
        ("measure = force_x", 2, "needs a target"),
        ("position = 0.5 0.5\nmeasure = oxygen", 0, "without combustion.model = physical"),
        ("target = emitter torch", 2, "must name an obstacle, or an emitter that collides"),
        ("position = 0.5 0.5\nmeasure = height", 0, "will not change in a scene without waves"),
        ("position = 0.5 0.5\nmeasure = total_fuel", 0, "position: it has no effect"),
        ("position = 0: 0.5 0.5 | 1: 0.5 9", 0, "it goes outside the grid"),
    ],
)
def test_a_mistake_is_named(tmp_path, keys, status, message):
    (tmp_path / "scene.ini").write_text(f"{FIRE}[probe p]\n{keys}\n")
    words = ["run", "scene.ini", "--frames=0", "--write=none"]
    errors = flue(*words, status=status, cwd=tmp_path).stderr
    assert "[probe p]" in errors
    assert message in errors
