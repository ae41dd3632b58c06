"""Similarity as a score with a stated meaning.

A score of s or more is reached by at most 10^(-s/10) of random impostors, and by at most 500 times that
share of skilled forgeries.
"""

from __future__ import annotations

import json
import math
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from airsig_sdk.errors import FormatError, UsageError
from airsig_sdk.files import read_small_text, replace_file
from airsig_sdk.layout import Layout
from airsig_sdk.matching.similarity import CALIBRATED_REFERENCES

CALIBRATION_FILE = "calibration.json"
SKILLED_ADVANTAGE = 500
_SKILLED_POINTS = 10 * math.log10(SKILLED_ADVANTAGE)
# In similarity, for each e-fold of references. The shipped curves rise by no more.
_RISE_WITH_REFERENCES = 0.12
# The least score that is accepted. `standard` is 0.01% of random impostors and 5% of skilled forgeries.
SECURITY_LEVELS = {"convenient": 35.0, "standard": 40.0, "high": 47.0, "highest": 54.0}


class Tail(NamedTuple):
    """A logistic curve for the share of impostors who reach a similarity, fitted to their upper tail."""

    centre: float
    scale: float

    def rarity(self, similarity: Any) -> Any:
        """Minus ten times the decimal log of that share."""
        return 10 / math.log(10) * np.logaddexp(0.0, (similarity - self.centre) / self.scale)

    def reaching(self, rarity: float) -> float:
        """The similarity of that rarity: the inverse of `rarity`."""
        return self.centre + self.scale * math.log(max(10 ** (rarity / 10) - 1, 1e-300))


class Impostors(NamedTuple):
    random: Tail
    skilled: Tail

    def score(self, similarity: Any) -> Any:
        """The lower of the two readings, so that both limits hold."""
        return np.minimum(self.random.rarity(similarity), _SKILLED_POINTS + self.skilled.rarity(similarity))

    def reaching(self, score: float) -> float:
        """The least similarity that gets this score."""
        return max(self.random.reaching(score), self.skilled.reaching(score - _SKILLED_POINTS))


@dataclass(frozen=True)
class Calibration:
    """`curves[layout][references]`, for the model whose version is `model`."""

    model: str
    curves: dict[str, dict[int, Impostors]]

    def impostors(self, layout: Layout, references: int) -> Impostors:
        """More references raise every similarity, so a count that lacks curves gets cautious ones."""
        if (by_count := self.curves.get(str(layout))) is None:
            raise UsageError(f"the model is not calibrated for samples of layout {layout}")
        if (count := min(references, CALIBRATED_REFERENCES)) in by_count:
            return by_count[count]
        if count < (most := max(by_count)):
            return by_count[min(more for more in by_count if more > count)]
        rise = _RISE_WITH_REFERENCES * math.log(count / most)
        return Impostors(*(Tail(tail.centre + rise, tail.scale) for tail in by_count[most]))

    def updated(self, other: Calibration) -> Calibration:
        """With the curves of `other` for the layouts that it has."""
        return Calibration(self.model, self.curves | other.curves)

    def write(self, path: str | PathLike[str]) -> None:
        replace_file(path, json.dumps({"model": self.model, "curves": self.curves}).encode() + b"\n")

    @classmethod
    def read(cls, path: str | PathLike[str]) -> Calibration:
        try:
            data = json.loads(read_small_text(Path(path)), parse_int=float)
            curves = {name: _curves(name, by_count) for name, by_count in data["curves"].items()}
            return cls(data["model"], curves)
        except OSError as error:
            raise FormatError(f"{path}: {error.strerror}") from None
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise FormatError(f"{path}: not a calibration of scores ({cause})") from None


def _curves(layout: str, by_count: dict[str, list[list[float]]]) -> dict[int, Impostors]:
    # Curves under a misspelt name would be passed over, and the shipped ones used in their place.
    Layout.parse(layout)
    curves = {int(count): Impostors(*map(_tail, tails)) for count, tails in by_count.items()}
    if min(curves, default=0) < 1:
        raise ValueError(f"{layout} needs curves, each for one reference or more")
    return curves


def _tail(numbers: list[float]) -> Tail:
    if [type(number) for number in numbers] != [float, float]:
        raise ValueError("a curve is two numbers")
    tail = Tail(*numbers)
    if not (math.isfinite(tail.centre) and 0 < tail.scale < math.inf):
        raise ValueError("a curve needs a finite centre and a positive scale")
    return tail
