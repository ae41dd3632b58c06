"""Whether a pixel has a ball's colour."""

import math
from typing import Any

import numpy as np
from numba import typeof, types

from airsig_sdk.capture.colours import MIN_CHROMA, Colour
from airsig_sdk.capture.frames import Image
from airsig_sdk.compiled import compiled

NO_IMAGE = np.zeros((0, 0, 3), np.uint8)
# A colour as the inner loops take it: cosine and sine of the hue, cosine of the spread, least saturation.
ColourRange = tuple[float, float, float, float]


def compile_once(function: Any, *example: Any) -> None:
    """Compile now, so that no frame waits, for an array type that fits any slice of a picture."""
    picture = types.Array(types.uint8, 3, "A", readonly=True)
    function.compile(tuple(picture if value is NO_IMAGE else typeof(value) for value in example))
    function.disable_compile()


def colour_range(hue: float, spread: float, saturation: float) -> ColourRange:
    angle = math.radians(hue)
    return math.cos(angle), math.sin(angle), math.cos(math.radians(spread)), float(saturation)


def ball_mask(image: Image, colour: Colour) -> Image:
    """255 where a BGR image has this colour, 0 elsewhere: what the tracker takes for a possible ball."""
    return _mask(np.ascontiguousarray(image), colour_range(colour.hue, colour.spread, colour.saturation))


@compiled
def chroma(blue: float, green: float, red: float) -> tuple[float, float]:
    """The colour without its grey: its angle is the hue."""
    return red - 0.5 * (green + blue), 0.8660254 * (green - blue)


@compiled
def in_range(blue: float, green: float, red: float, colour: ColourRange) -> bool:
    a, b = chroma(blue, green, red)
    along = a * colour[0] + b * colour[1]
    least = max(MIN_CHROMA, colour[3] * max(blue, green, red))
    return along > least and along * along > colour[2] ** 2 * (a * a + b * b)


@compiled
def pixel(image: Image, x: int, y: int) -> tuple[float, float, float]:
    """Blue, green and red; past the border, those of the border."""
    column = np.uint64(min(max(x, 0), image.shape[1] - 1))
    row = np.uint64(min(max(y, 0), image.shape[0] - 1))
    return 1.0 * image[row, column, 0], 1.0 * image[row, column, 1], 1.0 * image[row, column, 2]


@compiled
def _mask(image: Image, colour: ColourRange) -> Image:
    mask = np.zeros(image.shape[:2], np.uint8)
    for y in range(image.shape[0]):
        for x in range(image.shape[1]):
            blue, green, red = pixel(image, x, y)
            mask[y, x] = 255 * in_range(blue, green, red, colour)
    return mask
