"""Turns a fingertip's pixels into metres in the signer's axes, by the size of the hand."""

import math

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.capture.frames import Image
from airsig_sdk.capture.hand.hand_tracker import HANDOVER_S
from airsig_sdk.capture.hand.landmarks import Landmarks

# The camera faces the signer, so its right is their left, and its y runs down.
TO_SIGNER = np.array([-1.0, -1.0])
SETTLING_S, AVERAGING_S = 0.5, 1.5
SCALE_TOLERANCE = 0.2


def from_middle(pixels: Floats, image: Image) -> Floats:
    """Pixels from the middle of the picture, in the signer's axes."""
    return (pixels - np.array(image.shape[1::-1]) / 2) * TO_SIGNER


class SignerPlane:
    """For a live stream, in which the hand's distance is not known ahead.

    A hand's apparent size wobbles by a tenth as it turns, which would bend a signature. So the scale holds
    until it is clearly wrong, and a new one applies only to later motion.
    """

    def __init__(self) -> None:
        self._seen_at = self._began_at = -math.inf
        self._average = self._scale = 0.0  # logarithms
        self._count = 0
        self._pixels = self._metres = np.zeros(2)

    def place(self, t: float, hand: Landmarks | None, image: Image) -> Floats:
        """The fingertip, or NaN if there is no hand."""
        if hand is None:
            return np.full(2, np.nan)
        if t - self._seen_at > HANDOVER_S:
            self._began_at, self._count = t, 0
            self._pixels = self._metres = np.zeros(2)
        self._count += 1
        share = max(1 / self._count, min(t - self._seen_at, 0.1) / AVERAGING_S)
        self._average += share * (math.log(hand.metres_per_pixel) - self._average)
        slack = SCALE_TOLERANCE if t - self._began_at > SETTLING_S else 0.0
        self._scale = min(max(self._scale, self._average - slack), self._average + slack)
        pixels = from_middle(hand.tip, image)
        self._metres = self._metres + (pixels - self._pixels) * math.exp(self._scale)
        self._pixels, self._seen_at = pixels, t
        return self._metres.copy()
