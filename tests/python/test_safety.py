"""The package beside the rest of a process: threads, signals, forks, the locale and rounding."""

import copy
import ctypes
import locale
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from running import wait_for
from stepping import PACKAGES, flue, load

SMALL = "grid.cells=24 32"
FOR_EVER = 10**9  # frames


def hash_after(frames, keys=SMALL):
    sim = load("campfire", keys)
    sim.step(frames)
    return sim.state_hash()


def counted(sim):
    """Makes `sim.advances` count its steps, which other threads can read while it is busy."""
    call = sim._session.call
    sim.advances = 0

    def counting(handler, **arguments):
        sim.advances += handler == "advance"
        return call(handler, **arguments)

    sim._session.call = counting
    return sim


def test_arrays_are_copies_that_outlive_their_simulation():
    sim = load("campfire", SMALL)
    sim.step(5)
    field, state = sim.field("temperature"), sim.state_hash()
    expected = field.copy()
    assert field.flags.owndata and field.max() > 0
    sim.field("temperature")[:] = 7
    assert sim.state_hash() == state
    session = weakref.ref(sim._session)
    sim.step()
    del sim
    assert session() is None  # at once, with no cycle to collect
    hash_after(3)
    assert np.array_equal(field, expected)


def test_a_closed_simulation_refuses_every_use(tmp_path):
    with load("campfire", SMALL) as sim:
        sim.step()
    sim.close()
    assert "closed" in repr(sim)
    for use in (
        sim.step,
        sim.render,
        sim.points,
        sim.probes,
        sim.state_hash,
        lambda: sim.field("u"),
        lambda: sim.set_field("u", 0),
        lambda: sim.add(flue.Emitter()),
        lambda: sim.save_checkpoint(tmp_path / "a"),
    ):
        with pytest.raises(flue.ClosedError):
            use()


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_a_simulation_is_not_duplicated(duplicate):
    with pytest.raises(TypeError, match="save a checkpoint"):
        duplicate(load("campfire", SMALL))


def test_threads_take_turns_on_one_simulation_and_share_none():
    sim = load("campfire", SMALL)
    others = [flue.load("campfire", {"grid.cells": (24, 32)}, threads=2) for _ in range(2)]
    with ThreadPoolExecutor(4) as pool:
        shared = [pool.submit(use, 2) for use in [sim.step, lambda _: sim.field("u")] * 6]
        own = [pool.submit(other.step, 12) for other in others]
        assert all(future.result() is not None for future in shared + own)
    assert {each.state_hash() for each in [sim, *others]} == {hash_after(12)}


def test_a_step_lets_other_threads_run_and_close_ends_it():
    sim = counted(load("campfire", SMALL))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so this thread runs only if the other lets go by itself
    try:
        with ThreadPoolExecutor(1) as pool:
            stepping = pool.submit(sim.step, FOR_EVER)
            wait_for(lambda: sim.advances > 2, 0.001)
            sim.close()
            assert isinstance(stepping.exception(), flue.ClosedError)
    finally:
        sys.setswitchinterval(interval)


def test_closing_on_the_way_into_a_call_frees_nothing_until_it_returns():
    """A signal's handler can run there. This path's method stands in for one."""
    sim = load("campfire", SMALL)
    state, free = sim.state_hash(), sim._session._free

    class ClosingPath:
        def __fspath__(self):
            sim.close()
            assert free.alive
            return ""

    assert sim._session.call("hash_state", name=ClosingPath()) == state
    assert not free.alive
    with pytest.raises(flue.ClosedError):
        sim.step()


def test_a_count_may_be_a_small_numpy_integer():
    sim = flue.load(flue.Scene(flue.Grid(cells=(8, 8))), threads=np.uint8(1))
    sim.step(np.int8(100))
    sim.step(np.int8(100))
    assert sim.frame == 200


