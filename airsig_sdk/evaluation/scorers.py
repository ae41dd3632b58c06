"""What scores each writer: a model, the fold of a run that lacks them, or tuned DTW."""

import json
from os import PathLike
from pathlib import Path

from airsig_sdk.errors import UsageError
from airsig_sdk.evaluation.selection import Dataset
from airsig_sdk.evaluation.splits import AIR_SIGNATURES, SVC, TRAINING_PEOPLE, folds_of
from airsig_sdk.matching import Scorer, TunedDtw
from airsig_sdk.matching.matcher import Model, load_scorer

DTW = "dtw"
FOLDS_FILE = "folds.json"
_DTW_TUNING = TRAINING_PEOPLE[SVC][:20] + TRAINING_PEOPLE[AIR_SIGNATURES]


def is_run(model: Model) -> bool:
    return not isinstance(model, Scorer) and Path(model, "fold-1").is_dir()


def scorers(dataset: Dataset, model: Model, calibration: str | PathLike[str] | None = None) -> list[Scorer]:
    """The scorer for each of the data set's writers, in their order."""
    models = [model] * len(dataset.writers)
    if is_run(model):
        folds = training_folds(dataset, model)
        names = (f"fold-{folds[one.name]}" if one.name in folds else "model" for one in dataset.writers)
        models = [Path(str(model), name) for name in names]
    if calibration is not None and is_run(model):
        raise UsageError("a calibration belongs to one model, not to a run's folds")
    loaded = {one: load_scorer(TunedDtw() if one == DTW else one, calibration) for one in {*models}}
    return [loaded[one] for one in models]


def training_folds(dataset: Dataset, model: Model) -> dict[str, int]:
    """The fold, from 1, of each writer who is in the public training data, or that a run was tuned on."""
    name = dataset.name.lower()
    if any(take.modality.contact and take.layout.tail for take in dataset.takes()):
        name = SVC  # Task 1 has the same writers' names, but no pen angles
    folds = folds_of(TRAINING_PEOPLE.get(name, ()))
    if is_run(model) and (tuned := Path(str(model), FOLDS_FILE)).is_file():
        folds = json.loads(tuned.read_bytes()).get(dataset.name, {})
    return {writer.name: folds[writer.person] for writer in dataset.writers if writer.person in folds}


def seen_writers(dataset: Dataset, model: Model) -> list[str]:
    """The writers that the model was trained or calibrated on, as far as their names show."""
    if isinstance(model, Scorer):
        return []
    folds = training_folds(dataset, "default")
    if is_run(model):  # a fine-tuned one began from a model that met them all
        return list(folds) if Path(model, FOLDS_FILE).is_file() else []
    if model == DTW:
        return [name for name in folds if name in _DTW_TUNING]
    return [name for name, fold in folds.items() if Path(model).name != f"fold-{fold}"]
