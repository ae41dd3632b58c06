"""Follows the pen as two balls on a rigid stick."""

from __future__ import annotations

import math
from copy import copy
from dataclasses import dataclass

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.capture.frames import StereoFrame
from airsig_sdk.capture.tracking.ball import CLEAR_SUPPORT, STALE_S, UNCOVERED, Covers, TrackedBall, rim_seen
from airsig_sdk.capture.tracking.measurement import LengthConstraint, Measurement, eye_lag
from airsig_sdk.capture.tracking.outline import Outline
from airsig_sdk.capture.tracking.projection import LEFT, RIGHT, Projection
from airsig_sdk.capture.tracking.shifts import ShiftDetector
from airsig_sdk.stereo.geometry import dot
from airsig_sdk.stereo.rig import to_signer

TIP, TAIL = 0, 1
DISPARITY_NOISE = 0.12  # pixels, for a ball in plain view
_NO_POINTS, _NO_DISCS = np.full((2, 3), np.nan), np.full((2, 2, 3), np.nan)


@dataclass(frozen=True, eq=False, repr=False)
class PenPose:
    """One frame's pen. NaN stands for whatever was not seen.

    `points` is (2, 3): tip and tail in metres from the left eye, in the signer's axes.
    `discs` is (2, 2, 3): for the tip and the tail, in the left and the right eye, x, y and radius in pixels.
    `torn` marks a frame whose picture is torn or shifted, in which nothing counts as seen.
    """

    t: float
    points: Floats
    discs: Floats
    torn: bool = False

    @classmethod
    def empty(cls, t: float, *, torn: bool = False) -> PenPose:
        return cls(t, _NO_POINTS.copy(), _NO_DISCS.copy(), torn)

    @property
    def tip(self) -> Floats:
        return self.points[TIP]

    @property
    def tail(self) -> Floats:
        return self.points[TAIL]

    @property
    def seen(self) -> tuple[bool, bool]:
        """Whether the tip and the tail were seen."""
        return not math.isnan(self.points[TIP, 0]), not math.isnan(self.points[TAIL, 0])


