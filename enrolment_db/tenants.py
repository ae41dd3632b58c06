"""Tenants' rows: a sealed name, and the counts by which a search index learns that it is out of date."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import Executable, bindparam, exists, select, text

from enrolment_db.encrypted_database import Transaction
from enrolment_db.exceptions import DamagedError, skipping_damage
from enrolment_db.keyring import Keyring, place
from enrolment_db.schema import DEFAULT_TENANT, tenants, users
from enrolment_db.statements import updating

_REGISTER = text(
    f"INSERT INTO {tenants.name} (tenant, version, removals, last_entry, sealed) "
    "VALUES (:tenant, 0, 0, 0, :sealed) ON CONFLICT DO NOTHING"
)
_CHANGES = select(tenants.c.version, tenants.c.removals).where(tenants.c.tenant == bindparam("tenant"))
_COUNT = (
    updating(tenants)
    .values(version=tenants.c.version + 1, removals=tenants.c.removals + bindparam("removed"))
    .returning(tenants.c.version)
)
_COUNT_ENTRY = updating(tenants).values(last_entry=tenants.c.last_entry + 1).returning(tenants.c.last_entry)
_NAMED = select(tenants.c.tenant, tenants.c.sealed).where(tenants.c.tenant != DEFAULT_TENANT)
_WITH_USERS = _NAMED.where(exists().where(users.c.tenant == tenants.c.tenant))


class Changes(NamedTuple):
    version: int = 0  # rises whenever one of the tenant's records is put, updated or removed
    removals: int = 0  # how many of its records were ever deleted or replaced


def id_of(keyring: Keyring, name: str | None) -> bytes:
    return DEFAULT_TENANT if name is None else keyring.permanent_hash(b"tenant", b"", name)


def register(transaction: Transaction, name: str | None) -> None:
    """Add the tenant's row, unless it has one."""
    sealed = None if name is None else transaction.keyring.seal(name.encode(), name_place(transaction.tenant))
    transaction.write(_REGISTER, tenant=transaction.tenant, sealed=sealed)


def names(transaction: Transaction, *, with_users: bool = False) -> Iterator[str]:
    for tenant, sealed in transaction.read(_WITH_USERS if with_users else _NAMED):
        with skipping_damage():
            yield transaction.keyring.unseal(sealed, name_place(tenant)).decode()


def changes(transaction: Transaction) -> Changes:
    rows = transaction.read(_CHANGES, tenant=transaction.tenant)
    return Changes(*rows[0]) if rows else Changes()


def next_version(transaction: Transaction, *, removed: int = 0) -> int:
    """Count a change. The row stays locked until the commit, so versions become visible in order."""
    return _counted(transaction, _COUNT, removed=removed)


def next_entry(transaction: Transaction) -> int:
    """Count an audit entry. These too become visible in order, so that paging skips none."""
    return _counted(transaction, _COUNT_ENTRY)


def _counted(transaction: Transaction, statement: Executable, **values: int) -> int:
    if not (rows := transaction.read(statement, at_tenant=transaction.tenant, **values)):
        raise DamagedError("the store is damaged: this tenant's row is gone")
    return rows[0][0]


def name_place(tenant: bytes) -> bytes:
    return place(b"tenant", tenant)
