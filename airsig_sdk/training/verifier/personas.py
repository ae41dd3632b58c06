"""Makes new writers out of the few that exist, by changing all of one writer's takes alike."""

import numpy as np
from numpy.random import Generator

from airsig_sdk.evaluation.disturbance import rotation
from airsig_sdk.sample import Sample
from airsig_sdk.simulation.sensors import in_space


class Persona:
    """Mirrored, sheared, bent, slowed, perhaps reversed, with another grip and another sensor."""

    def __init__(self, rng: Generator) -> None:
        self._rng = rng
        self._shape = (np.eye(2) + rng.normal(0, [[0.15, 0.15], [0.09, 0.15]])) * rng.choice([-1, 1], (2, 1))
        self._waves, self._phases = rng.normal(0, 1.2, (2, 2)), rng.uniform(0, 2 * np.pi, 2)
        self._bend = rng.normal(0, 0.15, (2, 2))
        # Some sensors make everyone far faster or slower.
        self._slowness = np.clip(rng.lognormal(0, rng.choice([0.2, 0.7], p=[0.7, 0.3])), 0.35, 2.5)
        self._firmness = rng.lognormal(0, 0.3)
        self._grip = rotation(rng.normal(0, 0.2, 3))
        self._way = rng.choice([-1, 1], p=[0.25, 0.75])
        self._rows = slice(None, None, self._way * rng.choice([1, 2], p=[0.8, 0.2]))

    def write(self, sample: Sample, slowness: float = 1.0) -> Sample:
        """This take in the persona's hand, with a little variation of its own."""
        rng, rows = self._rng, self._rows
        seen = sample.tip[sample.seen]
        tip, radius = sample.tip[rows] - seen.mean(axis=0), np.sqrt(seen.var(axis=0).sum())
        bent = tip[:, :2] + radius * np.sin(tip[:, :2] @ self._waves / radius + self._phases) @ self._bend
        tip[:, :2] = bent @ (self._shape @ (np.eye(2) + rng.normal(0, 0.05, (2, 2)))).T
        tail = t = pressure = None
        if sample.tail is not None:
            grip = self._grip @ rotation(rng.normal(0, 0.07, 3))
            tail = in_space(tip) + (sample.tail - in_space(sample.tip))[rows] @ grip.T
        if sample.t is not None:
            t = sample.t[rows] * (self._way * self._slowness * slowness * rng.lognormal(0, 0.05))
        if sample.pressure is not None:
            pressure = np.abs(sample.pressure[rows]) ** self._firmness
        return Sample(tip, tail, t, pressure, kind=sample.kind)
