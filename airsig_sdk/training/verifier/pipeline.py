"""From a corpus to a model folder: cross-validation for the thresholds, then a model trained on everyone."""

import shutil
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path

import numpy as np

from airsig_sdk.evaluation.calibrating import ImpostorTrials, fit_curves, impostor_trials
from airsig_sdk.evaluation.splits import FOLDS, fold_of
from airsig_sdk.matching.calibration import CALIBRATION_FILE, Calibration, Impostors
from airsig_sdk.matching.features import TAIL_FEATURES, TIP_FEATURES
from airsig_sdk.matching.verifier import NETWORK_FILE, PROJECTION_FILE, SHIPPED, TOLERANCE_FILE, Verifier
from airsig_sdk.sample import Kind, Layout
from airsig_sdk.training.onnx_export import export
from airsig_sdk.training.verifier.corpus import Corpus
from airsig_sdk.training.verifier.fitting import fit
from airsig_sdk.training.verifier.pooling import fit_projection

# For each layout and each group that has it, each fold's comparisons, by the model that lacks that fold.
OutOfFold = dict[Layout, list[list[list[ImpostorTrials]]]]
# In similarity. So few references do not show how steady a writer is, and look-alike hands get in. The
# calibration's writers have none such; this keeps out those of air-signatures w31-w50, with either model.
_FEW_REFERENCES_MARGIN = {1: 0.12, 2: 0.05}


def train(corpus: Corpus, out: Path, steps: int, seed: int, advance: Callable[[int], None]) -> None:
    """Writes the model to `out/model`, and to `out/fold-N` one whose weights and thresholds lack fold N."""
    folders = {None: out / "model"} | {fold: out / f"fold-{fold + 1}" for fold in range(FOLDS)}
    for fold, folder in folders.items():
        if fold is not None and not corpus.overlaps:
            shutil.copytree(folders[None], folder, dirs_exist_ok=True)
            advance(steps)
            continue
        folder.mkdir(parents=True, exist_ok=True)
        sources = corpus.sources(without_fold=fold)
        network = fit(sources, steps, seed, out / f"{folder.name}-{seed}-{steps}.pt", advance)
        export(network, TIP_FEATURES + TAIL_FEATURES, folder / NETWORK_FILE)
        shutil.copy(SHIPPED / "default" / TOLERANCE_FILE, folder)
        np.save(folder / PROJECTION_FILE, fit_projection(network, sources, 1 + steps // 8, seed))
    encoders = {fold: Verifier(folder) for fold, folder in folders.items()}
    out_of_fold: OutOfFold = {}
    for group in corpus.calibration:
        for layout in _layouts_within(group.writers[0].genuine[0].layout):
            out_of_fold.setdefault(layout, []).append(
                [
                    impostor_trials(encoders[fold], fold_of(group.writers, fold), layout, group.strangers)
                    for fold in range(FOLDS)
                ]
            )
    for fold, folder in folders.items():
        _calibration(encoders[fold], out_of_fold, without_fold=fold).write(folder / CALIBRATION_FILE)


def _layouts_within(fullest: Layout) -> Iterator[Layout]:
    layouts = (Layout(fullest.kind, *channels) for channels in product([True, False], repeat=3))
    return filter(fullest.covers, layouts)


def _calibration(encoder: Verifier, out_of_fold: OutOfFold, without_fold: int | None) -> Calibration:
    def kept(folds: list[list[ImpostorTrials]]) -> list[ImpostorTrials]:
        return [writer for fold, writers in enumerate(folds) if fold != without_fold for writer in writers]

    curves = {str(layout): fit_curves(list(map(kept, groups))) for layout, groups in out_of_fold.items()}
    return _cautious(Calibration(encoder.version, curves))


def _cautious(calibration: Calibration) -> Calibration:
    for name, by_count in calibration.curves.items():
        for count, margin in _FEW_REFERENCES_MARGIN.items() if name.startswith(Kind.AIR) else ():
            by_count[count] = Impostors(
                *(tail._replace(centre=tail.centre + margin) for tail in by_count[count])
            )
    return calibration
