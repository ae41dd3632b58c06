"""When the best of a search is sure enough to be named, and when it is near enough to count as a guess."""

import math
from collections.abc import Sequence
from enum import Enum, auto

from airsig_sdk.matching.calibration import Impostors

# In points of score, where 3 is a factor of two in false-match rate. Chosen, not tuned.
MIN_LEAD = 3.0
# No stranger in air-signatures w01-w30 scores above 30.7 against anyone there.
NEAR_SCORE = 32.0
# A search may let in as many strangers as this many claims would: 1% at the standard level.
PLAIN_GALLERY = 100


class Fit(Enum):
    FAR = auto()
    NEAR = auto()
    CLEAR = auto()


def threshold_offset(threshold: float, impostors: Impostors, size: int) -> float:
    """The points that a search among `size` templates asks above `threshold`.

    Strangers are random impostors, so only their curve has to keep pace with the gallery.
    """
    if size <= PLAIN_GALLERY:
        return 0.0
    share = 10 ** (-threshold / 10) * PLAIN_GALLERY / size
    similarity = impostors.random.centre + impostors.random.scale * math.log(1 / share - 1)
    return max(0.0, float(impostors.score(similarity)) - threshold)


def fit(scores: Sequence[float], threshold: float, extra: float = 0.0) -> Fit:
    """How the first of the ranked `scores` fits. It is not clear if another that passes is about as good."""
    best, *others = scores
    if best < NEAR_SCORE + extra:
        return Fit.FAR
    rivalled = any(rival >= threshold and best - rival < MIN_LEAD for rival in others)
    return Fit.NEAR if rivalled or best < threshold + extra else Fit.CLEAR
