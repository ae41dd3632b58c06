"""Finds a take that is the average of two earlier ones, row by row.

Such a take lies too far from either to be a copy of it. But its fingerprint along the rows is a weighted sum
of theirs, so it lies on the plane through the two.
"""

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.compiled import compiled
from airsig_sdk.replay.fingerprint import MEASURES, ROWS, Fingerprints

_NEAREST = 3  # one of the two takes is sought among this many, and the other among all
_LEAST_WEIGHT = 0.25
# An average's distance from the plane is under both of these.
_LIMIT_RADII = 0.05
_LIMIT_SHARE = 0.25  # of the distance to the nearer of the two


def distance_to_average(own: Fingerprints, earlier: Fingerprints) -> float:
    """How far the fingerprint `own` lies from an average of two `earlier`, as a multiple of the limit."""
    flat = earlier.reshape(len(earlier), MEASURES, -1)
    to_own, to_first = np.empty((2, len(earlier)))
    _cosines(flat, own[ROWS].ravel(), to_own)
    least = np.inf
    for first in (-to_own).argpartition(min(_NEAREST, len(flat)) - 1)[:_NEAREST].tolist():
        _cosines(flat, flat[first, ROWS], to_first)
        least = min(least, _distance_to_planes(to_own, to_first, first))
    return least


@compiled
def _cosines(flat: Fingerprints, vector: Fingerprints, out: Floats) -> None:
    for n in range(len(flat)):
        product = square = own_square = np.int32(0)
        for k in range(len(vector)):
            a, b = np.int32(flat[n, ROWS, k]), np.int32(vector[k])
            product, square = np.int32(product + a * b), np.int32(square + a * a)
            own_square = np.int32(own_square + b * b)
        out[n] = product / (float(square) * own_square + 1e-9) ** 0.5


@compiled
def _distance_to_planes(to_own: Floats, to_first: Floats, first: int) -> float:
    least, a = np.inf, to_own[first]
    for second in range(len(to_own)):
        b, between = to_own[second], to_first[second]
        determinant = 1 - between * between + 1e-9
        first_weight, second_weight = (a - between * b) / determinant, (b - between * a) / determinant
        if min(first_weight, second_weight) > _LEAST_WEIGHT:
            limit = min(_LIMIT_RADII**2, _LIMIT_SHARE**2 * (1 - max(a * a, b * b)))
            least = min(least, abs(1 - first_weight * a - second_weight * b) / (limit + 1e-12))
    return least**0.5
