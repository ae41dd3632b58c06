"""Fits a score's meaning to impostors whom the weights never saw."""

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from airsig_sdk.arrays import Floats
from airsig_sdk.evaluation.comparisons import Comparisons
from airsig_sdk.evaluation.scoring import encoded
from airsig_sdk.evaluation.writers import Writer
from airsig_sdk.layout import Layout
from airsig_sdk.matching import Scorer
from airsig_sdk.matching.calibration import Impostors, Tail
from airsig_sdk.matching.similarity import CALIBRATED_REFERENCES

# A curve passes through the similarity that these shares of impostors reach, and extends their line.
RANDOM_SHARES, SKILLED_SHARES = (0.02, 0.002), (0.25, 0.05)
# Other writers will differ from these, so a curve is as strict as this share of resampled sets of them needs.
CONFIDENCE = 0.9
_LEAST_SCALE = 0.25  # standard deviations; a normal distribution's tail has 0.36
_RESAMPLINGS, _TEMPLATES = 100, 6
_ENROLLED_TAKES = 5


class ImpostorTrials(NamedTuple):
    """By number of references, the similarities that impostors reach against one writer's templates."""

    random: dict[int, Floats]
    skilled: dict[int, Floats]


class TrialGroup(NamedTuple):
    """The trials of writers who were recorded alike. Their forgers get `limit_used` of a stated limit."""

    writers: Sequence[ImpostorTrials]
    limit_used: float = 1.0


def impostor_trials(
    scorer: Scorer, writers: Sequence[Writer], layout: Layout, strangers: int
) -> list[ImpostorTrials]:
    """Each writer meets their forgeries, and up to `strangers` takes of the others."""
    rng, encode, found = np.random.default_rng(0), cache(partial(encoded, scorer, layout)), []
    for writer in writers:
        others = [take for other in writers if other is not writer for take in other.genuine]
        probes = [*writer.forgeries, *(others[n] for n in rng.permutation(len(others))[:strangers])]
        compared = Comparisons(scorer, layout, [*map(encode, writer.genuine)], [*map(encode, probes)])
        orders, trials = [_growing_template(writer, rng) for _ in range(_TEMPLATES)], ImpostorTrials({}, {})
        for count in range(1, len(orders[0]) + 1):
            drawn = (order[:count] for order in orders)
            alike = [
                scorer.similarity(compared.template(rows), compared.distances.of(rows)) for rows in drawn
            ]
            skilled, random = np.hsplit(np.array(alike), [len(writer.forgeries)])
            trials.skilled[count], trials.random[count] = skilled.ravel(), random.ravel()
        found.append(trials)
    return found


def fit_curves(
    groups: Sequence[TrialGroup], most_references: int = CALIBRATED_REFERENCES
) -> dict[int, Impostors]:
    """Curves that hold for every group, for each number of references that most writers of each have."""
    curves = {}
    usual = min(int(np.median([len(one.random) for one in group.writers])) for group in groups)
    for count in range(1, min(most_references, usual) + 1):
        random = [([one.random.get(count) for one in group.writers], 1.0) for group in groups]
        skilled = [([one.skilled.get(count) for one in group.writers], group.limit_used) for group in groups]
        curves[count] = Impostors(_tail(random, RANDOM_SHARES), _tail(skilled, SKILLED_SHARES))
    return curves


def _growing_template(writer: Writer, rng: Generator) -> NDArray[np.intp]:
    """Takes in an order in which a template could gain them: enrolled at one sitting, then from others."""
    order = rng.permutation(len(writer.genuine))
    if writer.first_day:
        same_day = (order < writer.first_day) == (order[0] < writer.first_day)
        enrolled, spare = np.split(order[same_day], [_ENROLLED_TAKES])
        order = np.concatenate([enrolled, order[~same_day], spare])
    return order[:CALIBRATED_REFERENCES]


def _tail(groups: Sequence[tuple[list[Floats | None], float]], shares: tuple[float, float]) -> Tail:
    """Each group is each writer's similarities, if they have any, and the part of `shares` that it gets."""
    points, least = [], 0.0
    for trials, part in groups:
        if writers := [values for values in trials if values is not None and len(values)]:
            points.append(_reached(writers, part * np.array(shares)))
            # With few impostors the two shares are the same person, and the tail would seem to end there.
            least = max(least, _LEAST_SCALE * np.concatenate(writers).std())
    common, rare = np.max(points, axis=0)
    z_common, z_rare = (np.log((1 - share) / share) for share in shares)
    scale = max((rare - common) / (z_rare - z_common), least)
    return Tail(round(float(rare - scale * z_rare), 5), round(float(scale), 5))


def _reached(writers: list[Floats], shares: Floats) -> Floats:
    """Upper confidence bounds on the similarity that each share reaches, by resampling writers."""
    values = np.concatenate(writers)
    best_first = np.argsort(-values)
    owners = np.repeat(np.arange(len(writers)), list(map(len, writers)))[best_first]
    picks = np.random.default_rng(0).multinomial(
        len(writers), np.full(len(writers), 1 / len(writers)), _RESAMPLINGS
    )
    passed = (np.cumsum(times_picked[owners]) for times_picked in picks)
    reached = [values[best_first[np.searchsorted(row, row[-1] * shares)]] for row in passed]
    return np.quantile(reached, CONFIDENCE, axis=0)
