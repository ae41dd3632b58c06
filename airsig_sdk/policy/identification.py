"""When the best of a search is sure enough to be named, and when it is near enough to count as a guess."""

import math
from collections.abc import Sequence
from enum import Enum, auto

from airsig_sdk.matching.calibration import Impostors

# All in points of score. A user is named only with this lead over another who passes. Chosen, not tuned.
MIN_LEAD = 3.0
# Real strangers score up to about 33.
NEAR_SCORE = 35.0
# Most skilled forgeries in SVC 2004 reach this, and few strangers do.
MISS_SCORE = 20.0
# A second user this close behind may be the same signer under another name.
_SAME_SIGNER = 8.0
# Each miss adds a point to what a search asks of that user, up to this, until their next success. A point
# takes a fifth off an impostor's chance, so a run of guesses is worth fewer than the five of `verify`.
MOST_MISSES = 10
# A search may let in as many strangers as this many claims would: 1% at the standard level.
MAX_USERS_AT_BASE_THRESHOLD = 100


class SearchOutcome(Enum):
    FAR = auto()  # counts against nobody
    TIE = auto()  # nor does this
    MISS = auto()  # makes searches stricter for the nearest user, and locks nobody
    NEAR = auto()  # a miss that also counts as their failure
    CLEAR = auto()


def threshold_offset(threshold: float, impostors: Impostors, size: int) -> float:
    """The points that a search among `size` templates asks above `threshold`.

    Strangers are random impostors, so only their curve has to keep pace with the gallery.
    """
    if size <= MAX_USERS_AT_BASE_THRESHOLD:
        return 0.0
    share = 10 ** (-threshold / 10) * MAX_USERS_AT_BASE_THRESHOLD / size
    similarity = impostors.random.centre + impostors.random.scale * math.log(1 / share - 1)
    return max(0.0, float(impostors.score(similarity)) - threshold)


def classify_best(scores: Sequence[float], threshold: float, extra: float = 0.0) -> SearchOutcome:
    """How the first of the ranked `scores` fits. What `verify` would accept is never a failure."""
    best, second, *_ = *scores, -math.inf
    if second >= threshold and best - second < MIN_LEAD:
        return SearchOutcome.TIE
    if best >= threshold + extra:
        return SearchOutcome.CLEAR
    if NEAR_SCORE + extra <= best < threshold and best - second >= _SAME_SIGNER:
        return SearchOutcome.NEAR
    return SearchOutcome.MISS if best >= MISS_SCORE + extra else SearchOutcome.FAR
