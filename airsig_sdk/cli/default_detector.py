"""The default detector's side of `airsig gestures`."""

from pathlib import Path
from typing import Any

from airsig_sdk.errors import UsageError

SEEN_IN_TRAINING = (
    "The default detector is trained on all of shrec21, which is also the background of spliced gestures, "
    "and on everyday-motion. For held-out figures, use --retrain FOLDER --cross-validate."
)


def default_weights(
    data: Path | None,
    load: Path | None,
    retrain: Path | None,
    rounds: int | None,
    seed: int,
    *,
    validate: bool,
) -> tuple[Path, dict[str, dict[str, Any]]]:
    """The shipped weights, unless others are loaded or trained, and any figures of cross-validation."""
    from airsig_sdk.gestures.default.perceptrons import SHIPPED

    if not retrain:
        if rounds:
            raise UsageError("the default detector comes trained: --steps needs --retrain FOLDER")
        return load or SHIPPED, {}
    if load or not data:
        raise UsageError("--retrain needs --data or AIRSIG_DATA, and cannot go with --load")
    from rich.console import Console
    from rich.progress import Progress

    from airsig_sdk.training.gestures.default.detector_training import ROUNDS, DetectorTraining
    from airsig_sdk.training.gestures.default.detector_validation import cross_validate
    from airsig_sdk.training.gestures.default.real_motion import RealMotion, read_training_sets, real_motion

    training, sets = DetectorTraining(retrain, rounds or ROUNDS, seed), read_training_sets(data)
    with Progress(console=Console(stderr=True), transient=True) as progress:

        def train(real: RealMotion, name: str) -> Path:
            task = progress.add_task(f"Training {name}", total=training.rounds)
            return training.train(real, name, lambda done: progress.advance(task, done))

        return train(real_motion(sets), "all"), cross_validate(data, sets, train, seed) if validate else {}
