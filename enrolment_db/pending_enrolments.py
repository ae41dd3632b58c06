"""Enrolments in progress: sealed, expiring and limited in number.

Whoever has an enrolment's id can add to it, so the store keeps only a keyed hash of the id.
"""

import secrets
import time
from dataclasses import dataclass, field

from sqlalchemy import bindparam, delete, func, insert, select

from enrolment_db.byte_lists import join_list, split_list
from enrolment_db.database import OVERFLOW_BYTES
from enrolment_db.encrypted_database import Transaction
from enrolment_db.exceptions import RefusedError
from enrolment_db.keyring import place
from enrolment_db.schema import pending_enrolments as table
from enrolment_db.statements import deleting, selecting, updating

LIFETIME_S = 30 * 60  # from the last change
MAX_PER_TENANT = 1000
MAX_PER_NAME = 5

_ADD = insert(table)
_READ = selecting(table, table.c.id_hash).where(table.c.expires_at > bindparam("now"))
_SAVE = updating(table).where(table.c.version == bindparam("at_version"))
_EXPIRE = delete(table).where(table.c.expires_at <= bindparam("now"))
_FORGET = deleting(table.c.tenant, table.c.name_hash)
_IN_TENANT = table.c.tenant == bindparam("tenant")
_OF_NAME = select(table.c.id_hash).where(_IN_TENANT, table.c.name_hash == bindparam("name_hash"))
_DROP_OLDEST = delete(table).where(
    table.c.id_hash.in_(_OF_NAME.order_by(table.c.expires_at.desc()).offset(bindparam("kept")))
)
_UNFINISHED = select(func.count()).where(_IN_TENANT, table.c.finished == 0)


@dataclass(frozen=True)
class PendingEnrolment:
    id: str = field(repr=False)
    user: str = field(repr=False)
    version: int  # how often it has been saved
    data: bytes = field(repr=False)


def begin(transaction: Transaction, user: str, data: bytes) -> PendingEnrolment:
    """A name that has too many loses its oldest. A tenant that has too many is refused."""
    tenant, name_hash = transaction.tenant, _hash(transaction, b"enrolling name", user)
    remove_expired(transaction)
    transaction.write(_DROP_OLDEST, tenant=tenant, name_hash=name_hash, kept=MAX_PER_NAME - 1)
    if transaction.read(_UNFINISHED, tenant=tenant)[0][0] >= MAX_PER_TENANT:
        raise RefusedError(f"too many enrolments are in progress: the limit is {MAX_PER_TENANT:,}")
    pending = PendingEnrolment(secrets.token_hex(16), user, 0, data)
    id_hash = _hash(transaction, b"enrolment", pending.id)
    columns = _columns(transaction, id_hash, user, data) | {"version": 0, "finished": 0}
    transaction.write(_ADD, id_hash=id_hash, tenant=tenant, name_hash=name_hash, **columns)
    return pending


def read(transaction: Transaction, id_: str) -> PendingEnrolment | None:
    id_hash = _hash(transaction, b"enrolment", id_)
    for row in transaction.read(_READ, id_hash=id_hash, now=time.time()):
        user, data = split_list(transaction.keyring.unseal(row.sealed, enrolment_place(id_hash)))
        return PendingEnrolment(id_, user.decode(), row.version, data)
    return None


def save(transaction: Transaction, pending: PendingEnrolment, data: bytes, *, finished: bool) -> bool:
    """Set the data, unless the enrolment was changed or removed since it was read."""
    id_hash = _hash(transaction, b"enrolment", pending.id)
    columns = _columns(transaction, id_hash, pending.user, data)
    columns |= {"version": pending.version + 1, "finished": int(finished)}
    return bool(transaction.write(_SAVE, at_id_hash=id_hash, at_version=pending.version, **columns))


def discard(transaction: Transaction, id_: str) -> None:
    transaction.write(deleting(table.c.id_hash), id_hash=_hash(transaction, b"enrolment", id_))


def forget(transaction: Transaction, user: str) -> None:
    name_hash = _hash(transaction, b"enrolling name", user)
    transaction.write(_FORGET, tenant=transaction.tenant, name_hash=name_hash)


def remove_expired(transaction: Transaction) -> None:
    """In every tenant, so that a quiet one does not keep its takes."""
    transaction.write(_EXPIRE, now=time.time())


def enrolment_place(id_hash: bytes) -> bytes:
    return place(b"enrolment", id_hash)


def _hash(transaction: Transaction, use: bytes, text: str) -> bytes:
    return transaction.keyring.permanent_hash(use, transaction.tenant, text)


def _columns(transaction: Transaction, id_hash: bytes, user: str, data: bytes) -> dict[str, object]:
    padded = join_list([user.encode(), data]).ljust(OVERFLOW_BYTES, b"\0")
    sealed = transaction.keyring.seal(padded, enrolment_place(id_hash))
    return {"sealed": sealed, "expires_at": time.time() + LIFETIME_S}
