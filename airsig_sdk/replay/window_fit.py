"""Fits each shortlisted window to the probe, and keeps the few fingerprints that are worth fitting whole."""

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.replay.coarse_search import WINDOW, WINDOWS, Candidates
from airsig_sdk.replay.fingerprint import Fingerprints
from airsig_sdk.replay.fit import Fit

_STIFFNESS, _STEPS = 5.0, 2
_FINALISTS = 3


def finalists(sums: Floats, fingerprints: Fingerprints, found: Candidates) -> tuple[Candidates, Floats]:
    """Whole fingerprints, at most one for each window, and the poses that fit their windows."""
    fit = Fit(sums, fingerprints, found, found.places(WINDOW))
    for _ in range(_STEPS):
        fit.step(_STIFFNESS, blur=False)
    by_window = fit.mean_squares.reshape(len(WINDOWS), -1)
    best = by_window.argmin(axis=1) + np.arange(0, by_window.size, by_window.shape[1])
    best = best[fit.mean_squares[best].argsort()[:_FINALISTS]]
    firsts = np.zeros(len(best), np.intp)
    whole = Candidates(
        found.numbers[best], found.measures[best], firsts, found.starts[best], found.widths[best]
    )
    return whole, fit.poses.take(best, axis=0)
