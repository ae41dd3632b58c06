"""Finds where the pen rests. Waiting says nothing about the signer, though a short hesitation does."""

import numpy as np
from numpy.typing import NDArray

from airsig_sdk.arrays import Floats
from airsig_sdk.compiled import compiled
from airsig_sdk.preprocessing.cleaning import apart

# The pen rests where, over this many frames each way, it covers less than this share of its usual distance.
_REST_FRAMES, _REST_SHARE = 4, 0.12


@compiled
def moving_shares(times: Floats, kept: NDArray[np.intp]) -> Floats:
    """The share of each step between `times` that lies in a `kept` frame, which lasts until the next."""
    shares, passed, before = np.empty(len(times) - 1), 0, 0.0
    for i in range(1, len(times)):
        while passed < len(kept) and kept[passed] + 1 <= times[i]:
            passed += 1
        so_far = passed + (max(times[i] - kept[passed], 0.0) if passed < len(kept) else 0.0)
        shares[i - 1], before = (so_far - before) / (times[i] - times[i - 1] + 1e-300), so_far
    return shares


def moving_frames(track: Floats) -> NDArray[np.intp]:
    """The frames in or near motion."""
    near_motion = np.zeros(track.shape[1], np.bool_)
    _mark_motion(track, np.empty(track.shape[1]), near_motion)
    return near_motion.nonzero()[0]


@compiled
def _mark_motion(track: Floats, moved: Floats, near_motion: NDArray[np.bool_]) -> None:
    frames, squares = len(moved), 0.0
    for i in range(frames):
        moved[i] = apart(track, max(i - _REST_FRAMES, 0), min(i + _REST_FRAMES, frames - 1))
        squares += moved[i] * moved[i]
    least, until = _REST_SHARE * np.sqrt(squares / frames), 0
    for i in range(frames + _REST_FRAMES):
        if i < frames and moved[i] > least:
            until = i + 2 * _REST_FRAMES + 1
        if i >= _REST_FRAMES:
            near_motion[i - _REST_FRAMES] = i < until
