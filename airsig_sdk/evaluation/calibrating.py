"""Fits a score's meaning to impostors whom the weights never saw."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.evaluation.comparisons import Comparisons
from airsig_sdk.evaluation.scoring import encoded
from airsig_sdk.evaluation.writers import Writer
from airsig_sdk.matching import Scorer
from airsig_sdk.matching.calibration import Impostors, Tail
from airsig_sdk.matching.similarity import CALIBRATED_REFERENCES
from airsig_sdk.sample import Layout

# A curve passes through the similarity that these shares of impostors reach, and extends their line.
RANDOM_SHARES, SKILLED_SHARES = (0.02, 0.002), (0.25, 0.05)
# Other writers will differ from these, so a curve is as strict as this share of resampled sets of them needs.
CONFIDENCE = 0.9
_LEAST_SCALE = 0.25  # standard deviations; a normal distribution's tail has 0.36
_RESAMPLINGS, _TEMPLATES = 100, 8


@dataclass(frozen=True)
class ImpostorTrials:
    """By number of references, the similarities that impostors reach against one writer's templates."""

    random: dict[int, Floats]
    skilled: dict[int, Floats]


def impostor_trials(
    scorer: Scorer, writers: Sequence[Writer], layout: Layout, strangers: int
) -> list[ImpostorTrials]:
    """Each writer meets their forgeries, and up to `strangers` takes of the others."""
    rng, encode, found = np.random.default_rng(0), cache(partial(encoded, scorer, layout)), []
    for writer in writers:
        others = [take for other in writers if other is not writer for take in other.genuine]
        probes = [*writer.forgeries, *(others[n] for n in rng.permutation(len(others))[:strangers])]
        compared = Comparisons(scorer, layout, [*map(encode, writer.genuine)], [*map(encode, probes)])
        trials = ImpostorTrials({}, {})
        for count in range(1, min(CALIBRATED_REFERENCES, len(writer.genuine)) + 1):
            drawn = [rng.permutation(len(writer.genuine))[:count] for _ in range(_TEMPLATES)]
            alike = np.array(
                [scorer.similarity(compared.template(rows), compared.distances[rows]) for rows in drawn]
            )
            trials.skilled[count], trials.random[count] = map(
                np.ravel, np.hsplit(alike, [len(writer.forgeries)])
            )
        found.append(trials)
    return found


def fit_curves(
    groups: Sequence[Sequence[ImpostorTrials]], most_references: int = CALIBRATED_REFERENCES
) -> dict[int, Impostors]:
    """For each number of references, curves that hold for every one of the groups of writers."""
    curves = {}
    for count in range(1, most_references + 1):
        random = [[one.random[count] for one in group if len(one.random.get(count, ()))] for group in groups]
        skilled = [
            [one.skilled[count] for one in group if len(one.skilled.get(count, ()))] for group in groups
        ]
        curves[count] = Impostors(_tail(random, RANDOM_SHARES), _tail(skilled, SKILLED_SHARES))
    return curves


def _tail(groups: Sequence[list[Floats]], shares: tuple[float, float]) -> Tail:
    common, rare = np.max([_reached(writers, shares) for writers in groups if writers], axis=0)
    z_common, z_rare = (np.log((1 - share) / share) for share in shares)
    # With few impostors the two shares are the same person, and the tail would seem to end there.
    least = _LEAST_SCALE * max(np.concatenate(writers).std() for writers in groups if writers)
    scale = max((rare - common) / (z_rare - z_common), least)
    return Tail(round(float(rare - scale * z_rare), 5), round(float(scale), 5))


def _reached(writers: list[Floats], shares: tuple[float, float]) -> Floats:
    """Upper confidence bounds on the similarity that each share reaches, by resampling writers."""
    values = np.concatenate(writers)
    best_first = np.argsort(-values)
    owners = np.repeat(np.arange(len(writers)), list(map(len, writers)))[best_first]
    picks = np.random.default_rng(0).multinomial(
        len(writers), np.full(len(writers), 1 / len(writers)), _RESAMPLINGS
    )
    passed = (np.cumsum(times_picked[owners]) for times_picked in picks)
    reached = [values[best_first[np.searchsorted(row, row[-1] * np.array(shares))]] for row in passed]
    return np.quantile(reached, CONFIDENCE, axis=0)
