"""The two trained networks: a tiny prefilter that drops most windows, and the classifier of the rest."""

from itertools import pairwise
from pathlib import Path
from tokenize import TokenError

import numpy as np

from airsig_sdk.compiled import compiled
from airsig_sdk.errors import FormatError
from airsig_sdk.gestures.commands import Command
from airsig_sdk.gestures.default.path_windows import FEATURES, Singles

SHIPPED = Path(__file__).with_name("weights.npy")
NAMES = tuple(command.value for command in Command)
SHARE = len(NAMES)  # after a logit for each command, the share of the window that the command fills
CLASSIFIER, PREFILTER = (FEATURES, 192, 128, 96, SHARE + 1), (FEATURES, 20, 1)  # layer widths
PADDED = -(-FEATURES // 32) * 32  # zeros after the window spare the vectorised loop a slow remainder
WORK = PADDED + sum(CLASSIFIER[1:])
CLASSIFIER_SIZE, PREFILTER_SIZE = (
    sum((a + 1) * b for a, b in pairwise(widths)) for widths in (CLASSIFIER, PREFILTER)
)


def read_weights(path: Path) -> Singles:
    """Read the classifier's layers, then the prefilter's: for each, a row for each output, then biases."""
    try:
        weights = np.asarray(np.lib.format.open_memmap(path, "r"))
    except (OSError, ValueError, SyntaxError, TokenError) as error:
        raise FormatError(f"{path}: cannot be read as a detector's weights: {error}") from None
    size = CLASSIFIER_SIZE + PREFILTER_SIZE
    if weights.shape != (size,) or weights.dtype.kind != "f" or not np.isfinite(weights).all():
        raise FormatError(f"{path}: a detector's weights are {size} finite numbers")
    return weights.astype(np.float32)


@compiled
def run(weights: Singles, widths: tuple[int, ...], window: Singles, work: Singles) -> int:
    """Run dense layers with ReLUs between, writing each into `work`. Returns the index of the outputs."""
    for index in range(PADDED):
        work[index] = window[index] if index < FEATURES else 0
    at, inputs, outputs = 0, 0, PADDED
    for layer in range(1, len(widths)):
        count, width = widths[layer - 1], widths[layer]
        floor = np.float32(-np.inf if layer == len(widths) - 1 else 0)
        for unit in range(0, width, 2):  # two at a time share their loads
            other = min(unit + 1, width - 1)
            first, second = weights[at + count * width + unit], weights[at + count * width + other]
            # Unsigned indices need no check for counting from the end, so this loop is vectorised.
            for index in range(outputs - inputs):
                value = work[np.uint64(inputs + index)]
                first += value * weights[np.uint64(at + unit * count + index)]
                second += value * weights[np.uint64(at + other * count + index)]
            work[outputs + unit], work[outputs + other] = max(first, floor), max(second, floor)
        at, inputs, outputs = at + (count + 1) * width, outputs, outputs + width
    return inputs
