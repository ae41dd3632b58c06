"""Fits a score's meaning to impostors whom the weights never saw."""

from collections.abc import Sequence

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.evaluation.comparisons import Comparisons
from airsig_sdk.matching.calibration import Impostors, Tail
from airsig_sdk.matching.likeness import CALIBRATED_REFERENCES

# A curve passes through the likeness that these shares of impostors reach, and extends their line.
RANDOM_SHARES, SKILLED_SHARES = (0.02, 0.002), (0.25, 0.05)
# Other writers will differ from these, so a curve is as strict as this share of resampled sets of them needs.
CONFIDENCE = 0.9
_LEAST_SCALE = 0.25  # standard deviations; a normal distribution's tail has 0.36
_RESAMPLINGS, _TEMPLATES = 100, 8


def fit_curves(
    groups: Sequence[Sequence[Comparisons]], most_references: int = CALIBRATED_REFERENCES
) -> dict[int, Impostors]:
    """For each number of references, curves that hold for every one of the groups of writers."""
    curves = {}
    for count in range(1, most_references + 1):
        random = [_likeness(group, "random", count) for group in groups]
        skilled = [_likeness(group, "skilled", count) for group in groups]
        curves[count] = Impostors(_tail(random, RANDOM_SHARES), _tail(skilled, SKILLED_SHARES))
    return curves


def _likeness(group: Sequence[Comparisons], impostors: str, references: int) -> list[Floats]:
    """For each writer who has such impostors, their likeness to several templates."""
    rng = np.random.default_rng(references)
    return [
        np.concatenate(
            [one.likeness(rng.permutation(takes)[:references], distances) for _ in range(_TEMPLATES)]
        )
        for one in group
        if (distances := getattr(one, impostors)).size and (takes := len(distances)) >= references
    ]


def _tail(groups: Sequence[list[Floats]], shares: tuple[float, float]) -> Tail:
    common, rare = np.max([_reached(writers, shares) for writers in groups if writers], axis=0)
    z_common, z_rare = (np.log((1 - share) / share) for share in shares)
    # With few impostors the two shares are the same person, and the tail would seem to end there.
    least = _LEAST_SCALE * max(np.concatenate(writers).std() for writers in groups if writers)
    scale = max((rare - common) / (z_rare - z_common), least)
    return Tail(round(float(rare - scale * z_rare), 5), round(float(scale), 5))


def _reached(writers: list[Floats], shares: tuple[float, float]) -> Floats:
    """Upper confidence bounds on the likeness that each share reaches, by resampling writers."""
    values = np.concatenate(writers)
    best_first = np.argsort(-values)
    owners = np.repeat(np.arange(len(writers)), list(map(len, writers)))[best_first]
    picks = np.random.default_rng(0).multinomial(
        len(writers), np.full(len(writers), 1 / len(writers)), _RESAMPLINGS
    )
    passed = (np.cumsum(times_picked[owners]) for times_picked in picks)
    reached = [values[best_first[np.searchsorted(row, row[-1] * np.array(shares))]] for row in passed]
    return np.quantile(reached, CONFIDENCE, axis=0)
