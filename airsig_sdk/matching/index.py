"""Searches many sketches for those most like a probe's.

The embeddings pick a few in a hundred. Those are ranked by their embeddings and their aligned outlines.
"""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from airsig_sdk.compiled import compiled
from airsig_sdk.matching.sketch import FEATURES, MOMENTS, UNIT, Bytes, Sketch

Ids = NDArray[np.int64]

# These four are tuned on air-signatures w01-w30 among simulated signers.
ALIGNED_SHARE = 0.02
_CENTRING = 0.5  # how much of the mean embedding is taken off the probe's, or bland users would fit everyone
_EMBEDDING_WEIGHT = 20  # of its cosine in the ranking, beside the cost of the outline's path
_BAND = 8  # in moments, each way
LEAST_ALIGNED = 500
_LANES = 64  # outlines aligned side by side, in vector registers
_OUTLINE_BYTES = MOMENTS * FEATURES


class Index:
    """Sketches by id. Threads that share one must take turns."""

    def __init__(self) -> None:
        self._count = 0
        self._ids = np.empty(0, np.int64)
        self._embeddings = np.empty((0, 0), np.int8)
        self._outlines = np.empty((0, _OUTLINE_BYTES), np.int8)
        self._total: NDArray[np.int64] | int = 0

    def __len__(self) -> int:
        return self._count

    def add(self, ids: Sequence[int], sketches: Sequence[bytes]) -> None:
        """Append one or more sketches, as `Sketch.to_bytes` gives them."""
        rows = np.frombuffer(b"".join(sketches), np.int8).reshape(len(ids), -1)
        embeddings, outlines = rows[:, :-_OUTLINE_BYTES], rows[:, -_OUTLINE_BYTES:]
        self._ids = _extended(self._ids, self._count, np.asarray(ids, np.int64))
        self._embeddings = _extended(self._embeddings, self._count, embeddings)
        self._outlines = _extended(self._outlines, self._count, outlines)
        self._total += embeddings.sum(axis=0, dtype=np.int64)
        self._count += len(ids)

    def retain(self, ids: Collection[int]) -> None:
        """Erase every other sketch. The last rows move into the holes."""
        kept = np.isin(self._ids[: self._count], np.fromiter(ids, np.int64, len(ids)))
        self._total -= self._embeddings[: self._count][~kept].sum(axis=0, dtype=np.int64)
        count = int(kept.sum())
        holes, movers = np.flatnonzero(~kept[:count]), count + np.flatnonzero(kept[count:])
        for column in (self._ids, self._embeddings, self._outlines):
            column[holes] = column[movers]
            column[count : self._count] = 0
        self._count = count

    def nearest(self, probe: Sketch) -> Ids:
        """The ids of the sketches that were aligned, best first."""
        if not self._count:
            return np.empty(0, np.int64)
        aligned = min(max(LEAST_ALIGNED, int(ALIGNED_SHARE * self._count)), self._count)
        centred = np.rint(probe.embedding - _CENTRING * self._total / self._count).astype(np.int16)
        products = _products(self._embeddings[: self._count], centred)
        rows = np.sort(np.argpartition(products, -aligned)[-aligned:])
        costs = _warping_costs(self._outlines, rows, probe.outline / np.float32(UNIT**2))
        return self._ids[rows[np.argsort(costs - _EMBEDDING_WEIGHT / UNIT**2 * products[rows])]]


def _extended(array: NDArray, used: int, rows: NDArray) -> NDArray:
    """`array` with `rows` after its used ones. Spare rows take no memory until they are written."""
    end = used + len(rows)
    if end > len(array):
        old, array = array, np.empty((2 * end, *rows.shape[1:]), rows.dtype)
        if used:
            array[:used] = old[:used]
    array[used:end] = rows
    return array


@compiled
def _products(embeddings: Bytes, probe: NDArray[np.int16]) -> NDArray[np.int32]:
    products = np.empty(len(embeddings), np.int32)
    for row in range(len(embeddings)):
        total = np.int32(0)
        for k in range(len(probe)):
            total = np.int32(total + np.int32(embeddings[row, k]) * np.int32(probe[k]))
        products[row] = total
    return products


@compiled
def _warping_costs(outlines: Bytes, rows: Ids, probe: NDArray[np.float32]) -> NDArray[np.float32]:
    """The cost of warping each of `rows` to the probe, where a step costs the root of 1 - cosine.

    Many outlines are aligned side by side, because the loop along one path cannot be vectorised.
    """
    costs = np.empty(len(rows), np.float32)
    block = np.zeros((_OUTLINE_BYTES, _LANES), np.float32)
    # Totals are indexed by moment + 1, so that the cells before the first need no special case.
    totals = np.empty((MOMENTS + 1, MOMENTS + 1, _LANES), np.float32)
    totals[:] = np.inf
    totals[0, 0] = 0
    local = np.empty(_LANES, np.float32)
    for first in range(0, len(rows), _LANES):
        count = min(_LANES, len(rows) - first)
        gathered = outlines[rows[first : first + count]]
        for k in range(_OUTLINE_BYTES):
            for lane in range(count):
                block[k, lane] = gathered[lane, k]
        for i in range(MOMENTS):
            for j in range(max(i - _BAND, 0), min(i + _BAND + 1, MOMENTS)):
                moment = block[j * FEATURES : (j + 1) * FEATURES]
                for lane in range(_LANES):
                    distance = np.float32(1)
                    for feature in range(FEATURES):
                        distance -= probe[i, feature] * moment[feature, lane]
                    local[lane] = np.sqrt(max(distance, np.float32(0)))
                diagonal, up, left, here = (
                    totals[i, j],
                    totals[i, j + 1],
                    totals[i + 1, j],
                    totals[i + 1, j + 1],
                )
                for lane in range(_LANES):
                    here[lane] = min(diagonal[lane] + local[lane], up[lane], left[lane]) + local[lane]
        costs[first : first + count] = totals[MOMENTS, MOMENTS, :count]
    return costs
