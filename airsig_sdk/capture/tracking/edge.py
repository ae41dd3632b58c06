"""Where a ball ends along one ray, from a profile of BGR samples that runs outwards."""

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.capture.frames import Image
from airsig_sdk.capture.tracking.pixels import Band, chroma, in_band, pixel
from airsig_sdk.compiled import compiled

# Tuned on video rendered from air-signatures w01-w30, and on shaded discs, before photographs.
REACH = 10  # samples on each side of the expected edge, half a pixel apart for a small ball
MIN_EDGE = 5.0  # grey levels a pixel
FOOT = 0.14  # the share of a slope's height below which it is ignored
# Video keeps brightness at twice the resolution of colour: colour says which edge, brightness says where.
FINDING_CHROMA, PLACING_CHROMA = 0.4, 0.06
SHADE_DOUBT, CLUTTER_DOUBT = 0.35, 0.25
RIM_SHADE = 4.0  # grey levels that a sphere loses so near its rim that the lens blurs them into the edge
RIM_SHIFT, MOST_SHIFT = 0.13, 1.3  # samples: where the edge is as steep as the ball is bright, and at most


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
def find_edge(profile: Floats, colour: Band, leeway: float) -> tuple[float, float]:
    """Where the ball ends, in samples from the middle, and how sharply."""
    peak, best = 0, MIN_EDGE**2
    for k in range(2, len(profile) - 2):
        inner = max(k - 4, 0)
        if in_band(profile[inner, 0], profile[inner, 1], profile[inner, 2], colour):
            light, a, b = _change(profile, k, 2)
            score = (light**2 + FINDING_CHROMA * (a * a + b * b)) / 4 / (1 + ((k - REACH) / leeway) ** 2) ** 2
            if score > best:
                peak, best = k, score
    if peak == 0:
        return 0.0, 0.0
    across, sureness = _across(profile, peak)
    for _ in range(3):
        if peak < len(profile) - 2 and _slope(profile, peak + 1, across) > _slope(profile, peak, across):
            peak += 1
        elif peak > 1 and _slope(profile, peak - 1, across) > _slope(profile, peak, across):
            peak -= 1
    # The centroid of the slope, which is as wide as the blur.
    top = _slope(profile, peak, across)
    total = moment = 0.0
    for side in (-1, 1):
        k = peak + max(side, 0)
        while 0 < k < len(profile) - 1:
            height = _slope(profile, k, across) - FOOT * top
            if height <= 0:
                break
            total += height
            moment += height * (k - REACH)
            k += side
    if not (total > 0 and top > 0):
        return 0.0, 0.0
    # A dark rim merges into a darker room and stands out from a lighter one, so the edge seems further in
    # or further out. The two eyes see different things behind it, and would read that as depth.
    light, a, b = _own(profile, peak)
    shift = -RIM_SHIFT * (light * across[0] + a * across[1] + b * across[2]) / top
    return moment / total + min(max(shift, -MOST_SHIFT), MOST_SHIFT), sureness


@compiled
def _own(profile: Floats, peak: int) -> tuple[float, float, float]:
    """The ball's brightness and chroma, just inside this edge."""
    inner = max(peak - 4, 0)
    blue, green, red = profile[inner, 0], profile[inner, 1], profile[inner, 2]
    a, b = chroma(blue, green, red)
    return 0.114 * blue + 0.587 * green + 0.299 * red, a, b


@compiled
def _across(profile: Floats, peak: int) -> tuple[tuple[float, float, float], float]:
    """The mix of brightness and chroma that shows this edge best, and how many grey levels it is worth.

    It shuns the ball's own colour as far as the ball is shaded here, or shade would pass for the edge.
    """
    light, a, b = _change(profile, peak, 3)
    own_light, own_a, own_b = _own(profile, peak)
    shade = abs(_change(profile, max(peak - 5, 0), 2)[0])
    doubt = (SHADE_DOUBT * (shade + RIM_SHADE) / (own_light + 1)) ** 2
    shared = own_light * light + PLACING_CHROMA * (own_a * a + own_b * b)
    share = doubt * shared / (1 + doubt * (own_light**2 + PLACING_CHROMA * (own_a**2 + own_b**2)))
    mix = (
        light - share * own_light,
        PLACING_CHROMA * (a - share * own_a),
        PLACING_CHROMA * (b - share * own_b),
    )
    worth = np.sqrt(abs(mix[0] * light + mix[1] * a + mix[2] * b))
    beyond = _change(profile, min(peak + 5, len(profile) - 1), 2)
    clutter = abs(mix[0] * beyond[0] + mix[1] * beyond[1] + mix[2] * beyond[2]) / (worth + 1e-9)
    return mix, worth / np.sqrt(1 + (CLUTTER_DOUBT * clutter) ** 2)


@compiled
def _slope(profile: Floats, k: int, across: tuple[float, float, float]) -> float:
    _, a, b = _change(profile, k, 2)  # colour comes in blocks of two pixels
    return _change(profile, k, 1)[0] * across[0] + (a * across[1] + b * across[2]) / 2
