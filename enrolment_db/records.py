"""A user's record in one slot: three parts and any added takes, each sealed and bound to that record."""

import struct
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from sqlalchemy import bindparam, func, insert, select, update

from enrolment_db import tenants
from enrolment_db.byte_lists import join_list, split_list
from enrolment_db.database import OVERFLOW_BYTES
from enrolment_db.encrypted_database import Rows, Transaction
from enrolment_db.exceptions import DamagedError, SlotTakenError, log
from enrolment_db.keyring import place
from enrolment_db.schema import added_takes, records, sources, state, templates, users
from enrolment_db.statements import deleting, selecting, updating

TABLES = {b"summary": records, b"template": templates, b"source": sources}
_TAKE_HEADER = struct.Struct("<qd")
_LOOKUPS_AT_ONCE = 500

_NEXT_ID = update(state).values(last_record_id=state.c.last_record_id + 1).returning(state.c.last_record_id)
_ROWS = select(*records.c["record_id", "user_id", "slot", "version", "enrolled_at"])
_OF_USER = _ROWS.where(records.c.user_id == bindparam("user_id"))
NEWEST_TAKE = (
    select(func.max(added_takes.c.number))
    .where(added_takes.c.record_id == records.c.record_id)
    .correlate(records)
    .scalar_subquery()
)
_BY_ID = _ROWS.add_columns(NEWEST_TAKE).where(records.c.record_id == bindparam("record_id"))
_IN_SLOT = (records.c.tenant == bindparam("tenant"), records.c.slot == bindparam("slot"))
_IDS = select(records.c.record_id).where(*_IN_SLOT)
_SUMMARY_ROWS = select(records.c.record_id, records.c.user_id, records.c.sealed)
_SUMMARIES = _SUMMARY_ROWS.where(*_IN_SLOT, records.c.version > bindparam("after"))
_BY_LOOKUPS = _SUMMARY_ROWS.join(users).where(
    users.c.lookup.in_(bindparam("lookups", expanding=True)), records.c.slot == bindparam("slot")
)
_OLDEST_FIRST = _SUMMARIES.order_by(records.c.version)
_NEWEST = _SUMMARIES.order_by(records.c.version.desc()).limit(1)
_REMOVE = deleting(records.c.record_id)
_ADD = {part: insert(table) for part, table in TABLES.items()}
_SAVE = {part: updating(table) for part, table in TABLES.items()}
_READ = {part: selecting(table, table.c.record_id) for part, table in TABLES.items()}
_TAKES = selecting(added_takes, added_takes.c.record_id).order_by(added_takes.c.number)
_ADD_TAKE = insert(added_takes)
_SAVE_TAKE = updating(added_takes)
_DROP_TAKE = deleting(added_takes.c.record_id, added_takes.c.number)


class Parts(NamedTuple):
    summary: bytes  # small, and read for all users at once
    template: bytes  # of the enrolled takes: read for every attempt
    source: bytes  # the enrolled takes: rarely read, and never changed

    def __repr__(self) -> str:
        return "<Parts>"


@dataclass(frozen=True)
class AddedTake:
    """A take that joined a record after enrolment."""

    number: int  # chosen by the caller, and unique within the record
    time: float  # seconds since 1970
    origin: str  # such as "accepted" or "vouched"
    data: bytes = field(repr=False)  # rarely read, and never changed
    derived: bytes = field(default=b"", repr=False)  # what it adds to the template: read for every attempt

    def to_bytes(self) -> bytes:
        header = _TAKE_HEADER.pack(self.number, self.time)
        return join_list([header, self.origin.encode(), self.data, self.derived])

    @classmethod
    def from_bytes(cls, joined: bytes) -> "AddedTake":
        header, origin, data, derived = split_list(joined)
        number, time = _TAKE_HEADER.unpack(header)
        return cls(number, time, origin.decode(), data, derived)


@dataclass(frozen=True)
class WholeRecord:
    parts: Parts
    enrolled_at: float | None  # seconds since 1970; None for a record from format 0001
    added_takes: tuple[AddedTake, ...] = ()


@dataclass(frozen=True)
class Record:
    """What an attempt needs of a record."""

    user: str = field(repr=False)
    slot: str
    id: int  # no other record ever has it, not even the one that replaces this
    version: int  # the tenant's version when this was put, or last got a new summary
    template: bytes = field(repr=False)
    added: dict[int, bytes] = field(repr=False)  # the added takes' derived parts, by rising number
    has_siblings: bool  # whether the user has a record in another slot
    state: bytes = field(repr=False)  # of the user's attempts, as it was when this was read

    @property
    def newest_take(self) -> int | None:
        return max(self.added, default=None)


class RecordRow(NamedTuple):
    id: int
    user_id: bytes
    slot: str
    version: int
    enrolled_at: float | None

    def place(self, part: bytes) -> bytes:
        return place(part, self.user_id, self.id, self.slot)

    def take_place(self, number: object, column: str = "sealed") -> bytes:
        return self.place(f"take {number} {column}".encode())


def of_user(transaction: Transaction, user_id: bytes) -> dict[str, RecordRow]:
    """A user's records, by slot."""
    return {row.slot: RecordRow(*row) for row in transaction.read(_OF_USER, user_id=user_id)}


