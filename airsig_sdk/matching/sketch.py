"""A signature in 608 bytes: an embedding to scan for, and a coarse outline to align."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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
    """Of one or more takes of a signature."""
    paced = [_evenly_paced(frames) for frames in encodings]
    mean = paced[0] if len(paced) == 1 else _evenly_paced(_aligned_mean(encodings))
    outline = np.zeros((MOMENTS, FEATURES), np.float32)
    outline[:, : len(mean)] = mean[:FEATURES].T
    return Sketch(_quantised(scorer.embed(paced)), _quantised(outline))


def _quantised(vectors: Frames) -> Bytes:
    lengths = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    return np.rint(vectors * (UNIT / (lengths + 1e-12))).astype(np.int8, order="C")


def _aligned_mean(encodings: Sequence[Frames]) -> Frames:
    """On the clock of the take of middling length."""
    middling = sorted(encodings, key=lambda frames: frames.shape[1])[len(encodings) // 2]
    total = np.zeros_like(middling)
    for frames in encodings:
        own, shared = align(frames, middling)[0].T
        firsts = np.flatnonzero(np.diff(shared, prepend=-1))
        total += np.add.reduceat(frames[:, own], firsts, axis=1) / np.bincount(shared)
    total /= len(encodings)
    return total


@compiled
def _evenly_paced(frames: Frames) -> Frames:
    """MOMENTS means, equally far apart along the features' path, so that lingering shifts nothing."""
    features, length = frames.shape
    travelled, so_far = np.empty(length), 0.0
    for i in range(length):
        square = 1e-12
        for feature in range(features):
            square += (frames[feature, i] - frames[feature, max(i - 1, 0)]) ** 2
        travelled[i] = so_far = so_far + np.sqrt(square)
    sums = np.zeros((features, MOMENTS), np.float32)
    weights = np.zeros(MOMENTS, np.float32)
    for i in range(length):
        place = travelled[i] / travelled[-1] * MOMENTS - 0.5
        for moment in range(max(int(place), 0), min(int(place) + 2, MOMENTS)):
            weight = max(1 - abs(place - moment) / _REACH, 0.0)
            weights[moment] += weight
            for feature in range(features):
                sums[feature, moment] += weight * frames[feature, i]
    for feature in range(features):
        for moment in range(MOMENTS):
            sums[feature, moment] /= weights[moment] + 1e-9
    return sums
