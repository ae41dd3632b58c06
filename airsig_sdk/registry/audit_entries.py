"""The audit trail's entries as the store keeps them: an action and, for a decision, its reason."""

from datetime import UTC, datetime

from airsig_sdk.errors import UsageError
from airsig_sdk.results import Action, AuditEntry, Reason
from enrolment_db import Store


def entry(action: Action, reason: Reason | None = None) -> bytes:
    return f"{action} {reason or ''}".encode()


def read_trail(store: Store, user: str | None, limit: int | None) -> list[AuditEntry]:
    if limit is not None and not (isinstance(limit, int) and 0 <= limit < 2**63):
        raise UsageError("limit must be a whole number from 0, or None for every entry")
    entries = []
    for stored in store.audit(user, limit=limit):
        action, _, reason = stored.data.decode().partition(" ")
        time = datetime.fromtimestamp(stored.time, UTC)
        entries.append(AuditEntry(time, Action(action), stored.user, Reason(reason) if reason else None))
    return entries
