"""The SHREC 2019 contest's rules: one gesture a stream, and only the first detection counts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np

from airsig_sdk.errors import UsageError
from airsig_sdk.evaluation.gestures.streams import Mark, Stream
from airsig_sdk.gestures.commands import Detector, Gesture

TOLERANCE = 2.5  # seconds either side of the gesture


class Outcome(StrEnum):
    CORRECT = "correct"
    MISLABELLED = "mislabelled"
    FALSE = "false"
    MISSED = "missed"


@dataclass(frozen=True)
class Trial:
    truth: Mark
    first: Gesture | None

    @property
    def outcome(self) -> Outcome:
        """Judged by the start that the detection reports: too early is false, and too late is missed."""
        if self.first is None or self.first.start > self.truth.end + TOLERANCE:
            return Outcome.MISSED
        if self.first.start < self.truth.start - TOLERANCE:
            return Outcome.FALSE
        return Outcome.CORRECT if self.first.name == self.truth.name else Outcome.MISLABELLED


def run_trials(detector: Detector, streams: Iterable[Stream]) -> list[Trial]:
    trials = []
    for stream in streams:
        if len(stream.marks) != 1:
            raise UsageError(f"the contest's rules need one gesture a stream, not {len(stream.marks)}")
        trials.append(Trial(stream.marks[0], next(stream.detections(detector), None)))
    return trials


def summarise(trials: Sequence[Trial]) -> dict[str, Any]:
    """Counts, ready for JSON. Times are in seconds over the correct detections, or None without any."""
    names = sorted({trial.truth.name for trial in trials})
    found = [(trial.truth, trial.first, trial.outcome) for trial in trials if trial.first]
    correct = [(truth, first) for truth, first, outcome in found if outcome is Outcome.CORRECT]
    in_time = Counter(
        (truth.name, first.name)
        for truth, first, outcome in found
        if outcome in (Outcome.CORRECT, Outcome.MISLABELLED)
    )
    answers = sorted({*names, *(answer for _, answer in in_time)})
    delays = [first.decided_at - truth.end for truth, first in correct]
    return {
        **_counts(trials),
        "per_class": {name: _counts([each for each in trials if each.truth.name == name]) for name in names},
        "confusion": {name: {answer: in_time[name, answer] for answer in answers} for name in names},
        "start_error": _mean([abs(first.start - truth.start) for truth, first in correct]),
        "delay_from_start": _mean([first.decided_at - truth.start for truth, first in correct]),
        "delay_from_end": _mean(delays),
        "median_delay_from_end": float(np.median(delays)) if delays else None,
    }


def _counts(trials: Sequence[Trial]) -> dict[str, int]:
    outcomes = Counter(trial.outcome for trial in trials)
    return {"gestures": len(trials), **{outcome.value: outcomes[outcome] for outcome in Outcome}}


def _mean(values: list[float]) -> float | None:
    return float(np.mean(values)) if values else None
