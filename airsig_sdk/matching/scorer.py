"""The interface through which the store and the evaluation score signatures."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from hashlib import sha256
from itertools import accumulate, combinations

import numpy as np

from airsig_sdk import preprocessing
from airsig_sdk.arrays import Floats
from airsig_sdk.errors import UsageError
from airsig_sdk.layout import Layout
from airsig_sdk.matching import alignment
from airsig_sdk.matching.alignment import Frames
from airsig_sdk.matching.calibration import Calibration
from airsig_sdk.matching.similarity import Distances, Tolerance, similarity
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
        name = self.name or type(self).__qualname__
        return sha256(f"{name} {preprocessing.VERSION}".encode()).hexdigest()[:16]

    @abstractmethod
    def encode(self, take: Preprocessed) -> Frames:
        """The take's features, as a float32 array of shape (features, moments)."""

    def distance(self, probe: Frames, reference: Frames) -> float | Frames:
        """0 or more: one number, or what each part of the probe adds. By default, dynamic time warping."""
        return alignment.costs(probe, reference)

    def tolerance(self, layout: Layout) -> Tolerance:
        return Tolerance()

    def embed(self, encodings: Sequence[Frames]) -> Frames:
        """One vector of a fixed length for one or more takes of a signature, to shortlist users by."""
        return np.sum([pooled(frames) for frames in encodings], axis=0)

    def template(self, layout: Layout, references: Sequence[Frames], apart: Floats | None = None) -> Template:
        """`apart` is `mutual_distances(references)`, if the caller has them already."""
        apart = self.mutual_distances(references) if apart is None else apart
        tolerance = self.tolerance(layout).of(references, apart)
        return Template(self.version, layout, tuple(references), apart, tolerance)

    def mutual_distances(self, references: Sequence[Frames]) -> Floats:
        """A symmetric matrix, with each pair measured once."""
        apart = np.zeros((len(references), len(references)))
        for earlier, later in combinations(range(len(references)), 2):
            distance = np.sum(self.distance(references[later], references[earlier]), dtype=np.float64)
            apart[earlier, later] = apart[later, earlier] = distance
        return apart

    def distances(self, references: Sequence[Frames], probes: Sequence[Frames]) -> Distances:
        blocks = [
            np.array([self.distance(probe, one) for one in references], np.float64).reshape(
                len(references), -1
            )
            for probe in probes
        ]
        *starts, _ = accumulate((block.shape[1] for block in blocks), initial=0)
        return Distances(np.hstack([np.empty((len(references), 0)), *blocks]), np.array(starts, np.intp))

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


def pooled(frames: Frames) -> Frames:
    """Each feature's slowest cosine waves over the signature: a fixed length, whatever the duration."""
    moments = frames.shape[1]
    phase = (np.arange(moments, dtype=np.float32) + 0.5) * (np.pi / moments)
    waves = np.cos(np.outer(phase, np.arange(POOLED_WAVES, dtype=np.float32)))
    return (frames @ waves).ravel() / moments
