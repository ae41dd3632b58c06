"""Whether a set of takes makes a sound template."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import NoReturn

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import EnrolmentError, SampleError, UsageError
from airsig_sdk.matching import MAX_REFERENCES
from airsig_sdk.policy.complexity import MIN_TURNS, turns
from airsig_sdk.policy.quality import judge
from airsig_sdk.preprocessing import Preprocessed, preprocess
from airsig_sdk.replay.check import Probe
from airsig_sdk.results import Flaw
from airsig_sdk.sample import Sample

MIN_TAKES = 3
WANTED_TAKES = 5  # when enrolling take by take
# The score that 1% of random impostors reach. Real takes are mostly above 30.
MIN_AGREEMENT = 20.0


def checked_takes(takes: Sequence[Sample]) -> list[Preprocessed]:
    """Refuse a wrong number of takes, a poor one, one from another sensor, and one given twice."""
    if len(takes) < MIN_TAKES:
        raise UsageError(f"too few takes: enrolment needs at least {MIN_TAKES}, and got {len(takes)}")
    if len(takes) > MAX_REFERENCES:
        raise UsageError(f"too many takes: the limit is {MAX_REFERENCES}")
    checked = [checked_take(number, take) for number, take in enumerate(takes, 1)]
    check_layouts(takes)
    probes = [Probe(take) for take in checked]
    for count in range(2, len(probes) + 1):
        check_last_is_new(probes[:count])
    return checked


def check_agreement(scores: Sequence[float]) -> None:
    """Refuse the take that is least like the others, if it is too unlike them."""
    worst = min(scores)
    if worst < MIN_AGREEMENT:
        why = "it disagrees with the other takes: write the same signature each time"
        _refuse(scores.index(worst) + 1, Flaw.DISAGREES, why)


def checked_take(number: int, sample: Sample) -> Preprocessed:
    """Preprocess a take, and refuse it if it is poor or too simple."""
    try:
        take = preprocess(sample)
    except SampleError as error:
        raise SampleError(f"take {number} is refused: {error}") from None
    if flaw := (quality := judge(take)).flaw:
        _refuse(number, flaw, quality.message)
    if turns(take) < MIN_TURNS:
        why = "it is too simple, so anyone could copy it: write your name, or at least three or four letters"
        _refuse(number, Flaw.TOO_SIMPLE, why)
    return take


def check_layouts(takes: Sequence[Sample]) -> None:
    """Refuse a take from another sensor: a template of what all share is weaker than its owner believes."""
    [(usual, _)] = Counter(take.layout for take in takes).most_common(1)
    for number, take in enumerate(takes, 1):
        if take.layout != usual:
            why = f"it is {take.layout} where others are {usual}: record every take the same way"
            _refuse(number, Flaw.OTHER_LAYOUT, why)


def check_last_is_new(probes: Sequence[Probe]) -> None:
    """Refuse the last take if it is a copy of an earlier one."""
    *fingerprints, _ = (probe.fingerprint for probe in probes)
    if probes[-1].is_copy_of(fingerprints):
        earlier = 1 + int(np.argmin([probes[-1].distance_to([fingerprint]) for fingerprint in fingerprints]))
        _refuse(
            len(probes), Flaw.DUPLICATE, f"it is a duplicate of take {earlier}: sign afresh for each take"
        )


def most_alike(distances: Floats) -> list[int]:
    """The indices of the `WANTED_TAKES` takes that lie closest together, of which the last take is one."""
    last = len(distances) - 1
    groups = ([*others, last] for others in combinations(range(last), WANTED_TAKES - 1))
    return min(groups, key=lambda group: distances[np.ix_(group, group)].sum())


def _refuse(take: int, flaw: Flaw, why: str) -> NoReturn:
    raise EnrolmentError(f"take {take} is refused: {why}", take, flaw)
