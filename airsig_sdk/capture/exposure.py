"""Recognises an overexposed pen, and shortens a live camera's exposure until it is seen.

A camera that exposes for a dark room clips a lit ball's colour: orange turns yellow, then white.
"""

import math

import cv2
import numpy as np

from airsig_sdk.capture.cameras.live import LiveCamera
from airsig_sdk.capture.frames import Image, StereoFrame

CLIPPED, NEARLY_CLIPPED, PALE = 250, 190, 225  # grey levels of the strongest, middle and weakest channel
MIN_WIDTH_PX, MAX_WIDTH_SHARE = 5, 0.15
MIN_EXPOSURE = 1 / 64  # of a frame's time
STEP_S = 0.25  # for a camera to apply a setting
HOLD_S = 2.0


def has_clipped_ball(image: Image, *, white: bool = False) -> bool:
    """Whether a round patch of a ball's size has a clipped colour. White, as lamps are, counts on request."""
    blue, green, red = cv2.split(np.ascontiguousarray(image))
    low, high = np.minimum(blue, green), np.maximum(blue, green)
    weakest, middle, strongest = np.minimum(low, red), np.clip(red, low, high), np.maximum(high, red)
    mask = (strongest >= CLIPPED) & (middle >= NEARLY_CLIPPED) & (white | (weakest < PALE))
    _, _, width, height, area = cv2.connectedComponentsWithStats(mask.view(np.uint8))[2][1:].T
    short, long = np.minimum(width, height), np.maximum(width, height)
    sized = (short >= MIN_WIDTH_PX) & (long < MAX_WIDTH_SHARE * image.shape[1])
    return bool((sized & (long < 2 * short) & (area > 0.5 * width * height)).any())


class ExposureControl:
    """Halves the exposure while the pen is unseen and a clipped ball shows. Recordings are left alone.

    The exposure never changes while the pen is tracked, and is automatic again soon after the pen has left.
    """

    def __init__(self, camera: object) -> None:
        self._camera = camera
        self._share: float | None = None
        self._checked_at = self._seen_at = self._changed_at = -math.inf

    def update(self, frame: StereoFrame, seen: tuple[bool, bool]) -> bool:
        """Call on every frame, with whether the tip and the tail were seen. True if it has just darkened."""
        if all(seen):
            self._seen_at = frame.t
        due = frame.t - self._seen_at > HOLD_S and frame.t - self._checked_at > STEP_S
        if not (due and isinstance(self._camera, LiveCamera)):
            return False
        self._checked_at, share = frame.t, self._share or 1.0
        darken = share > MIN_EXPOSURE and has_clipped_ball(frame.left)
        if darken or (self._share and not any(seen) and frame.t - self._changed_at > HOLD_S):
            self._share, self._changed_at = share / 2 if darken else None, frame.t
            self._camera.set_exposure(self._share)
        return darken
