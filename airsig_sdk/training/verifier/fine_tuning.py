"""Fine-tunes a model on a user's own writers, and measures it before and after on writers left out."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from airsig_sdk.errors import UsageError
from airsig_sdk.evaluation import Dataset, Evaluation, Protocol, evaluate
from airsig_sdk.evaluation.scorers import FOLDS_FILE
from airsig_sdk.evaluation.splits import folds_of
from airsig_sdk.evaluation.user_calibration import MIN_FORGERIES, MIN_PEOPLE
from airsig_sdk.evaluation.writers import with_simulated_forgeries
from airsig_sdk.matching.verifier import NETWORK_FILE, model_folder
from airsig_sdk.training.verifier.corpus import Corpus, Group
from airsig_sdk.training.verifier.episodes import REFERENCES, Source
from airsig_sdk.training.verifier.pipeline import train

MIN_TAKES = REFERENCES + 2
# Each fold's thresholds rest on the other three quarters of the people.
MIN_TUNING_PEOPLE = MIN_PEOPLE * 4 // 3


def fine_tune(
    data: Dataset, out: Path, model: str, steps: int, seed: int, advance: Callable[[int], None]
) -> tuple[Evaluation, Evaluation]:
    """Writes a run to `out`. Gives the figures of `model`, and the cross-validated ones of the run.

    With too few real forgeries, simulated ones set the threshold and are the ones measured.
    """
    layout = data.layout()
    writers = [writer.reduced_to(layout) for writer in data.writers if len(writer.genuine) >= MIN_TAKES]
    folds = folds_of([writer.person for writer in writers])
    if len(folds) < MIN_TUNING_PEOPLE:
        raise UsageError(
            f"fine-tuning needs {MIN_TUNING_PEOPLE} people with {MIN_TAKES} takes each, not {len(folds)}"
        )
    forged = [writer for writer in writers if writer.forgeries]
    simulate = len(forged) < MIN_TUNING_PEOPLE or sum(len(one.forgeries) for one in forged) < MIN_FORGERIES
    calibrating = (
        [with_simulated_forgeries(one, seed + n) for n, one in enumerate(writers)] if simulate else writers
    )
    corpus = Corpus([Source(writers, 1.0)], [Group(calibrating)])
    train(corpus, out, steps, seed, advance, start=model_folder(model) / NETWORK_FILE)
    (out / FOLDS_FILE).write_text(json.dumps({data.name: folds}))
    tested = replace(data, writers=tuple(writers))
    protocol = Protocol(references=[REFERENCES], seed=seed, simulate_forgers=simulate, max_pairs=200_000)
    return evaluate(tested, protocol, model=model), evaluate(tested, protocol, model=out)