def interrupt_soon(sim):
    def interrupt():
        wait_for(lambda: sim.advances > 2, 0.001)
        os.kill(os.getpid(), signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    thread = threading.Thread(target=interrupt)
    with pytest.raises(KeyboardInterrupt):
        thread.start()
        sim.step(FOR_EVER)
    thread.join()
    signal.signal(signal.SIGINT, previous)


def test_ctrl_c_stops_a_step_and_changes_no_result():
    keys = SMALL + ";time.speed=2.5"
    sim = counted(load("campfire", keys))
    interrupt_soon(sim)
    sim.field("u")
    sim.step(2)
    assert sim.state_hash() == hash_after(sim.frame, keys)


def test_ctrl_c_stops_a_run_up(tmp_path):
    sim = counted(load("campfire", SMALL + ";time.run_up=100000"))
    interrupt_soon(sim)
    assert sim.frame == 0 and -100000 < sim.time < 0
    sim.save_checkpoint(tmp_path / "a.flue")
    assert flue.resume(tmp_path / "a.flue").state_hash() == sim.state_hash()


def test_a_forked_child_goes_on_with_idle_simulations_and_refuses_busy_ones():
    idle = flue.load("campfire", {"grid.cells": (128, 128)}, threads=2)
    idle.step(2)
    busy = counted(load("campfire", SMALL))
    context = multiprocessing.get_context("fork")
    results = context.SimpleQueue()

    def child():
        idle.step(2)
        with pytest.raises(flue.ClosedError, match="forked"):
            busy.step()
        busy.close()
        results.put(idle.state_hash())

    with ThreadPoolExecutor(1) as pool:
        pool.submit(busy.step, FOR_EVER)
        wait_for(lambda: busy.advances > 2, 0.001)
        process = context.Process(target=child, daemon=True)
        process.start()
        busy.close()
    process.join(60)
    idle.step(2)
    assert process.exitcode == 0
    assert results.get() == idle.state_hash()


def test_a_process_ends_cleanly_while_a_thread_is_stepping(tmp_path):
    script = (
        "import flue, threading, time\n"
        "sim = flue.load('campfire', flue.Grid(cells=(24, 32)))\n"
        f"threading.Thread(target=sim.step, args=[{FOR_EVER}], daemon=True).start()\n"
        "time.sleep(0.02)"
    )
    environment = {**os.environ, "PYTHONPATH": str(PACKAGES)}
    subprocess.run([sys.executable, "-Bc", script], cwd=tmp_path, env=environment, check=True)


def test_the_rounding_mode_changes_no_result_and_is_kept():
    libm = ctypes.CDLL("libm.so.6")
    upward = {"x86_64": 0x800, "aarch64": 0x400000}[os.uname().machine]
    expected = hash_after(3)
    libm.fesetround(upward)
    try:
        found, mode = hash_after(3), libm.fegetround()
    finally:
        libm.fesetround(0)
    assert (found, mode) == (expected, upward)
    tiny = np.float32(1e-40)
    assert (tiny * np.float32(2)).view(np.int32) == 2 * tiny.view(np.int32) > 0  # not flushed


def test_a_decimal_comma_changes_no_result_and_is_kept(tmp_path, monkeypatch):
    source = 'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n'
    (tmp_path / "source").write_text(source)
    (tmp_path / "charmap").write_text(
        "<code_set_name> ASCII\nCHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n"
    )
    command = ["localedef", "-c", "-i", "./source", "-f", "./charmap", "./comma"]
    subprocess.run(command, cwd=tmp_path, capture_output=True)  # it warns of the other categories
    expected = hash_after(3)
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    previous = locale.setlocale(locale.LC_NUMERIC)
    locale.setlocale(locale.LC_NUMERIC, "comma")
    try:
        sim = load("campfire", SMALL)
        sim.step(3)
        assert (sim.state_hash(), sim.time) == (expected, pytest.approx(3 * sim.dt))
        assert locale.localeconv()["decimal_point"] == ","
    finally:
        locale.setlocale(locale.LC_NUMERIC, previous)
