"""Measures error rates on a folder of recordings."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from os import PathLike
from typing import Any

from airsig_sdk.errors import UsageError
from airsig_sdk.evaluation.figures import Figures, figures
from airsig_sdk.evaluation.log_ins import LogIns, try_log_ins
from airsig_sdk.evaluation.protocol import Protocol
from airsig_sdk.evaluation.scorers import DTW, is_run, scorers, seen_writers, training_folds
from airsig_sdk.evaluation.scoring import Scores, score
from airsig_sdk.evaluation.selection import Dataset
from airsig_sdk.evaluation.writers import with_simulated_forgeries
from airsig_sdk.layout import CHANNELS, Layout
from airsig_sdk.matching import Scorer
from airsig_sdk.matching.matcher import Model, Security, threshold_of
from airsig_sdk.modality import AIR


@dataclass(frozen=True)
class Evaluation:
    """`figures` has an entry for each number of references. `notes` are the caveats that go with them."""

    dataset: Dataset
    layout: Layout
    protocol: Protocol
    model: str
    threshold: float | None
    figures: dict[int, Figures]
    notes: list[str]
    scores: Scores
    log_ins: LogIns | None = None

    @property
    def counts(self) -> dict[str, int]:
        writers = self.dataset.writers
        return {
            "people": len({writer.person for writer in writers}),
            "genuine_takes": sum(len(writer.genuine) for writer in writers),
            "forgeries": len({take for writer in writers for take in writer.forgeries}),
        }

    def as_dict(self) -> dict[str, Any]:
        """All but the scores, for JSON."""
        return {
            "dataset": self.dataset.name,
            **self.counts,
            "layout": str(self.layout),
            "model": self.model,
            "threshold": self.threshold,
            "protocol": asdict(self.protocol),
            "notes": self.notes,
            "log_ins": self.log_ins and asdict(self.log_ins),
            "figures": [asdict(one) for one in self.figures.values()],
        }


def evaluate(
    data: Dataset | str | PathLike[str],
    protocol: Protocol | None = None,
    *,
    model: Model = "default",
    security: Security = "standard",
    calibration: str | PathLike[str] | None = None,
    log_ins: bool = False,
    progress: Callable[[float], None] = lambda share: None,
) -> Evaluation:
    """Measure error rates on a data set or its folder.

    `model` is as for `Matcher`, or `dtw`, or a run of `airsig train`, which is cross-validated.
    With `log_ins`, the takes also go through `AirSig` in the order written.
    """
    dataset, protocol = data if isinstance(data, Dataset) else Dataset.read(data), protocol or Protocol()
    layout = dataset.layout(protocol.without)
    _check(dataset, protocol)
    scoring = scorers(dataset, model, calibration)
    if protocol.simulate_forgers:
        forged = [
            with_simulated_forgeries(writer, protocol.seed + number) if len(writer.genuine) > 1 else writer
            for number, writer in enumerate(dataset.writers)
        ]
        dataset = replace(dataset, writers=tuple(forged))
    threshold = threshold_of(security) if scoring[0].calibration else None
    scores = score(dataset.writers, scoring, layout, protocol, progress)
    found = {
        n: figures(trials, scores.impostor_takes, threshold) for n, trials in scores.trials.items() if trials
    }
    if not found:
        raise UsageError(
            f"no writer has enough takes to enrol {min(protocol.references)} and test {protocol.tests or 1}"
        )
    notes = [*_model_notes(dataset, model), *_data_notes(dataset, protocol, scores)]
    if calibration is not None:
        notes.append("If the calibration was fitted to these writers, the rates at the threshold flatter it.")
    lived = (
        try_log_ins(dataset.writers, scoring, layout, protocol, threshold) if log_ins and threshold else None
    )
    name = type(model).__name__ if isinstance(model, Scorer) else str(model)
    return Evaluation(dataset, layout, protocol, name, threshold, found, notes, scores, lived)


def _check(dataset: Dataset, protocol: Protocol) -> None:
    writers, layout = dataset.writers, dataset.layout()
    if len(writers) == 1 and not (writers[0].forgeries or protocol.simulate_forgers):
        raise UsageError("there is only one writer, so no impostor: add another writer, or forgeries")
    if protocol.later_day and not any(writer.first_day for writer in writers):
        raise UsageError("no sittings are known: put each in a folder of its own, such as WRITER/day-1")
    if protocol.moved and layout.modality is not AIR:
        raise UsageError("only takes made in the air, with depth, can be moved")
    if protocol.rate_hz and not layout.clock:
        raise UsageError("only takes with a clock can be resampled")


def _model_notes(dataset: Dataset, model: Model) -> Iterator[str]:
    if seen := seen_writers(dataset, model):
        how = (
            "The weights of tuned DTW were chosen" if model == DTW else "The model was trained or calibrated"
        )
        yield (f"{how} on {len(seen)} of these writers ({_few(seen)}), so these figures flatter it.")
    if is_run(model) and (folds := training_folds(dataset, model)):
        yield f"Cross-validated: {len(folds)} writers were each scored by the fold's model that lacks them."


def _data_notes(dataset: Dataset, protocol: Protocol, scores: Scores) -> Iterator[str]:
    if protocol.simulate_forgers:
        yield "The forgeries are simulated, from each writer's last take, which is used for nothing else."
    elif any(writer.text for writer in dataset.writers):
        yield "The skilled impostors are other people writing the same text. They did not practise."
    elif not any(writer.forgeries for writer in dataset.writers):
        yield "There are no forgeries here, and random impostors say little about a practised forger."
    takes = set(dataset.takes())
    for channel in (channel for channel in CHANNELS if channel not in protocol.without):
        if 0 < (lacking := sum(channel not in take.layout.channels for take in takes)) < len(takes):
            yield f"{lacking} of {len(takes)} takes have no {channel}, so all were scored without it."
    if copied := [
        w.name for w in dataset.writers if len({t.tip.tobytes() for t in w.genuine}) < len(w.genuine)
    ]:
        yield f"Some takes are copies of each other, which flatters the figures: {_few(copied)}."
    for count, trials in scores.trials.items():
        enrolled = {one.writer.name for one in trials}
        if short := [writer.name for writer in dataset.writers if writer.name not in enrolled]:
            yield f"Too few takes to enrol {count} and test, so only impostors at that size: {_few(short)}."
    if protocol.max_pairs and len(scores.impostor_takes) < (
        genuine := sum(len(writer.genuine) for writer in dataset.writers)
    ):
        yield (
            f"Random impostors and identification use {len(scores.impostor_takes):,} of the {genuine:,} "
            f"genuine takes, to stay within {protocol.max_pairs:,} pairs (--max-pairs)."
        )


def _few(names: Sequence[str]) -> str:
    return ", ".join(names if len(names) <= 6 else [*names[:3], "...", names[-1]])
