"""The SHREC 2019 methods count frames, so they see any stream on the contest's own steady clock."""

import math
from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import UsageError
from airsig_sdk.gestures.commands import Gesture

RATE = 20.0  # Hz
LONGEST_GAP = 0.5  # seconds of lost points that are bridged; after more, the stream starts afresh


class TickingDetector(ABC):
    def __init__(self, names: tuple[str, ...], joints: int) -> None:
        self.names, self.joints = names, joints
        self.reset()

    def reset(self) -> None:
        self._last: tuple[float, Floats] | None = None
        self._origin, self._ticks = 0.0, 0
        self._forget()

    def push(self, t: float, point: ArrayLike) -> Gesture | None:
        t, frame = self._checked(t, point)
        if not math.isfinite(frame.sum()):
            return None
        if self._last and t - self._last[0] > LONGEST_GAP:
            self.reset()
        if not self._last:
            self._origin = t
        before, previous = self._last or (t, frame)
        self._last = t, frame
        found = None
        while (tick := self._origin + self._ticks / RATE) <= t + 1e-6:
            self._ticks += 1
            between = frame if tick >= t else frame + (previous - frame) * ((t - tick) / (t - before))
            if decision := self._tick(between):
                name, frames_ago = decision
                found = Gesture(name, tick - frames_ago / RATE, t)
        return found

    def _checked(self, t: float, point: ArrayLike) -> tuple[float, Floats]:
        try:
            t, frame = float(t), np.array(point, dtype=float)
        except (TypeError, ValueError):
            raise UsageError("a time and a point must be numbers") from None
        if frame.shape[-1:] != (3,) or frame.size != 3 * self.joints:
            raise UsageError(f"this detector takes {self.joints} x 3 coordinates a frame, not {frame.shape}")
        if not abs(t) < 1e12 or (self._last and t < self._last[0]):
            raise UsageError("time must be in seconds and run forwards: call reset() before a new stream")
        return t, frame.ravel()

    @abstractmethod
    def _tick(self, frame: Floats) -> tuple[str, int] | None:
        """Take the next (joints * 3,) frame. A decision is a name, and how many frames ago it began."""

    @abstractmethod
    def _forget(self) -> None: ...
