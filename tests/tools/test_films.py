"""Films: their encoders, colours and sizes, and what becomes of them when a run is stopped."""

import json
import os
import shutil
import subprocess

import numpy as np
from PIL import Image, ImageSequence
from running import BIN, flue, sets, wait_for
from small_scenes import FIRE, PLUME

# Its frames are long, so that each can be told from the next after compression.
SMALL_PLUME = [*PLUME, *sets("time.dt=0.1;render.width=32;render.height=32"), "--threads=1"]


def wrapped_ffmpeg(folder, script):
    """An environment whose ffmpeg runs a shell script, and then the real ffmpeg, "$REAL"."""
    wrapper = folder / "bin/ffmpeg"
    wrapper.parent.mkdir()
    wrapper.write_text(f'#!/bin/sh\n{script}\nexec "$REAL" "$@"\n')
    wrapper.chmod(0o755)
    path = f"{wrapper.parent}:{os.environ['PATH']}"
    return {**os.environ, "PATH": path, "REAL": shutil.which("ffmpeg")}


def video_stream(path):
    command = ["ffprobe", "-v", "error", "-show_streams", "-of", "json", path]
    return json.loads(subprocess.check_output(command))["streams"][0]


def frames_of(path, width, height):
    """A film as [frame, row, column, channel], from 0 to 255."""
    if path.suffix == ".gif":
        frames = ImageSequence.Iterator(Image.open(path))
        return np.array([np.asarray(frame.convert("RGB"), float) for frame in frames])
    command = ["ffmpeg", "-v", "error", "-i", path, "-sws_flags", "accurate_rnd+full_chroma_int"]
    raw = subprocess.check_output([*command, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"])
    return np.frombuffer(raw, np.uint8).reshape(-1, height, width, 3).astype(float)


def picture(folder, frame):
    return np.asarray(Image.open(folder / f"frame_{frame:04d}.png"), float)


def test_without_libx264_an_mp4_is_still_sharp_and_the_encoder_is_named(tmp_path):
    script = """case "$*" in
        *" libx264 "* | *" libopenh264 "*) echo "Unknown encoder" >&2; exit 1 ;;
        esac"""
    np.save(tmp_path / "grain.npy", np.random.default_rng(1).random((64, 64)))
    keys = sets(f"render.width=128;render.height=128;initial.density={tmp_path}/grain.npy")
    words = ["--frames=30", "--write=mp4,png", f"--out={tmp_path}", "--threads=1"]
    done = flue("run", *PLUME, *keys, *words, env=wrapped_ffmpeg(tmp_path, script))
    error = frames_of(tmp_path / "film.mp4", 128, 128)[-1] - picture(tmp_path, 30)
    assert np.sqrt((error**2).mean()) < 1.7  # it is 2.1 at the default bit rate
    assert video_stream(tmp_path / "film.mp4")["codec_name"] == "mpeg4"
    assert "uses mpeg4" in done.stderr
    assert "Unknown encoder" not in done.stderr


def test_an_ffmpeg_that_cannot_encode_is_found_before_an_earlier_bake_is_touched(tmp_path):
    (tmp_path / "film.mp4").write_text("earlier")
    broken = wrapped_ffmpeg(tmp_path, "echo 'No encoders' >&2; exit 1")
    words = ["--write=mp4", "--overwrite", f"--out={tmp_path}"]
    assert "No encoders" in flue("run", *FIRE, *words, status=1, env=broken).stderr
    assert [path.read_text() for path in tmp_path.glob("film*")] == ["earlier"]


def test_an_mp4_of_an_odd_size_has_its_colours_up_to_the_edge_and_says_what_they_are(tmp_path):
    (tmp_path / "a.ini").write_text("[grid]\ncells = 33 21\n")
    keys = "render.width=33;render.height=21;"
    keys += "render.background=0.8 0.3 0.05;render.background_top=0.8 0.3 0.05"
    words = ["--frames=2", "--write=mp4,png", f"--out={tmp_path}"]
    flue("run", tmp_path / "a.ini", *sets(keys), *words)
    orange = picture(tmp_path, 1).mean(axis=(0, 1))
    errors = np.abs(frames_of(tmp_path / "film.mp4", 34, 22) - orange)
    assert errors.mean() < 2
    assert errors.max() < 8
    stream = video_stream(tmp_path / "film.mp4")
    tags = [stream.get(f"color_{tag}") for tag in ("range", "space", "primaries", "transfer")]
    assert tags == ["tv", "bt709", "bt709", "iec61966-2-1"]


def test_a_gif_shorter_than_one_of_its_frames_holds_the_first(tmp_path):
    keys = sets("time.dt=0.002;render.width=33;render.height=21")
    flue("run", *PLUME, *keys, "--frames=3", "--write=gif,png", f"--out={tmp_path}")
    (frame,) = frames_of(tmp_path / "film.gif", 33, 21)
    assert np.abs(frame - picture(tmp_path, 1)).max() < 4


def test_a_fast_gif_drops_frames_and_keeps_its_length(tmp_path):
    flue("run", *FIRE, "--set=time.fps=60", "--frames=12", "--write=gif", f"--out={tmp_path}")
    frames = ImageSequence.Iterator(Image.open(tmp_path / "film.gif"))
    assert [frame.info["duration"] for frame in frames] == [20] * 10  # ms


def bake_words(folder):
    return ["run", *SMALL_PLUME, "--every=2", "--write=mp4,gif,png", f"--out={folder}"]


def assert_film_holds(path, frames):
    """Checks that each frame of the film is nearest to its own picture."""
    pictures = np.array([picture(path.parent, frame) for frame in frames])
    film = frames_of(path, 32, 32)
    nearest = [np.abs(pictures - frame).mean(axis=(1, 2, 3)).argmin() for frame in film]
    assert nearest == list(range(len(frames)))


def kill_at_frame(frame, folder, *words, env):
    command = [BIN / "flue", *bake_words(folder), "--frames=9999999", *words]
    with subprocess.Popen(command, env=env) as run:
        try:
            wait_for((folder / f"frame_{frame:04d}.png").exists, interval=0.005)
        finally:
            run.kill()


def test_the_films_of_a_killed_run_are_recovered_up_to_the_checkpoint(tmp_path):
    flue("run", *SMALL_PLUME, "--frames=9", "--write=none", f"--checkpoint={tmp_path}/saved")
    # The kill leaves part of a frame in the pipe, and ffmpeg is still at work when the run resumes.
    script = """case "$*" in
        *pipe:0*) (cat; printf half; sleep 0.3) | "$REAL" "$@"; exit ;;
        esac"""
    kill_at_frame(16, tmp_path, env=wrapped_ffmpeg(tmp_path, script))
    done = flue(*bake_words(tmp_path), "--frames=14", f"--resume={tmp_path}/saved")
    for extension in ("mp4", "gif"):
        assert_film_holds(tmp_path / f"film.{extension}", [2, 4, 6, 8])
        assert_film_holds(tmp_path / f"film_0010.{extension}", [10, 12, 14])
    assert done.stderr.count("Recovered frames 1 to 9") == 2
    assert not list(tmp_path.glob("*.part"))


def test_a_fresh_bake_keeps_the_film_of_a_killed_one(tmp_path):
    (tmp_path / "film.mp4.99999999.part").write_text("frames")  # no process has so high an id
    flue("run", *SMALL_PLUME, "--frames=1", f"--out={tmp_path}")
    assert [path.read_text() for path in tmp_path.glob("earlier-1/*")] == ["frames"]


def test_the_film_of_a_resumed_run_that_failed_is_recovered(tmp_path):
    words = [*SMALL_PLUME, f"--out={tmp_path}", f"--checkpoint={tmp_path}/saved"]
    flue("run", *words, "--frames=2", "--write=none")
    words += ["--frames=8", f"--resume={tmp_path}/saved", "--checkpoint-every=0"]
    (tmp_path / "u_0006.npy").mkdir()  # which stops the run
    done = flue("run", *words, "--write=gif,png,npy", status=1)
    assert "film_0003.gif starts at frame 3" in done.stderr
    flue("run", *words, "--write=png")
    assert_film_holds(tmp_path / "film_0003.gif", [3, 4, 5])


def test_a_film_that_ffmpeg_never_finished_is_reported_and_not_deleted(tmp_path):
    words = [*bake_words(tmp_path), f"--checkpoint={tmp_path}/saved"]
    flue(*words, "--frames=8")
    halves = {}
    for film in list(tmp_path.glob("film.*")):
        halves[film.name] = film.read_bytes()[: film.stat().st_size // 2]
        film.unlink()
        (tmp_path / f"{film.name}.4194999.part").write_bytes(halves[film.name])
    done = flue(*words, "--frames=10", "--write=none", "--write=png", f"--resume={tmp_path}/saved")
    assert done.stderr.count("cannot recover frames 1 to 8") == 2
    for name, half in halves.items():
        assert (tmp_path / f"unfinished_{name}").read_bytes() == half
    assert not list(tmp_path.glob("film*"))
