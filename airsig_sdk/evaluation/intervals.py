"""Rates with 95% intervals. One person's attempts are not independent, so it is people who are resampled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, stdtrit

from airsig_sdk.arrays import Floats
from airsig_sdk.evaluation.metrics import error_curve

RESAMPLINGS = 1000
_THRESHOLDS = 1000
_TAIL = 0.025


@dataclass(frozen=True)
class Rate:
    """Fractions. One person cannot show how people differ, and so gets the interval 0 to 1."""

    value: float
    low: float
    high: float

    @property
    def complement(self) -> "Rate":
        return Rate(1 - self.value, 1 - self.high, 1 - self.low)

    def __str__(self) -> str:
        return f"{percent(self.value)}% ({percent(self.low)}-{percent(self.high)})"


def percent(share: float) -> str:
    return f"{100 * share:.{0 if share in (0, 1) else 3 if share < 0.001 else 2 if share < 0.1 else 1}f}"


def share(errors: Sequence[Floats | NDArray[np.bool_]], attempts: float) -> Rate:
    """The mean of all people's values, each person having an array. `attempts` is of one draw."""
    totals, sizes = np.array([(one.sum(), one.size) for one in errors if one.size], np.float64).T
    picks = _picks(len(sizes))
    return _rate(totals.sum() / sizes.sum(), picks @ totals / (picks @ sizes), len(sizes), attempts)


class Curves:
    """The error curve of people's scores, and the curves of resampled sets of those people."""

    def __init__(self, genuine: Sequence[Floats], impostor: Sequence[Floats], attempts: float) -> None:
        ranked = np.sort(np.concatenate(genuine))
        self.exact = error_curve(ranked, np.concatenate(impostor))
        self._people, self._attempts = sum(one.size > 0 for one in impostor), attempts
        # FNMR steps only at genuine scores: each of the lowest, and ever fewer of the rest.
        steps = ranked[np.geomspace(1, len(ranked), _THRESHOLDS).round().astype(int) - 1]
        thresholds = np.unique([-np.inf, *steps, *np.nextafter(steps, np.inf), np.inf])
        picks = _picks(len(genuine))
        rejected, turned_away = (
            picks @ np.array([np.searchsorted(np.sort(one), thresholds) for one in scores], np.float64)
            for scores in (genuine, impostor)
        )
        usable = (rejected[:, -1] > 0) & (turned_away[:, -1] > 0)
        self._fnmr = rejected[usable] / rejected[usable, -1:]
        self._fmr = 1 - turned_away[usable] / turned_away[usable, -1:]

    def rate(self, metric: Callable[[Floats, Floats], float]) -> Rate:
        resampled = np.array(list(map(metric, self._fmr, self._fnmr)))
        return _rate(metric(*self.exact), resampled, self._people, self._attempts)


def _picks(people: int) -> Floats:
    """How often each person is in each resampled set."""
    return (
        np.random.default_rng(0).multinomial(people, np.full(people, 1 / people), RESAMPLINGS).astype(float)
    )


def _rate(value: float, resampled: Floats, people: int, attempts: float) -> Rate:
    """The wider, at each end, of the resampled interval and the exact binomial one.

    Resampling alone is too narrow for a few people, and has no width when all attempts end alike.
    """
    if people < 2:
        return Rate(float(value), 0.0, 1.0)
    count = _independent_attempts(value, float(resampled.var()), people, attempts)
    hits, misses = value * count, (1 - value) * count
    low, high = np.quantile(resampled, [_TAIL, 1 - _TAIL])
    low = min(low, betaincinv(hits, misses + 1, _TAIL)) if hits > 0 else 0
    high = max(high, betaincinv(hits + 1, misses, 1 - _TAIL)) if misses > 0 else 1
    return Rate(float(value), float(low), float(high))


def _independent_attempts(value: float, variance: float, people: int, attempts: float) -> float:
    """How many independent attempts would tell as much, after Korn and Graubard (1998)."""
    variance *= people / (people - 1)
    spread = value * (1 - value)
    count = min(attempts, spread / variance) if spread > 0 and variance > 0 else attempts
    return count * (stdtrit(max(attempts, people) - 1, _TAIL) / stdtrit(people - 1, _TAIL)) ** 2
