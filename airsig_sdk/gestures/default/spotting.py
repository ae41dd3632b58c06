"""One look at the stream: from new frames to the likeliest command."""

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.compiled import compiled, inner
from airsig_sdk.gestures.default.network import JUDGE, JUDGE_SIZE, SCREEN, SHARE, WORK, run
from airsig_sdk.gestures.default.path_history import TRAVELLED, T, row_at
from airsig_sdk.gestures.default.views import FEATURES, LENGTHS, Counts, Singles, look

UNSEEN = -4.0  # the logit of a command that no view shows
IDLE_LOOKS = 4  # a length is viewed once in so many looks, unless it or a neighbour just passed the screen


def new_spotting() -> tuple[Floats, Counts]:
    """The last look's logits, and for each length the looks until it is viewed again."""
    return np.full(SHARE, UNSEEN), np.arange(len(LENGTHS), dtype=np.int64) % IDLE_LOOKS


@compiled
def spot(
    weights: Singles, trail: Floats, since: float, logits: Floats, waits: Counts
) -> tuple[float, int, float]:
    """The likeliest command begun after `since`: its mean logit over two looks, its index and its start."""
    best, reach = _judge(weights, trail, since, waits)
    strength, command = UNSEEN, 0
    for each in range(SHARE):
        if reach[each] and (best[each] + logits[each]) / 2 > strength:
            strength, command = (best[each] + logits[each]) / 2, each
        logits[each] = best[each]
    # A little way in, so that a rest before the command is not counted as part of it.
    began = max(trail[-1, TRAVELLED] - reach[command], 0.0) + 0.03 * reach[command]
    return strength, command, trail[row_at(trail, TRAVELLED, began), T]


@inner
def _judge(weights: Singles, trail: Floats, since: float, waits: Counts) -> tuple[Floats, Floats]:
    """For each command, its best logit over the views, and its length in metres there."""
    views, scales = np.empty((len(LENGTHS), FEATURES), np.float32), np.empty(len(LENGTHS), np.int64)
    work, screen = np.empty(WORK, np.float32), weights[JUDGE_SIZE:]
    best, reach = np.full(SHARE, UNSEEN), np.zeros(SHARE)
    count = look(trail, since, waits <= 0, views, scales)
    for scale in range(len(waits)):
        waits[scale] = (waits[scale] - 1) % IDLE_LOOKS
    promise = np.full(count + 1, -np.inf)
    for view in range(count):
        promise[view] = work[run(screen, SCREEN, views[view], work)]
        if promise[view] > 0:
            for scale in range(max(scales[view] - 1, 0), min(scales[view] + 2, len(waits))):
                waits[scale] = 0
    for view in range(count):
        # Neighbouring lengths show much the same, so only the most promising of them is judged.
        if promise[view] > max(0.0, promise[view - 1], promise[view + 1]):
            outputs, length = run(weights, JUDGE, views[view], work), LENGTHS[scales[view]]
            for each in range(SHARE):
                if work[outputs + each] > best[each]:
                    best[each], reach[each] = work[outputs + each], work[outputs + SHARE] * length
    return best, reach
