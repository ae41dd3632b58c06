"""Stereo frames in, the pen's tip and tail out."""

import math

import numpy as np

from airsig_sdk.capture.colours import BallColours
from airsig_sdk.capture.frames import StereoFrame
from airsig_sdk.capture.tracking.detection import Search
from airsig_sdk.capture.tracking.pen import Pen, Sighting
from airsig_sdk.capture.tracking.stereo import Stereo
from airsig_sdk.errors import CameraError
from airsig_sdk.stereo.rig import Rig

FORGET_S = 0.5
DOUBT_UNSEEN_S, DOUBT_STILL_S = 0.15, 0.6


class PenTracker:
    """Finds the pen by itself, whatever its size, and follows it. `pen` is None until then."""

    def __init__(self, rig: Rig, colours: BallColours | None = None) -> None:
        self._stereo = Stereo(rig)
        self._colours = colours or BallColours()
        self._search = Search(self._stereo, self._colours)
        self._t = -math.inf
        self.pen: Pen | None = None

    def push(self, frame: StereoFrame) -> Sighting:
        self._check(frame)
        if frame.t < self._t:  # another recording
            self.pen, self._search = None, Search(self._stereo, self._colours)
        self._t = frame.t
        if self.pen and all(frame.t - ball.seen_at > FORGET_S for ball in self.pen.balls):
            self.pen = None
        sighting = self.pen.follow(frame) if self.pen else Sighting.empty(frame.t)
        if self.pen and _beyond_doubt(self.pen, frame.t):
            self._search.reset()
            return sighting
        has_tip = bool(self.pen and self.pen.balls[0].moved_at is not None and sighting.seen[0])
        found = self._search.moving_pen(frame, lone_tip=not has_tip)
        if found:
            self._search.reset()
        elif not self.pen:
            found = self._search.still_pen(frame)
        if not found:
            return sighting
        self.pen = found
        return found.follow(frame)

    def _check(self, frame: StereoFrame) -> None:
        width, height = self._stereo.size
        for image in (frame.left, frame.right):
            if not (isinstance(image, np.ndarray) and image.dtype == np.uint8):
                raise CameraError("a frame's pictures must be NumPy arrays of uint8")
            if image.shape != (height, width, 3):
                raise CameraError(
                    f"the calibration is for BGR pictures of shape {(height, width, 3)}, not {image.shape}"
                )
        if not math.isfinite(frame.t + (frame.right_t or 0.0)):
            raise CameraError("a frame's time must be a finite number of seconds")


def _beyond_doubt(pen: Pen, t: float) -> bool:
    """Whatever is hidden or keeps still may not be the pen, so the search goes on beside it."""
    moves = [ball.moved_at for ball in pen.balls if ball.moved_at is not None]
    seen = all(t - ball.seen_at < DOUBT_UNSEEN_S for ball in pen.balls)
    return seen and len(moves) == 2 and t - max(moves) < DOUBT_STILL_S
