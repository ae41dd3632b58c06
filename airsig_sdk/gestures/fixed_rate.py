"""Resamples a stream to the SHREC 2019 contest's frame rate, since its methods count frames."""

import math
from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import UsageError
from airsig_sdk.gestures.commands import Gesture

RATE = 20.0  # Hz
LONGEST_GAP = 0.5  # seconds of lost points that are bridged; after more, the stream starts afresh


class FixedRateDetector(ABC):
    """Takes frames at any rate, and passes them to `_step` at RATE."""

    def __init__(self, names: tuple[str, ...], joints: int) -> None:
        self.names, self.joints = names, joints
        self.reset()

    def reset(self) -> None:
        self._last: tuple[float, Floats] | None = None
        self._origin, self._steps = 0.0, 0
        self._clear()

    def push(self, t: float, point: ArrayLike) -> Gesture | None:
        t, frame = self._checked(t, point)
        found = None
        if self._last and t - self._last[0] > LONGEST_GAP:
            found = self._gesture(self._pending(), t)
            self.reset()
        if not math.isfinite(frame.sum()):
            return found
        if not self._last:
            self._origin = t
        before, previous = self._last or (t, frame)
        self._last = t, frame
        while (due := self._origin + self._steps / RATE) <= t + 1e-6:
            self._steps += 1
            between = frame if due >= t else frame + (previous - frame) * ((t - due) / (t - before))
            found = self._gesture(self._step(between), t) or found
        return found

    def _gesture(self, decision: tuple[str, int] | None, t: float) -> Gesture | None:
        if not decision:
            return None
        name, frames_ago = decision
        return Gesture(name, self._origin + (self._steps - 1 - frames_ago) / RATE, t)

    def _pending(self) -> tuple[str, int] | None:
        """A decision that was being held back, to report if the hand leaves the view."""
        return None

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
    def _step(self, frame: Floats) -> tuple[str, int] | None:
        """Take the next (joints * 3,) frame. A decision is a name, and how many frames ago it began."""

    @abstractmethod
    def _clear(self) -> None:
        """Forget the frames seen so far."""
