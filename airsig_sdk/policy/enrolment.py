"""Whether a set of takes makes a sound template."""

from collections import Counter
from collections.abc import Sequence
from typing import NoReturn

from airsig_sdk.errors import EnrolmentError, SampleError, UsageError
from airsig_sdk.matching import MAX_REFERENCES
from airsig_sdk.policy.quality import judge
from airsig_sdk.preprocessing import Preprocessed, preprocess
from airsig_sdk.replay.check import Probe
from airsig_sdk.results import Flaw
from airsig_sdk.sample import Sample

MIN_TAKES = 3
# The score that 1% of random impostors reach. Real takes are mostly above 30.
MIN_AGREEMENT = 20.0


def checked_takes(takes: Sequence[Sample]) -> list[Preprocessed]:
    """Refuse a wrong number of takes, a poor one, one from another sensor, and one given twice."""
    if len(takes) < MIN_TAKES:
        raise UsageError(f"too few takes: enrolment needs at least {MIN_TAKES}, and got {len(takes)}")
    if len(takes) > MAX_REFERENCES:
        raise UsageError(f"too many takes: the limit is {MAX_REFERENCES}")
    checked = [_checked(number, take) for number, take in enumerate(takes, 1)]
    _check_layouts(takes)
    _check_distinct(checked)
    return checked


def check_agreement(scores: Sequence[float]) -> None:
    """Refuse the take that is least like the others, if it is too unlike them."""
    worst = min(scores)
    if worst < MIN_AGREEMENT:
        why = "it disagrees with the other takes: write the same signature each time"
        _refuse(scores.index(worst) + 1, Flaw.DISAGREES, why)


def _checked(number: int, sample: Sample) -> Preprocessed:
    try:
        take = preprocess(sample)
    except SampleError as error:
        raise SampleError(f"take {number} is refused: {error}") from None
    if flaw := (quality := judge(take)).flaw:
        _refuse(number, flaw, quality.message)
    return take


def _check_layouts(takes: Sequence[Sample]) -> None:
    """A template made of what the takes share would be weaker than its owner believes."""
    [(usual, _)] = Counter(take.layout for take in takes).most_common(1)
    for number, take in enumerate(takes, 1):
        if take.layout != usual:
            why = f"it is {take.layout} where others are {usual}: record every take the same way"
            _refuse(number, Flaw.OTHER_LAYOUT, why)


def _check_distinct(takes: Sequence[Preprocessed]) -> None:
    probes = [Probe(take) for take in takes]
    traces = [probe.trace for probe in probes]
    for later, probe in enumerate(probes, 1):
        if probe.copies(traces[: later - 1]):
            earlier = min(range(1, later), key=lambda number: probe.misfit([traces[number - 1]]))
            _refuse(later, Flaw.DUPLICATE, f"it is a duplicate of take {earlier}: sign afresh for each take")


def _refuse(take: int, flaw: Flaw, why: str) -> NoReturn:
    raise EnrolmentError(f"take {take} is refused: {why}", take, flaw)
