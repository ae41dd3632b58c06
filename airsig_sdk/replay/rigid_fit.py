"""Fits a probe to fingerprints at one even speed. This finds a copy whose shape was gently bent."""

from itertools import compress

from airsig_sdk.arrays import Floats
from airsig_sdk.replay.coarse_search import Candidates
from airsig_sdk.replay.fingerprint import DISTANCE, SEGMENTS, Fingerprints
from airsig_sdk.replay.fit import Fit

_STIFFNESS, _STEPS = 1e7, 2


def rigid_error(sums: Floats, fingerprints: Fingerprints, found: Candidates) -> float:
    """The least error left by any candidate, in radii."""
    fit = Fit(sums, fingerprints, found, found.places(SEGMENTS))
    for _ in range(_STEPS):
        fit.step(_STIFFNESS)
    # Distance leaves the timing out, and without it real repeats lie too close together.
    return min(compress(fit.errors().size, found.measures != DISTANCE))
