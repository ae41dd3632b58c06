"""What is stored of a user, in the terms that an operator reads."""

import time
from datetime import UTC, datetime

from airsig_sdk.registry.attempt_log import AttemptLog
from airsig_sdk.registry.record import decode_takes
from airsig_sdk.registry.stored_template import layout_of
from airsig_sdk.reports import Origin, TakeInfo, TemplateInfo, UserInfo
from airsig_sdk.sample import Sample
from enrolment_db import UserData, WholeRecord


def describe_user(data: UserData) -> UserInfo:
    now = time.time()
    log = AttemptLog.read(data.state, now)
    templates = tuple(
        TemplateInfo(layout_of(whole.parts.summary), tuple(info for _, info in takes_of(whole)))
        for _, whole in sorted(data.records.items())
    )
    failures = log.failures
    return UserInfo(
        data.user,
        templates,
        _date(log.last_success),
        failures.in_a_row,
        failures.wait(now),
        tuple(log.scores),
    )


def takes_of(whole: WholeRecord) -> list[tuple[Sample, TakeInfo]]:
    """The enrolled takes, then the added ones."""
    groups = [(whole.parts.source, whole.enrolled_at, Origin.ENROLLED)]
    groups += [(take.data, take.time, Origin(take.origin)) for take in whole.added_takes]
    return [(take, TakeInfo(_date(at), origin)) for data, at, origin in groups for take in decode_takes(data)]


def _date(seconds: float | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)
