"""A training stream as the detector's windows, with what the classifier should say of each."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from airsig_sdk.arrays import Floats
from airsig_sdk.compiled import compiled
from airsig_sdk.gestures.default.detector import SCAN_SECONDS
from airsig_sdk.gestures.default.path_history import TRAVELLED, T, extend_all, new_history
from airsig_sdk.gestures.default.path_windows import FEATURES, LENGTHS, Counts, Flags, Singles, fill_windows
from airsig_sdk.gestures.default.perceptrons import NAMES
from airsig_sdk.training.gestures.default.training_streams import TrainingStream

BAG = 5
SAMPLED = 0.25  # the share of windows that are tried as negatives: neighbours are much alike
LEAD_IN = 0.3  # seconds before a figure from which its windows are taken
# Seconds after a command's end in which it should fire. A slow hand lingers at corners, so it gets longer.
EARLIEST, LATEST, LATER_A_SECOND = 0.0, 0.28, 0.08
FINISHED = 0.85  # the share of a command before which it must not fire


class LabelledWindows(NamedTuple):
    windows: Singles
    negative: Flags  # (windows, commands): which commands must not fire
    bag: Counts  # BAG windows in order of time, somewhere in which the command must fire; or none
    shares: Floats  # how much of each of those windows the command fills


def label_windows(rng: Generator, stream: TrainingStream) -> LabelledWindows:
    history, state = new_history()
    history = history[: extend_all(history, state, 0, stream.t, stream.points, len(stream.t))]
    latest = LATEST + LATER_A_SECOND * min(stream.end - stream.start, 3)
    until = stream.end + latest if stream.command else stream.t[-1]
    times = np.arange(stream.start - LEAD_IN + SCAN_SECONDS * rng.random(), until, SCAN_SECONDS)
    ends = np.searchsorted(history[:, T], times, "right")
    due = rng.random((len(ends), len(LENGTHS))) < SAMPLED
    if not stream.command or not len(history):
        windows, _, _ = _windows(history, ends, due)
        return LabelledWindows(windows, np.ones((len(windows), len(NAMES)), bool), ends[:0], np.empty(0))

    first, last = np.interp([stream.start, stream.end + 0.02], history[:, T], history[:, TRAVELLED])
    drawn = history[ends - 1, TRAVELLED] - first
    done, late = drawn / max(last - first, 1e-6), times - stream.end
    fitting = np.searchsorted(LENGTHS, drawn * rng.uniform(0.85, 1.05)).clip(max=len(LENGTHS) - 1)
    wanted = (late > EARLIEST) & (done > FINISHED) & (done < 1.6)
    due[np.arange(len(ends)), fitting] |= wanted | (done > 0.5)
    windows, scans, scales = _windows(history, ends, due)

    negative = np.ones((len(windows), len(NAMES)), bool)
    negative[:, NAMES.index(stream.command)] = done[scans] < FINISHED
    rows = np.flatnonzero(wanted[scans] & (scales == fitting[scans]))
    bag = rows[((np.arange(BAG) + rng.random()) * len(rows) / BAG).astype(int)] if len(rows) else rows
    return LabelledWindows(windows, negative, bag, drawn[scans[bag]] / LENGTHS[scales[bag]])


@compiled
def _windows(history: Floats, ends: Counts, due: Flags) -> tuple[Singles, Counts, Counts]:
    """The `due` windows of a scan at each of `ends`, with the scan and the length that each belongs to."""
    windows = np.empty((due.sum(), FEATURES), np.float32)
    scans, scales = np.empty(len(windows), np.int64), np.empty(len(windows), np.int64)
    total = 0
    for scan, end in enumerate(ends):
        if end:
            for _ in range(fill_windows(history[:end], -np.inf, due[scan], windows[total:], scales[total:])):
                scans[total] = scan
                total += 1
    return windows[:total], scans[:total], scales[:total]
