"""A database together with its keys: setting it up, and keeping up when another process rotates them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from sqlalchemy import Connection, Executable, column, insert, inspect, select, table

from enrolment_db.database import Database, Mode
from enrolment_db.exceptions import BadKeyError, DamagedError, NewerStoreError, StorageError, failing_as
from enrolment_db.keyring import PERMANENT_KEY_ID, Keyring, wrap
from enrolment_db.keys import Key, load_key, new_key
from enrolment_db.schema import DEFAULT_TENANT, SCHEMA_VERSION, VERSION_TABLE, keys
from enrolment_db.shared_pools import shared_pool

Rows = Sequence[Any]

_VERSION = select(table(VERSION_TABLE, column("version_num")))
# With the version, because a newer release may migrate the store while this one has it open.
_KEYS = select(keys.c.id, keys.c.sealed, _VERSION.scalar_subquery()).order_by(keys.c.id)


class Transaction(NamedTuple):
    """A transaction, the keys that hold throughout it, and the id of the tenant that it works for."""

    connection: Connection
    keyring: Keyring
    tenant: bytes

    def read(self, statement: Executable, **values: object) -> Rows:
        return self.connection.execute(statement, values).all()

    def write(self, statement: Executable, **values: object) -> int:
        """Run a statement, and count the rows that it updated or deleted."""
        return self.connection.execute(statement, values).rowcount


class EncryptedDatabase:
    """Opens a store, and migrates an old one. With `create`, it sets up a store where there is none."""

    def __init__(self, database: Database, key: Key, *, create: bool) -> None:
        self.key, self._closed = key, False
        with failing_as("cannot open the store"):
            self.pool = shared_pool(database, create=create)
        was_connected = self.pool.is_connected
        try:
            with self.pool.transaction(Mode.STATEMENT) as connection:
                version = _version(connection)
            if version is None and not create:
                raise StorageError("there is no store in that database")
            if version != SCHEMA_VERSION:
                self._migrate()
            with self.pool.transaction(Mode.STATEMENT) as connection:
                rows = connection.execute(_KEYS).all()
            self._known = rows, _keyring(rows, load_key(key, create=False))
            self.pool.use_write_ahead_log()  # only now, so that a store that is refused stays untouched
        finally:
            if not was_connected:
                self.pool.close_idle()  # a server written in C may fork next, and run none of Python's hooks
        self.pool.stores.add(self)

    def close(self) -> None:
        self._closed = True
        self.pool.stores.discard(self)
        self.pool.close()

    @property
    def keyring(self) -> Keyring:
        """The keys as last seen."""
        return self._known[1]

    @contextmanager
    def transaction(self, mode: Mode, tenant: bytes = DEFAULT_TENANT) -> Iterator[Transaction]:
        """A lone statement gets the keys as last seen, which saves reading them but may be out of date."""
        if self._closed:
            raise StorageError("the store is closed")
        with self.pool.transaction(mode) as connection:
            keyring = self.keyring if mode is Mode.STATEMENT else self._current_keyring(connection)
            yield Transaction(connection, keyring, tenant)

    def _current_keyring(self, connection: Connection) -> Keyring:
        known, keyring = self._known
        if (rows := connection.execute(_KEYS).all()) != known:
            try:
                keyring = _keyring(rows, keyring.key)
            except BadKeyError:
                keyring = _keyring(rows, load_key(self.key, create=False))  # its file may be new
            self._known = rows, keyring
        return keyring

    def _migrate(self) -> None:
        """Set up a new store or migrate an old one, wholly or not at all."""
        from enrolment_db.migrations import upgrade

        with self.pool.transaction(Mode.SCHEMA) as connection:
            is_new = _version(connection) is None  # another process may have won the race for the lock
            if is_new and inspect(connection).has_table(keys.name):
                raise DamagedError("the store is damaged: its format's version is gone")
            # Hosts that share a server would each make a different key file.
            key = load_key(self.key, create=is_new and self.pool.is_sqlite)
            if not is_new and not self.pool.is_sqlite:
                connection.exec_driver_sql(f"LOCK {keys.name} IN EXCLUSIVE MODE")  # as SQLite's writers wait
            upgrade(connection)
            wanted = {PERMANENT_KEY_ID, 1} if is_new else {PERMANENT_KEY_ID}
            if missing := wanted - set(connection.scalars(select(keys.c.id))):
                connection.execute(insert(keys).values(wrap({id_: new_key() for id_ in missing}, key)))
            _keyring(connection.execute(_KEYS).all(), key)  # a wrong key migrates nothing


def _keyring(rows: Rows, key: bytes) -> Keyring:
    if rows:
        _readable(rows[0][2])
    return Keyring([(id_, sealed) for id_, sealed, _ in rows], key)


def _version(connection: Connection) -> str | None:
    return _readable(connection.scalar(_VERSION)) if inspect(connection).has_table(VERSION_TABLE) else None


def _readable(version: str | None) -> str | None:
    if version is not None and str(version) > SCHEMA_VERSION:
        raise NewerStoreError(
            f"a newer release wrote this store (format {version}; this one reads up to {SCHEMA_VERSION}): "
            "upgrade airsig-sdk"
        )
    return version
