"""Users' rows. A user's id is a random number, to which all that is sealed for that user is bound."""

import secrets
from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import bindparam, exists, insert, select

from enrolment_db.encrypted_database import Transaction
from enrolment_db.exceptions import DamagedError, skipping_damage
from enrolment_db.keyring import place
from enrolment_db.schema import records, users
from enrolment_db.statements import deleting, updating

_ID_BYTES = 16
_FIND = select(users.c.user_id, users.c.name, users.c.attempts).where(users.c.lookup == bindparam("lookup"))
_LOCK = _FIND.with_for_update()
_ALL = select(users.c.user_id, users.c.name).where(users.c.tenant == bindparam("tenant"))
_SINCE = _ALL.where(
    exists().where(records.c.user_id == users.c.user_id, records.c.enrolled_at >= bindparam("since"))
)
_ADD = insert(users)
_REMOVE = deleting(users.c.user_id)
_SAVE = updating(users)


class UserRow(NamedTuple):
    id: bytes
    sealed_attempts: bytes


def find(transaction: Transaction, user: str, *, lock: bool = False) -> UserRow | None:
    for lookup in transaction.keyring.lookups(transaction.tenant, user):
        for user_id, name, attempts in transaction.read(_LOCK if lock else _FIND, lookup=lookup):
            if unseal_name(transaction, user_id, name) != user:
                raise DamagedError
            return UserRow(user_id, attempts)
    return None


def ids_under(transaction: Transaction, user: str) -> list[bytes]:
    """The id of every row that a name leads to, damaged or not."""
    lookups = transaction.keyring.lookups(transaction.tenant, user)
    return [row[0] for lookup in lookups for row in transaction.read(_FIND, lookup=lookup)]


def names(transaction: Transaction, since: float | None = None) -> Iterator[str]:
    """The tenant's undamaged names: all, or those of users who were enrolled at `since` or later."""
    statement = _ALL if since is None else _SINCE
    for user_id, sealed in transaction.read(statement, tenant=transaction.tenant, since=since):
        with skipping_damage():
            yield unseal_name(transaction, user_id, sealed)


def unseal_name(transaction: Transaction, user_id: bytes, sealed: bytes) -> str:
    """The name is bound to the tenant, so a row that is moved to another one counts as damaged."""
    return transaction.keyring.unseal(sealed, place(b"name", user_id, 0, transaction.tenant)).decode()


def add(transaction: Transaction, user: str) -> bytes:
    """Add a user, whose attempts are yet to be saved, and give their id."""
    user_id = secrets.token_bytes(_ID_BYTES)
    columns = _name_columns(transaction, user_id, user)
    transaction.write(_ADD, user_id=user_id, tenant=transaction.tenant, attempts=b"", **columns)
    return user_id


def set_name(transaction: Transaction, user_id: bytes, user: str) -> None:
    transaction.write(_SAVE, at_user_id=user_id, **_name_columns(transaction, user_id, user))


def set_attempts(transaction: Transaction, user_id: bytes, sealed: bytes) -> None:
    transaction.write(_SAVE, at_user_id=user_id, attempts=sealed)


def remove(transaction: Transaction, user_id: bytes) -> None:
    transaction.write(_REMOVE, user_id=user_id)


def _name_columns(transaction: Transaction, user_id: bytes, user: str) -> dict[str, bytes]:
    _, keyring, tenant = transaction
    name = keyring.seal(user.encode(), place(b"name", user_id, 0, tenant))
    return {"lookup": keyring.lookups(tenant, user)[0], "name": name}
