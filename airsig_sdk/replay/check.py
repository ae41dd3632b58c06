"""Decides whether a take is a copy of an earlier one, from the fingerprints that those left.

A coarse search shortlists fingerprints, a fit of one window picks the finalists, and a rigid and an elastic
fit measure how far the take lies from them. A copy lies closer than a hand can repeat itself.
A last test looks for the average of two takes.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from airsig_sdk.preprocessing import Preprocessed
from airsig_sdk.replay.averages import distance_to_average
from airsig_sdk.replay.coarse_search import Candidates, shortlist
from airsig_sdk.replay.elastic_fit import elastic_errors, noise_discounted
from airsig_sdk.replay.fingerprint import FINGERPRINT_SHAPE, Fingerprints, fingerprint, running_sums
from airsig_sdk.replay.fit_errors import Errors
from airsig_sdk.replay.rigid_fit import rigid_error
from airsig_sdk.replay.window_fit import finalists

FINGERPRINT_BYTES = math.prod(FINGERPRINT_SHAPE)
_DEPTH = 2
_RIGID_EXCESS = 1.2  # the rigid fit has less freedom, and is expected to leave this many times the error
# If this share of the error is in depth, the depth may have been replaced. The rest must then fit closer.
_DEPTH_SHARE, _LIMIT_WITHOUT_DEPTH = 0.7, 0.3
# The limit is wider for a take that lies this many times farther from all but one of several earlier takes.
# Not on a pad, where a steady hand's repeats stand out so too.
_WIDER_LIMIT, _STANDS_OUT, _SEVERAL = 1.3, 2.5, 5
# It is narrower if the third nearest is within this many times the nearest: that hand repeats itself closely.
_NARROWER_LIMIT, _CROWDED = 0.5, 2.0


class Probe:
    """A take, in the layout that it is matched in, ready to be compared with fingerprints."""

    def __init__(self, take: Preprocessed) -> None:
        self._sums = running_sums(take)
        self._limits = take.layout.modality.replay
        self._widest = 1.0 if take.layout.modality.contact else _WIDER_LIMIT
        self.fingerprint = fingerprint(self._sums).tobytes()

    def is_copy_of(self, fingerprints: Iterable[bytes]) -> bool:
        """Each item is one fingerprint, or several joined."""
        return self.distance_to(fingerprints) < 1

    def distance_to(self, fingerprints: Iterable[bytes]) -> float:
        """How far the take lies from the nearest fingerprint, as a multiple of the limit for a copy."""
        earlier = _array(fingerprints)
        if len(earlier) == 0:
            return math.inf
        if not _array([self.fingerprint])[:, :, _DEPTH].any():  # a take may come back without its depth
            earlier[:, :, _DEPTH] = 0
        distances = self._distances(earlier)
        ratio = next(distances)
        if 1 <= ratio < self._widest and len(earlier) >= _SEVERAL:
            if next(distances, 0) > _STANDS_OUT * ratio:
                return ratio / self._widest
        elif _NARROWER_LIMIT <= ratio < 1 and next(islice(distances, 1, None), math.inf) < _CROWDED * ratio:
            return ratio / _NARROWER_LIMIT
        return ratio

    def _distances(self, earlier: Fingerprints) -> Iterator[float]:
        """From the nearest take, then from the nearest of the rest, and so on."""
        while len(earlier):
            ratio, nearest = self._nearest(earlier)
            yield ratio
            earlier = earlier[(earlier != earlier[nearest]).any(axis=(1, 2, 3))]  # it may be there twice

    def _nearest(self, earlier: Fingerprints) -> tuple[float, int]:
        """The distance as a multiple of the limit, and which fingerprint the elastic fit finds nearest."""
        listed = shortlist(self._sums, earlier)
        found, errors = self._fitted(earlier, listed)
        elastic, nearest = min(zip(noise_discounted(errors), found.numbers.tolist(), strict=True))
        ratio = min(
            elastic / self._limits.elastic, distance_to_average(_array([self.fingerprint])[0], earlier)
        )
        if min(errors.size) * _RIGID_EXCESS < self._limits.rigid:
            ratio = min(ratio, rigid_error(self._sums, earlier, found) / self._limits.rigid)
        if max(errors.depth_share) > _DEPTH_SHARE:
            flat = earlier.copy()
            flat[:, :, _DEPTH] = 0
            elastic = min(noise_discounted(self._fitted(flat, listed)[1]))
            ratio = min(ratio, elastic / (_LIMIT_WITHOUT_DEPTH * self._limits.elastic))
        return ratio, nearest

    def _fitted(self, earlier: Fingerprints, listed: Candidates) -> tuple[Candidates, Errors]:
        found, poses = finalists(self._sums, earlier, listed)
        return found, elastic_errors(self._sums, earlier, found, poses)


def _array(fingerprints: Iterable[bytes]) -> Fingerprints:
    return np.frombuffer(bytearray().join(fingerprints), np.int8).reshape(-1, *FINGERPRINT_SHAPE)


def split_fingerprints(joined: bytes) -> list[bytes]:
    return [joined[start : start + FINGERPRINT_BYTES] for start in range(0, len(joined), FINGERPRINT_BYTES)]
