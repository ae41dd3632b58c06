from __future__ import annotations

import pkgutil
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from airsig_sdk.cli import output
from airsig_sdk.cli.options import CalibrationFile, Json, Security
from airsig_sdk.errors import UsageError

if TYPE_CHECKING:
    from airsig_sdk.evaluation import Evaluation
    from airsig_sdk.matching import Scorer


def evaluate(
    folder: Annotated[Path, Argument(help="WRITER/* and WRITER/forgeries/*, or a public data set.")],
    references: Annotated[str, Option(help="The numbers of references to try.")] = "1,3,5",
    tests: Annotated[int | None, Option(help="Genuine tests a draw.", show_default="all the rest")] = None,
    later_day: Annotated[bool, Option("--later-day", help="Enrol on the first day, test later.")] = False,
    draws: Annotated[int, Option(help="How often references are drawn.")] = 10,
    seed: int = 0,
    writers: Annotated[str | None, Option(help="Only these: w31-w50, or ada,grace.")] = None,
    kind: Annotated[str | None, Option(help="Only takes of this kind: air, flat or pad.")] = None,
    words: Annotated[
        int | None, Option(min=1, max=1000, help="Join a set's single characters into this many words.")
    ] = None,
    flatten: Annotated[bool, Option("--flatten", help="See in-air takes as a webcam would.")] = False,
    log_ins: Annotated[bool, Option(help="Also put the takes through AirSig, in the order written.")] = True,
    without: Annotated[str, Option(help="Channels to leave out: tail,pressure,clock.")] = "",
    moved: Annotated[bool, Option("--moved", help="Turn, scale and retime in-air probes.")] = False,
    rate: Annotated[float | None, Option(help="Resample probes to this many Hz.")] = None,
    simulate_forgers: Annotated[
        bool, Option("--simulate-forgers", help="Use simulated forgeries, in place of any real ones.")
    ] = False,
    max_pairs: Annotated[int, Option(help="The most alignments to spend on random impostors.")] = 1_000_000,
    model: Annotated[
        str, Option(help="A model's name or folder, a run to cross-validate, dtw, or module:YourScorer.")
    ] = "default",
    security: Security = "standard",
    calibration: CalibrationFile = None,
    report: Annotated[Path | None, Option(help="Write an HTML report.", dir_okay=False)] = None,
    scores: Annotated[Path | None, Option(help="Write every score: .csv or .json.", dir_okay=False)] = None,
    save_calibration: Annotated[
        Path | None, Option(help="Fit a file for --calibration to these recordings.", dir_okay=False)
    ] = None,
    as_json: Json = False,
) -> None:
    """Measure error rates on a folder of writers, and calibrate to them."""
    from rich.console import Console
    from rich.progress import Progress

    from airsig_sdk import evaluation

    if not all(map(str.isdecimal, _listed(references))):
        raise UsageError(f"--references takes numbers with commas between, such as 1,3,5, not {references!r}")
    for file in filter(None, (report, scores, save_calibration)):
        if not file.parent.is_dir():
            raise UsageError(f"{file} cannot be written: there is no folder {file.parent}")
    protocol = evaluation.Protocol(
        references=tuple(map(int, _listed(references))),
        tests=tests,
        later_day=later_day,
        draws=draws,
        seed=seed,
        without=_listed(without),
        moved=moved,
        rate_hz=rate,
        simulate_forgers=simulate_forgers,
        max_pairs=max_pairs,
    )
    scorer = _imported(model) if re.fullmatch(r"[\w.]{2,}:\w+", model) else model
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Reading", total=None)
        data = evaluation.Dataset.read(folder)
        data = data.only(writers) if writers else data
        data = data.of_kind(kind.lower()) if kind else data
        data = data.as_words(words, seed) if words else data
        data = data.flattened(seed) if flatten else data
        if save_calibration:
            bar.update(task, description="Calibrating")
            fitted = evaluation.calibrate(data, model=scorer, without=protocol.without)
        bar.update(task, description="Scoring", total=1)
        done = evaluation.evaluate(
            data,
            protocol,
            model=scorer,
            security=security,
            calibration=calibration,
            log_ins=log_ins,
            progress=lambda share: bar.update(task, completed=share),
        )
    answer, lines = done.as_dict(), _lines(done)
    if report:
        evaluation.write_report(done, report)
    if scores:
        evaluation.write_scores(done.scores, scores)
    if save_calibration:
        fitted.calibration.write(save_calibration)
        answer["saved_calibration"] = {
            "random_up_to": fitted.random,
            "skilled_up_to": fitted.skilled,
            "changes_decisions": fitted.changes_decisions,
            "message": str(fitted),
        }
        lines += ["", f"Saved {save_calibration}, which the figures above do not use. {fitted}"]
    output.report(answer, lines, as_json=as_json)


def _imported(name: str) -> Scorer:
    from airsig_sdk.matching import Scorer

    sys.path.append(".")
    try:
        found = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise UsageError(f"the scorer {name} cannot be imported: {error}") from None
    if not (isinstance(found, type) and issubclass(found, Scorer)):
        raise UsageError(f"{name} is not a subclass of airsig_sdk.matching.Scorer")
    return found()


def _listed(text: str) -> tuple[str, ...]:
    return tuple(text.lower().replace(",", " ").split())


def _lines(done: Evaluation) -> list[str]:
    from airsig_sdk.evaluation import summary

    def line(label: str, cells: list[str]) -> str:
        return f"{label:<22}{''.join(f'{cell:<22}' for cell in cells)}".rstrip()

    lines = [done.dataset.name, *summary.description(done), ""]
    if done.log_ins:
        rows = summary.log_in_rows(done.log_ins)
        lines += [summary.LOG_INS, *(f"  {row:<32}{cell}" for row, cell in rows.items()), ""]
    lines.append(line("(95% interval)", summary.headings(done)))
    for section, table in summary.sections(done).items():
        lines += [section, *(line(f"  {row}", cells) for row, cells in table.items())]
    return [*lines, *[""] * bool(done.notes), *(f"Note: {note}" for note in done.notes)]
