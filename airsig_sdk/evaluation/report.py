"""One HTML page that needs no other file. It holds names and figures, and no signature."""

from base64 import b64encode
from os import PathLike
from pathlib import Path

from airsig_sdk.evaluation import summary
from airsig_sdk.evaluation.evaluating import Evaluation
from airsig_sdk.evaluation.intervals import percent

WORST_WRITERS = 10


def write_report(evaluation: Evaluation, path: str | PathLike[str]) -> None:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    from airsig_sdk.evaluation.plots import plots

    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    templates.filters["percent"] = lambda share: "-" if share is None else f"{percent(share)}%"
    headline = evaluation.figures[max(evaluation.figures)]
    worst = sorted(
        headline.writers,
        key=lambda one: (one.skilled_eer or 0, one.random_eer or 0, (one.fnmr or 0) + (one.skilled_fmr or 0)),
        reverse=True,
    )
    page = templates.get_template("report.html").render(
        evaluation=evaluation,
        headline=headline,
        description=summary.description(evaluation),
        headings=summary.headings(evaluation),
        sections=summary.sections(evaluation),
        log_ins_title=summary.LOG_INS,
        log_ins=evaluation.log_ins and summary.log_in_rows(evaluation.log_ins),
        worst=worst[:WORST_WRITERS],
        plots={name: b64encode(svg).decode() for name, svg in plots(evaluation).items()},
    )
    Path(path).write_text(page, encoding="utf-8", errors="backslashreplace")
