"""A signature summed up in 608 bytes, for searching many users: an embedding, and a coarse outline to align.

The outline is the network's first FEATURES features at MOMENTS points along the signature.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from airsig_sdk.arrays import Floats
from airsig_sdk.compiled import compiled
from airsig_sdk.matching.alignment import Frames, align
from airsig_sdk.matching.scorer import Scorer

Bytes = NDArray[np.int8]

# Tuned on air-signatures w01-w30 and simulated signers: 24 moments lose writers, 32 features add none.
MOMENTS, FEATURES = 32, 16
UNIT = 127
_REACH = 0.8  # of a moment's window, each way, in moments


class Sketch(NamedTuple):
    """Unit vectors, scaled to UNIT: one `embedding`, and an `outline` of (MOMENTS, FEATURES)."""

    embedding: Bytes
    outline: Bytes

    def to_bytes(self) -> bytes:
        return self.embedding.tobytes() + self.outline.tobytes()


def sketch(scorer: Scorer, encodings: Sequence[Frames]) -> Sketch:
    """The sketch of one or more takes of a signature."""
    paced = [_evenly_paced(frames) for frames in encodings]
    mean = paced[0] if len(paced) == 1 else _evenly_paced(_aligned_mean(encodings))
    outline = np.zeros((MOMENTS, FEATURES), np.float32)
    outline[:, : len(mean)] = mean[:FEATURES].T
    return Sketch(_quantised(scorer.embed(paced)), _quantised(outline))


def _quantised(vectors: Frames) -> Bytes:
    lengths = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    return np.rint(vectors * (UNIT / (lengths + 1e-12))).astype(np.int8, order="C")


def _aligned_mean(encodings: Sequence[Frames]) -> Frames:
    """The mean of the takes, each aligned to the one of median length."""
    middling = sorted(encodings, key=lambda frames: frames.shape[1])[len(encodings) // 2]
    total = np.zeros_like(middling)
    for frames in encodings:
        own, shared = align(frames, middling)[0].T
        firsts = np.flatnonzero(np.diff(shared, prepend=-1))
        total += np.add.reduceat(frames[:, own], firsts, axis=1) / np.bincount(shared)
    total /= len(encodings)
    return total


def _evenly_paced(frames: Frames) -> Frames:
    """MOMENTS means, equally far apart along the features' path, so that lingering shifts nothing."""
    steps = frames[:, 1:] - frames[:, :-1]
    squares = np.full(frames.shape[1], 1e-12)
    squares[1:] += np.einsum("ij,ij->j", steps, steps)
    weights = np.zeros((frames.shape[1], MOMENTS), np.float32)
    _weigh_frames(np.sqrt(squares).cumsum(), weights)
    return frames @ weights / (np.ones(len(weights), np.float32) @ weights + np.float32(1e-9))


@compiled
def _weigh_frames(travelled: Floats, weights: Frames) -> None:
    """Each frame counts towards the one or two moments nearest to it."""
    for i in range(len(travelled)):
        place = travelled[i] / travelled[-1] * MOMENTS - 0.5
        moment = int(place) if place > 0 else 0
        weights[i, moment] = max(1 - abs(place - moment) / _REACH, 0.0)
        if moment + 1 < MOMENTS:
            weights[i, moment + 1] = max(1 - abs(place - moment - 1) / _REACH, 0.0)