class TrackedPen:
    """`balls` is the tip and the tail, or the tip alone if the tail has yet to show."""

    def __init__(self, projection: Projection, balls: list[TrackedBall], length_m: float = math.nan) -> None:
        self._projection = projection
        self.balls = balls
        self.length_m = length_m
        self._lengths = 3
        self._shifts = ShiftDetector(balls)

    def follow(self, frame: StereoFrame) -> PenPose:
        if self._shifts.continues(frame) or self._shifts.starts(frame, found := self._measure(frame)):
            return PenPose.empty(frame.t, torn=True)
        for ball, measurement in zip(self.balls, found, strict=True):
            if measurement:
                ball.accept(frame, measurement)
        return self._pose(frame.t, found)

    def reversed(self) -> TrackedPen:
        """A copy that follows frames backwards, given their times negated."""
        pen = copy(self)
        pen.balls = [ball.reversed() for ball in self.balls]
        pen._shifts = ShiftDetector(pen.balls)
        return pen

    def _measure(self, frame: StereoFrame) -> list[Measurement | None]:
        """Measure the nearer ball first, as it may hide part of the other."""
        measurements: list[Measurement | None] = [None] * len(self.balls)
        covers, near = UNCOVERED, None
        for index in sorted(range(len(self.balls)), key=lambda index: self.balls[index].point[2]):
            ball, constraint = self.balls[index], self._constraint(index, frame.t, near)
            found, outlines = ball.find(frame, covers, constraint)
            if not (found and found.support > CLEAR_SUPPORT):
                found = ball.find_in_new_light(frame, covers, constraint) or found
            if near and constraint and not self._rigid(near, found):
                found = self._behind_other_ball(frame, index, constraint, covers, outlines) or found
            measurements[index] = near = found
            left, right = found.outlines if found else (None, None)
            if left and right:
                covers = left[:3], right[:3]
        if len(measurements) == 2:
            self._drop_misfit(frame.t, measurements)
        return measurements

    def _constraint(
        self, index: int, t: float, measured: Measurement | None = None
    ) -> LengthConstraint | None:
        ball, other = self.balls[index], self.balls[index - 1]
        if measured:
            return LengthConstraint(measured.point, self.length_m, ball.point - other.point)
        if t - ball.seen_at > STALE_S >= t - other.seen_at:
            return LengthConstraint(other.predict(t), self.length_m, ball.point - other.point)
        return None

    def _rigid(self, one: Measurement, other: Measurement | None) -> bool:
        if other is None:
            return False
        stretch = abs(math.dist(one.point.tolist(), other.point.tolist()) - self.length_m)
        synchronised = one.synchronised and other.synchronised
        return not synchronised or stretch < self._projection.length_tolerance(
            max(one.point[2], other.point[2])
        )

    def _drop_misfit(self, t: float, measurements: list[Measurement | None]) -> None:
        """Drop the less certain measurement if the two are not a pen's length apart."""
        tip, tail = measurements
        if tip and tail and not self._rigid(tip, tail):
            scores = [
                measurement.support
                - 10 * math.dist(measurement.point, ball.predict(t))
                - (t - ball.seen_at > STALE_S)
                for measurement, ball in zip((tip, tail), self.balls, strict=True)
            ]
            measurements[scores.index(min(scores))] = None

    def _behind_other_ball(
        self,
        frame: StereoFrame,
        index: int,
        near: LengthConstraint,
        covers: Covers,
        found: list[list[Outline]],
    ) -> Measurement | None:
        """Place a ball that one eye cannot see on the other eye's ray, a pen's length from its partner."""
        for eye in (LEFT,) if eye_lag(frame) else (LEFT, RIGHT):
            outline = max(found[eye], key=rim_seen)
            if outline.support < CLEAR_SUPPORT or outline.uncovered < 0.4:
                continue
            ray, origin = self._projection.ray(eye, outline.x, outline.y), self._projection.origins[eye]
            if not (crossings := near.crossings(origin, ray)):
                continue
            point = origin + crossings[-1] * ray
            (x, y, radius), cover = self.balls[index].disc(1 - eye, point), covers[1 - eye]
            if math.hypot(x - cover[0], y - cover[1]) < cover[2] + 0.3 * radius:
                outlines = (outline, None) if eye == LEFT else (None, outline)
                return Measurement(point, outlines, outline.support)
        return None

    def _pose(self, t: float, measurements: list[Measurement | None]) -> PenPose:
        points, discs = _NO_POINTS.copy(), _NO_DISCS.copy()
        variances = []
        for index, measurement in enumerate(measurements):
            if measurement and measurement.synchronised:
                points[index] = self.balls[index].centre(measurement)
                for eye, outline in enumerate(measurement.outlines):
                    if outline:
                        discs[index, eye] = outline[:3]
                        variances.append((DISPARITY_NOISE / rim_seen(outline) ** 2) ** 2 / 2)
        if len(variances) == 4:
            self._fit_length(points, (variances[0] + variances[1], variances[2] + variances[3]))
        return PenPose(t, to_signer(points), discs)

    def _fit_length(self, points: Floats, disparity_variances: tuple[float, float]) -> None:
        """Move both balls along their lines of sight, the least certain axis, towards the pen's length."""
        balls = points.tolist()
        length = math.dist(*balls)
        if max(disparity_variances) < (2 * DISPARITY_NOISE) ** 2:
            self._lengths += 1
            self.length_m += max(1 / self._lengths, 0.01) * (length - self.length_m)
        # In plain floats, as NumPy's overhead on six numbers would be a tenth of the whole frame's time.
        scale, (x, y, z) = self._projection.depth_per_pixel(1.0), self._projection.midpoint
        sights = [[scale * w * (u - x), scale * w * (v - y), scale * w * (w - z)] for u, v, w in balls]
        axis = [(tail - tip) / length for tip, tail in zip(*balls, strict=True)]
        effects = -dot(sights[TIP], axis), dot(sights[TAIL], axis)  # on the length, of a pixel of disparity
        pulls = effects[TIP] * disparity_variances[TIP], effects[TAIL] * disparity_variances[TAIL]
        variance = (
            pulls[TIP] * effects[TIP] + pulls[TAIL] * effects[TAIL] + 0.0005**2 + 0.002**2 / self._lengths
        )
        gain = (self.length_m - length) / variance
        points += [[gain * pull * step for step in sight] for pull, sight in zip(pulls, sights, strict=True)]
