"""From the scores at one number of references to the figures that are reported."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.evaluation.intervals import Curves, Rate, share
from airsig_sdk.evaluation.metrics import curve_eer, curve_fnmr, eer
from airsig_sdk.evaluation.scoring import ImpostorTake, Trials
from airsig_sdk.evaluation.writers import by_person

FMRS = {"skilled": (0.05, 0.01), "random": (0.01, 0.001, 0.0001)}
OPEN_SET_FPIR = 0.01


@dataclass(frozen=True)
class VerificationFigures:
    """Rates against one kind of impostor. `fnmr_at_fmr` leaves out an FMR too small to measure."""

    attempts: int
    eer: Rate
    per_writer_eer: Rate
    fnmr_at_fmr: dict[float, Rate]
    fmr: Rate | None


@dataclass(frozen=True)
class IdentificationFigures:
    """FNIR: the enrolled who are not named. FPIR: those who are named once their own template is gone."""

    searches: int
    rank_1: Rate
    fnir_at_fpir: dict[float, Rate]
    fnir: Rate | None
    fpir: Rate | None


@dataclass(frozen=True)
class WriterFigures:
    name: str
    skilled_eer: float | None
    random_eer: float | None
    fnmr: float | None
    skilled_fmr: float | None


@dataclass(frozen=True)
class Figures:
    """A plain `fnmr`, `fmr`, `fnir` or `fpir` is at the matcher's threshold. Attempts count every draw."""

    references: int
    genuine_attempts: int
    fnmr: Rate | None
    skilled: VerificationFigures | None
    random: VerificationFigures | None
    identification: IdentificationFigures | None
    writers: list[WriterFigures]


def figures(
    trials: Sequence[Trials], impostor_takes: Sequence[ImpostorTake], threshold: float | None
) -> Figures:
    draws, references = trials[0].draws.references.shape
    genuine = _by_person(trials, [one.genuine for one in trials])
    tests = sum(map(len, genuine)) / draws
    writers = [_writer(one, threshold) for one in trials]

    def against(kind: str) -> VerificationFigures | None:
        impostor = _by_person(trials, [getattr(one, kind) for one in trials])
        if not (attempts := sum(map(len, impostor))):
            return None
        curves = Curves(genuine, impostor, tests)
        own = [getattr(writer, f"{kind}_eer") for writer in writers]
        eers = _by_person(trials, [np.array([] if value is None else [value]) for value in own])
        return VerificationFigures(
            attempts,
            curves.rate(curve_eer),
            share(eers, tests),
            {fmr: curves.rate(partial(curve_fnmr, at_fmr=fmr)) for fmr in FMRS[kind] if attempts * fmr >= 1},
            None if threshold is None else share([one >= threshold for one in impostor], attempts / draws),
        )

    return Figures(
        references,
        sum(map(len, genuine)),
        None if threshold is None else share([one < threshold for one in genuine], tests),
        against("skilled"),
        against("random"),
        _identification(trials, impostor_takes, threshold, draws),
        writers,
    )


def _writer(trials: Trials, threshold: float | None) -> WriterFigures:
    genuine, skilled, random = trials.genuine, trials.skilled, trials.random
    return WriterFigures(
        trials.writer.name,
        eer(genuine, skilled) if skilled.size else None,
        eer(genuine, random) if random.size else None,
        None if threshold is None else float(np.mean(genuine < threshold)),
        None if threshold is None or not skilled.size else float(np.mean(skilled >= threshold)),
    )


def _identification(
    trials: Sequence[Trials], impostor_takes: Sequence[ImpostorTake], threshold: float | None, draws: int
) -> IdentificationFigures | None:
    """Identification rates, from the genuine tests that were compared with every template."""
    best_other = np.max([one.impostors for one in trials], axis=0)
    column = {(writer.name, take): number for number, (writer, take) in enumerate(impostor_takes)}
    found_scores, rival_scores = [], []
    for one in trials:
        columns = np.array(
            [column.get((one.writer.name, take), -1) for take in range(len(one.writer.genuine))]
        )
        tested = columns[one.draws.tests]
        own, rival = one.genuine[tested >= 0], best_other[np.nonzero(tested >= 0)[0], tested[tested >= 0]]
        found_scores.append(np.where(own > rival, own, -np.inf))
        rival_scores.append(rival)
    found, rivals = _by_person(trials, found_scores), _by_person(trials, rival_scores)
    if len(trials) < 2 or not (searches := sum(map(len, found))):
        return None
    tests = searches / draws
    fnir = Curves(found, rivals, tests).rate(partial(curve_fnmr, at_fmr=OPEN_SET_FPIR))
    return IdentificationFigures(
        searches,
        share([np.isneginf(one) for one in found], tests).complement,
        {OPEN_SET_FPIR: fnir} if searches * OPEN_SET_FPIR >= 1 else {},
        None if threshold is None else share([one < threshold for one in found], tests),
        None if threshold is None else share([one >= threshold for one in rivals], tests),
    )


def _by_person(trials: Sequence[Trials], values: Sequence[Floats]) -> list[Floats]:
    return by_person(zip((one.writer for one in trials), values, strict=True))
