"""The state of attempts on names that nobody has, so that they can be locked as users are.

A tenant keeps only the names that were tried last, and only as keyed hashes.
"""

import secrets
import time
from contextlib import suppress

from sqlalchemy import bindparam, delete, select, text

from enrolment_db import audit_trail
from enrolment_db.encrypted_database import Transaction
from enrolment_db.exceptions import DamagedError
from enrolment_db.keyring import place
from enrolment_db.schema import unknown_names as table
from enrolment_db.statements import deleting, updating

UNKNOWN_NAMES = 10_000
_PRUNE_EVERY = 256  # on average

_LOCK = text(
    f"INSERT INTO {table.name} (name_hash, tenant, tried_at) VALUES (:name_hash, :tenant, :now) "
    "ON CONFLICT (name_hash) DO UPDATE SET tried_at = :now RETURNING sealed"
)
_SAVE = updating(table)
_FORGET = deleting(table.c.name_hash)
_NEWEST = (
    select(table.c.name_hash).where(table.c.tenant == bindparam("tenant")).order_by(table.c.tried_at.desc())
)
# Skipping locked rows, because two writers that each hold one could otherwise wait for each other.
_SURPLUS = _NEWEST.where(
    table.c.tried_at
    <= _NEWEST.with_only_columns(table.c.tried_at).offset(bindparam("kept")).limit(1).scalar_subquery()
).with_for_update(skip_locked=True)
_PRUNE = delete(table).where(table.c.name_hash.in_(_SURPLUS))


class UnknownName:
    """The attempts on one unknown name, locked for the rest of the transaction."""

    def __init__(self, transaction: Transaction, name: str) -> None:
        self._transaction, self._hash = transaction, _hash(transaction, name)
        [(sealed,)] = transaction.read(
            _LOCK, name_hash=self._hash, tenant=transaction.tenant, now=time.time()
        )
        self.state = b""
        with suppress(DamagedError):  # a new row has nothing sealed, and a damaged one guards nobody
            self.state = transaction.keyring.unseal(sealed, state_place(self._hash))
        if secrets.randbelow(_PRUNE_EVERY) == 0:
            transaction.write(_PRUNE, tenant=transaction.tenant, kept=UNKNOWN_NAMES)

    def save(self, state: bytes, *, audit: bytes) -> None:
        """Set the state, and add an audit entry that names nobody."""
        sealed = self._transaction.keyring.seal(state, state_place(self._hash))
        self._transaction.write(_SAVE, at_name_hash=self._hash, sealed=sealed)
        self.state = state
        audit_trail.add(self._transaction, None, audit)


def forget(transaction: Transaction, name: str) -> None:
    transaction.write(_FORGET, name_hash=_hash(transaction, name))


def state_place(name_hash: bytes) -> bytes:
    return place(b"unknown name", name_hash)


def _hash(transaction: Transaction, name: str) -> bytes:
    return transaction.keyring.permanent_hash(b"unknown name", transaction.tenant, name)
