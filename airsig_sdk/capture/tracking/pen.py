"""Two balls on a rigid stick."""

from __future__ import annotations

import math
from copy import copy
from dataclasses import dataclass

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.capture.frames import StereoFrame
from airsig_sdk.capture.tracking.ball import CLEAR_SUPPORT, STALE_S, UNCOVERED, Ball
from airsig_sdk.capture.tracking.measurement import Fix, Tether, lag
from airsig_sdk.capture.tracking.outline import Disc, Outline
from airsig_sdk.capture.tracking.stereo import LEFT, RIGHT, Stereo
from airsig_sdk.stereo.rig import to_signer

TIP, TAIL = 0, 1
DISPARITY_NOISE = 0.12  # pixels, for a ball in plain view


@dataclass(frozen=True, eq=False, repr=False)
class Sighting:
    """One frame's pen. NaN stands for whatever was not seen.

    `points` is (2, 3): tip and tail in metres from the left eye, in the signer's axes.
    `discs` is (2, 2, 3): for the tip and the tail, in the left and the right eye, x, y and radius in pixels.
    """

    t: float
    points: Floats
    discs: Floats

    @classmethod
    def empty(cls, t: float) -> Sighting:
        return cls(t, np.full((2, 3), np.nan), np.full((2, 2, 3), np.nan))

    @property
    def tip(self) -> Floats:
        return self.points[TIP]

    @property
    def tail(self) -> Floats:
        return self.points[TAIL]

    @property
    def seen(self) -> tuple[bool, bool]:
        """Whether the tip was, and the tail."""
        return not math.isnan(self.points[TIP, 0]), not math.isnan(self.points[TAIL, 0])


class Pen:
    """`balls` is the tip and the tail, or the tip alone if the tail has yet to show."""

    def __init__(self, stereo: Stereo, balls: list[Ball], length_m: float = math.nan) -> None:
        self._stereo = stereo
        self.balls = balls
        self.length_m = length_m
        self._lengths = 3

    def follow(self, frame: StereoFrame) -> Sighting:
        fixes: list[Fix | None] = [None] * len(self.balls)
        nearer, *farther = sorted(range(len(self.balls)), key=lambda index: self.balls[index].point[2])
        front = self.balls[nearer]
        fixes[nearer] = near_fix = front.look(frame, tether=self._tether(nearer, frame.t))[0]
        for index in farther:
            covers, tether = UNCOVERED, self._tether(index, frame.t, near_fix)
            left, right = near_fix.outlines if near_fix else (None, None)
            if left and right:
                covers = left[:3], right[:3]
            fixes[index], found = self.balls[index].look(frame, covers, tether)
            if near_fix and tether and not self._rigid(near_fix, fixes[index]):
                fixes[index] = self._past_cover(frame, index, tether, covers, found) or fixes[index]
            self._drop_misfit(frame.t, fixes)
        for ball, fix in zip(self.balls, fixes, strict=True):
            if fix:
                ball.accept(frame, fix)
        return self._sighting(frame.t, fixes)

    def reversed(self) -> Pen:
        """A copy that follows frames backwards, given their times negated."""
        pen = copy(self)
        pen.balls = [ball.reversed() for ball in self.balls]
        return pen

    def _tether(self, index: int, t: float, other_fix: Fix | None = None) -> Tether | None:
        ball, other = self.balls[index], self.balls[index - 1]
        if other_fix:
            return Tether(other_fix.point, self.length_m, ball.point - other.point)
        if t - ball.seen_at > STALE_S >= t - other.seen_at:
            return Tether(other.predict(t), self.length_m, ball.point - other.point)
        return None

    def _rigid(self, one: Fix, other: Fix | None) -> bool:
        if other is None:
            return False
        stretch = abs(math.dist(one.point.tolist(), other.point.tolist()) - self.length_m)
        timely = one.timely and other.timely
        return not timely or stretch < self._stereo.length_slack(max(one.point[2], other.point[2]))

    def _drop_misfit(self, t: float, fixes: list[Fix | None]) -> None:
        """If the two cannot be ends of this pen, the less certain is something else."""
        tip, tail = fixes
        if tip and tail and not self._rigid(tip, tail):
            merits = [
                fix.support - 10 * math.dist(fix.point, ball.predict(t)) - (t - ball.seen_at > STALE_S)
                for fix, ball in zip((tip, tail), self.balls, strict=True)
            ]
            fixes[merits.index(min(merits))] = None

    def _past_cover(
        self,
        frame: StereoFrame,
        index: int,
        near: Tether,
        covers: tuple[Disc, Disc],
        found: list[list[Outline]],
    ) -> Fix | None:
        """The far ball, if the near one hides it from just one eye: on the other's ray, a pen's length on."""
        for eye in (LEFT,) if lag(frame) else (LEFT, RIGHT):
            outline = max(found[eye], key=lambda one: one.support * one.uncovered)
            if outline.support < CLEAR_SUPPORT or outline.uncovered < 0.4:
                continue
            ray, origin = self._stereo.ray(eye, outline.x, outline.y), self._stereo.origins[eye]
            if not (crossings := near.crossings(origin, ray)):
                continue
            point = origin + crossings[-1] * ray
            (x, y, radius), cover = self.balls[index].discs(point)[1 - eye], covers[1 - eye]
            if math.hypot(x - cover[0], y - cover[1]) < cover[2] + 0.3 * radius:
                outlines = (outline, None) if eye == LEFT else (None, outline)
                return Fix(point, outlines, outline.support)
        return None

    def _sighting(self, t: float, fixes: list[Fix | None]) -> Sighting:
        points, discs = np.full((2, 3), np.nan), np.full((2, 2, 3), np.nan)
        doubts = []
        for index, fix in enumerate(fixes):
            if fix and fix.timely:
                points[index] = self.balls[index].centre(fix)
                for eye, outline in enumerate(fix.outlines):
                    if outline:
                        discs[index, eye] = outline[:3]
                        doubts.append((DISPARITY_NOISE / (outline.support * outline.uncovered) ** 2) ** 2 / 2)
        if len(doubts) == 4:
            self._stiffen(points, (doubts[0] + doubts[1], doubts[2] + doubts[3]))
        return Sighting(t, to_signer(points), discs)

    def _stiffen(self, points: Floats, disparity_variances: tuple[float, float]) -> None:
        """Slides both balls along their lines of sight, where stereo is vaguest, towards the pen's length."""
        axis = points[TAIL] - points[TIP]
        length = math.hypot(*axis.tolist())
        if max(disparity_variances) < (2 * DISPARITY_NOISE) ** 2:
            self._lengths += 1
            self.length_m += max(1 / self._lengths, 0.01) * (length - self.length_m)
        sights = points - self._stereo.origins[RIGHT] / 2
        sights *= self._stereo.depth_per_pixel(1.0) * points[:, 2:]  # metres for a pixel of disparity
        effects = sights @ axis * [-1 / length, 1 / length]
        pulls = effects * disparity_variances
        across = 0.0005**2 + 0.002**2 / self._lengths
        points += sights * (pulls * ((self.length_m - length) / (pulls @ effects + across)))[:, None]
