"""What scores each writer: a model, the fold of a run that lacks them, or tuned DTW."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import UsageError
from airsig_sdk.evaluation.selection import Dataset
from airsig_sdk.evaluation.splits import AIR_TRAINING, DIGIT_CALIBRATION, FOLDS, SVC_TRAINING, fold_of
from airsig_sdk.matching import Matcher
from airsig_sdk.matching.alignment import FEATURE_BLOCK, Frames
from airsig_sdk.matching.features import PLAIN_WEIGHTS, features
from airsig_sdk.sample import Kind, Layout, Sample

DTW = "dtw"
_DTW_TUNING = SVC_TRAINING[:20] + AIR_TRAINING


@dataclass(frozen=True)
class Scorer:
    """Without a matcher it is tuned DTW: plain features at the full frame rate, scored by raw likeness."""

    matcher: Matcher | None

    @property
    def threshold(self) -> float | None:
        return self.matcher.threshold if self.matcher else None

    def encode(self, sample: Sample, layout: Layout) -> Frames:
        if self.matcher:
            return self.matcher.encoder.encode(sample, layout)
        weights = np.array(list(PLAIN_WEIGHTS.values()), np.float32)
        rows = features(sample, layout)[list(PLAIN_WEIGHTS)] * weights[:, np.newaxis]
        return np.pad(rows, ((0, -len(rows) % FEATURE_BLOCK), (0, 0)))

    def scores(self, likeness: Floats, layout: Layout, references: int) -> Floats:
        if not self.matcher:
            return likeness
        score = self.matcher.calibration.impostors(layout, references).score
        return np.fromiter(map(score, likeness.tolist()), np.float64, len(likeness))


def is_run(model: str | PathLike[str]) -> bool:
    return Path(model, "fold-1").is_dir()


def scorers(
    dataset: Dataset, model: str | PathLike[str], security: str, calibration: str | PathLike[str] | None
) -> list[Scorer]:
    """One for each writer."""
    if calibration is not None and (model == DTW or is_run(model)):
        raise UsageError("a calibration belongs to one model, not to tuned DTW or to a run's folds")
    if model == DTW:
        return [Scorer(None)] * len(dataset.writers)
    models = [model] * len(dataset.writers)
    if is_run(model):
        folds = training_folds(dataset)
        names = (f"fold-{folds[one.name]}" if one.name in folds else "model" for one in dataset.writers)
        models = [Path(model, name) for name in names]
    loaded = {
        one: Scorer(Matcher(model=one, security=security, calibration=calibration)) for one in {*models}
    }
    return [loaded[one] for one in models]


def training_folds(dataset: Dataset) -> dict[str, int]:
    """The fold, from 1, of each writer who is in the public training data."""
    names: tuple[str, ...] = ()
    if dataset.name.lower() == "air-signatures":
        names = AIR_TRAINING
    elif any(take.kind is Kind.PAD and take.layout.tail for take in dataset.takes()):
        names = SVC_TRAINING  # Task 1 has the same names, but no pen angles
    present = {writer.name for writer in dataset.writers}
    return {name: fold + 1 for fold in range(FOLDS) for name in fold_of(names, fold) if name in present}


def seen_writers(dataset: Dataset, model: str | PathLike[str]) -> list[str]:
    """Those that the model met in training or calibration, if `airsig train` made it."""
    folds = training_folds(dataset)
    if model == DTW:
        return [name for name in folds if name in _DTW_TUNING]
    if dataset.name.lower() == "air-digits":
        return [writer.name for writer in dataset.writers if writer.person in DIGIT_CALIBRATION]
    if is_run(model):
        return []
    return [name for name, fold in folds.items() if Path(model).name != f"fold-{fold}"]
