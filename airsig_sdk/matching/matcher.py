"""A scorer with a threshold: it compares a probe with a template, and has no store and no state."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from itertools import islice
from os import PathLike

import numpy as np

from airsig_sdk.errors import SampleError, UsageError
from airsig_sdk.matching.alignment import Frames
from airsig_sdk.matching.calibration import CALIBRATION_FILE, SECURITY_LEVELS, Calibration
from airsig_sdk.matching.scorer import Scorer
from airsig_sdk.matching.similarity import Distances
from airsig_sdk.matching.template import MAX_REFERENCES, Template, shared_layout
from airsig_sdk.matching.verifier import Verifier, model_folder
from airsig_sdk.preprocessing import Preprocessed, preprocess
from airsig_sdk.results import Match
from airsig_sdk.sample import Sample, require_sample

Model = str | PathLike[str] | Scorer
Security = str | float

# Below this, over one stranger in a hundred gets in. A share such as 0.5 is not taken for a score.
LEAST_THRESHOLD, MOST_THRESHOLD = 20, 200


class Matcher:
    """`model` is a shipped model's name, a trained one's folder, or a `Scorer`.

    `security` is one of `SECURITY_LEVELS`, or the least score to accept. `calibration` is a file made from
    your own recordings.
    """

    def __init__(
        self,
        *,
        model: Model = "default",
        security: Security = "standard",
        calibration: str | PathLike[str] | None = None,
    ) -> None:
        self.threshold = threshold_of(security)
        self.scorer = load_scorer(model, calibration)
        if self.scorer.calibration is None:
            raise UsageError("this scorer has no threshold: give a calibration= fitted to your recordings")
        self.calibration = self.scorer.calibration
        self.version = self.scorer.version

    def template(self, samples: Iterable[Sample]) -> Template:
        """From one or more samples of one kind, on the channels that they all have."""
        given = samples if isinstance(samples, Iterable) else [samples]
        takes = tuple(map(require_sample, islice(given, MAX_REFERENCES + 1)))
        if not 1 <= len(takes) <= MAX_REFERENCES:
            raise UsageError(f"a template needs between 1 and {MAX_REFERENCES} samples")
        if len({take.modality for take in takes}) > 1:
            raise SampleError("a template's samples must be of one kind: all in the air, or all on a pad")
        layout = shared_layout(takes)
        return self.template_of([preprocess(take, layout) for take in takes])

    def template_of(self, takes: Sequence[Preprocessed]) -> Template:
        """`template`, for takes that are already preprocessed in one layout."""
        template = self.scorer.template(takes[0].layout, [self.scorer.encode(take) for take in takes])
        return replace(template, takes=tuple(takes))

    def match(self, template: Template, sample: Sample) -> Match:
        """A sample that lacks a channel of the template is scored on the rest, and never accepted."""
        if not isinstance(template, Template):
            raise UsageError(f"expected a template from Matcher.template, not {type(template).__name__}")
        if require_sample(sample).layout.covers(template.layout):
            return self.compare(template, self.scorer.encode(preprocess(sample, template.layout)))
        if sample.modality is not template.layout.modality or not template.takes:
            preprocess(sample)  # a malformed sample is an error all the same
            return Match(0.0, False)
        layout = template.layout & sample.layout
        reduced = self.template_of([take.in_layout(layout) for take in template.takes])
        return Match(self.match(reduced, sample).score, False)

    def compare(self, template: Template, probe: Frames) -> Match:
        """`match`, for a probe that is already encoded in the template's layout."""
        return self.decide(template, self.scorer.distances(template.references, [probe]))

    def decide(self, template: Template, distances: Distances) -> Match:
        """`compare`, for one probe whose distances from the references are already measured."""
        score = float(self.scorer.scores(template, distances)[0])
        return Match(score, score >= self.threshold)

    def agreement(self, template: Template) -> list[float]:
        """Score each reference against the half of the others that are least like it.

        That half, so that two signers cannot vouch for each other in pairs. The spread is capped so that
        inconsistent takes cannot widen their own tolerance.
        """
        rule, scores = self.scorer.tolerance(template.layout), []
        capped = replace(rule, most_spread=rule.typical_spread)
        for take, distances in zip(template.references, template.distances, strict=True):
            half = self.scorer.subset(template, np.argsort(distances)[len(distances) // 2 :])
            half = replace(half, tolerance=capped.of(half.references, half.distances, half.travel))
            scores.append(self.compare(half, take).score)
        return scores


def threshold_of(security: Security) -> float:
    """The least score that is accepted at a security level, which is a name or that score itself."""
    if isinstance(security, str) and security in SECURITY_LEVELS:
        return SECURITY_LEVELS[security]
    if isinstance(security, str) and security.replace(".", "", 1).isdecimal():
        return threshold_of(float(security))
    if isinstance(security, int | float) and LEAST_THRESHOLD <= security <= MOST_THRESHOLD:
        return float(security)
    raise UsageError(
        f"security must be one of {', '.join(SECURITY_LEVELS)}, "
        f"or a score from {LEAST_THRESHOLD} to {MOST_THRESHOLD}, not {security!r}"
    )


def load_scorer(model: Model, calibration: str | PathLike[str] | None = None) -> Scorer:
    """The model's scorer, with the curves of the file `calibration` in place of its own where it has some."""
    if isinstance(model, Scorer):
        scorer = copy(model)
    else:
        scorer = Verifier(folder := model_folder(model))
        scorer.calibration = _calibration_of(scorer, folder / CALIBRATION_FILE)
    if calibration is not None:
        own = scorer.calibration or Calibration(scorer.version, {})
        scorer.calibration = own.updated(_calibration_of(scorer, calibration))
    return scorer


def _calibration_of(scorer: Scorer, path: str | PathLike[str]) -> Calibration:
    calibration = Calibration.read(path)
    if calibration.model != scorer.version:
        raise UsageError(f"{path} was made for another model or release: calibrate again with this one")
    return calibration
