"""One scan of the path: run the networks on its windows, and find the likeliest command."""

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.compiled import compiled, inner
from airsig_sdk.gestures.default.path_history import TRAVELLED, T, row_at
from airsig_sdk.gestures.default.path_windows import (
    FEATURES,
    LENGTHS,
    MIRROR_X,
    MIRROR_Z,
    Counts,
    Singles,
    fill_windows,
)
from airsig_sdk.gestures.default.perceptrons import CLASSIFIER, CLASSIFIER_SIZE, PREFILTER, SHARE, WORK, run

CERTAIN = 3.0  # a logit that no other window need improve on
UNSEEN = -4.0  # the logit of a command that no window shows
IDLE_SCANS = 4  # a length is tried once in this many scans, unless it or a neighbour was promising
PROMISING = -2.0  # a logit of either network that is near enough to a command to look more closely
LIKELY = 4.5  # a logit of the prefilter that earns a look though its peak was at a wrong length
_MIRROR = (MIRROR_X * MIRROR_Z).astype(np.float32)


def new_spotting() -> tuple[Floats, Counts]:
    """The state between scans: the last logits, and for each length the scans until it is tried again."""
    return np.full(SHARE, UNSEEN), np.arange(len(LENGTHS), dtype=np.int64) % IDLE_SCANS


@compiled
def spot(
    weights: Singles, history: Floats, since: float, logits: Floats, waits: Counts, mirrored: bool
) -> tuple[float, int, float]:
    """The likeliest command begun after `since`: its mean logit over two scans, its index and its start.

    The classifier errs differently on a `mirrored` path, so mirroring every other scan steadies that mean.
    """
    best, lengths = _classify(weights, history, since, waits, mirrored)
    score, command = UNSEEN, 0
    for each in range(SHARE):
        if lengths[each] and (best[each] + logits[each]) / 2 > score:
            score, command = (best[each] + logits[each]) / 2, each
        logits[each] = best[each]
    # The start is put a little way in, so that a rest before the command is not counted as part of it.
    began = max(history[-1, TRAVELLED] - lengths[command], 0.0) + 0.03 * lengths[command]
    return score, command, history[row_at(history, TRAVELLED, began), T]


@inner
def _classify(
    weights: Singles, history: Floats, since: float, waits: Counts, mirrored: bool
) -> tuple[Floats, Floats]:
    """For each command, its best logit over the windows, and its length in metres in that window."""
    windows, scales = np.empty((len(LENGTHS), FEATURES), np.float32), np.empty(len(LENGTHS), np.int64)
    work, prefilter = np.empty(WORK, np.float32), weights[CLASSIFIER_SIZE:]
    best, lengths = np.full(SHARE, UNSEEN), np.zeros(SHARE)
    count = fill_windows(history, since, waits <= 0, windows, scales)
    for scale in range(len(waits)):
        waits[scale] = (waits[scale] - 1) % IDLE_SCANS
    rough = np.full(count + 1, -np.inf)
    for row in range(count):
        rough[row] = work[run(prefilter, PREFILTER, windows[row], work)]
        if rough[row] > PROMISING:
            for scale in range(max(scales[row] - 1, 0), min(scales[row] + 2, len(waits))):
                waits[scale] = 0
    # Neighbouring lengths show much the same, so the prefilter's peaks go first, and the rest if in doubt.
    top = UNSEEN
    for sweep in range(2):
        for row in range(count):
            is_peak = rough[row] > max(rough[row - 1], rough[row + 1])
            in_doubt = top < CERTAIN and (top > PROMISING or rough[row] > LIKELY)
            wanted = is_peak if sweep == 0 else in_doubt and not is_peak
            if wanted and rough[row] > 0:
                window = windows[row]
                for index in range(FEATURES if mirrored else 0):
                    window[index] *= _MIRROR[index]
                outputs, length = run(weights, CLASSIFIER, window, work), LENGTHS[scales[row]]
                for each in range(SHARE):
                    logit = work[outputs + each]
                    if logit > best[each]:
                        best[each], lengths[each] = logit, work[outputs + SHARE] * length
                        top = max(top, logit)
    return best, lengths
