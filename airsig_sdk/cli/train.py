from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from airsig_sdk.cli.options import Json, Model
from airsig_sdk.cli.output import report
from airsig_sdk.errors import UsageError
from airsig_sdk.extras import require_training

if TYPE_CHECKING:
    from airsig_sdk.evaluation import Evaluation

STEPS, FINE_TUNING_STEPS = 2400, 200


def train(
    out: Annotated[
        Path, Argument(help="Where to write the model. A run that was stopped goes on from here.")
    ],
    data: Annotated[
        Path,
        Option(
            envvar="AIRSIG_DATA",
            help="Your own folder of writers, to fine-tune on. Or the folder of public sets, to train anew.",
        ),
    ],
    model: Model = "default",
    simulated: Annotated[
        bool, Option("--simulated", help="Train the weights on simulated signers alone.")
    ] = False,
    steps: Annotated[
        int | None,
        Option(
            min=1,
            help="Batches for each of the five networks.",
            show_default=f"{STEPS}; {FINE_TUNING_STEPS} to fine-tune",
        ),
    ] = None,
    seed: Annotated[int, Option(min=0)] = 0,
    as_json: Json = False,
) -> None:
    """Fine-tune the verifier on your writers, or train it anew; then export and calibrate it."""
    require_training("training")
    from rich.console import Console
    from rich.progress import Progress

    from airsig_sdk.evaluation import Dataset
    from airsig_sdk.evaluation.splits import FOLDS, SVC
    from airsig_sdk.training.verifier import corpus, fine_tuning, pipeline

    anew = (data / SVC).is_dir()
    if simulated and not anew:
        raise UsageError(f"--simulated sets its thresholds on the public sets, and {data} has no {SVC}")
    steps = steps or (STEPS if anew else FINE_TUNING_STEPS)
    answer: dict[str, object] = {"model": str(out / "model")}
    lines = []
    with Progress(console=Console(stderr=True)) as progress:
        task = progress.add_task("Training", total=steps * (FOLDS + 1))

        def advance(done: int) -> None:
            progress.advance(task, done)

        if anew:
            people = (corpus.simulated_corpus if simulated else corpus.real_corpus)(data)
            pipeline.train(people, out, steps, seed, advance)
        else:
            before, after = fine_tuning.fine_tune(Dataset.read(data), out, model, steps, seed, advance)
            answer |= {"before": before.as_dict(), "after": after.as_dict()}
            lines = _comparison(before, after)
    report(answer, [*lines, f"The model is in {out / 'model'}."], as_json=as_json)


def _comparison(before: Evaluation, after: Evaluation) -> list[str]:
    from airsig_sdk.evaluation.summary import sections

    old = sections(before)
    lines = [f"{'(95% interval)':<24}{'Before':<22}After, on writers left out"]
    for section, rows in sections(after).items():
        lines += [
            section,
            *(f"  {row:<22}{old[section][row][0]:<22}{cells[0]}" for row, cells in rows.items()),
        ]
    return [*lines, *(f"Note: {note}" for note in dict.fromkeys(before.notes + after.notes))]
