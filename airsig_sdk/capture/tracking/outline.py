"""A ball's centre to a fraction of a pixel: its edge is found along rays, and an outline fitted to that."""

from typing import NamedTuple

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.capture.frames import Image
from airsig_sdk.capture.tracking.edge import REACH, find_edge, sample
from airsig_sdk.capture.tracking.pixels import NO_IMAGE, ColourRange, chroma, compile_once, in_range, pixel
from airsig_sdk.compiled import compiled, inner

Disc = tuple[float, float, float]  # x, y, radius
NO_DISC = (0.0, 0.0, -9.0)

# Tuned on video rendered from air-signatures w01-w30.
ROUGH_RAYS, FINE_RAYS = 16, 48
SURE_EDGE = 15.0  # grey levels at which an edge has half the weight of a perfect one
ON_RIM = 0.6  # pixels from the outline within which an edge agrees with it
STRETCH_PULL, SIZE_PULL = 0.25, 0.6
_ANGLES = 2 * np.pi * (np.arange(FINE_RAYS) + 0.5) / FINE_RAYS
_COS, _SIN = np.cos(_ANGLES), np.sin(_ANGLES)


class Outline(NamedTuple):
    x: float
    y: float
    radius: float
    stretch: float  # how much longer than wide it is, away from the image's centre
    support: float  # the share of its uncovered rim at which an edge was found
    uncovered: float
    hue: float
    saturation: float
    sphere_stretch: float  # the stretch that a sphere would have here


@compiled
def fit_outline(
    image: Image,
    guess: Disc,
    sized: bool,
    slant: tuple[float, float, float],
    colour: ColourRange,
    cover: Disc,
) -> tuple[float, float, float, float, float, float, float, float]:
    """Fit an outline, and return the first fields of an `Outline`.

    If `sized`, the guess's radius is trusted. `cover` hides part of the ball.

    `slant` is the direction in which perspective stretches a sphere here, and by what share.
    """
    shape = np.array([guess[0], guess[1], guess[2], slant[2]])
    expected = shape.copy()
    edges, profile = np.empty((FINE_RAYS, 3)), np.empty((2 * REACH + 1, 3))
    support = uncovered = 0.0
    for stage, rays in enumerate((ROUGH_RAYS, ROUGH_RAYS, FINE_RAYS)):
        fine = rays == FINE_RAYS
        if stage == 1 and np.abs(shape - expected).max() < 0.15 * shape[2]:
            continue
        uncovered = _find_edges(image, shape, slant, colour, cover, fine, edges[:rays], profile)
        support = _fit(edges[:rays], shape, expected, sized, slant, fine) / max(uncovered, 1e-9)
        if not (support > 0.25 and 0.6 * guess[2] < shape[2] < 1.6 * guess[2]):
            return guess[0], guess[1], guess[2], 0.0, 0.0, uncovered, 0.0, 0.0
    filled, hue, saturation = _inside(image, shape, colour, cover)
    support *= min(1.0, filled + 0.3)  # a highlight may take that much
    return shape[0], shape[1], shape[2], shape[3], support, uncovered, hue, saturation


