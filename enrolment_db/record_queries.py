"""Reading records for attempts: each with its user's name and state, in one statement."""

from collections import defaultdict

from sqlalchemy import bindparam, case, exists, or_, select

from enrolment_db.attempts import unseal_state
from enrolment_db.encrypted_database import Rows, Transaction
from enrolment_db.exceptions import DamagedError, skipping_damage
from enrolment_db.records import NEWEST_TAKE, Record, RecordRow, unseal_derived
from enrolment_db.schema import added_takes, records, templates, users
from enrolment_db.user_rows import unseal_name

_OTHER = records.alias()
_IS_NEWEST = or_(added_takes.c.number.is_(None), added_takes.c.number == NEWEST_TAKE)
# A row for each added take, of which only the newest carries the template.
_WITH_USER = select(
    *records.c["record_id", "user_id", "slot", "version", "enrolled_at"],
    *users.c["tenant", "name", "attempts"],
    exists().where(_OTHER.c.user_id == records.c.user_id, _OTHER.c.slot != records.c.slot),
    case((_IS_NEWEST, templates.c.sealed)),
    *added_takes.c["number", "derived"],
).select_from(users.join(records).outerjoin(templates).outerjoin(added_takes))
_BY_NAME = _WITH_USER.where(users.c.lookup == bindparam("lookup"), records.c.slot == bindparam("slot"))
_BY_IDS = _WITH_USER.where(records.c.record_id.in_(bindparam("ids", expanding=True)))


def by_name(transaction: Transaction, user: str, slot: str) -> Record | None:
    for lookup in transaction.keyring.lookups(transaction.tenant, user):
        if rows := transaction.read(_BY_NAME, lookup=lookup, slot=slot):
            if (record := _unsealed(transaction, rows)).user != user:
                raise DamagedError
            return record
    return None


def by_ids(transaction: Transaction, ids: list[int], *, skip_damaged: bool) -> list[Record]:
    groups = defaultdict(list)
    for row in transaction.read(_BY_IDS, ids=ids):
        if row.tenant == transaction.tenant:  # in SQL, this could lead the planner to the wrong index
            groups[row.record_id].append(row)
    if not skip_damaged:
        return [_unsealed(transaction, rows) for rows in groups.values()]
    found = []
    for rows in groups.values():
        with skipping_damage():
            found.append(_unsealed(transaction, rows))
    return found


def _unsealed(transaction: Transaction, rows: Rows) -> Record:
    *own, _, name, attempts, has_siblings, _, _, _ = rows[0]
    row, sealed = RecordRow(*own), next((one[-3] for one in rows if one[-3]), None)
    added = {
        number: unseal_derived(transaction, row, number, derived)
        for number, derived in (one[-2:] for one in rows)
        if number is not None
    }
    return Record(
        unseal_name(transaction, row.user_id, name),
        row.slot,
        row.id,
        row.version,
        transaction.keyring.unseal(sealed, row.place(b"template")),
        dict(sorted(added.items())),
        bool(has_siblings),
        unseal_state(transaction.keyring, row.user_id, attempts)[1],
    )
