"""A detector on endless streams: commands missed, false alarms an hour, and how soon it decides."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import binomtest, chi2

from airsig_sdk.evaluation.gestures.gesture_sets import (
    COMMAND_LOOKALIKES,
    COMMANDS,
    everyday_motion,
    shapes,
    shrec21,
    without_commands,
)
from airsig_sdk.evaluation.gestures.splicing import splice_all
from airsig_sdk.evaluation.gestures.streams import Stream
from airsig_sdk.gestures.commands import Detector

LATEST = 1.5  # seconds after a command's marked end within which its detection counts


def continuous_figures(detector: Detector, root: Path, seed: int = 0) -> dict[str, dict[str, Any]]:
    """On the test parts, and on `shapes` spliced into the test part's background."""
    streams = shrec21(root, "test")
    clips = [clip for clip in shapes(root) if clip.name not in COMMAND_LOOKALIKES]
    spliced = splice_all(clips, without_commands(streams), np.random.default_rng(seed))
    commands = [stream for stream in spliced if stream.marks[0].name in COMMANDS]
    others = [stream for stream in spliced if stream.marks[0].name not in COMMANDS]
    return {
        "shrec21": score(detector, streams),
        "everyday-motion": score(detector, everyday_motion(root, "test")),
        "shapes": score(detector, commands),
        "other shapes": mistaken(detector, others),
    }


def score(detector: Detector, streams: Sequence[Stream]) -> dict[str, Any]:
    """Each marked command claims one detection of its name. Every other detection is a false alarm."""
    missed: Counter[str] = Counter()
    false: Counter[str] = Counter()
    delays = []
    for stream in streams:
        found = list(stream.detections(detector))
        for mark in stream.marks:
            if mark.name in COMMANDS:
                in_time = (each for each in found if mark.start < each.decided_at <= mark.end + LATEST)
                if hit := next((each for each in in_time if each.name == mark.name), None):
                    found.remove(hit)
                    delays.append(hit.decided_at - mark.end)
                else:
                    missed[mark.name] += 1
        false.update(each.name for each in found)
    hours, alarms = sum(stream.duration for stream in streams) / 3600, false.total()
    # Poisson's exact 95% interval.
    counts = alarms, chi2.ppf(0.025, 2 * alarms) / 2 if alarms else 0, chi2.ppf(0.975, 2 * alarms + 2) / 2
    return {
        "commands": len(delays) + missed.total(),
        "missed": dict(missed),
        "missed_percent": _percent(missed.total(), len(delays) + missed.total()),
        "median_delay": round(float(np.median(delays)), 2) if delays else None,
        "minutes": round(60 * hours, 1),
        "false_alarms": dict(false),
        "false_alarms_an_hour": [round(float(count / hours), 1) for count in counts],
    }


def mistaken(detector: Detector, streams: Sequence[Stream]) -> dict[str, Any]:
    """How many streams, each with one figure that is no command, had that figure taken for one."""
    taken: Counter[str] = Counter()
    for stream in streams:
        (mark,) = stream.marks
        found = (each for each in stream.detections(detector) if mark.start < each.decided_at)
        if (first := next(found, None)) and first.decided_at <= mark.end + LATEST:
            taken[f"{mark.name} as {first.name}"] += 1
    return {
        "figures": len(streams),
        "taken": dict(taken),
        "taken_percent": _percent(taken.total(), len(streams)),
    }


def _percent(count: int, total: int) -> list[float] | None:
    """The share and its exact 95% interval."""
    if not total:
        return None
    return [
        round(100 * float(share), 1) for share in (count / total, *binomtest(count, total).proportion_ci())
    ]
