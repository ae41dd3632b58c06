"""A whole store as one encrypted file, which owes nothing to the tables or the kind of database.

After a signature line and a random salt come frames: a length, then a packed list sealed with its position.
The first item of a list says what it is. An end frame closes the file, so that a cut is seen.
"""

import hmac
import itertools
import secrets
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from sqlalchemy import func, select

from enrolment_db import audit as trail
from enrolment_db import dossier, owners
from enrolment_db.atomic_files import write_atomically
from enrolment_db.database import Access
from enrolment_db.dossier import Dossier
from enrolment_db.errors import BadKeyError, DamagedError, NewerStoreError, StoreError, skipping_damage
from enrolment_db.keyring import decrypt, encrypt
from enrolment_db.packing import pack, unpack
from enrolment_db.records import Parts
from enrolment_db.schema import users
from enrolment_db.vault import Session, Vault

_MAGIC, _FORMAT = b"AirSig backup ", b"0001\n"
_SALT_BYTES = 32
_LENGTH = struct.Struct("<I")
_TIME = struct.Struct("<d")
_USERS = select(func.count()).select_from(users)


class Backup(NamedTuple):
    users: int
    damaged: int  # users who were left out


def write(vault: Vault, path: Path, key: bytes | None) -> Backup:
    if path.exists():
        raise StoreError(f"{path} exists, and a backup overwrites nothing: choose another name")
    with vault.session(Access.SNAPSHOT) as session, write_atomically(path, overwrite=False) as file:
        salt = secrets.token_bytes(_SALT_BYTES)
        cipher, saved = _cipher(key or session.keyring.key, salt), 0
        file.write(_MAGIC + _FORMAT + salt)
        for position, items in enumerate(_contents(session)):
            sealed = encrypt(cipher, pack(items), b"%d" % position)
            file.write(_LENGTH.pack(len(sealed)) + sealed)
            saved += items[0] == b"user"
        return Backup(saved, session.cursor.run(_USERS)[0][0] - saved)


def restore(vault: Vault, path: Path, key: bytes | None) -> int:
    with path.open("rb") as file, vault.session(Access.EXCLUSIVE) as session:
        if session.cursor.run(_USERS) != [(0,)]:
            raise StoreError("this store has users, and a restore overwrites nothing: name a new database")
        restored: dict[bytes, bytes] = {}
        for kind, *items in _frames(file, path.stat().st_size, key or session.keyring.key):
            if kind == b"user":
                restored[items[0]] = dossier.file(session, _dossier(*items))
            elif kind == b"entry":
                user, at, data = items
                trail.add(session, restored.get(user), data, _TIME.unpack(at)[0])
        return len(restored)


def _contents(session: Session) -> Iterator[list[bytes]]:
    yield [b"start"]  # so small that when it does not open, the key is to blame
    names = dict(owners.everyone(session))
    for user in names.values():
        with skipping_damage():
            if found := dossier.gather(session, user):
                slots = [pack([slot.encode(), *parts]) for slot, parts in found.records.items()]
                yield [b"user", user.encode(), found.state, pack(found.history), *slots]
    for entry in reversed(list(trail.newest_first(session, names))):
        yield [b"entry", (entry.user or "").encode(), _TIME.pack(entry.time), entry.data]
    yield [b"end"]


def _dossier(user: bytes, state: bytes, history: bytes, *slots: bytes) -> Dossier:
    records = {slot.decode(): Parts(*parts) for slot, *parts in map(unpack, slots)}
    return Dossier(user.decode(), records, state, unpack(history))


def _frames(file: BinaryIO, size: int, key: bytes) -> Iterator[list[bytes]]:
    def read(count: int) -> bytes:
        if count > size - file.tell():
            raise DamagedError("the backup is cut short or damaged, so nothing was restored")
        return file.read(count)

    if file.read(len(_MAGIC)) != _MAGIC:
        raise StoreError("this file is not an AirSig backup")
    if read(len(_FORMAT)) != _FORMAT:
        raise NewerStoreError("a newer release wrote this backup, or its first line is damaged")
    cipher = _cipher(key, read(_SALT_BYTES))
    for position in itertools.count():
        sealed = read(*_LENGTH.unpack(read(_LENGTH.size)))
        try:
            items = unpack(decrypt(cipher, sealed, b"%d" % position))
        except DamagedError:
            if position == 0:
                raise BadKeyError("wrong key: give the one that this backup was made with") from None
            raise DamagedError("the backup was altered, so nothing was restored") from None
        if items == [b"end"]:
            if file.read(1):
                raise DamagedError("something follows the end of the backup, so nothing was restored")
            return
        yield items


def _cipher(key: bytes, salt: bytes) -> AESGCM:
    return AESGCM(hmac.digest(key, _MAGIC + _FORMAT + salt, "sha256"))
