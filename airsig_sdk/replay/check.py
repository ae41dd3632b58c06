"""Whether a sample is a copy of an earlier one."""

import math
from collections.abc import Iterable

import numpy as np

from airsig_sdk.preprocessing import Preprocessed
from airsig_sdk.replay.coarse_search import search
from airsig_sdk.replay.elastic_fit import elastic_misfit
from airsig_sdk.replay.fingerprint import CLOCK, DISTANCE, ROWS, TRACE_SHAPE, integrals, trace
from airsig_sdk.replay.rigid_fit import rigid_misfit

# A ruler and a window's first stretch. Damage in one place leaves the early window whole, or the late.
_SEARCHES = (((CLOCK, 8), (CLOCK, 32)), ((ROWS, 20), (DISTANCE, 20)))
_RIGID_WEIGHTS = {CLOCK: 1.0, ROWS: 1.0, DISTANCE: 1.35}  # without their timing, repeats lie closer together
TRACE_BYTES = math.prod(TRACE_SHAPE)


class Probe:
    """A take, in the layout that it is matched in, ready to be laid over traces and to leave its own."""

    def __init__(self, take: Preprocessed) -> None:
        self._tables = integrals(take)
        self._limits = take.layout.modality.replay
        self.trace = trace(self._tables).tobytes()

    def copies(self, traces: Iterable[bytes]) -> bool:
        """Each item is one trace, or several joined."""
        return self.misfit(traces) < 1

    def misfit(self, traces: Iterable[bytes]) -> float:
        """With the trace that fits best, as a share of the limit."""
        earlier = np.frombuffer(b"".join(traces), np.int8).reshape(-1, *TRACE_SHAPE)
        rigid = elastic = math.inf
        for pair in _SEARCHES if len(earlier) else ():
            found = []
            for ruler, first in pair:
                apart, number, start, width = search(self._tables[ruler], earlier, ruler, first)
                laid = self._tables[ruler], earlier[number, ruler], start, width
                rigid = min(rigid, _RIGID_WEIGHTS[ruler] * rigid_misfit(*laid))
                found.append((apart, laid, first))
            _, laid, first = min(found, key=lambda one: one[0])  # the elastic fit is the slower
            elastic = min(elastic, elastic_misfit(*laid, first))
        return min(rigid / self._limits.rigid, elastic / self._limits.elastic)


def split_traces(joined: bytes) -> list[bytes]:
    return [joined[start : start + TRACE_BYTES] for start in range(0, len(joined), TRACE_BYTES)]
