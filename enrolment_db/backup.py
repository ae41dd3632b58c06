"""A whole store as one encrypted file, which owes nothing to the tables or the kind of database.

After a signature line and a random salt come frames: a length, then a list sealed with its position. The
first item of a list says what it is. Users and audit entries are the default tenant's until a tenant's frame
names another. An end frame closes the file, so that a cut is seen.
"""

import hmac
import itertools
import secrets
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from sqlalchemy import func, select

from enrolment_db import audit_trail, tenants, user_data, user_rows
from enrolment_db.atomic_files import write_atomically
from enrolment_db.byte_lists import join_list, split_list
from enrolment_db.database import Mode
from enrolment_db.encrypted_database import EncryptedDatabase, Transaction
from enrolment_db.exceptions import (
    BadKeyError,
    DamagedError,
    NewerStoreError,
    StorageError,
    failing_as,
    skipping_damage,
)
from enrolment_db.keyring import decrypt, encrypt
from enrolment_db.keys import Key, load_key
from enrolment_db.records import AddedTake, Parts, WholeRecord
from enrolment_db.schema import users
from enrolment_db.user_data import UserData

_MAGIC, _FORMAT, _FIRST_FORMAT = b"AirSig backup ", b"0002\n", b"0001\n"
_SALT_BYTES = 32
_LENGTH = struct.Struct("<I")
_TIME = struct.Struct("<d")
_USERS = select(func.count()).select_from(users)


class Backup(NamedTuple):
    users: int
    damaged: int  # users who were left out


def write(database: EncryptedDatabase, path: Path, key: Key | None) -> Backup:
    if path.exists():
        raise StorageError(f"{path} exists, and a backup overwrites nothing: choose another name")
    with (
        database.transaction(Mode.SNAPSHOT) as transaction,
        failing_as("cannot write the backup"),
        write_atomically(path, overwrite=False) as file,
    ):
        header = _MAGIC + _FORMAT + secrets.token_bytes(_SALT_BYTES)
        cipher, saved = _cipher(transaction.keyring.key if key is None else key, header), 0
        file.write(header)
        for position, items in enumerate(_contents(transaction)):
            sealed = encrypt(cipher, join_list(items), b"%d" % position)
            file.write(_LENGTH.pack(len(sealed)) + sealed)
            saved += items[0] == b"user"
        return Backup(saved, transaction.read(_USERS)[0][0] - saved)


def restore(database: EncryptedDatabase, path: Path, key: Key | None) -> int:
    with database.transaction(Mode.EXCLUSIVE) as transaction:
        if transaction.read(_USERS)[0][0]:
            raise StorageError("this store has users, and a restore overwrites nothing: name a new database")
        ids: dict[bytes, bytes] = {}
        for kind, *items in _frames(path, transaction.keyring.key if key is None else key):
            if kind == b"tenant":
                name, ids = items[0].decode(), {}
                transaction = transaction._replace(tenant=tenants.id_of(transaction.keyring, name))
                tenants.register(transaction, name)
            elif kind == b"user":
                ids[items[0]] = user_data.add(transaction, _user_from(*items))
            elif kind == b"entry":
                user, at, data = items
                audit_trail.add(transaction, ids.get(user), data, _TIME.unpack(at)[0])
        return transaction.read(_USERS)[0][0]


def check_backup(path: Path, key: Key) -> None:
    """Raise what a restore would raise if the file is not a whole backup that `key` opens."""
    for _ in _frames(path, key):
        pass


def _contents(transaction: Transaction) -> Iterator[list[bytes]]:
    yield [b"start"]  # so small that when it does not open, the key is to blame
    yield from _tenant_contents(transaction)
    for name in tenants.names(transaction):
        yield [b"tenant", name.encode()]
        yield from _tenant_contents(transaction._replace(tenant=tenants.id_of(transaction.keyring, name)))
    yield [b"end"]


def _tenant_contents(transaction: Transaction) -> Iterator[list[bytes]]:
    for user in user_rows.names(transaction):
        with skipping_damage():
            if found := user_data.read(transaction, user):
                yield [b"user", *_user_items(found)]
    for entry in reversed(list(audit_trail.newest_first(transaction))):
        yield [b"entry", (entry.user or "").encode(), _TIME.pack(entry.time), entry.data]


def _user_items(found: UserData) -> Iterator[bytes]:
    yield from (found.user.encode(), found.state)
    yield join_list([bytes([version]) + data for version, data in found.history])
    for slot, whole in found.records.items():
        date = b"" if whole.enrolled_at is None else _TIME.pack(whole.enrolled_at)
        yield join_list([slot.encode(), *whole.parts, date, *(take.to_bytes() for take in whole.added_takes)])


def _user_from(user: bytes, state: bytes, history: bytes, *slots: bytes) -> UserData:
    records = {
        slot.decode(): WholeRecord(
            Parts(summary, template, source),
            _TIME.unpack(date)[0] if date else None,
            tuple(map(AddedTake.from_bytes, takes)),
        )
        for slot, summary, template, source, date, *takes in map(split_list, slots)
    }
    return UserData(user.decode(), records, state, [(entry[0], entry[1:]) for entry in split_list(history)])


def _upgraded_user(kind: bytes, user: bytes, state: bytes, history: bytes, *slots: bytes) -> list[bytes]:
    """A user's frame of format 0001, which had no versions in the history and no dates."""
    entries = join_list([b"\0" + entry for entry in split_list(history)])
    return [kind, user, state, entries, *(join_list([*split_list(slot), b""]) for slot in slots)]


def _frames(path: Path, key: Key) -> Iterator[list[bytes]]:
    def read(count: int) -> bytes:
        if count > size - file.tell():
            raise DamagedError("the backup is cut short or damaged, so nothing was restored")
        return file.read(count)

    with failing_as("cannot read the backup"), path.open("rb") as file:
        size = path.stat().st_size
        if file.read(len(_MAGIC)) != _MAGIC:
            raise StorageError("this file is not an AirSig backup")
        if (version := read(len(_FORMAT))) not in (_FIRST_FORMAT, _FORMAT):
            raise NewerStoreError("a newer release wrote this backup, or its first line is damaged")
        cipher = _cipher(key, _MAGIC + version + read(_SALT_BYTES))
        for position in itertools.count():
            sealed = read(*_LENGTH.unpack(read(_LENGTH.size)))
            try:
                items = split_list(decrypt(cipher, sealed, b"%d" % position))
            except DamagedError:
                if position == 0:
                    raise BadKeyError("wrong key: give the one that this backup was made with") from None
                raise DamagedError("the backup was altered, so nothing was restored") from None
            if items == [b"end"]:
                if file.read(1):
                    raise DamagedError("something follows the end of the backup, so nothing was restored")
                return
            yield _upgraded_user(*items) if version == _FIRST_FORMAT and items[0] == b"user" else items


def _cipher(key: Key, header: bytes) -> AESGCM:
    return AESGCM(hmac.digest(load_key(key, create=False), header, "sha256"))
