"""Recognises bursts of torn or shifted frames, in which the pen shows clearly but in the wrong place."""

import math
from copy import copy

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.capture.frames import StereoFrame
from airsig_sdk.capture.tracking.ball import JUMP_M, STALE_S, TrackedBall
from airsig_sdk.capture.tracking.measurement import Measurement, sideways
from airsig_sdk.capture.tracking.pixels import NO_IMAGE

MAX_BURST_S = 1.0  # a picture that stays shifted for longer is a camera that was moved
SMALL_JUMP_M, SMALL_JUMP_S = 0.06, 0.15  # a jump this small may be a jerk of the hand, so it costs less time
STEADY_FRAMES = (2, 6)
DRIFT_M = 0.008  # of real motion that one jump may hide
DEPTH_WEIGHT = 0.5  # depth is the noisiest axis


class ShiftDetector:
    """A burst starts when a ball jumps further than a hand can move it, and ends when it jumps back.

    A copy of that ball is followed through the burst, so that the pen can resume from its true place.
    """

    def __init__(self, balls: list[TrackedBall]) -> None:
        self._balls = balls
        self._shifted: TrackedBall | None = None
        self._offset = np.zeros(3)  # the sum of the jumps, in x / z, y / z and log z
        self._index = self._jumps = self._steady = 0
        self._deadline, self._before = 0.0, NO_IMAGE

    def starts(self, frame: StereoFrame, measurements: list[Measurement | None]) -> bool:
        """Whether a burst starts with this frame, given what was found near each ball's predicted place."""
        before, self._before = self._before, frame.left
        for index, (ball, near) in enumerate(zip(self._balls, measurements, strict=True)):
            if ball.measured < 3 or frame.t - ball.seen_at > STALE_S:
                continue
            found = near or (ball.find_shifted(frame, before) if before.size else None)
            if found and found.synchronised and found.error_m > ball.max_error(frame.t):
                self._shifted, self._index = copy(ball), index
                small = found.error_m < SMALL_JUMP_M
                self._deadline = frame.t + (SMALL_JUMP_S if small else MAX_BURST_S)
                self._offset, self._jumps = np.zeros(3), 0
                self._jump(self._shifted, frame, found)
                return True
        return False

    def continues(self, frame: StereoFrame) -> bool:
        """Whether this frame belongs to a burst that has started."""
        if (ball := self._shifted) is None:
            return False
        found = ball.find(frame)[0] or ball.find_shifted(frame)
        if frame.t <= self._deadline and not (found and self._is_back(ball, frame, found)):
            return True
        self._shifted = None
        if found:
            ball.jump_to(frame.t, found.point)
            movement = found.point - self._balls[self._index].point
            for other in self._balls:
                other.point = other.point + movement
            self._balls[self._index] = ball
        return False

    def _is_back(self, ball: TrackedBall, frame: StereoFrame, found: Measurement) -> bool:
        """Follow the shifted ball for one frame, and say whether its jumps now cancel out."""
        limit = ball.max_error(frame.t) / found.point[2]
        error = self._error(ball, frame, found)
        jumped = math.hypot(*error) > min(limit, math.hypot(*(error + self._offset)))
        if jumped:
            self._jump(ball, frame, found)
        else:
            ball.accept(frame, found)
            self._steady += 1
        offset = math.hypot(*self._offset)
        if self._jumps <= 2:
            return self._jumps == 2 and offset < limit
        # Each jump hides some real motion. After many, only frames without one show that they are over.
        steady = self._steady >= np.clip(self._jumps // 2, *STEADY_FRAMES)
        return bool(steady and offset * found.point[2] < JUMP_M + DRIFT_M * self._jumps)

    def _jump(self, ball: TrackedBall, frame: StereoFrame, found: Measurement) -> None:
        self._offset, self._jumps = self._offset + self._error(ball, frame, found), self._jumps + 1
        self._steady = 0
        ball.jump_to(frame.t, found.point)

    @staticmethod
    def _error(ball: TrackedBall, frame: StereoFrame, found: Measurement) -> Floats:
        expected = ball.predict(frame.t)
        depth = DEPTH_WEIGHT * math.log(found.point[2] / max(expected[2], 0.05))
        return np.array([*sideways(found.point, expected), depth])
