"""Finds the rough positions of discs of one colour that contrast with their surroundings."""

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.capture.frames import Image
from airsig_sdk.capture.tracking.pixels import NO_IMAGE, ColourRange, chroma, compile_once, in_range, pixel
from airsig_sdk.compiled import compiled, inner

Box = tuple[float, float, float, float]  # left, top, right, bottom

SPOKES = 12
_COS, _SIN = np.cos(np.arange(SPOKES) * 2 * np.pi / SPOKES), np.sin(np.arange(SPOKES) * 2 * np.pi / SPOKES)
MIN_SCORE = 0.3
HALF_CONTRAST = 25.0  # grey levels at which a spoke scores a half
CHANGE = 45.0  # grey levels, summed over the channels, that noise and compression do not reach


@compiled
def find_blobs(
    image: Image, before: Image, colour: ColourRange, box: Box, radii: Floats, limit: int
) -> Floats:
    """Rows of x, y, radius and score, best first. Unless `before` is empty, only where the image changed."""
    blobs = np.zeros((limit, 4))
    left, top = max(int(box[0]), 0), max(int(box[1]), 0)
    right, bottom = min(int(box[2]) + 2, image.shape[1]), min(int(box[3]) + 2, image.shape[0])
    finest = max(1, int(0.3 * radii[0] + 0.5)) if len(radii) == 1 else 2
    strides = np.maximum(1, 0.3 * radii / finest + 0.5).astype(np.uint32)
    for row in range((bottom - top + finest - 1) // finest):
        for column in range((right - left + finest - 1) // finest):
            x, y = left + column * finest, top + row * finest
            blue, green, red = pixel(image, x, y)
            if before.size and _difference((blue, green, red), pixel(before, x, y)) < CHANGE:
                continue
            if not in_range(blue, green, red, colour):
                continue
            for size in range(len(radii)):
                on_grid = np.uint32(row) % strides[size] == 0 and np.uint32(column) % strides[size] == 0
                if on_grid and _stands_out(image, x, y, radii[size], 1 if len(radii) > 1 else 2):
                    score = _score(image, x, y, radii[size], colour)
                    if score > max(MIN_SCORE, blobs[-1, 3]):
                        _keep(blobs, x, y, radii[size], score)
    return blobs[: np.count_nonzero(blobs[:, 3])]


@inner
def _stands_out(image: Image, x: int, y: int, radius: float, exceptions: int) -> bool:
    """Whether there is an edge on all four sides but `exceptions`. A quick test that skips flat areas."""
    near, far = int(0.7 * radius), int(1.2 * radius + 1.7)
    for dx, dy in ((1, 0), (0, 1), (-1, 0), (0, -1)):
        exceptions -= (
            _difference(pixel(image, x + near * dx, y + near * dy), pixel(image, x + far * dx, y + far * dy))
            < CHANGE
        )
        if exceptions < 0:
            return False
    return True


@inner
def _difference(one: tuple[float, float, float], other: tuple[float, float, float]) -> float:
    return abs(one[0] - other[0]) + abs(one[1] - other[1]) + abs(one[2] - other[2])


@inner
def _score(image: Image, x: int, y: int, radius: float, colour: ColourRange) -> float:
    near, far = 0.7 * radius - 0.4, 1.2 * radius + 1.2
    middle = pixel(image, x, y)
    total = 0.0
    for turn in range(SPOKES):
        spoke = turn * 5 % SPOKES  # criss-cross, so that a hopeless blob shows early
        dx, dy = _COS[spoke], _SIN[spoke]
        inside = pixel(image, int(x + near * dx + 0.5), int(y + near * dy + 0.5))
        if in_range(inside[0], inside[1], inside[2], colour):
            outside = pixel(image, int(x + far * dx + 0.5), int(y + far * dy + 0.5))
            contrast = _contrast(inside, outside)
            total += contrast / (contrast + HALF_CONTRAST + 0.7 * _contrast(inside, middle))
        if turn >= 4 and total < 0.2 * turn:
            return 0.0
    return total / SPOKES


@inner
def _contrast(one: tuple[float, float, float], other: tuple[float, float, float]) -> float:
    """How much two pixels differ, with little weight on brightness so that shading hardly counts."""
    bright, other_bright = max(one) + 10.0, max(other) + 10.0
    a, b = chroma(one[0], one[1], one[2])
    c, d = chroma(other[0], other[1], other[2])
    tint = abs(a / bright - c / other_bright) + abs(b / bright - d / other_bright)
    return 150.0 * tint + 0.4 * abs(bright - other_bright)


@inner
def _keep(blobs: Floats, x: float, y: float, radius: float, score: float) -> None:
    """Insert a blob into the ranking, replacing a worse one that it overlaps, or else the last."""
    place = len(blobs) - 1
    for rank in range(len(blobs)):
        apart = np.hypot(blobs[rank, 0] - x, blobs[rank, 1] - y)
        if blobs[rank, 3] > 0 and apart < max(radius, blobs[rank, 2]):
            if blobs[rank, 3] >= score:
                return
            place = rank
            break
    while place > 0 and blobs[place - 1, 3] < score:
        for field in range(4):
            blobs[place, field] = blobs[place - 1, field]
        place -= 1
    blobs[place, 0], blobs[place, 1], blobs[place, 2], blobs[place, 3] = x, y, radius, score


compile_once(find_blobs, NO_IMAGE, NO_IMAGE, (0.0,) * 4, (0.0,) * 4, np.zeros(1), 1)
