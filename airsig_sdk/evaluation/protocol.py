"""Which takes are references, and which are tried against them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from airsig_sdk.errors import UsageError
from airsig_sdk.evaluation.disturbance import moved, resampled
from airsig_sdk.evaluation.writers import Writer
from airsig_sdk.matching import MAX_REFERENCES
from airsig_sdk.sample import Sample

MAX_DRAWS = 100
RATES_HZ = (10, 1000)
Numbers = NDArray[np.intp]


class Draws(NamedTuple):
    """Numbers of a writer's takes, with a row for each draw."""

    references: Numbers
    tests: Numbers


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """docs/evaluation.md explains each field."""

    references: Sequence[int] = (1, 3, 5)
    tests: int | None = None
    later_day: bool = False
    draws: int = 10
    seed: int = 0
    without: Sequence[str] = ()
    moved: bool = False
    rate_hz: float | None = None
    simulate_forgers: bool = False
    max_pairs: int = 1_000_000

    def __post_init__(self) -> None:
        limits = {
            "references": (self.references or [0], 1, MAX_REFERENCES),
            "draws": ([self.draws], 1, MAX_DRAWS),
            "tests": ([self.tests], 1, np.inf),
            "seed": ([self.seed], 0, np.inf),
            "the rate": ([self.rate_hz], *RATES_HZ),
            "max_pairs": ([self.max_pairs], 0, np.inf),
        }
        for name, (values, least, most) in limits.items():
            if not all(value is None or least <= value <= most for value in values):
                raise UsageError(
                    f"{name} must be at least {least}" + f" and at most {most}" * (most < np.inf)
                )

    def draw(self, writer: Writer, references: int) -> Draws | None:
        """Draw references and tests, or None if there are too few takes. Other writers have no effect."""
        takes = len(writer.genuine)
        pool = (writer.first_day or 0) if self.later_day else takes
        first_test = pool if self.later_day else references
        if pool < references or takes - first_test < (self.tests or 1):
            return None
        rng = np.random.default_rng([self.seed, crc32(ascii(writer.name).encode())])
        order = np.array(
            [[*rng.permutation(pool), *pool + rng.permutation(takes - pool)] for _ in range(self.draws)]
        )
        return Draws(np.sort(order[:, :references]), np.sort(order[:, first_test:][:, : self.tests]))

    def probe(self, take: Sample) -> Sample:
        """The take as it is tried: the same object, unless probes are moved or resampled."""
        if self.moved:
            take = moved(take, np.random.default_rng([self.seed, crc32(take.tip.tobytes())]))
        return resampled(take, self.rate_hz) if self.rate_hz else take

    def __str__(self) -> str:
        parts = [
            "first-day references against later takes" if self.later_day else "references from any sitting",
            f"{self.draws} draw{'s' * (self.draws > 1)}, seed {self.seed}",
            self.tests and f"{self.tests} tests a draw",
            self.moved and "probes moved",
            self.rate_hz and f"probes at {self.rate_hz:g} Hz",
            self.simulate_forgers and "simulated forgers",
        ]
        return ", ".join(str(part) for part in parts if part)
