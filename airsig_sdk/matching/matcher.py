"""Compares a probe with a template. It has no store and no state."""

from collections.abc import Iterable, Sequence
from itertools import islice
from os import PathLike

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import SampleError, UsageError
from airsig_sdk.matching.alignment import Frames, distance, mutual_distances
from airsig_sdk.matching.calibration import CALIBRATION_FILE, SECURITY_LEVELS, Calibration
from airsig_sdk.matching.encoder import Encoder, model_folder
from airsig_sdk.matching.likeness import TYPICAL_SPREAD, leeways, likeness, spread_among
from airsig_sdk.matching.template import MAX_REFERENCES, Template, shared_layout
from airsig_sdk.matching.track import check_usable
from airsig_sdk.results import Match
from airsig_sdk.sample import Layout, Sample, require_sample


class Matcher:
    """`model` is a shipped model's name or a trained one's folder, and `security` one of `SECURITY_LEVELS`.

    `calibration` is a file made from your own recordings.
    """

    def __init__(
        self,
        *,
        model: str | PathLike[str] = "default",
        security: str = "standard",
        calibration: str | PathLike[str] | None = None,
    ) -> None:
        if not isinstance(security, str) or security not in SECURITY_LEVELS:
            raise UsageError(f"security must be one of {', '.join(SECURITY_LEVELS)}, not {security!r}")
        folder = model_folder(model)
        self.threshold = SECURITY_LEVELS[security]
        self.encoder = Encoder(folder)
        self.version = self.encoder.version
        self.calibration = self._read_calibration(folder / CALIBRATION_FILE)
        if calibration is not None:
            self.calibration = self.calibration.updated(self._read_calibration(calibration))

    def template(self, samples: Iterable[Sample]) -> Template:
        """From one or more samples of one kind, on the channels that they all have."""
        given = samples if isinstance(samples, Iterable) else [samples]
        takes = tuple(map(require_sample, islice(given, MAX_REFERENCES + 1)))
        if not 1 <= len(takes) <= MAX_REFERENCES:
            raise UsageError(f"a template needs between 1 and {MAX_REFERENCES} samples")
        if len({take.kind for take in takes}) > 1:
            raise SampleError("a template's samples must be of one kind: all in the air, or all on a pad")
        return self._template(takes, shared_layout(takes))

    def match(self, template: Template, sample: Sample) -> Match:
        """A sample that lacks a channel of the template is scored on the rest, and never accepted."""
        if not isinstance(template, Template):
            raise UsageError(f"expected a template from Matcher.template, not {type(template).__name__}")
        if require_sample(sample).layout.covers(template.layout):
            return self.compare(template, self.encoder.encode(sample, template.layout))
        if sample.kind is not template.layout.kind or not template.samples:
            check_usable(sample)
            return Match(0.0, False)
        reduced = self._template(template.samples, template.layout & sample.layout)
        return Match(self.match(reduced, sample).score, False)

    def compare(self, template: Template, probe: Frames) -> Match:
        """`match`, for a probe that is already encoded in the template's layout."""
        distances = [distance(probe, reference) for reference in template.references]
        score = self._score(template.layout, distances, template.spread)
        return Match(score, score >= self.threshold)

    def agreement(self, template: Template) -> list[float]:
        """Each reference's score against the half least like it, so that two signers cannot vouch in pairs.

        Their spread is capped, or takes that all differ would excuse each other.
        """
        apart, scores = mutual_distances(template.references), []
        room = leeways(template.references, template.layout)
        for distances in apart:
            others = np.argsort(distances)[len(apart) // 2 :]
            width = spread_among(apart[others][:, others], room[others], most=TYPICAL_SPREAD)
            scores.append(self._score(template.layout, distances[others], width))
        return scores

    def _template(self, samples: tuple[Sample, ...], layout: Layout) -> Template:
        references = tuple(self.encoder.encode(sample, layout) for sample in samples)
        width = spread_among(mutual_distances(references), leeways(references, layout))
        return Template(samples, layout, references, width)

    def _score(self, layout: Layout, distances: Sequence[float] | Floats, spread: float) -> float:
        return self.calibration.impostors(layout, len(distances)).score(float(likeness(distances, spread)))

    def _read_calibration(self, path: str | PathLike[str]) -> Calibration:
        calibration = Calibration.read(path)
        if calibration.model != self.version:
            raise UsageError(f"{path} was made for another model: calibrate again with this one")
        return calibration
