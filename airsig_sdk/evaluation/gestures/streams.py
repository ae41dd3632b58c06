"""A recording of a moving point or hand, with the gestures marked in it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import UsageError
from airsig_sdk.gestures.commands import Detector, Gesture
from airsig_sdk.gestures.motion import HAND, INDEX_TIP, Clip, interpolate


@dataclass(frozen=True)
class Mark:
    name: str
    start: float
    end: float


@dataclass(frozen=True, eq=False)
class Stream:
    """`t` is (n,) in seconds. `points` is (n, 3), or (n, 16, 3) for a whole hand, in metres."""

    t: Floats
    points: Floats
    marks: tuple[Mark, ...] = ()
    source: str = ""

    @property
    def duration(self) -> float:
        return float(self.t[-1] - self.t[0])

    @property
    def joints(self) -> int:
        return 1 if self.points.ndim == 2 else self.points.shape[1]

    def fingertip(self) -> Self:
        return self if self.joints == 1 else replace(self, points=self.points[:, INDEX_TIP])

    def with_joints(self, joints: int) -> Self:
        if joints not in (1, self.joints):
            raise UsageError(f"this method needs {len(HAND)} joints a frame, and the data has {self.joints}")
        return self.fingertip() if joints == 1 else self

    def between(self, start: float, end: float) -> Self:
        """The part from `start` to `end`, on the same clock, with the marks that lie wholly in it."""
        keep = (self.t >= start) & (self.t <= end)
        marks = tuple(mark for mark in self.marks if start <= mark.start and mark.end <= end)
        return replace(self, t=self.t[keep], points=self.points[keep], marks=marks)

    def resampled(self, rate: float) -> Self:
        t = self.t[0] + np.arange(int(self.duration * rate + 1e-6) + 1) / rate
        return replace(self, t=t, points=interpolate(t, self.t, self.points))

    def clips(self) -> list[Clip]:
        parts = [(mark, self.between(mark.start, mark.end)) for mark in self.marks]
        return [Clip(mark.name, part.t, part.points, self.source) for mark, part in parts]

    def detections(self, detector: Detector) -> Iterator[Gesture]:
        """What the detector reports when given this stream afresh, a frame at a time."""
        detector.reset()
        for t, point in zip(self.t.tolist(), self.with_joints(detector.joints).points, strict=True):
            if gesture := detector.push(t, point):
                yield gesture
