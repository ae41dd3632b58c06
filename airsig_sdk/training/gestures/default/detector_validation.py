"""Cross-validating the default detector: each recording is scored by weights that were trained without it."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from airsig_sdk.evaluation.gestures.contest_rules import Trial, run_trials, summarise
from airsig_sdk.evaluation.gestures.continuous import (
    Detections,
    detect,
    mistaken,
    score,
    spliced_shapes,
    through_webcam,
)
from airsig_sdk.evaluation.gestures.gesture_sets import shapes, shrec19, without_commands
from airsig_sdk.evaluation.gestures.splicing import splice_all
from airsig_sdk.gestures import GestureDetector
from airsig_sdk.training.gestures.default.real_motion import RealMotion, TrainingSets, real_motion

CONTEST_COUNTS = ("gestures", "correct", "mislabelled", "false", "missed", "median_delay_from_end")


def held_out_by_run(sets: TrainingSets) -> dict[str, TrainingSets]:
    """What each training run leaves out: every set whole once, and each half of `shrec21` once."""
    streams, half = sets["shrec21"], len(sets["shrec21"]) // 2
    return {
        "no-shrec": {"shrec21": streams, "shrec19": sets["shrec19"]},
        "fold-1": {"shrec21": streams[:half], "everyday-motion": sets["everyday-motion"]},
        "fold-2": {"shrec21": streams[half:], "air-signatures": sets["air-signatures"]},
    }


def cross_validate(
    root: Path, sets: TrainingSets, train: Callable[[RealMotion, str], Path], seed: int
) -> dict[str, dict[str, Any]]:
    """Figures pooled over two folds, and those with no SHREC data in training. `train` returns weights."""
    rng = np.random.default_rng(seed)
    contest_clips, shape_clips = [clip.fingertip() for clip in shrec19(root, "test")], shapes(root)
    found: dict[str, Detections] = defaultdict(list)
    others: dict[str, Detections] = defaultdict(list)
    trials: dict[str, list[Trial]] = defaultdict(list)
    shares = {"no-shrec": slice(None), "fold-1": slice(0, None, 2), "fold-2": slice(1, None, 2)}
    for run, held_out in held_out_by_run(sets).items():
        detector = GestureDetector(weights=train(without(sets, held_out), run))
        suffix = ", trained on no SHREC data" if run == "no-shrec" else ""
        for name in [name for name in held_out if name != "shrec19"]:
            found[name + suffix] += detect(detector, held_out[name])
            found[f"{name} by webcam{suffix}"] += detect(
                detector, [through_webcam(each, rng) for each in held_out[name]]
            )
        # Clips that are never trained on are spliced into background that this run did not see.
        commands, near_misses = spliced_shapes(shape_clips[shares[run]], held_out["shrec21"], rng)
        found["shapes" + suffix] += detect(detector, commands)
        others["other shapes" + suffix] += detect(detector, near_misses)
        spliced = splice_all(contest_clips[shares[run]], without_commands(held_out["shrec21"]), rng)
        trials["shrec19" + suffix] += run_trials(detector, spliced)
    figures = {name: score(detections) for name, detections in found.items()}
    figures |= {name: mistaken(detections) for name, detections in others.items()}
    figures |= {name: {key: summarise(each)[key] for key in CONTEST_COUNTS} for name, each in trials.items()}
    return dict(sorted(figures.items()))


def without(sets: TrainingSets, held_out: TrainingSets) -> RealMotion:
    """The motion to train on, once the held-out streams are taken away."""
    return real_motion(
        {name: [each for each in sets[name] if each not in held_out.get(name, [])] for name in sets}
    )
