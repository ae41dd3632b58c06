"""The measurement of one ball in one stereo frame."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from airsig_sdk.arrays import Floats
from airsig_sdk.capture.frames import Image, StereoFrame
from airsig_sdk.capture.tracking.outline import NO_DISC, Disc, Outline, fit_outline
from airsig_sdk.capture.tracking.pixels import ColourRange
from airsig_sdk.capture.tracking.projection import Projection


@dataclass(slots=True)
class Measurement:
    """A ball's position and its outline in each eye. The outline is None in an eye that cannot see it."""

    point: Floats
    outlines: tuple[Outline | None, Outline | None]
    support: float
    synchronised: bool = True  # false if the eyes were out of step, and its speed not yet known
    error_m: float = 0.0  # from where the ball was expected, less the noise in depth
    recoloured: bool = False  # true if the ball no longer has the colour that was learned


class LengthConstraint(NamedTuple):
    """A ball must lie `length_m` from the other ball's `point`. `offset` was last between them."""

    point: Floats
    length_m: float
    offset: Floats

    @property
    def likeliest(self) -> Floats:
        """Where the ball is if the pen has not turned."""
        return self.point + self.offset * (self.length_m / math.hypot(*self.offset))

    def crossings(self, origin: Floats, ray: Floats) -> tuple[float, ...]:
        """The distances along a ray that meet the constraint. Empty if the pen lies too nearly across it."""
        closest = float(ray @ (self.point - origin))
        beyond = self.length_m**2 - math.dist(origin + closest * ray, self.point) ** 2
        if beyond < self.length_m**2 / 3:
            return ()
        return closest - math.sqrt(beyond), closest + math.sqrt(beyond)


def measure_outline(
    projection: Projection,
    eye: int,
    image: Image,
    guess: Disc,
    colour: ColourRange,
    sized: bool,
    cover: Disc = NO_DISC,
) -> Outline:
    slant = projection.slant(eye, guess[0], guess[1])
    return Outline._make((*fit_outline(image, guess, sized, slant, colour, cover), slant[2]))


def sideways(point: Floats, origin: Floats) -> tuple[float, float]:
    """The step from `origin` to `point` across the picture, at z = 1. It leaves out the noisy depth."""
    (x, y, z), (from_x, from_y, from_z) = point.tolist(), origin.tolist()
    return x / z - from_x / from_z, y / z - from_y / from_z


def sideways_m(point: Floats, origin: Floats) -> float:
    return math.hypot(*sideways(point, origin)) * point.item(2)


def eye_lag(frame: StereoFrame) -> float:
    """Seconds by which the right picture is later than the left."""
    return 0.0 if frame.right_t is None else frame.right_t - frame.t
