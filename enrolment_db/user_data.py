"""Reading, adding, renaming and erasing a user as a whole."""

from collections.abc import Sequence
from dataclasses import dataclass

from enrolment_db import audit_trail, pending_enrolments, records, tenants, unknown_names, user_rows
from enrolment_db.attempts import Attempts, HistoryEntry
from enrolment_db.encrypted_database import Transaction
from enrolment_db.exceptions import DamagedError, RefusedError
from enrolment_db.records import WholeRecord


@dataclass(frozen=True, repr=False)
class UserData:
    """All that is kept of one user, but for their audit entries and enrolments in progress."""

    user: str
    records: dict[str, WholeRecord]  # by slot
    state: bytes
    history: list[HistoryEntry]


def read(transaction: Transaction, user: str) -> UserData | None:
    if (found := user_rows.find(transaction, user)) is None:
        return None
    attempts, rows = Attempts(transaction, *found), records.of_user(transaction, found.id)
    slots = {slot: records.read_whole(transaction, row) for slot, row in rows.items()}
    return UserData(user, slots, attempts.state, attempts.whole_history())


def add(transaction: Transaction, data: UserData) -> bytes:
    """Add a new user, and give their id."""
    user_id = user_rows.add(transaction, data.user)
    unknown_names.forget(transaction, data.user)
    Attempts.start(transaction, user_id, data.state, data.history)
    for slot, whole in data.records.items():
        records.add(transaction, user_id, slot, whole, replace=False)
    return user_id


def find_or_add(transaction: Transaction, user: str, *, mend: bool) -> bytes:
    """The user's id. With `mend`, whatever of theirs is damaged is discarded."""
    try:
        found = user_rows.find(transaction, user)
    except DamagedError:
        if not mend:
            raise
        for user_id in user_rows.ids_under(transaction, user):
            erase(transaction, user_id)
        found = None
    if found is None:
        return add(transaction, UserData(user, {}, b"", []))
    if mend:
        Attempts.mended(transaction, *found)
    return found.id


def remember(transaction: Transaction, user: str, entries: Sequence[HistoryEntry]) -> None:
    if entries and (found := user_rows.find(transaction, user)):
        attempts = Attempts(transaction, *found)
        for entry in entries:
            attempts.save(remember=entry)


def rename(transaction: Transaction, user: str, new_name: str) -> bytes | None:
    """Give the user's id, if there is one. Enrolments in progress under either name end."""
    if (found := user_rows.find(transaction, user)) is None:
        return None
    if new_name != user:
        if user_rows.ids_under(transaction, new_name):
            raise RefusedError("another user has the new name")
        user_rows.set_name(transaction, found.id, new_name)
        for name in (user, new_name):
            forget_name(transaction, name)
    return found.id


def erase(transaction: Transaction, user_id: bytes) -> None:
    tenants.next_version(transaction, removed=len(records.of_user(transaction, user_id)))
    audit_trail.forget(transaction, user_id)
    user_rows.remove(transaction, user_id)


def forget_name(transaction: Transaction, name: str) -> None:
    """Remove what is kept under a name and not under a user's id."""
    pending_enrolments.forget(transaction, name)
    unknown_names.forget(transaction, name)
