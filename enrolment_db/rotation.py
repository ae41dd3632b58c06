"""Changing a store's key. Its sealing key changes too, or the old key and an old copy would still read it.

The first transaction locks the old key out. Everything is then sealed anew in short transactions, between
which other processes carry on. The last one drops the store's old key.
"""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from sqlalchemy import Table, delete, insert, select

from enrolment_db import (
    attempts,
    audit_trail,
    pending_enrolments,
    records,
    schema,
    tenants,
    unknown_names,
    user_data,
    user_rows,
)
from enrolment_db.database import Mode
from enrolment_db.encrypted_database import EncryptedDatabase, Transaction
from enrolment_db.exceptions import DamagedError, log, skipping_damage
from enrolment_db.keyring import PERMANENT_KEY_ID, Keyring
from enrolment_db.keys import Key, load_key
from enrolment_db.statements import selecting, updating

_USERS_AT_ONCE = 16
_REST = 0.25  # of the time worked: SQLite has no queue, so other writers get in only while this one rests

# The tables whose rows are not part of a user: how many to seal in a transaction, and a row's place.
_OTHER_TABLES: dict[Table, tuple[int, Callable[[Any], bytes]]] = {
    schema.audit: (1024, lambda row: audit_trail.entry_place(row.tenant, row.user_id)),
    schema.tenants: (1024, lambda row: tenants.name_place(row.tenant)),
    schema.unknown_names: (1024, lambda row: unknown_names.state_place(row.name_hash)),
    schema.pending_enrolments: (16, lambda row: pending_enrolments.enrolment_place(row.id_hash)),
}
_SAVE = {table: updating(table) for table in (*_OTHER_TABLES, schema.history, schema.added_takes)}
_PAGES = selecting(schema.history, schema.history.c.user_id)
_TAKES = selecting(schema.added_takes, schema.added_takes.c.record_id)


def rotate(database: EncryptedDatabase, key: Key) -> bool:
    keyring = _revoke_old_key(database, key)
    if len(keyring.ids) > 1:
        _in_batches(database, schema.users, _USERS_AT_ONCE, _reseal_user)
        for table, (size, place_of) in _OTHER_TABLES.items():
            _in_batches(database, table, size, partial(_reseal_row, table=table, place_of=place_of))
        with database.transaction(Mode.EXCLUSIVE) as transaction:
            old = schema.keys.c.id.between(PERMANENT_KEY_ID + 1, keyring.ids[-1] - 1)
            transaction.write(delete(schema.keys).where(old))
    database.pool.erase_old_data()
    return len(keyring.ids) > 1


def _revoke_old_key(database: EncryptedDatabase, key: Key) -> Keyring:
    """Wrap the store's keys, and a fresh one, in `key`; unless an earlier call got that far."""
    with database.transaction(Mode.EXCLUSIVE) as transaction:
        keyring, new = transaction.keyring, load_key(key, create=database.pool.is_sqlite)
        if new != keyring.key:
            wrapped = keyring.successor(new)
            transaction.write(delete(schema.keys))
            transaction.write(insert(schema.keys).values(wrapped))
            keyring = Keyring(wrapped, new)
        database.key = key  # before the commit, so that no thread meets the new keys without it
    return keyring


def _in_batches(
    database: EncryptedDatabase, table: Table, size: int, reseal: Callable[[Transaction, Any], None]
) -> None:
    """Call `reseal` on every row, `size` to a transaction. A row added meanwhile has the new key already."""
    [key] = table.primary_key
    batch = first = select(table).order_by(key).limit(size)
    while True:
        began = time.monotonic()
        with database.transaction(Mode.EXCLUSIVE) as transaction:
            rows = transaction.read(batch)
            for row in rows:
                reseal(transaction, row)
        if len(rows) < size:
            return
        batch = first.where(key > getattr(rows[-1], key.name))
        time.sleep(_REST * (time.monotonic() - began))


def _reseal_user(transaction: Transaction, user: Any) -> None:
    """Seal all that is one user's anew. What is damaged stays damaged."""
    transaction, user_id = transaction._replace(tenant=user.tenant), user.user_id
    try:
        user_rows.set_name(transaction, user_id, user_rows.unseal_name(transaction, user_id, user.name))
    except DamagedError:
        log.warning("removed a user whose name is damaged: under a new key, no call could reach them")
        user_data.erase(transaction, user_id)
        return
    with skipping_damage():
        sealed = transaction.keyring.reseal(user.attempts, attempts.state_place(user_id))
        user_rows.set_attempts(transaction, user_id, sealed)
    for page in transaction.read(_PAGES, user_id=user_id):
        _reseal_row(transaction, page, schema.history, lambda row: attempts.page_place(user_id, row.page))
    for record in records.of_user(transaction, user_id).values():
        _reseal_record(transaction, record)


def _reseal_record(transaction: Transaction, record: records.RecordRow) -> None:
    for part in records.TABLES:
        with skipping_damage():
            records.save(transaction, record, part, records.read(transaction, record, part))
    for take in transaction.read(_TAKES, record_id=record.id):
        _reseal_row(transaction, take, schema.added_takes, lambda row: record.take_place(row.number))
        with skipping_damage():
            derived = records.unseal_derived(transaction, record, take.number, take.derived)
            records.save_derived(transaction, record, {take.number: derived})


def _reseal_row(transaction: Transaction, row: Any, table: Table, place_of: Callable[[Any], bytes]) -> None:
    if row.sealed is not None and not transaction.keyring.is_newest(row.sealed):
        with skipping_damage():
            key = {f"at_{column.name}": getattr(row, column.name) for column in table.primary_key}
            sealed = transaction.keyring.reseal(row.sealed, place_of(row))
            transaction.write(_SAVE[table], sealed=sealed, **key)
