"""The shot's frames, and the times in Flue that they stand for.

Time 0 is the frame before the first. The film's time runs with the frames, and the take's time is
the integral of `time.speed`. An object's pose on a frame is keyed at the take's time of that frame,
so it stays lined up with the fluid at any speed."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

SAME_FRAME = 1e-3  # frames that are this close are one

TRANSFORM = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")


@dataclass(frozen=True)
class Moment:
    frame: float
    film_time: float  # s
    take_time: float  # s
    step: int | None  # of the take, if one ends here; negative in the run-up


class Timeline:
    def __init__(self, first: int, fps: float, speeds: Sequence[float], run_up: float) -> None:
        """`speeds` has one for time 0, and one for each frame."""
        self.first, self.fps, self.count = first, fps, len(speeds) - 1
        self.run_up_steps = math.ceil(run_up * fps - SAME_FRAME)
        self.is_real_time = all(speed == 1 for speed in speeds)
        self.speeds, self.last_speed = speeds, speeds[-1]
        means = (np.array(speeds[1:]) + speeds[:-1]) / 2
        self.steps = np.concatenate([[0], np.cumsum(means)])  # the take's, by each of those frames

    def speed(self, frame: float) -> float:
        """In straight lines between frames, so that Flue's integral of it is the one used here."""
        return float(np.interp(frame - (self.first - 1), range(self.count + 1), self.speeds))

    def take_time(self, frame: float) -> float:
        since = frame - (self.first - 1)
        within = min(max(since, 0), self.count)
        beyond = (since - within) * ((self.last_speed or 1) if since > 0 else 1)
        return float(np.interp(within, range(self.count + 1), self.steps) + beyond) / self.fps

    def frame_of_step(self, step: int) -> float:
        """The first frame, with its fraction, by which the take has got that far."""
        after = int(np.searchsorted(self.steps, step - SAME_FRAME))
        if after == 0:
            since = float(step)
        elif after > self.count:
            since = self.count + (step - self.steps[-1]) / (self.last_speed or 1)
        else:
            low, high = self.steps[after - 1 : after + 1]
            since = after - 1 + min((step - low) / (high - low), 1)
        return self.first - 1 + (round(since) if abs(since - round(since)) < SAME_FRAME else since)

    def moments(self) -> list[Moment]:
        """Every frame of the shot, and the end of every step of the take, in order."""
        steps: dict[float, int | None] = dict.fromkeys(range(self.first, self.first + self.count))
        for step in range(-self.run_up_steps, math.ceil(self.steps[-1] - SAME_FRAME) + 1):
            steps[self.frame_of_step(step)] = step
        return [
            Moment(frame, (frame - self.first + 1) / self.fps, self.take_time(frame), steps[frame])
            for frame in sorted(steps)
        ]


def go_to(scene: Any, frame: float) -> None:
    scene.frame_set(math.floor(frame), subframe=frame - math.floor(frame))


@contextmanager
def keeping_the_frame(scene: Any) -> Iterator[None]:
    """Returns to the current frame, and to any pose that has been changed but not yet keyed."""
    frame, subframe = scene.frame_current, scene.frame_subframe
    animated = [obj for obj in scene.objects if obj.animation_data]
    bones = [bone for obj in animated if obj.pose for bone in obj.pose.bones]
    saved = [(own, name, getattr(own, name)[:]) for own in animated + bones for name in TRANSFORM]
    try:
        yield
    finally:
        scene.frame_set(frame, subframe=subframe)
        for own, name, value in saved:
            if getattr(own, name)[:] != value:
                setattr(own, name, value)
