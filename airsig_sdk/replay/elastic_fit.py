"""Fits a probe to fingerprints with free timing. This finds a copy that was retimed, cut or made noisy."""

import math

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.replay.coarse_search import Candidates
from airsig_sdk.replay.fingerprint import SEGMENTS, Fingerprints
from airsig_sdk.replay.fit import Fit
from airsig_sdk.replay.fit_errors import Errors
from airsig_sdk.replay.time_warp import warped_places

_STIFFNESSES = (3.0, 1.0, 1.0, 1.0)  # one for each step
# From a logistic regression of real repeats against copies.
_CORRELATION_WEIGHT, _DIRECTION_WEIGHT = 0.87, 1.2


def elastic_errors(sums: Floats, fingerprints: Fingerprints, found: Candidates, poses: Floats) -> Errors:
    """Starts from `poses`, which fit one window, so that damage elsewhere cannot lead the fit astray."""
    fit = Fit(sums, fingerprints, found, np.empty((len(poses), SEGMENTS)))
    fit.places[:] = warped_places(sums, found, poses, fit.segments)
    fit.doubt_outliers(poses)
    for stiffness in _STIFFNESSES:
        fit.step(stiffness)
    return fit.errors()


def noise_discounted(errors: Errors) -> list[float]:
    """The errors, each weighted up by how smooth it is.

    A hand strays to the same side for several segments on end, and noise does not.
    """
    return [
        size * math.exp(_CORRELATION_WEIGHT * correlation + _DIRECTION_WEIGHT * direction)
        for size, correlation, direction, _ in zip(*errors, strict=True)
    ]
