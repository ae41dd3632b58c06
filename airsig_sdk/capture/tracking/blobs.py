"""Roughly where an image has discs of a colour: alike inside, and unlike just outside."""

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.capture.frames import Image
from airsig_sdk.capture.tracking.pixels import NO_IMAGE, Band, chroma, compile_once, in_band, pixel
from airsig_sdk.compiled import compiled, inner

Box = tuple[float, float, float, float]  # left, top, right, bottom

SPOKES = 12
_COS, _SIN = np.cos(np.arange(SPOKES) * 2 * np.pi / SPOKES), np.sin(np.arange(SPOKES) * 2 * np.pi / SPOKES)
MIN_SCORE = 0.3
HALF_CONTRAST = 25.0  # grey levels at which a spoke scores a half
CHANGE = 45.0  # grey levels, summed over the channels, that noise and compression do not reach


@compiled
def find_spots(image: Image, before: Image, colour: Band, box: Box, radii: Floats, most: int) -> Floats:
    """Rows of x, y, radius and score, best first. Unless `before` is empty, only where the image changed."""
    spots = np.zeros((most, 4))
    left, top = max(int(box[0]), 0), max(int(box[1]), 0)
    right, bottom = min(int(box[2]) + 2, image.shape[1]), min(int(box[3]) + 2, image.shape[0])
    finest = max(1, int(0.3 * radii[0] + 0.5)) if len(radii) == 1 else 2
    strides = np.maximum(1, 0.3 * radii / finest + 0.5).astype(np.uint32)
    for row in range((bottom - top + finest - 1) // finest):
        for column in range((right - left + finest - 1) // finest):
            x, y = left + column * finest, top + row * finest
            blue, green, red = pixel(image, x, y)
            if before.size and _gap((blue, green, red), pixel(before, x, y)) < CHANGE:
                continue
            if not in_band(blue, green, red, colour):
                continue
            for size in range(len(radii)):
                on_grid = np.uint32(row) % strides[size] == 0 and np.uint32(column) % strides[size] == 0
                if on_grid and _stands_out(image, x, y, radii[size], 1 if len(radii) > 1 else 2):
                    score = _score(image, x, y, radii[size], colour)
                    if score > max(MIN_SCORE, spots[-1, 3]):
                        _keep(spots, x, y, radii[size], score)
    return spots[: np.count_nonzero(spots[:, 3])]


@inner
def _stands_out(image: Image, x: int, y: int, radius: float, excuses: int) -> bool:
    """A quick way to pass over even areas: on all four sides but `excuses`, something differs."""
    near, far = int(0.7 * radius), int(1.2 * radius + 1.7)
    for dx, dy in ((1, 0), (0, 1), (-1, 0), (0, -1)):
        excuses -= (
            _gap(pixel(image, x + near * dx, y + near * dy), pixel(image, x + far * dx, y + far * dy))
            < CHANGE
        )
        if excuses < 0:
            return False
    return True


@inner
def _gap(one: tuple[float, float, float], other: tuple[float, float, float]) -> float:
    return abs(one[0] - other[0]) + abs(one[1] - other[1]) + abs(one[2] - other[2])


@inner
def _score(image: Image, x: int, y: int, radius: float, colour: Band) -> float:
    near, far = 0.7 * radius - 0.4, 1.2 * radius + 1.2
    middle = pixel(image, x, y)
    total = 0.0
    for turn in range(SPOKES):
        spoke = turn * 5 % SPOKES  # criss-cross, so that a hopeless spot shows early
        dx, dy = _COS[spoke], _SIN[spoke]
        inside = pixel(image, int(x + near * dx + 0.5), int(y + near * dy + 0.5))
        if in_band(inside[0], inside[1], inside[2], colour):
            outside = pixel(image, int(x + far * dx + 0.5), int(y + far * dy + 0.5))
            contrast = _unlikeness(inside, outside)
            total += contrast / (contrast + HALF_CONTRAST + 0.7 * _unlikeness(inside, middle))
        if turn >= 4 and total < 0.2 * turn:
            return 0.0
    return total / SPOKES


@inner
def _unlikeness(one: tuple[float, float, float], other: tuple[float, float, float]) -> float:
    """A difference that is mere shading counts for little."""
    bright, other_bright = max(one) + 10.0, max(other) + 10.0
    a, b = chroma(one[0], one[1], one[2])
    c, d = chroma(other[0], other[1], other[2])
    tint = abs(a / bright - c / other_bright) + abs(b / bright - d / other_bright)
    return 150.0 * tint + 0.4 * abs(bright - other_bright)


@inner
def _keep(spots: Floats, x: float, y: float, radius: float, score: float) -> None:
    """Into the ranking, in place of a worse spot that it overlaps, or of the last."""
    place = len(spots) - 1
    for rank in range(len(spots)):
        apart = np.hypot(spots[rank, 0] - x, spots[rank, 1] - y)
        if spots[rank, 3] > 0 and apart < max(radius, spots[rank, 2]):
            if spots[rank, 3] >= score:
                return
            place = rank
            break
    while place > 0 and spots[place - 1, 3] < score:
        for field in range(4):
            spots[place, field] = spots[place - 1, field]
        place -= 1
    spots[place, 0], spots[place, 1], spots[place, 2], spots[place, 3] = x, y, radius, score


compile_once(find_spots, NO_IMAGE, NO_IMAGE, (0.0,) * 4, (0.0,) * 4, np.zeros(1), 1)
