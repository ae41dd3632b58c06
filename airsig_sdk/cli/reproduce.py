import math
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from airsig_sdk.cli.options import Json
from airsig_sdk.cli.output import report
from airsig_sdk.errors import UsageError
from airsig_sdk.extras import require_training
from airsig_sdk.formats.renditions import IMAGE_SIZE, POINTS
from airsig_sdk.training.paper.rows import PenEnd, Row
from airsig_sdk.training.paper.schedule import BATCH, EPOCHS, RATE, Schedule


def reproduce(
    row: Annotated[Row, Argument(help="The method.")],
    folder: Annotated[Path, Argument(help="A data set of writers.", exists=True, file_okay=False)],
    pen: Annotated[
        PenEnd | None, Option(help="The end of the pen to use.", show_default="both in the air, tip on a pad")
    ] = None,
    augment: Annotated[bool, Option(help="Train on 30 turned and scaled copies of each take.")] = True,
    steps: Annotated[
        int | None, Option(min=1, help="The budget: batches to train on.", show_default=f"{EPOCHS} epochs")
    ] = None,
    patience: Annotated[
        int | None,
        Option(min=1, help="Stop after this many batches with no better validation.", show_default="never"),
    ] = None,
    bfloat16: Annotated[
        bool, Option("--bfloat16", help="Train in mixed precision: faster on a CPU that has bfloat16.")
    ] = False,
    batch: Annotated[int, Option(min=1, help="Takes in a batch.")] = BATCH,
    rate: Annotated[float, Option(help="Adam's learning rate.")] = RATE,
    writers: Annotated[
        str | None, Option(help="Names and ranges, such as w31-w50.", show_default="all")
    ] = None,
    in_order: Annotated[
        bool, Option("--in-order", help="Of two sittings, train on the first and test on the second.")
    ] = False,
    seed: Annotated[int, Option(min=0, max=2**63 - 1, help="For the split and the training.")] = 0,
    model: Annotated[
        str, Option(help="For ours: a model that never saw these writers, or the OUT of airsig train.")
    ] = "default",
    points: Annotated[int, Option(min=2, max=POINTS, help="For gru and lstm: the sequence length.")] = POINTS,
    image_size: Annotated[int, Option(min=32, max=IMAGE_SIZE, help="For vgg16, in pixels.")] = IMAGE_SIZE,
    weights: Annotated[
        Path | None, Option(help="For vgg16: ImageNet weights to start from.", exists=True, dir_okay=False)
    ] = None,
    as_json: Json = False,
) -> None:
    """Run one row of the SliT-CNN paper's closed-set comparison."""
    if row.trains:
        require_training(f"training {row}")
    if not 0 < rate < math.inf:
        raise UsageError(f"--rate must be above 0 and finite, not {rate}")
    from rich.console import Console
    from rich.progress import Progress

    from airsig_sdk.evaluation.selection import Dataset
    from airsig_sdk.training.paper.experiment import Experiment

    dataset = Dataset.read(folder) if writers is None else Dataset.read(folder).only(writers)
    schedule = Schedule(steps, batch, rate, augment, patience, bfloat16)
    experiment = Experiment(row, pen, in_order, seed, schedule, model, image_size, weights, points)
    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task(row, total=None)
        result = experiment.run(dataset, lambda done, of: progress.update(task, completed=done, total=of))
    report(result, _lines(result), as_json=as_json)


def _lines(result: dict[str, Any]) -> list[str]:
    lines = [
        "{row}, pen {pen}: {writers} writers, {tests} test takes, {forgeries} forgeries",
        "rank-1       {rank_1:.2%}",
        "random EER   {random_eer:.2%}",
    ]
    if result["forgeries"]:
        lines.append("skilled EER  {skilled_eer:.2%}")
    if "steps" in result:
        lines.append("{parameters:,} parameters, {steps} steps ({epochs:.3g} epochs), best at {best_step}")
    if result.get("stopped_early"):
        lines.append("stopped early: validation no longer improved")
    return [line.format_map(result) for line in [*lines, "{cpu_seconds} CPU seconds"]]
