"""Follows one hand from picture to picture, with a Kalman filter over optical flow and the network.

The flow carries the landmarks on. The network corrects them whenever the flow fits badly, and a few times a
second otherwise. Only the flow's drift is averaged over time, so the fingertip does not lag.
"""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.capture.frames import Image, Picture
from airsig_sdk.capture.hand.hand_model import HandModel
from airsig_sdk.capture.hand.landmarks import Landmarks, in_view
from airsig_sdk.capture.hand.optical_flow import Patch, measure_flow

MIN_PRESENCE = 0.5
USUAL_SIZE_RATIO, RESIZED_PRESENCE = 1.3, 0.9  # the network must be surer of a hand that has changed its size
# Standard deviations at the fingertip, in metres. Tuned on video composited from air-signatures w01-w30,
# and on the real video of a hand.
NETWORK_ERROR, DRIFT, ERROR_PER_GREY_LEVEL = 0.0016, 0.0001, 0.0008
MAX_ERROR = 0.0025  # beyond which the network is asked
MAX_UNCHECKED_S = 0.15
MAX_UNCONFIRMED_S = 0.45  # for which a flow that fits well outweighs a network that sees no hand
MAX_JUMP_M = 0.04
MOMENTUM = 0.7
# The least recent mismatch is the camera's noise, up to a limit in grey levels.
NOISE_FRAMES, MAX_NOISE = 30, 4.0


class Correction(NamedTuple):
    """How far the network moved the fingertip, and the share of any error that earlier pictures had too."""

    pixels: Floats
    inherited: float


NO_CORRECTION = Correction(np.zeros(2), 0.0)


class HandTrack:
    def __init__(self, model: HandModel, picture: Picture, hand: Landmarks) -> None:
        self._model = model
        self.hand, self.t, self.correction = hand, picture.t, NO_CORRECTION
        self._patch = Patch(picture.image, hand)
        self._velocity, self._mirrored = np.zeros(2), False
        self._variance = NETWORK_ERROR**2
        self._checked_at = self._confirmed_at = picture.t
        self._mismatches = deque([MAX_NOISE / 2], maxlen=NOISE_FRAMES)

    def follow(self, picture: Picture) -> Landmarks | None:
        """The hand in the next picture, or the one before if its time is earlier. None once it is lost."""
        t, image = picture
        expected = self.hand.at(self.hand.points + MOMENTUM * self._velocity * (t - self.t))
        patch = Patch(image, expected)
        points, mismatch = measure_flow(self._patch, self.hand.points, patch, expected.tip)
        hand = flowed = self.hand.at(points)
        variance = self._variance + DRIFT**2 + (ERROR_PER_GREY_LEVEL * self._above_noise(mismatch)) ** 2
        doubtful, gain = variance > MAX_ERROR**2, 0.0
        if doubtful or abs(t - self._checked_at) > MAX_UNCHECKED_S:
            self._checked_at = t
            if seen := self._check(image, [flowed, expected] if doubtful else [flowed]):
                variance *= max(_surprise(flowed, seen, variance), 1)
                # Where the fingertip has left the picture, the network draws a bent finger inside it.
                gain = variance / (variance + NETWORK_ERROR**2) if in_view(flowed, image) else 0.0
                hand, self._confirmed_at = _blend(flowed, seen, gain), t
                if hand.metres_to(expected) > MAX_JUMP_M / 2:
                    patch = Patch(image, hand)
            elif doubtful or abs(t - self._confirmed_at) > MAX_UNCONFIRMED_S:
                return None
        if t != self.t:
            self._velocity = (hand.palm - self.hand.palm) / (t - self.t)
        self.correction = Correction(hand.tip - flowed.tip, self._variance / variance)
        self.hand, self.t, self._patch, self._variance = hand, t, patch, variance * (1 - gain)
        return hand

    def _above_noise(self, mismatch: float) -> float:
        noise = min(*self._mismatches, MAX_NOISE)
        self._mismatches.append(mismatch)
        return max(mismatch - noise, 0.0)

    def _check(self, image: Image, guesses: list[Landmarks]) -> Landmarks | None:
        """The network's view of this hand. It sometimes answers with another hand, a forearm or an eye."""
        for guess in guesses:
            self._mirrored = not self._mirrored
            seen = self._model.place_landmarks(image, guess.region(), mirrored=self._mirrored)
            near = min(one.metres_to(seen) for one in guesses) < MAX_JUMP_M
            needed = MIN_PRESENCE if guess.size_ratio(seen) < USUAL_SIZE_RATIO else RESIZED_PRESENCE
            if near and seen.presence > needed:
                return seen
        return None


def _surprise(flowed: Landmarks, seen: Landmarks, variance: float) -> float:
    """Above 1 when the two differ by more than their errors explain, as when a finger bends slowly."""
    metres = math.dist(seen.tip, flowed.tip) * flowed.metres_per_pixel
    return metres**2 / (2 * (variance + NETWORK_ERROR**2))


def _blend(flowed: Landmarks, seen: Landmarks, gain: float) -> Landmarks:
    return Landmarks(
        flowed.points + gain * (seen.points - flowed.points),
        math.sqrt(flowed.metres_per_pixel * seen.metres_per_pixel),
        flowed.rightness + 0.2 * (seen.rightness - flowed.rightness),
        seen.presence,
    )
