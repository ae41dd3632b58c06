"""An evaluation as tables of text, for the terminal and the report alike."""

from collections.abc import Iterator

from airsig_sdk.evaluation.evaluating import Evaluation
from airsig_sdk.evaluation.figures import Figures
from airsig_sdk.evaluation.intervals import Rate
from airsig_sdk.evaluation.log_ins import LogIns

TITLES = {"skilled": "Skilled forgeries", "random": "Random impostors"}
AT_THRESHOLD = "At the threshold"
LOG_INS = "Log-ins: the first five takes enrolled, the rest in order, then the forgers"


def description(evaluation: Evaluation) -> list[str]:
    people, genuine, forgeries = evaluation.counts.values()
    threshold = "no threshold" if evaluation.threshold is None else f"threshold {evaluation.threshold:g}"
    return [
        f"{people:,} people, {genuine:,} genuine takes, {forgeries:,} forgeries; {evaluation.layout}",
        f"Model {evaluation.model}, {threshold}; {evaluation.protocol}",
    ]


def headings(evaluation: Evaluation) -> list[str]:
    return [f"{count} reference{'s' * (count > 1)}" for count in evaluation.figures]


def log_in_rows(log_ins: LogIns) -> dict[str, str]:
    rates = {
        "Refused at enrolment": log_ins.refused_at_enrolment,
        "Owners' attempts rejected": log_ins.owners_rejected,
        **{f"Rejected at sitting {number}": rate for number, rate in log_ins.rejected_by_sitting.items()},
        "Owners locked out": log_ins.locked_out,
        "Forgeries accepted": log_ins.forgeries_accepted,
        "A forger in within five tries": log_ins.forger_in_within_five_tries,
    }
    counts = {
        "Writers": log_ins.writers,
        "Owners' attempts": log_ins.owner_attempts,
        "Forgeries": log_ins.forgeries,
    }
    return {row: str(rate) for row, rate in rates.items() if rate} | {
        row: f"{count:,}" for row, count in counts.items()
    }


def sections(evaluation: Evaluation) -> dict[str, dict[str, list[str]]]:
    """By section and row, a cell for each number of references."""
    table: dict[str, dict[str, list[str]]] = {}
    for column, figures in enumerate(evaluation.figures.values()):
        for section, row, value in _cells(figures):
            if value is not None:
                cells = table.setdefault(section, {}).setdefault(row, ["-"] * len(evaluation.figures))
                cells[column] = str(value) if isinstance(value, Rate) else f"{value:,}"
    order = [*TITLES.values(), AT_THRESHOLD, "Identification", "Counts"]
    return {section: table[section] for section in order if section in table}


def _cells(figures: Figures) -> Iterator[tuple[str, str, Rate | int | None]]:
    yield "Counts", "Writers enrolled", len(figures.writers)
    yield "Counts", "Genuine attempts", figures.genuine_attempts
    yield AT_THRESHOLD, "Genuine rejected", figures.fnmr
    for kind, title in TITLES.items():
        if against := getattr(figures, kind):
            yield title, "EER", against.eer
            yield title, "EER per writer", against.per_writer_eer
            for fmr, fnmr in against.fnmr_at_fmr.items():
                yield title, f"FNMR at FMR {100 * fmr:g}%", fnmr
            yield AT_THRESHOLD, f"{kind.title()} accepted", against.fmr
            yield "Counts", f"{kind.title()} attempts", against.attempts
    if search := figures.identification:
        yield "Identification", "Rank 1", search.rank_1
        for fpir, fnir in search.fnir_at_fpir.items():
            yield "Identification", f"FNIR at FPIR {100 * fpir:g}%", fnir
        yield "Identification", "FNIR at threshold", search.fnir
        yield "Identification", "FPIR at threshold", search.fpir
        yield "Counts", "Searches", search.searches
