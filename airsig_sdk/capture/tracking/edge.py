"""Where a ball ends along one ray, from a profile of BGR samples that runs outwards."""

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.capture.frames import Image
from airsig_sdk.capture.tracking.pixels import ColourRange, chroma, in_range, pixel
from airsig_sdk.compiled import compiled

# Tuned on video rendered from air-signatures w01-w30, and on shaded discs, before photographs.
REACH = 10  # samples on each side of the expected edge, half a pixel apart for a small ball
MIN_EDGE = 5.0  # grey levels a pixel
FOOT = 0.14  # the share of a slope's height below which it is ignored
# Video keeps brightness at twice the resolution of colour: colour says which edge, brightness says where.
FINDING_CHROMA, PLACING_CHROMA = 0.4, 0.06
SHADE_PENALTY, CLUTTER_PENALTY = 0.35, 0.25
RIM_SHADE = 4.0  # grey levels that a sphere loses so near its rim that the lens blurs them into the edge
RIM_SHIFT, MAX_SHIFT = 0.13, 1.3  # samples: where the edge is as steep as the ball is bright, and at most


@compiled
def sample(image: Image, x: float, y: float, profile: Floats, k: int) -> None:
    column, row = int(x), int(y)
    u, v = x - column, y - row
    a, b = pixel(image, column, row), pixel(image, column + 1, row)
    c, d = pixel(image, column, row + 1), pixel(image, column + 1, row + 1)
    wa, wb, wc, wd = (1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v
    profile[k, 0] = wa * a[0] + wb * b[0] + wc * c[0] + wd * d[0]
    profile[k, 1] = wa * a[1] + wb * b[1] + wc * c[1] + wd * d[1]
    profile[k, 2] = wa * a[2] + wb * b[2] + wc * c[2] + wd * d[2]


@compiled
def _change(profile: Floats, k: int, span: int) -> tuple[float, float, float]:
    """Brightness and chroma, from `span` samples before `k` to as many after."""
    low, high = max(k - span, 0), min(k + span, len(profile) - 1)
    blue, green = profile[high, 0] - profile[low, 0], profile[high, 1] - profile[low, 1]
    red = profile[high, 2] - profile[low, 2]
    a, b = chroma(blue, green, red)
    return 0.114 * blue + 0.587 * green + 0.299 * red, a, b


@compiled
def find_edge(profile: Floats, colour: ColourRange, tolerance: float) -> tuple[float, float]:
    """Where the ball ends, in samples from the middle, and how sharply."""
    peak, best = 0, MIN_EDGE**2
    for k in range(2, len(profile) - 2):
        inner = max(k - 4, 0)
        if in_range(profile[inner, 0], profile[inner, 1], profile[inner, 2], colour):
            light, a, b = _change(profile, k, 2)
            score = (
                (light**2 + FINDING_CHROMA * (a * a + b * b)) / 4 / (1 + ((k - REACH) / tolerance) ** 2) ** 2
            )
            if score > best:
                peak, best = k, score
    if peak == 0:
        return 0.0, 0.0
    mix, strength = _edge_mix(profile, peak)
    for _ in range(3):
        if peak < len(profile) - 2 and _slope(profile, peak + 1, mix) > _slope(profile, peak, mix):
            peak += 1
        elif peak > 1 and _slope(profile, peak - 1, mix) > _slope(profile, peak, mix):
            peak -= 1
    # The centroid of the slope, which is as wide as the blur.
    top = _slope(profile, peak, mix)
    total = moment = 0.0
    for side in (-1, 1):
        k = peak + max(side, 0)
        while 0 < k < len(profile) - 1:
            height = _slope(profile, k, mix) - FOOT * top
            if height <= 0:
                break
            total += height
            moment += height * (k - REACH)
            k += side
    if not (total > 0 and top > 0):
        return 0.0, 0.0
    # A dark rim merges into a darker room and stands out from a lighter one, so the edge seems further in
    # or further out. The two eyes see different things behind it, and would read that as depth.
    light, a, b = _ball_colour(profile, peak)
    shift = -RIM_SHIFT * (light * mix[0] + a * mix[1] + b * mix[2]) / top
    return moment / total + min(max(shift, -MAX_SHIFT), MAX_SHIFT), strength


@compiled
def _ball_colour(profile: Floats, peak: int) -> tuple[float, float, float]:
    """The ball's brightness and chroma, just inside this edge."""
    inner = max(peak - 4, 0)
    blue, green, red = profile[inner, 0], profile[inner, 1], profile[inner, 2]
    a, b = chroma(blue, green, red)
    return 0.114 * blue + 0.587 * green + 0.299 * red, a, b


@compiled
def _edge_mix(profile: Floats, peak: int) -> tuple[tuple[float, float, float], float]:
    """The mix of brightness and chroma that shows this edge best, and its strength in grey levels.

    The more the ball is shaded here, the less its own colour counts, so that shade is not taken for the edge.
    """
    light, a, b = _change(profile, peak, 3)
    own_light, own_a, own_b = _ball_colour(profile, peak)
    shade = abs(_change(profile, max(peak - 5, 0), 2)[0])
    penalty = (SHADE_PENALTY * (shade + RIM_SHADE) / (own_light + 1)) ** 2
    shared = own_light * light + PLACING_CHROMA * (own_a * a + own_b * b)
    share = penalty * shared / (1 + penalty * (own_light**2 + PLACING_CHROMA * (own_a**2 + own_b**2)))
    mix = (
        light - share * own_light,
        PLACING_CHROMA * (a - share * own_a),
        PLACING_CHROMA * (b - share * own_b),
    )
    strength = np.sqrt(abs(mix[0] * light + mix[1] * a + mix[2] * b))
    beyond = _change(profile, min(peak + 5, len(profile) - 1), 2)
    clutter = abs(mix[0] * beyond[0] + mix[1] * beyond[1] + mix[2] * beyond[2]) / (strength + 1e-9)
    return mix, strength / np.sqrt(1 + (CLUTTER_PENALTY * clutter) ** 2)


@compiled
def _slope(profile: Floats, k: int, mix: tuple[float, float, float]) -> float:
    _, a, b = _change(profile, k, 2)  # colour comes in blocks of two pixels
    return _change(profile, k, 1)[0] * mix[0] + (a * mix[1] + b * mix[2]) / 2