def unchanged(transaction: Transaction, record: Record) -> RecordRow | None:
    """The record's row, unless it was updated, replaced or deleted since it was read."""
    for *row, newest_take in transaction.read(_BY_ID, record_id=record.id):
        if (RecordRow(*row).version, newest_take) == (record.version, record.newest_take):
            return RecordRow(*row)
    return None


def ids(transaction: Transaction, slot: str) -> set[int]:
    return {id_ for (id_,) in transaction.read(_IDS, tenant=transaction.tenant, slot=slot)}


def add(transaction: Transaction, user_id: bytes, slot: str, whole: WholeRecord, *, replace: bool) -> int:
    if old := of_user(transaction, user_id).get(slot):
        if not replace:
            raise SlotTakenError(f"this user already has a record in slot {slot!r}")
        transaction.write(_REMOVE, record_id=old.id)
    version = tenants.next_version(transaction, removed=int(old is not None))
    row = RecordRow(transaction.read(_NEXT_ID)[0][0], user_id, slot, version, whole.enrolled_at)
    own = {"user_id": user_id, "slot": slot, "version": version, "enrolled_at": whole.enrolled_at}
    for part, data in zip(TABLES, whole.parts, strict=True):
        columns = own | {"tenant": transaction.tenant} if part == b"summary" else {}
        sealed = transaction.keyring.seal(data, row.place(part))
        transaction.write(_ADD[part], record_id=row.id, sealed=sealed, **columns)
    change_takes(transaction, row, whole.added_takes)
    return row.id


def read(transaction: Transaction, row: RecordRow, part: bytes) -> bytes:
    rows = transaction.read(_READ[part], record_id=row.id)
    return transaction.keyring.unseal(rows[0].sealed if rows else None, row.place(part))


def read_takes(transaction: Transaction, row: RecordRow) -> tuple[AddedTake, ...]:
    return tuple(
        replace(
            AddedTake.from_bytes(transaction.keyring.unseal(sealed, row.take_place(number))),
            derived=unseal_derived(transaction, row, number, derived),
        )
        for _, number, derived, sealed in transaction.read(_TAKES, record_id=row.id)
    )


def unseal_derived(transaction: Transaction, row: RecordRow, number: int, sealed: bytes) -> bytes:
    return split_list(transaction.keyring.unseal(sealed, row.take_place(number, "derived")))[0]


def read_whole(transaction: Transaction, row: RecordRow) -> WholeRecord:
    parts = Parts(*(read(transaction, row, part) for part in TABLES))
    return WholeRecord(parts, row.enrolled_at, read_takes(transaction, row))


def save(transaction: Transaction, row: RecordRow, part: bytes, data: bytes, **columns: Any) -> None:
    sealed = transaction.keyring.seal(data, row.place(part))
    transaction.write(_SAVE[part], at_record_id=row.id, sealed=sealed, **columns)


def change_takes(
    transaction: Transaction, row: RecordRow, add: Iterable[AddedTake], drop: Iterable[int] = ()
) -> None:
    for number in drop:
        transaction.write(_DROP_TAKE, record_id=row.id, number=number)
    for take in add:
        own = replace(take, derived=b"").to_bytes().ljust(OVERFLOW_BYTES, b"\0")
        sealed = transaction.keyring.seal(own, row.take_place(take.number))
        derived = _seal_derived(transaction, row, take.number, take.derived)
        transaction.write(_ADD_TAKE, record_id=row.id, number=take.number, derived=derived, sealed=sealed)


def save_derived(transaction: Transaction, row: RecordRow, added: Mapping[int, bytes]) -> None:
    for number, data in added.items():
        derived = _seal_derived(transaction, row, number, data)
        transaction.write(_SAVE_TAKE, at_record_id=row.id, at_number=number, derived=derived)


def _seal_derived(transaction: Transaction, row: RecordRow, number: int, data: bytes) -> bytes:
    padded = join_list([data]).ljust(OVERFLOW_BYTES, b"\0")
    return transaction.keyring.seal(padded, row.take_place(number, "derived"))


def summaries(transaction: Transaction, slot: str, after: int, newest_only: bool) -> dict[int, bytes]:
    statement = _NEWEST if newest_only else _OLDEST_FIRST
    rows = transaction.read(statement, tenant=transaction.tenant, slot=slot, after=after)
    return _unsealed_summaries(transaction, rows, slot)


def summaries_of(transaction: Transaction, names: Iterable[str], slot: str) -> dict[int, bytes]:
    lookups = [one for name in names for one in transaction.keyring.lookups(transaction.tenant, name)]
    batches = (lookups[at : at + _LOOKUPS_AT_ONCE] for at in range(0, len(lookups), _LOOKUPS_AT_ONCE))
    rows = [row for batch in batches for row in transaction.read(_BY_LOOKUPS, lookups=batch, slot=slot)]
    return _unsealed_summaries(transaction, rows, slot)


def _unsealed_summaries(transaction: Transaction, rows: Rows, slot: str) -> dict[int, bytes]:
    found, unseal = {}, transaction.keyring.unseal
    for id_, user_id, sealed in rows:
        try:
            found[id_] = unseal(sealed, place(b"summary", user_id, id_, slot))
        except DamagedError as error:  # `skipping_damage` would double the time of this loop
            log.warning("skipped: %s", error)
    return found
