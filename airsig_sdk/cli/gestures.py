import time
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from airsig_sdk.cli.default_detector import SEEN_IN_TRAINING, default_weights
from airsig_sdk.cli.options import Json
from airsig_sdk.cli.output import report
from airsig_sdk.errors import UsageError
from airsig_sdk.extras import require_training

OUTCOMES = ("correct", "mislabelled", "false", "missed")
TIMES = {
    "start_error": "start error, mean",
    "delay_from_start": "decision after the start, mean",
    "delay_from_end": "decision after the end, mean",
    "median_delay_from_end": "decision after the end, median",
}


def gestures(
    method: Annotated[
        str,
        Argument(
            help="default, 3-cent, pi-rn, aj-rn, udeepgru, udeepgru-post, udeepgru-ensemble, udeepgru-point, "
            "dea, segment-lstm or segment-lstm-last."
        ),
    ],
    data: Annotated[
        Path | None, Option(envvar="AIRSIG_DATA", help="The folder that holds shrec19 and shrec21.")
    ] = None,
    train: Annotated[Path | None, Option(help="Train on this folder of the contest's own files.")] = None,
    test: Annotated[Path | None, Option(help="Score on this folder of the contest's own files.")] = None,
    steps: Annotated[
        int | None, Option(min=1, help="The budget: batches for each network.", show_default="full length")
    ] = None,
    seed: Annotated[int, Option(min=0, max=2**63 - 1, help="For the splicing and the training.")] = 0,
    save: Annotated[Path | None, Option(help="Keep what was trained in this file.", dir_okay=False)] = None,
    load: Annotated[
        Path | None, Option(help="Score a saved detector, with no training.", dir_okay=False)
    ] = None,
    retrain: Annotated[
        Path | None, Option(help="Train the default detector anew in this folder.", file_okay=False)
    ] = None,
    cross_validate: Annotated[
        bool,
        Option("--cross-validate", help="With --retrain: also train and score with recordings held out."),
    ] = False,
    continuous: Annotated[
        bool, Option("--continuous", help="Also count misses and false alarms on continuous streams.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Train a gesture detector and score it by the rules of the SHREC 2019 contest."""
    from rich.console import Console
    from rich.progress import Progress

    from airsig_sdk.evaluation.gestures.contest import streams_from
    from airsig_sdk.evaluation.gestures.contest_rules import run_trials, summarise
    from airsig_sdk.gestures import Detector, GestureDetector
    from airsig_sdk.training.gestures.contest.methods import METHODS, Budget

    if not (chosen := METHODS.get(method := method.lower())) and method != "default":
        raise UsageError(f"there is no method {method!r}: choose from default, {', '.join(METHODS)}")
    if retrain if chosen else (train or save):
        raise UsageError("--retrain is for the default detector, and --train and --save are for the others")
    if cross_validate and not retrain:
        raise UsageError("--cross-validate needs --retrain FOLDER")
    if continuous and not data:
        raise UsageError("--continuous needs --data or AIRSIG_DATA")
    if load and (train or steps or save):
        raise UsageError("--load trains nothing, so it cannot go with --train, --steps or --save")
    if save and (save.exists() or not save.parent.is_dir()):
        raise UsageError(f"{save}: --save needs a new file in a folder that exists")
    if train and test and train.resolve() == test.resolve():
        raise UsageError("--train and --test are one folder: a score on the training data means nothing")
    if retrain:
        require_training("training")
    tests = streams_from(test, data, "test", seed)
    result: dict[str, Any] = {"method": method, "spliced": test is None, "seed": seed}
    detector: Detector
    if not chosen:
        weights, held_out = default_weights(data, load, retrain, steps, seed, validate=cross_validate)
        detector, result["weights"] = GestureDetector(weights=weights), str(weights)
    elif load:
        detector = chosen.load(load)
    else:
        streams = streams_from(train, data, "train", seed)
        began = time.process_time()
        with Progress(console=Console(stderr=True), transient=True) as progress:
            task = progress.add_task(method, total=None)
            budget = Budget(steps, seed, lambda done, of: progress.update(task, completed=done, total=of))
            arrays = chosen.train(streams, budget)
        result |= {"steps": steps, "training_cpu_seconds": round(time.process_time() - began, 1)}
        if save:
            chosen.save(arrays, save)
        detector = chosen.detector(arrays)
    result |= summarise(run_trials(detector, tests))
    lines = _lines(result) + ([f"The weights are in {result['weights']}."] if retrain else [])
    if not chosen and (continuous or not test):
        lines += ["", SEEN_IN_TRAINING]
    if cross_validate:
        result["cross_validation"] = held_out
        lines += ["", "Cross-validated:", *_figures(held_out)]
    if continuous and data:
        from airsig_sdk.evaluation.gestures.continuous import continuous_figures

        result["continuous"] = continuous_figures(detector, data, seed)
        lines += ["", *_figures(result["continuous"])]
    report(result, lines, as_json=as_json)


def _figures(rows: dict[str, dict[str, Any]]) -> list[str]:
    lines = ["[value, low, high] is a figure with its 95% interval"]
    for name, row in rows.items():
        lines += [name, *(f"  {key.replace('_', ' '):22}{value}" for key, value in row.items())]
    return lines


def _lines(result: dict[str, Any]) -> list[str]:
    source = "spliced into background, not the contest's exact test" if result["spliced"] else "as recorded"
    counts = {name: [row[outcome] for outcome in OUTCOMES] for name, row in result["per_class"].items()}
    shares = [f"{result[outcome] / result['gestures']:.1%}" for outcome in OUTCOMES]
    confusion = result["confusion"]
    return [
        f"{result['method']}: {result['gestures']} gestures, {source}",
        *_table({"": OUTCOMES, **counts, "all": shares}),
        "",
        *_table(
            {"taken for": next(iter(confusion.values()))} | {k: v.values() for k, v in confusion.items()}
        ),
        "",
        *(f"{text:32}{result[key]:5.2f} s" for key, text in TIMES.items() if result[key] is not None),
    ]


def _table(rows: dict[str, Any]) -> list[str]:
    return [f"{name:10}" + "".join(f"{cell:>12}" for cell in cells) for name, cells in rows.items()]
