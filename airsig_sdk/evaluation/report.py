"""One HTML page that needs no other file. It holds names and figures, and no signature."""

from base64 import b64encode
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from airsig_sdk.evaluation import summary
from airsig_sdk.evaluation.evaluating import Evaluation
from airsig_sdk.evaluation.intervals import percent

WORST_WRITERS = 10


def write_report(evaluation: Evaluation, path: str | PathLike[str]) -> None:
    Path(path).write_bytes(render_report(evaluation))


def render_report(evaluation: Evaluation) -> bytes:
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
        log_ins=evaluation.log_ins,
        without_errors=list(_without_errors(evaluation)),
        worst=worst[:WORST_WRITERS],
        plots={name: b64encode(svg).decode() for name, svg in plots(evaluation).items()},
    )
    return page.encode(errors="backslashreplace")


def _without_errors(evaluation: Evaluation) -> Iterator[str]:
    """Names the curves on which some threshold makes no error."""
    for kind, title in summary.TITLES.items():
        counts = [
            count
            for count, figures in evaluation.figures.items()
            if (against := getattr(figures, kind)) and against.eer.value == 0
        ]
        if counts:
            yield f"{title.lower()} with {', '.join(map(str, counts))} reference{'s' * (counts != [1])}"
