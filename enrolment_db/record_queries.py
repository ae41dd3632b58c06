"""Reading records for attempts: each with its user's name and state, in one statement."""

from typing import Any

from sqlalchemy import bindparam, select

from enrolment_db.attempts import unseal_state
from enrolment_db.encrypted_database import Transaction
from enrolment_db.exceptions import DamagedError, skipping_damage
from enrolment_db.keyring import place
from enrolment_db.records import NEWEST_TAKE, Record
from enrolment_db.schema import records, templates, users
from enrolment_db.user_rows import unseal_name

_WITH_USER = select(
    *users.c["tenant", "user_id", "name", "attempts"],
    *records.c["slot", "record_id", "version"],
    NEWEST_TAKE,
    templates.c.sealed,
).select_from(users.join(records).outerjoin(templates))
_BY_NAME = _WITH_USER.where(users.c.lookup == bindparam("lookup"), records.c.slot == bindparam("slot"))
_BY_IDS = _WITH_USER.where(records.c.record_id.in_(bindparam("ids", expanding=True)))


def by_name(transaction: Transaction, user: str, slot: str) -> Record | None:
    for lookup in transaction.keyring.lookups(transaction.tenant, user):
        for row in transaction.read(_BY_NAME, lookup=lookup, slot=slot):
            if (record := _unsealed(transaction, row)).user != user:
                raise DamagedError
            return record
    return None


def by_ids(transaction: Transaction, ids: list[int], *, skip_damaged: bool) -> list[Record]:
    # The tenant is checked here, because in SQL it could lead the planner to the wrong index.
    rows = [row for row in transaction.read(_BY_IDS, ids=ids) if row[0] == transaction.tenant]
    if not skip_damaged:
        return [_unsealed(transaction, row) for row in rows]
    found = []
    for row in rows:
        with skipping_damage():
            found.append(_unsealed(transaction, row))
    return found


def _unsealed(transaction: Transaction, row: Any) -> Record:
    _, user_id, name, attempts, slot, record_id, version, newest_take, sealed = row
    template = transaction.keyring.unseal(sealed, place(b"template", user_id, record_id, slot))
    _, state = unseal_state(transaction.keyring, user_id, attempts)
    return Record(
        unseal_name(transaction, user_id, name), slot, record_id, version, newest_take, template, state
    )
