"""flue-view.exe in a window under Xvfb. It leaves a screenshot in build-windows/viewer.png."""

import re
import subprocess

import numpy as np
from PIL import ImageGrab
from running import ROOT, result, wait_for

RED, BLUE = 0, 2
RIGHT_BUTTON = 3
TOOLBAR = np.s_[-28:-4]


def test_the_viewer_has_text_paints_fire_and_records_what_linux_replays(windows, display, tmp_path):
    def xdotool(*words):
        command = ["xdotool", *map(str, words)]
        return subprocess.check_output(command, env=windows.environment, text=True, timeout=120)

    (tmp_path / "empty.ini").write_text("[grid]\ncells = 96 96\n")
    with windows.start("flue-view.exe", "empty.ini", "--record=créé.ini", cwd=tmp_path) as viewer:
        try:
            window = xdotool("search", "--sync", "--onlyvisible", "--name", "Flue - ").split()[0]
            geometry = dict(
                re.findall(r"(\w+)=(\d+)", xdotool("getwindowgeometry", "--shell", window))
            )
            x, y, width, height = (int(geometry[name]) for name in ("X", "Y", "WIDTH", "HEIGHT"))

            def screenshot():
                return ImageGrab.grab((x, y, x + width, y + height), xdisplay=display)

            def count_strokes_of_text():
                is_bright = np.asarray(screenshot())[TOOLBAR].min(axis=2) > 140
                return np.count_nonzero(np.diff(is_bright, axis=1))

            def count_flame_pixels():
                view = np.asarray(screenshot(), dtype=int)[height // 8 : 7 * height // 8]
                return np.count_nonzero(view[..., RED] > view[..., BLUE] + 100)

            wait_for(lambda: count_strokes_of_text() > 300)
            assert count_flame_pixels() == 0
            xdotool("windowfocus", window, "mousemove", x + width // 3, y + 3 * height // 4)
            xdotool("sleep", 0.2, "mousedown", RIGHT_BUTTON, "sleep", 0.2)
            xdotool("mousemove_relative", width // 3, 0)
            wait_for(lambda: count_flame_pixels() > 2000)
            screenshot().save(ROOT / "build-windows/viewer.png")
            xdotool("mouseup", RIGHT_BUTTON, "key", "q")
            assert viewer.wait(60) == 0
        finally:
            viewer.kill()
    recording = tmp_path / "créé.ini"
    assert result(recording)["state_hash"] == re.search(r"hash (\w+)", recording.read_text())[1]
