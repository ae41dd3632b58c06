"""What scores each writer: a model, the fold of a run that lacks them, or tuned DTW."""

from os import PathLike
from pathlib import Path

from airsig_sdk.errors import UsageError
from airsig_sdk.evaluation.selection import Dataset
from airsig_sdk.evaluation.splits import AIR_TRAINING, DIGIT_CALIBRATION, FOLDS, SVC_TRAINING, fold_of
from airsig_sdk.matching import Scorer, TunedDtw
from airsig_sdk.matching.matcher import Model, load_scorer
from airsig_sdk.sample import Kind

DTW = "dtw"
_DTW_TUNING = SVC_TRAINING[:20] + AIR_TRAINING


def is_run(model: Model) -> bool:
    return not isinstance(model, Scorer) and Path(model, "fold-1").is_dir()


def scorers(dataset: Dataset, model: Model, calibration: str | PathLike[str] | None = None) -> list[Scorer]:
    """One for each writer."""
    models = [model] * len(dataset.writers)
    if is_run(model):
        folds = training_folds(dataset)
        names = (f"fold-{folds[one.name]}" if one.name in folds else "model" for one in dataset.writers)
        models = [Path(str(model), name) for name in names]
    if calibration is not None and is_run(model):
        raise UsageError("a calibration belongs to one model, not to a run's folds")
    loaded = {one: load_scorer(TunedDtw() if one == DTW else one, calibration) for one in {*models}}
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


def seen_writers(dataset: Dataset, model: Model) -> list[str]:
    """Those that the model met in training or calibration, if `airsig train` made it."""
    folds = training_folds(dataset)
    if isinstance(model, Scorer):
        return []
    if model == DTW:
        return [name for name in folds if name in _DTW_TUNING]
    if dataset.name.lower() == "air-digits":
        return [writer.name for writer in dataset.writers if writer.person in DIGIT_CALIBRATION]
    if is_run(model):
        return []
    return [name for name, fold in folds.items() if Path(model).name != f"fold-{fold}"]
