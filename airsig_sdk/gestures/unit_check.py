"""Notices a stream that is not in seconds and metres, in which no signature would ever be found."""

import time
from statistics import median

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import SampleError

_CLOCK_STEPS = 10
# In milliseconds, a tracker of up to 660 Hz has longer steps. One that idles at 1 Hz in seconds does not.
_LONG_STEP = 1.5
_FRAME_COUNTER_STEP = 0.9
_WINDOW_S, _WINDOW_POINTS = 2.0, 2000
_MAX_SPEED, _TOO_FAST_S = 8.0, 0.6  # no hand keeps up 8 m/s for this long
_SAME_DIRECTION = 0.7  # the cosine between two steps


class UnitCheck:
    """Judges the clock by its first steps, and the points by their speed.

    The size of a value is no evidence: a clock may count from 1970, and a VR world is kilometres wide.
    """

    def __init__(self) -> None:
        self._last: float | None = None
        self._started = 0.0
        self._steps: list[float] = []
        self._always_seen = True
        self._window: list[list[float]] = []
        self.clock_in_doubt = False

    def push(self, t: float, tip: Floats) -> None:
        """Raises `SampleError` once a unit is plainly wrong."""
        seen = not np.isnan(tip).any()
        if len(self._steps) < _CLOCK_STEPS:
            self._check_clock(t, seen)
        if seen:
            self._check_speed(t, tip)

    def clock_advice(self) -> str:
        """What to tell the developer if the clock's steps look too long for seconds, else nothing."""
        if not self._steps or (step := median(self._steps)) < _FRAME_COUNTER_STEP:
            return ""
        if time.monotonic() - self._started > sum(self._steps) / 4:  # a slow source, in real time
            return ""
        return (
            f"the source's clock gains {step:.3g} from frame to frame: "
            "give t in seconds, not in milliseconds or frames"
        )

    def _check_clock(self, t: float, seen: bool) -> None:
        if self._last is None:
            self._started = time.monotonic()
        elif t > self._last:
            self._steps.append(t - self._last)
        # Some trackers send few frames while the pen is away.
        self._last, self._always_seen = t, self._always_seen and seen
        advice = self.clock_advice()
        self.clock_in_doubt = self._always_seen and bool(advice) and median(self._steps) >= _LONG_STEP
        if self.clock_in_doubt and len(self._steps) == _CLOCK_STEPS:
            self._last, self._steps = None, []
            raise SampleError(advice)

    def _check_speed(self, t: float, tip: Floats) -> None:
        if self._window and t <= self._window[-1][0]:
            self._window.pop()
        self._window.append([t, *tip.tolist()])
        if abs(t - self._window[0][0]) < _WINDOW_S and len(self._window) < _WINDOW_POINTS:
            return
        rows, self._window = np.array(self._window), []
        if speed := _impossible_speed(rows[:, 0], rows[:, 1:]):
            raise SampleError(
                f"the source's points move {speed:.0f} units a second, faster than any hand: "
                "give them in metres, not in pixels, millimetres or centimetres"
            )


def _impossible_speed(t: Floats, tip: Floats) -> float | None:
    """The speed of a path that is smooth and turns back as writing does, if no hand is that fast.

    A tracker's glitches are not smooth, and a player who travels through a VR world does not turn back.
    """
    steps, seconds = np.diff(tip, axis=0), np.diff(t)
    lengths = np.linalg.norm(steps, axis=1)
    fast = (seconds > 0) & (lengths > _MAX_SPEED * seconds)
    smooth = (steps[1:] * steps[:-1]).sum(axis=1) > _SAME_DIRECTION * lengths[1:] * lengths[:-1]
    counted = np.flatnonzero(fast[1:] & fast[:-1] & smooth)
    if seconds[counted].sum() < _TOO_FAST_S or np.linalg.norm(tip[-1] - tip[0]) > lengths.sum() / 2:
        return None
    return float(lengths[counted].sum() / seconds[counted].sum())
