"""Scoring a detector on continuous streams: commands missed, false alarms an hour, and delay."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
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
from airsig_sdk.gestures.commands import Detector, Gesture
from airsig_sdk.gestures.motion import Clip

LATEST = 1.5  # seconds after a command's marked end within which its detection counts
WEBCAM_RATES, WEBCAM_NOISE = (15, 30), 0.002  # frames a second, and metres on each axis

Detections = list[tuple[Stream, list[Gesture]]]


def continuous_figures(detector: Detector, root: Path, seed: int = 0) -> dict[str, dict[str, Any]]:
    """Score the test parts, and `shapes` spliced into the test part's background."""
    streams = shrec21(root, "test")
    commands, others = spliced_shapes(shapes(root), streams, np.random.default_rng(seed))
    return {
        "shrec21": score(detect(detector, streams)),
        "everyday-motion": score(detect(detector, everyday_motion(root, "test"))),
        "shapes": score(detect(detector, commands)),
        "other shapes": mistaken(detect(detector, others)),
    }


def spliced_shapes(
    clips: Sequence[Clip], streams: Sequence[Stream], rng: Generator
) -> tuple[list[Stream], list[Stream]]:
    """Splice the clips of `shapes` into the streams' background. Returns the commands, and the others."""
    fair = [clip for clip in clips if clip.name not in COMMAND_LOOKALIKES]
    spliced = splice_all(fair, without_commands(streams), rng)
    commands = [stream for stream in spliced if stream.marks[0].name in COMMANDS]
    return commands, [stream for stream in spliced if stream not in commands]


def through_webcam(stream: Stream, rng: Generator) -> Stream:
    """Simulate one camera's view of the fingertip: flat, noisy and at a low frame rate."""
    slow = stream.fingertip().resampled(rng.uniform(*WEBCAM_RATES))
    return replace(slow, points=rng.normal(slow.points, WEBCAM_NOISE) * [1, 1, 0])


def detect(detector: Detector, streams: Sequence[Stream]) -> Detections:
    return [(stream, list(stream.detections(detector))) for stream in streams]


def score(detections: Detections) -> dict[str, Any]:
    """Count misses and false alarms. A marked command claims one detection of its name."""
    missed: Counter[str] = Counter()
    false: Counter[str] = Counter()
    delays = []
    for stream, gestures in detections:
        found = list(gestures)
        for mark in stream.marks:
            if mark.name in COMMANDS:
                in_time = (each for each in found if mark.start < each.decided_at <= mark.end + LATEST)
                if hit := next((each for each in in_time if each.name == mark.name), None):
                    found.remove(hit)
                    delays.append(hit.decided_at - mark.end)
                else:
                    missed[mark.name] += 1
        false.update(each.name for each in found)
    hours, alarms = sum(stream.duration for stream, _ in detections) / 3600, false.total()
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


def mistaken(detections: Detections) -> dict[str, Any]:
    """Count the figures that were taken for a command, in streams that each mark one non-command."""
    taken: Counter[str] = Counter()
    for stream, gestures in detections:
        (mark,) = stream.marks
        found = (each for each in gestures if mark.start < each.decided_at)
        if (first := next(found, None)) and first.decided_at <= mark.end + LATEST:
            taken[f"{mark.name} as {first.name}"] += 1
    return {
        "figures": len(detections),
        "taken": dict(taken),
        "taken_percent": _percent(taken.total(), len(detections)),
    }


def _percent(count: int, total: int) -> list[float] | None:
    """The share and its exact 95% interval."""
    if not total:
        return None
    return [
        round(100 * float(share), 1) for share in (count / total, *binomtest(count, total).proportion_ci())
    ]
