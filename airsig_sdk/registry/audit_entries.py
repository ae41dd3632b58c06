"""The audit trail's entries as the store keeps them: an action and, for a decision, its reason."""

from datetime import UTC, datetime

from airsig_sdk.reports import Action, AuditEntry
from airsig_sdk.results import Reason
from enrolment_db import Store


def entry(action: Action, reason: Reason | None = None) -> bytes:
    return f"{action} {reason or ''}".encode()


def read_trail(
    store: Store,
    user: str | None,
    *,
    since: float | None = None,
    before: int | None = None,
    limit: int | None = None,
) -> list[AuditEntry]:
    entries = []
    for stored in store.audit(user, since=since, before=before, limit=limit):
        action, _, reason = stored.data.decode().partition(" ")
        time = datetime.fromtimestamp(stored.time, UTC)
        why = Reason(reason) if reason else None
        entries.append(AuditEntry(time, Action(action), stored.user, why, stored.number))
    return entries
