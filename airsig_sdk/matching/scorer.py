"""The interface through which the store and the evaluation score signatures."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from itertools import accumulate, combinations

import numpy as np
from numpy.typing import NDArray

from airsig_sdk import preprocessing
from airsig_sdk.arrays import Floats
from airsig_sdk.errors import UsageError
from airsig_sdk.layout import Layout
from airsig_sdk.matching import alignment
from airsig_sdk.matching.alignment import Frames
from airsig_sdk.matching.calibration import Calibration
from airsig_sdk.matching.similarity import Distances, Tolerance, similarity, travel_of
from airsig_sdk.matching.template import Template
from airsig_sdk.preprocessing import Preprocessed

POOLED_WAVES = 12


class Scorer(ABC):
    """A subclass gives `encode`, and may replace `distance`, `tolerance` and `embed`.

    `name` must change whenever its features or distances do, so that stored templates are made anew.
    """

    name: str = ""
    calibration: Calibration | None = None

    @property
    def version(self) -> str:
        """Covers the scorer and the preprocessing. Templates and calibrations carry it."""
        return _digest(self.name or type(self).__qualname__, preprocessing.VERSION)

    @abstractmethod
    def encode(self, take: Preprocessed) -> Frames:
        """The take's features, as a float32 array of shape (features, moments)."""

    def distance(self, probe: Frames, reference: Frames) -> float | Frames:
        """One number, 0 or more; or two rows, as `alignment.parts` gives by dynamic time warping."""
        return alignment.parts(probe, reference)

    def tolerance(self, layout: Layout) -> Tolerance:
        return Tolerance()

    def embed(self, encodings: Sequence[Frames]) -> Frames:
        """One vector of a fixed length for one or more takes of a signature, to shortlist users by."""
        return np.sum([pooled(frames) for frames in encodings], axis=0)

    def template(self, layout: Layout, references: Sequence[Frames]) -> Template:
        apart = np.zeros((len(references), len(references)))
        for earlier, later in combinations(range(len(references)), 2):
            distance = alignment.whole(self._parts(references[later], references[earlier]))
            apart[earlier, later] = apart[later, earlier] = distance
        return self._template(layout, references, apart, np.array([*map(travel_of, references)]))

    def subset(self, template: Template, rows: Sequence[int] | NDArray[np.intp]) -> Template:
        """The template of some of its references, with nothing measured again."""
        references, apart = [template.references[row] for row in rows], template.distances.take(rows, 0)
        return self._template(template.layout, references, apart.take(rows, 1), template.travel.take(rows))

    def extended(self, template: Template, features: Frames, distances: Floats) -> Template:
        """With one more reference, given its distances from the others."""
        apart = np.zeros((len(distances) + 1, len(distances) + 1))
        apart[:-1, :-1], apart[-1, :-1], apart[:-1, -1] = template.distances, distances, distances
        travel = np.array([*template.travel.tolist(), travel_of(features)])
        return self._template(template.layout, [*template.references, features], apart, travel)

    def distances(self, references: Sequence[Frames], probes: Sequence[Frames]) -> Distances:
        blocks = [np.array([self._parts(probe, one) for one in references]) for probe in probes]
        starts = np.array([*accumulate((block.shape[2] for block in blocks), initial=0)], np.intp)
        joined = np.concatenate([np.empty((len(references), 2, 0)), *blocks], axis=2, dtype=np.float64)
        return Distances(joined[:, 0], joined[:, 1], starts)

    def similarity(self, template: Template, distances: Distances) -> Floats:
        """For each probe, given its distances from the template's references."""
        if template.version != self.version:
            raise UsageError("the template was made by another model or release: make it anew from its takes")
        return similarity(distances, template.tolerance)

    def scores(self, template: Template, distances: Distances) -> Floats:
        """The similarities as calibrated scores; or as they are, if there is no calibration."""
        alike = self.similarity(template, distances)
        if self.calibration is None:
            return alike
        return self.calibration.impostors(template.layout, len(template.references)).score(alike)

    def _template(
        self, layout: Layout, references: Sequence[Frames], apart: Floats, travel: Floats
    ) -> Template:
        tolerance = self.tolerance(layout).of(references, apart, travel)
        return Template(self.version, layout, tuple(references), apart, travel, tolerance)

    def _parts(self, probe: Frames, reference: Frames) -> Frames:
        found = np.asarray(self.distance(probe, reference))
        return found if found.ndim else np.array([[found], [1.0]])


@cache
def _digest(*names: str) -> str:
    return sha256(" ".join(names).encode()).hexdigest()[:16]


def pooled(frames: Frames) -> Frames:
    """Each feature's slowest cosine waves over the signature: a fixed length, whatever the duration."""
    moments = frames.shape[1]
    phase = (np.arange(moments, dtype=np.float32) + 0.5) * (np.pi / moments)
    waves = np.cos(np.outer(phase, np.arange(POOLED_WAVES, dtype=np.float32)))
    return (frames @ waves).ravel() / moments
