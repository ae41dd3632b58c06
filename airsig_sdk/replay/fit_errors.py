"""Measures what a fit leaves between a probe and a fingerprint.

The measure allows for how much there was to match. Straight runs count for little, since any two pen lifts
are the same line, and a fit must be closer if it left much out or if the shape is plain.
"""

from typing import NamedTuple

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.compiled import compiled
from airsig_sdk.replay.fit_steps import ERROR, ONE, TARGET, WEIGHT

_LEAST_OVERLAP = 36  # segments; fewer would fit by chance
_STRAIGHT = 0.25  # of the mean squared bend: a segment that bends this little counts half
_PLAIN_BEND, _PLAIN_POWER = 0.15, 0.15  # a shape whose mean bend is below this many radii is plain


class Errors(NamedTuple):
    """Each list has an item for each candidate."""

    size: list[float]  # root mean square in radii, raised as described above
    correlation: list[float]  # of each segment's error with the next one's
    direction_correlation: list[float]  # the same, whatever the errors' sizes
    depth_share: list[float]  # of the squared error


def errors_of(segments: Floats) -> Errors:
    bends, out = np.empty(segments.shape[:2]), np.empty((len(Errors._fields), len(segments)))
    _sum_errors(segments, bends, out)
    return Errors(*out.tolist())


@compiled
def _sum_errors(segments: Floats, bends: Floats, out: Floats) -> None:
    count = segments.shape[1]
    for n in range(len(segments)):
        straight = bend = weights = overlap = path = kept_path = 1e-30
        for k in range(count):
            middle = k + (k == 0) - (k == count - 1)
            step = square = 0.0
            for column in range(TARGET, TARGET + 3):
                before = segments[n, middle, column] - segments[n, middle - 1, column]
                change = segments[n, middle + 1, column] - segments[n, middle, column] - before
                step, square = step + before * before, square + change * change
            weight, bends[n, k] = segments[n, k, WEIGHT], square
            straight, bend = straight + _STRAIGHT * square / count, bend + weight * square**0.5
            weights, overlap = weights + weight, overlap + segments[n, k, ONE]
            path, kept_path = path + step**0.5, kept_path + weight * step**0.5
        spread = sum_x = sum_y = sum_z = kept = possible = squares = products = cosines = depth = 1e-30
        last_x = last_y = last_z = last_square = last_worth = last_weight = 0.0
        for k in range(count):
            worth = segments[n, k, ONE] * bends[n, k] / (bends[n, k] + straight)
            weight = worth * segments[n, k, WEIGHT]
            x, y, z = segments[n, k, TARGET], segments[n, k, TARGET + 1], segments[n, k, TARGET + 2]
            sum_x, sum_y, sum_z = sum_x + weight * x, sum_y + weight * y, sum_z + weight * z
            spread += weight * (x * x + y * y + z * z)
            x, y, z = segments[n, k, ERROR], segments[n, k, ERROR + 1], segments[n, k, ERROR + 2]
            square, product = x * x + y * y + z * z, x * last_x + y * last_y + z * last_z
            kept, possible, squares = kept + weight, possible + worth, squares + weight * square
            depth += weight * z * z
            products += product * (weight * last_weight) ** 0.5
            cosines += product * (worth * last_worth / (square * last_square + 1e-60)) ** 0.5
            last_x, last_y, last_z, last_square, last_worth, last_weight = x, y, z, square, worth, weight
        spread -= (sum_x * sum_x + sum_y * sum_y + sum_z * sum_z) / kept
        detail = min(bend / weights / (spread / kept) ** 0.5 / _PLAIN_BEND, 1.0) ** _PLAIN_POWER
        size = (squares / spread) ** 0.5 / (kept / possible * (kept_path / path) ** 0.5 * detail)
        out[0, n] = size if overlap >= _LEAST_OVERLAP and size < np.inf else np.inf
        out[1, n], out[2, n], out[3, n] = products / squares, cosines / possible, depth / squares
