"""The protocol that users live: enrolment, log-ins in the order written, then forgers with five tries each.

Every attempt goes through `AirSig` and a temporary store, so the quality rules, the replay check, the
lockout and the template's updates all take part.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from secrets import token_bytes
from tempfile import TemporaryDirectory

import numpy as np

from airsig_sdk.errors import EnrolmentError
from airsig_sdk.evaluation.intervals import Rate, share
from airsig_sdk.evaluation.protocol import Protocol
from airsig_sdk.evaluation.writers import Writer, by_person
from airsig_sdk.layout import Layout
from airsig_sdk.matching import Scorer
from airsig_sdk.policy.enrolment import WANTED_TAKES
from airsig_sdk.policy.lockout import FAILURES_TO_LOCK
from airsig_sdk.sample import Sample
from airsig_sdk.sdk import AirSig

MAX_FORGERIES = 40  # for each writer, spread evenly over all of theirs


@dataclass(frozen=True)
class LogIns:
    """A rate is None where nothing was tried. Writers who were refused at enrolment make no attempts."""

    writers: int
    owner_attempts: int
    forgeries: int
    refused_at_enrolment: Rate | None
    owners_rejected: Rate | None
    rejected_by_sitting: dict[int, Rate]
    locked_out: Rate | None
    forgeries_accepted: Rate | None
    forger_in_within_five_tries: Rate | None


@dataclass(frozen=True)
class _Outcome:
    """Of one writer who was enrolled. `rejected` has the sitting and the result of each attempt."""

    rejected: list[tuple[int, bool]]
    locked_out: bool
    forged: list[bool]


def try_log_ins(
    writers: Sequence[Writer], scorers: Sequence[Scorer], layout: Layout, protocol: Protocol, threshold: float
) -> LogIns | None:
    """`scorers` has one for each writer. None if no writer has takes to spare after enrolling."""
    outcomes: list[tuple[Writer, _Outcome | None]] = []
    for scorer in dict.fromkeys(scorers):
        with TemporaryDirectory() as folder:
            store = Path(folder, "store.db"), token_bytes(32)
            with (
                AirSig(*store, model=scorer, security=threshold) as sdk,
                AirSig(*store, model=scorer, security=threshold, adapt=False) as frozen,
            ):
                outcomes += [
                    (writer, _try(sdk, frozen, str(number), writer.reduced_to(layout), protocol))
                    for number, writer in enumerate(writers)
                    if scorers[number] is scorer and _attempts(writer, protocol)
                ]
    return _summary(outcomes) if outcomes else None


def within_tries(accepted: Sequence[bool], tries: int = FAILURES_TO_LOCK) -> float:
    """The chance that a forger who tries any `tries` of these forgeries gets in."""
    return 1 - math.comb(len(accepted) - sum(accepted), tries) / math.comb(len(accepted), tries)


def _attempts(writer: Writer, protocol: Protocol) -> range:
    first = (writer.first_day or len(writer.genuine)) if protocol.later_day else 0
    return range(max(first, WANTED_TAKES), len(writer.genuine))


def _try(sdk: AirSig, frozen: AirSig, name: str, writer: Writer, protocol: Protocol) -> _Outcome | None:
    """Forgers go through `frozen`, so that each meets the template as its owner left it."""
    try:
        sdk.enrol(name, writer.genuine[:WANTED_TAKES])
    except EnrolmentError:
        return None

    def attempt(door: AirSig, take: Sample) -> tuple[bool, bool]:
        result = door.verify(protocol.probe(take), name)
        if result.retry_after:
            door.unlock(name)  # as if the wait had passed
        return result.accepted, result.retry_after > 0

    own = {number: attempt(sdk, writer.genuine[number]) for number in _attempts(writer, protocol)}
    stride = math.ceil(len(writer.forgeries) / MAX_FORGERIES) or 1
    return _Outcome(
        [(writer.sitting(number), not accepted) for number, (accepted, _) in own.items()],
        any(locked for _, locked in own.values()),
        [attempt(frozen, take)[0] for take in writer.forgeries[::stride]],
    )


def _summary(outcomes: list[tuple[Writer, _Outcome | None]]) -> LogIns:
    enrolled = [(writer, outcome) for writer, outcome in outcomes if outcome]
    sittings = sorted({sitting for _, outcome in enrolled for sitting, _ in outcome.rejected})

    def rejected(*wanted: int) -> Rate | None:
        return _rate([(writer, [no for at, no in one.rejected if at in wanted]) for writer, one in enrolled])

    return LogIns(
        writers=len(outcomes),
        owner_attempts=sum(len(one.rejected) for _, one in enrolled),
        forgeries=sum(len(one.forged) for _, one in enrolled),
        refused_at_enrolment=_rate([(writer, [one is None]) for writer, one in outcomes]),
        owners_rejected=rejected(*sittings),
        rejected_by_sitting={at: rate for at in sittings if len(sittings) > 1 and (rate := rejected(at))},
        locked_out=_rate([(writer, [one.locked_out]) for writer, one in enrolled]),
        forgeries_accepted=_rate([(writer, one.forged) for writer, one in enrolled]),
        forger_in_within_five_tries=_rate(
            [
                (writer, [within_tries(one.forged)])
                for writer, one in enrolled
                if len(one.forged) >= FAILURES_TO_LOCK
            ]
        ),
    )


def _rate(values: Sequence[tuple[Writer, Sequence[float]]]) -> Rate | None:
    people = by_person((writer, np.array(own, np.float64)) for writer, own in values)
    return share(people, count) if (count := sum(map(len, people))) else None
