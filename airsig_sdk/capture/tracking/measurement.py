"""What one stereo frame says about one ball."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from airsig_sdk.arrays import Floats
from airsig_sdk.capture.frames import Image, StereoFrame
from airsig_sdk.capture.tracking.outline import NO_DISC, Disc, Outline, fit_outline
from airsig_sdk.capture.tracking.pixels import Band
from airsig_sdk.capture.tracking.stereo import Stereo


@dataclass(slots=True)
class Fix:
    """A ball measured in one stereo frame. An eye in which it was hidden has None."""

    point: Floats
    outlines: tuple[Outline | None, Outline | None]
    support: float
    timely: bool = True  # false if the eyes were out of step, and its speed not yet known


class Tether(NamedTuple):
    """The pen's other ball: where it is, how far away it must be, and the last way from it to this one."""

    point: Floats
    length_m: float
    offset: Floats

    def crossings(self, origin: Floats, ray: Floats) -> tuple[float, ...]:
        """How far along a ray this ball can be. Nothing if the pen lies across it, and so says little."""
        closest = float(ray @ (self.point - origin))
        beyond = self.length_m**2 - math.dist(origin + closest * ray, self.point) ** 2
        if beyond < self.length_m**2 / 3:
            return ()
        return closest - math.sqrt(beyond), closest + math.sqrt(beyond)


def measure(
    stereo: Stereo, eye: int, image: Image, guess: Disc, colour: Band, sized: bool, cover: Disc = NO_DISC
) -> Outline:
    return Outline(*fit_outline(image, guess, sized, stereo.slant(eye, guess[0], guess[1]), colour, cover))


def lag(frame: StereoFrame) -> float:
    return 0.0 if frame.right_t is None else frame.right_t - frame.t
