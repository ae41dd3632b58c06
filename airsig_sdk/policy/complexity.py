"""Whether a signature has enough in it to tell its owner from someone who draws the same thing."""

import numpy as np

from airsig_sdk.arrays import interpolate
from airsig_sdk.preprocessing import Preprocessed
from airsig_sdk.preprocessing.cleaning import TIP

# Nearly every single digit, letter or symbol turns less than this, and no real signature at hand does.
MIN_TURNS = 2.9
_POINTS = 48


def turns(take: Preprocessed) -> float:
    """How many full turns the path makes in its own plane, left and right alike.

    It is measured between a few points at equal distances, so that tremor and noise add nothing.
    """
    tip = take.track[TIP].T - take.track[TIP].mean(axis=1)
    path = tip @ np.linalg.eigh(tip.T @ tip)[1][:, 1:]
    travelled = np.cumsum(np.linalg.norm(np.diff(path, axis=0, prepend=path[:1]), axis=1))
    steps = np.diff(interpolate(np.linspace(0, travelled[-1], _POINTS), travelled, path), axis=0)
    headings = np.unwrap(np.arctan2(steps[:, 1], steps[:, 0]))
    return float(np.abs(np.diff(headings)).sum() / (2 * np.pi))
