"""From a corpus to a model folder: cross-validation for the thresholds, then a model trained on everyone."""

import json
import shutil
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path

import numpy as np

from airsig_sdk.evaluation.calibrating import TrialGroup, fit_curves, impostor_trials
from airsig_sdk.evaluation.splits import FOLDS
from airsig_sdk.layout import Layout
from airsig_sdk.matching.calibration import CALIBRATION_FILE, Calibration, Impostors, Tail
from airsig_sdk.matching.features import FEATURES
from airsig_sdk.matching.verifier import NETWORK_FILE, PROJECTION_FILE, TOLERANCE_FILE, Verifier
from airsig_sdk.training.onnx_export import export
from airsig_sdk.training.verifier.corpus import Corpus
from airsig_sdk.training.verifier.fitting import fit
from airsig_sdk.training.verifier.pooling import fit_projection
from airsig_sdk.training.verifier.tolerances import TOLERANCES

# In similarity. So few in-air references do not show how steady a writer is, and look-alike hands get in.
# The calibration's writers include none; this keeps out those of air-signatures w31-w50.
_FEW_REFERENCES_MARGIN = {1: 0.12, 2: 0.06}


def train(
    corpus: Corpus,
    out: Path,
    steps: int,
    seed: int,
    advance: Callable[[int], None],
    start: Path | None = None,
) -> None:
    """Writes the model to `out/model`, and to `out/fold-N` one whose weights and thresholds lack fold N.

    `start` is an exported network to fine-tune.
    """
    folders = {None: out / "model"} | {fold: out / f"fold-{fold}" for fold in range(1, FOLDS + 1)}
    for fold, folder in folders.items():
        if fold is not None and not corpus.overlaps:
            shutil.copytree(folders[None], folder, dirs_exist_ok=True)
            advance(steps)
            continue
        folder.mkdir(parents=True, exist_ok=True)
        sources = corpus.sources(without_fold=fold)
        network = fit(sources, steps, seed, out / f"{folder.name}-{seed}-{steps}.pt", advance, start)
        export(network, FEATURES, folder / NETWORK_FILE)
        np.save(folder / PROJECTION_FILE, fit_projection(network, sources, 1 + steps // 10, seed))
        tolerances = {name: asdict(tolerance) for name, tolerance in TOLERANCES.items()}
        (folder / TOLERANCE_FILE).write_text(json.dumps(tolerances, indent=2) + "\n")
    _calibrate(corpus, folders)


def _calibrate(corpus: Corpus, folders: dict[int | None, Path]) -> None:
    """Each writer's impostors are scored by the model that lacks that writer."""
    verifiers = {fold: Verifier(folder) for fold, folder in folders.items()}
    curves: dict[int | None, dict] = {fold: {} for fold in folders}
    layouts = (layout for group in corpus.calibration for layout in _layouts_within(group.layout))
    for layout in dict.fromkeys(layouts):
        groups = [group for group in corpus.calibration if group.layout.covers(layout)]
        trials = [
            {
                fold: impostor_trials(verifiers[fold], group.fold(fold), layout, group.strangers)
                for fold in range(1, FOLDS + 1)
            }
            for group in groups
        ]
        for left_out, own in curves.items():
            kept = [[one for fold in folds if fold != left_out for one in folds[fold]] for folds in trials]
            own[str(layout)] = _cautious(
                layout, fit_curves(list(map(TrialGroup, kept, (group.limit_used for group in groups))))
            )
    for fold, folder in folders.items():
        Calibration(verifiers[fold].version, curves[fold]).write(folder / CALIBRATION_FILE)


def _cautious(layout: Layout, curves: dict[int, Impostors]) -> dict[int, Impostors]:
    for count, margin in () if layout.modality.contact else _FEW_REFERENCES_MARGIN.items():
        curves[count] = Impostors(
            *(Tail(round(centre + margin, 5), scale) for centre, scale in curves[count])
        )
    return curves


def _layouts_within(fullest: Layout) -> Iterator[Layout]:
    for tail, pressure, clock in product([True, False], repeat=3):
        if fullest.covers(layout := replace(fullest, tail=tail, pressure=pressure, clock=clock)):
            yield layout
