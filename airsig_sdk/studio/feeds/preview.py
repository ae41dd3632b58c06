"""Draws the newest frame's left view and ball mask for the page, on the thread of the request."""

import threading
from collections import deque
from enum import StrEnum
from itertools import count

import cv2
import numpy as np

from airsig_sdk.capture.colours import BallColours
from airsig_sdk.capture.frames import Image
from airsig_sdk.capture.tracking import PenPose, ball_mask
from airsig_sdk.errors import UsageError

WIDTH = 560
KEPT_PICTURES = 8
_MARKS = ((40, 150, 255), (130, 215, 60))  # BGR, as the page draws the tip and the tail


class BallName(StrEnum):
    TIP = "tip"
    TAIL = "tail"


class Preview:
    """The capture thread only sets `latest`, so a slow page never delays it."""

    def __init__(self, colours: BallColours) -> None:
        self.colours = colours
        self.latest: tuple[Image, PenPose] | None = None
        self._shown: deque[tuple[int, Image]] = deque(maxlen=KEPT_PICTURES)
        self._numbers = count(1)
        self._lock = threading.Lock()

    def picture(self) -> tuple[int, bytes]:
        """A number, and a JPEG of the view above the mask, with a ring round each tracked ball."""
        if self.latest is None:
            raise UsageError("the camera has sent no picture yet")
        left, pose = self.latest
        scale = WIDTH / left.shape[1]
        view = np.asarray(cv2.resize(left, None, fx=scale, fy=scale), np.uint8)
        mask = np.full_like(view, 18)
        balls = zip((self.colours.tip, self.colours.tail), _MARKS, strict=True)
        for colour, mark in balls:
            mask[ball_mask(view, colour) > 0] = mark
        for x, y, radius in scale * pose.discs[:, 0]:
            if not np.isnan(x + y + radius):
                cv2.circle(view, (round(x), round(y)), round(radius) + 5, (255, 255, 255), 1, cv2.LINE_AA)
        with self._lock:
            self._shown.append((number := next(self._numbers), left))
        return number, cv2.imencode(".jpg", np.vstack([view, mask]))[1].tobytes()

    def learned(self, ball: BallName, number: int, x: float, y: float) -> BallColours:
        """The colours after a click, at shares of the width and height of a picture that was shown."""
        with self._lock:
            image = dict(self._shown).get(number)
        if image is None:
            raise UsageError("that picture is too old: click the ball again")
        if not (0 <= x < 1 and 0 <= y < 1):
            raise UsageError("that spot is outside the picture")
        return self.colours.learn(image, **{ball.value: (x * image.shape[1], y * image.shape[0])})
