"""Decides whether a take is a copy of an earlier one, from the fingerprints that those left.

A coarse search shortlists fingerprints, a fit of one window picks the finalists, and a rigid and an elastic
fit measure how far the take lies from them. A copy lies closer than a hand can repeat itself.
A last test looks for the average of two takes.
"""

import math
from collections.abc import Iterable

import numpy as np

from airsig_sdk.preprocessing import Preprocessed
from airsig_sdk.replay.averages import distance_to_average
from airsig_sdk.replay.coarse_search import shortlist
from airsig_sdk.replay.elastic_fit import elastic_errors, noise_discounted
from airsig_sdk.replay.fingerprint import FINGERPRINT_SHAPE, fingerprint, running_sums
from airsig_sdk.replay.rigid_fit import rigid_error
from airsig_sdk.replay.window_fit import finalists

FINGERPRINT_BYTES = math.prod(FINGERPRINT_SHAPE)
_DEPTH = 2
_RIGID_EXCESS = 1.2  # the rigid fit has less freedom, and is expected to leave this many times the error


class Probe:
    """A take, in the layout that it is matched in, ready to be compared with fingerprints."""

    def __init__(self, take: Preprocessed) -> None:
        self._sums = running_sums(take)
        self._limits = take.layout.modality.replay
        self.fingerprint = fingerprint(self._sums).tobytes()

    def is_copy_of(self, fingerprints: Iterable[bytes]) -> bool:
        """Each item is one fingerprint, or several joined."""
        return self.distance_to(fingerprints) < 1

    def distance_to(self, fingerprints: Iterable[bytes]) -> float:
        """How far the take lies from the nearest fingerprint, as a multiple of the limit for a copy."""
        earlier = np.frombuffer(bytearray().join(fingerprints), np.int8).reshape(-1, *FINGERPRINT_SHAPE)
        if len(earlier) == 0:
            return math.inf
        own = np.frombuffer(bytearray(self.fingerprint), np.int8).reshape(FINGERPRINT_SHAPE)
        if not own[:, _DEPTH].any():  # a take that had depth may come back without it
            earlier[:, :, _DEPTH] = 0
        found, poses = finalists(self._sums, earlier, shortlist(self._sums, earlier))
        errors = elastic_errors(self._sums, earlier, found, poses)
        ratio = min(noise_discounted(errors) / self._limits.elastic, distance_to_average(own, earlier))
        if min(errors.size) * _RIGID_EXCESS < self._limits.rigid:
            ratio = min(ratio, rigid_error(self._sums, earlier, found) / self._limits.rigid)
        return ratio


def split_fingerprints(joined: bytes) -> list[bytes]:
    return [joined[start : start + FINGERPRINT_BYTES] for start in range(0, len(joined), FINGERPRINT_BYTES)]
