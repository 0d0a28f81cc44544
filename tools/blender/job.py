"""One run of `flue` in the background.

Its output goes to files, which are polled. So it never waits on a pipe, Blender needs no thread, and
the log is there afterwards."""

import json
import subprocess
from pathlib import Path

CHECKPOINT = "checkpoint.flue"
SET_ASIDE = "checkpoint.earlier"  # until a new run has replaced the frames that it goes on from
OUTPUT = "out"  # where a plain `flue run` writes too
LOG, PROGRESS = "log.txt", "progress.jsonl"


class Job:
    def __init__(self, run: list[str], folder: Path, resumes: bool, threads: int) -> None:
        """`run` is the program, and the arguments of a plain run in the folder."""
        self.folder = folder
        self.fraction, self.status = 0.0, "Starting"
        self.has_ended = False  # in good order, with its files and its checkpoint written
        self.is_stopping = False
        self.bytes_read = 0
        command = [*run, "--out", OUTPUT, "--progress"]
        command += ["--checkpoint", CHECKPOINT]
        command += ["--resume", CHECKPOINT] if resumes else ["--overwrite"]
        command += ["--threads", str(threads)] if threads else []
        if not resumes and (folder / CHECKPOINT).exists():
            (folder / CHECKPOINT).replace(folder / SET_ASIDE)
        with open(folder / PROGRESS, "wb") as progress, open(folder / LOG, "wb") as log:
            self.process = subprocess.Popen(
                command, cwd=folder, stdin=subprocess.DEVNULL, stdout=progress, stderr=log
            )

    def read_progress(self) -> None:
        with open(self.folder / PROGRESS, "rb") as file:
            file.seek(self.bytes_read)
            lines = [line for line in file if line.endswith(b"\n")]
        for line in lines:
            self.bytes_read += len(line)
            event = json.loads(line)
            if event["event"] == "run_up":
                self.status = f"Run-up {event['step']} of {event['steps']}"
            elif event["event"] in ("frame", "end"):
                self.fraction = event["done"] / event["frames"]
                self.status = f"Frame {event['frame']}"
                self.has_ended = event["event"] == "end"

    def is_running(self) -> bool:
        has_exited = self.process.poll() is not None
        self.read_progress()
        earlier = self.folder / SET_ASIDE
        if self.bytes_read > 0:
            earlier.unlink(missing_ok=True)
        elif has_exited and earlier.exists():  # flue refused the scene, and kept the last bake
            earlier.replace(self.folder / CHECKPOINT)
        return not has_exited

    def stop(self) -> None:
        """flue finishes its frame and saves a checkpoint. Asked twice, it is killed."""
        if self.is_stopping:
            self.process.kill()
        else:
            self.process.terminate()
        self.is_stopping = True

    def log(self) -> str:
        return (self.folder / LOG).read_text(encoding="utf-8", errors="replace")
