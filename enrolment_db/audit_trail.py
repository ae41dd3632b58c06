"""Each tenant's audit trail: its newest entries, each sealed with its time and bound to its user, if any."""

import struct
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from sqlalchemy import bindparam, delete, insert, select

from enrolment_db import tenants
from enrolment_db.encrypted_database import Transaction
from enrolment_db.exceptions import skipping_damage
from enrolment_db.keyring import place
from enrolment_db.schema import audit, users
from enrolment_db.statements import deleting
from enrolment_db.user_rows import unseal_name

AUDIT_ENTRIES = 100_000
_PRUNE_EVERY = 256
_ROWS_AT_ONCE = 1024
_TIME = struct.Struct("<d")

_ADD = insert(audit).inline()
_FORGET = deleting(audit.c.tenant, audit.c.user_id)
_IN_TENANT = audit.c.tenant == bindparam("tenant")
_PRUNE = delete(audit).where(_IN_TENANT, audit.c.number <= bindparam("number"))
_PAGE = (
    select(audit.c.number, audit.c.user_id, audit.c.sealed, users.c.name)
    .outerjoin(users, users.c.user_id == audit.c.user_id)
    .where(_IN_TENANT, audit.c.number < bindparam("before"))
    .order_by(audit.c.number.desc())
    .limit(_ROWS_AT_ONCE)
)
_USERS_PAGE = _PAGE.where(audit.c.user_id == bindparam("user_id"))


@dataclass(frozen=True)
class StoredEntry:
    number: int = field(compare=False)  # counts the tenant's entries; a restore gives it anew
    time: float  # seconds since 1970, by the writer's clock
    user: str | None = field(repr=False)
    data: bytes = field(repr=False)


def add(transaction: Transaction, user_id: bytes | None, data: bytes, at: float | None = None) -> None:
    """On a server, the tenant's other entries then wait for the commit, so call this late."""
    _, keyring, tenant = transaction
    sealed = keyring.seal(_TIME.pack(time.time() if at is None else at) + data, entry_place(tenant, user_id))
    number = tenants.next_entry(transaction)
    transaction.write(_ADD, tenant=tenant, number=number, user_id=user_id, sealed=sealed)
    if number % _PRUNE_EVERY == 0:
        transaction.write(_PRUNE, tenant=tenant, number=number - AUDIT_ENTRIES)


def forget(transaction: Transaction, user_id: bytes) -> None:
    transaction.write(_FORGET, tenant=transaction.tenant, user_id=user_id)


def newest_first(
    transaction: Transaction, only: bytes | None = None, before: int | None = None
) -> Iterator[StoredEntry]:
    """The undamaged entries: of the user with the id `only`, and numbered below `before`, where given."""
    _, keyring, tenant = transaction
    statement, before = _PAGE if only is None else _USERS_PAGE, 2**63 - 1 if before is None else before
    while rows := transaction.read(statement, tenant=tenant, user_id=only, before=before):
        for number, user_id, sealed, name in rows:
            with skipping_damage():
                data = keyring.unseal(sealed, entry_place(tenant, user_id))
                user = None if name is None else unseal_name(transaction, user_id, name)
                yield StoredEntry(number, _TIME.unpack_from(data)[0], user, data[_TIME.size :])
        before = rows[-1][0]


def entry_place(tenant: bytes, user_id: bytes | None) -> bytes:
    return place(b"audit", b"" if user_id is None else user_id, 0, tenant)
