"""Tracks the pen live, one stereo frame at a time."""

import math

import numpy as np

from airsig_sdk.capture.colours import BallColours
from airsig_sdk.capture.frames import StereoFrame
from airsig_sdk.capture.tracking.detection import PenDetector
from airsig_sdk.capture.tracking.pen import PenPose, TrackedPen
from airsig_sdk.capture.tracking.projection import Projection
from airsig_sdk.errors import CameraError
from airsig_sdk.stereo.rig import Rig

FORGET_S = 0.5
MAX_UNSEEN_S, MAX_STILL_S = 0.15, 0.6


class PenTracker:
    """Finds the pen by itself, whatever its size, and follows it. `pen` is None until then."""

    def __init__(self, rig: Rig, colours: BallColours | None = None) -> None:
        self._projection = Projection(rig)
        self._colours = colours or BallColours()
        self._detector = PenDetector(self._projection, self._colours)
        self._t = self._torn_at = -math.inf
        self.pen: TrackedPen | None = None

    def push(self, frame: StereoFrame) -> PenPose:
        self._check(frame)
        if frame.t < self._t:  # another recording
            self.pen, self._detector = None, PenDetector(self._projection, self._colours)
            self._torn_at = -math.inf
        self._t = frame.t
        if self.pen and all(frame.t - max(ball.seen_at, self._torn_at) > FORGET_S for ball in self.pen.balls):
            self.pen = None
        pose = self.pen.follow(frame) if self.pen else PenPose.empty(frame.t)
        if pose.torn:
            self._torn_at = frame.t
        if pose.torn or (self.pen and _is_confirmed(self.pen, frame.t)):
            self._detector.reset()
            return pose
        has_tip = bool(self.pen and self.pen.balls[0].moved_at is not None and pose.seen[0])
        found = self._detector.moving_pen(frame, lone_tip=not has_tip)
        if found:
            self._detector.reset()
        elif not self.pen:
            found = self._detector.still_pen(frame)
        if not found:
            return pose
        self.pen = found
        return found.follow(frame)

    def _check(self, frame: StereoFrame) -> None:
        width, height = self._projection.size
        for image in (frame.left, frame.right):
            if not (isinstance(image, np.ndarray) and image.dtype == np.uint8):
                raise CameraError("a frame's pictures must be NumPy arrays of uint8")
            if image.shape != (height, width, 3):
                raise CameraError(
                    f"the calibration is for BGR pictures of shape {(height, width, 3)}, not {image.shape}"
                )
        if not math.isfinite(frame.t + (frame.right_t or 0.0)):
            raise CameraError("a frame's time must be a finite number of seconds")


def _is_confirmed(pen: TrackedPen, t: float) -> bool:
    """Whether both balls show and have moved lately. If not, they may be look-alikes."""
    moves = [ball.moved_at for ball in pen.balls if ball.moved_at is not None]
    seen = all(t - ball.seen_at < MAX_UNSEEN_S for ball in pen.balls)
    return seen and len(moves) == 2 and t - max(moves) < MAX_STILL_S