@inner
def _find_edges(
    image: Image,
    shape: Floats,
    slant: tuple[float, float, float],
    colour: ColourRange,
    cover: Disc,
    fine: bool,
    edges: Floats,
    profile: Floats,
) -> float:
    """Fills `edges` with x, y and weight for each ray. Gives the share of rays that nothing covers."""
    step = 0.5 * max(1.0, shape[2] / 12) * (1.0 if fine else min(1.3, 0.4 + shape[2] / 8))
    uncovered = 0
    for ray in range(len(edges)):
        dx, dy = _COS[ray * FINE_RAYS // len(edges)], _SIN[ray * FINE_RAYS // len(edges)]
        rim = shape[2] * (1 + shape[3] * (dx * slant[0] + dy * slant[1]) ** 2)
        x, y = shape[0] + rim * dx, shape[1] + rim * dy
        edges[ray, 0], edges[ray, 1], edges[ray, 2] = x, y, 0.0
        in_view = 1 <= x <= image.shape[1] - 2 and 1 <= y <= image.shape[0] - 2
        if not in_view or _covered(x, y, cover):
            continue
        uncovered += 1
        for k in range(len(profile)):
            along = max((k - REACH) * step, -rim)
            sample(image, x + along * dx, y + along * dy, profile, k)
        offset, strength = find_edge(profile, colour, 3.0 if fine else 7.0)
        edges[ray, 0], edges[ray, 1] = x + offset * step * dx, y + offset * step * dy
        edges[ray, 2] = strength**2 / (strength**2 + SURE_EDGE**2)
    return uncovered / len(edges)


@inner
def _covered(x: float, y: float, cover: Disc) -> bool:
    return (x - cover[0]) ** 2 + (y - cover[1]) ** 2 < max(0.0, cover[2] + 1.0) ** 2


@inner
def _fit(
    edges: Floats, shape: Floats, expected: Floats, sized: bool, slant: tuple[float, float, float], fine: bool
) -> float:
    """Fit `shape` to the edges, rejecting more outliers each round. Returns the share of rays that agree."""
    tight = ON_RIM + 0.035 * shape[2]
    system, row = np.empty((4, 5)), np.ones(5)
    agreeing = 0.0
    for slack in (1.8, 1.0, 0.9, 0.9) if fine else (5.0, 3.0, 2.0, 1.5):
        system[:] = 0.0
        agreeing = 0.0
        for ray in range(len(edges)):
            dx, dy = edges[ray, 0] - shape[0], edges[ray, 1] - shape[1]
            distance = np.sqrt(dx * dx + dy * dy) + 1e-9
            lean = ((dx * slant[0] + dy * slant[1]) / distance) ** 2
            miss = distance - shape[2] * (1 + shape[3] * lean)
            trust = 1 - (miss / (slack * tight)) ** 2
            if edges[ray, 2] > 0:
                agreeing += min(max(2 - 2 * (miss / (max(slack, 1.0) * tight)) ** 2, 0.0), 1.0)
            if trust > 0 and edges[ray, 2] > 0:
                row[0], row[1], row[3], row[4] = dx / distance, dy / distance, shape[2] * lean, miss
                for i in range(4):
                    for j in range(i, 5):
                        system[i, j] += edges[ray, 2] * trust**2 * row[i] * row[j]
        # Part of a rim determines neither size nor stretch, so both are drawn towards what was expected.
        pulls = 0.0, 0.0, SIZE_PULL if sized else 0.002, (STRETCH_PULL if fine else 0.1) * shape[2] ** 2
        weight = system[0, 0] + system[1, 1] + 1e-6
        for i in range(4):
            system[i, i] += weight * (pulls[i] + 0.002)
            system[i, 4] += weight * pulls[i] * (expected[i] - shape[i])
        _solve(system)
        for i in range(4):
            shape[i] += system[i, 4]
    return agreeing / len(edges)


@inner
def _solve(system: Floats) -> None:
    """Solve normal equations in place, from their upper triangle. LAPACK is far slower at this size."""
    for i in range(4):
        for below in range(i + 1, 4):
            for j in range(below, 5):
                system[below, j] -= system[i, below] / system[i, i] * system[i, j]
    for i in range(3, -1, -1):
        for j in range(i + 1, 4):
            system[i, 4] -= system[i, j] * system[j, 4]
        system[i, 4] /= system[i, i]


@inner
def _inside(image: Image, shape: Floats, colour: ColourRange, cover: Disc) -> tuple[float, float, float]:
    """The share of the inside that has the colour, and that part's hue and saturation."""
    looked = found = a = b = bright = 1e-9
    for k in range(24):  # a sunflower's spiral spreads them evenly
        reach, ray = 0.75 * shape[2] * np.sqrt((k + 0.5) / 24), 19 * k % FINE_RAYS
        x, y = shape[0] + reach * _COS[ray], shape[1] + reach * _SIN[ray]
        if not _covered(x, y, cover):
            looked += 1
            blue, green, red = pixel(image, int(x + 0.5), int(y + 0.5))
            if in_range(blue, green, red, colour):
                tint = chroma(blue, green, red)
                found, a, b, bright = found + 1, a + tint[0], b + tint[1], bright + max(blue, green, red)
    return found / looked, np.degrees(np.arctan2(b, a)), np.hypot(a, b) / bright


compile_once(fit_outline, NO_IMAGE, NO_DISC, True, NO_DISC, (0.0,) * 4, NO_DISC)
