"""Reaching a database, and its transactions. All that differs between SQLite and PostgreSQL is here."""

import math
import os
import sqlite3
import sys
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from enum import Enum
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event, make_url
from sqlalchemy.exc import OperationalError

from enrolment_db.atomic_files import create_if_missing
from enrolment_db.connections import WAIT_S, Connections
from enrolment_db.exceptions import StorageError, failing_as
from enrolment_db.forking import close_before_forks, delaying_forks
from enrolment_db.schema import audit, records, users

Database = str | os.PathLike[str]

# SQLite keeps the end of a longer value, and so its nonce, on pages that it never copies.
OVERFLOW_BYTES = 4096

_SERVER_CONNECTIONS = 15  # to a process
_MIGRATION_LOCK = int.from_bytes(b"airsig")
_SERVER_WRITE = (
    f"BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '{WAIT_S}s'; "
    # A host that vanishes must not keep its locks.
    f"SET LOCAL idle_in_transaction_session_timeout = '{WAIT_S}s'; "
)
_OPTIONS = {"hide_parameters": True, "isolation_level": "AUTOCOMMIT", "poolclass": NullPool}


class Mode(Enum):
    """How a transaction begins, in SQLite and in PostgreSQL."""

    STATEMENT = ("", ";")  # an empty statement finds out whether the server is still there
    SNAPSHOT = ("BEGIN", "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
    # Shared writers lock the rows of their own user; an exclusive one waits for them all.
    SHARED = ("BEGIN IMMEDIATE", f"{_SERVER_WRITE} LOCK airsig_keys IN ROW SHARE MODE")
    EXCLUSIVE = ("BEGIN IMMEDIATE", f"{_SERVER_WRITE} LOCK airsig_keys IN EXCLUSIVE MODE")
    SCHEMA = ("BEGIN IMMEDIATE", f"{_SERVER_WRITE} SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")


class ConnectionPool:
    """Connections to a PostgreSQL server or an SQLite file. With `create`, a missing file is made."""

    def __init__(self, database: Database, *, create: bool = True) -> None:
        engine = _engine(database, create)
        self.is_sqlite = engine.dialect.name == "sqlite"
        self._connections = Connections(engine, math.inf if self.is_sqlite else _SERVER_CONNECTIONS)
        self.stores: weakref.WeakSet[object] = weakref.WeakSet()  # those that have it open
        self._used_by: int | None = None  # the process whose connections may be open
        self._next_writer, self._writer = threading.Lock(), threading.Lock()
        # Left to the collector, a dropped pool's connections could live on across a fork.
        weakref.finalize(self, self._connections.close_idle).atexit = False
        close_before_forks(self)

    def close(self) -> None:
        """Close the idle connections, unless a store still has the pool open."""
        with delaying_forks():
            if not self.stores:
                self.close_idle()

    @property
    def is_connected(self) -> bool:
        return self._used_by is not None

    def close_idle(self) -> None:
        """Close the connections that are not in use. The next transaction opens a new one."""
        if self._used_by == os.getpid():
            self._connections.close_idle()
            if not self._connections.loans:
                self._used_by = None

    def transaction(self, mode: Mode) -> AbstractContextManager[Connection]:
        """Committed when the block ends without an exception, and otherwise rolled back."""
        begin = mode.value[not self.is_sqlite]
        return self._connection(begin, writing="IMMEDIATE" in begin)

    def use_write_ahead_log(self) -> None:
        """Make a commit one sync, and let readers hold up no writer."""
        if self.is_sqlite:
            self._retry_while_busy("PRAGMA journal_mode = WAL", "another process keeps the store busy")

    def erase_old_data(self) -> None:
        """Leave no copy in SQLite's files of what was deleted or overwritten."""
        if self.is_sqlite:
            self._rewrite_small_tables()
            self._retry_while_busy(
                "PRAGMA wal_checkpoint(TRUNCATE)",
                "the change is saved, but a long read keeps old data in SQLite's log: call again later",
            )

    def _rewrite_small_tables(self) -> None:
        """Even with `secure_delete`, a row that SQLite moved to another page may leave a copy behind."""
        with self._connection(writing=True) as connection:
            connection.detach()  # a connection without foreign keys must never go back into the pool
            connection.exec_driver_sql("PRAGMA foreign_keys = OFF")  # or emptying a table would cascade
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            for table in (users, records, audit):
                connection.exec_driver_sql(f"CREATE TEMP TABLE kept AS SELECT * FROM {table.name}")
                connection.exec_driver_sql(f"DELETE FROM {table.name}")
                connection.exec_driver_sql(f"INSERT INTO {table.name} SELECT * FROM temp.kept")
                connection.exec_driver_sql("DROP TABLE temp.kept")

    def _retry_while_busy(self, pragma: str, complaint: str) -> None:
        """SQLite does not wait for every lock that these pragmas need."""
        deadline = time.monotonic() + WAIT_S
        with self._connection(writing=True) as connection:
            while time.monotonic() < deadline:
                try:
                    if connection.exec_driver_sql(pragma).scalar() != 1:  # a checkpoint's word for busy
                        return
                except OperationalError as error:
                    if getattr(error.orig, "sqlite_errorcode", 0) & 0xFF != sqlite3.SQLITE_BUSY:
                        raise
                time.sleep(0.005)
        raise StorageError(complaint)

    @contextmanager
    def _connection(self, begin: str = "", *, writing: bool) -> Iterator[Connection]:
        """`writing` queues this process's writers to an SQLite file, which would otherwise poll for it."""
        with delaying_forks(), failing_as("cannot use the store"):
            self._check_usable()
            if writing:
                # Only `with` takes these locks, so an interrupt cannot leave one held. The first stops a
                # busy thread from writing again ahead of one that waits.
                with self._next_writer, self._writer:
                    pass
            with self._writer if writing else nullcontext(), self._connections.lend(begin) as connection:
                yield connection

    def _check_usable(self) -> None:
        if self._used_by not in (None, os.getpid()):
            if self.is_sqlite:
                raise StorageError(
                    "this process was forked with the SQLite store in use, inside a transaction or behind "
                    "Python's back, and could lose what it writes: first use the store after the fork"
                )
            self._connections.disown()
        self._used_by = os.getpid()


def is_server(database: Database) -> bool:
    return _url(database).get_backend_name() != "sqlite"


def identity_of(database: Database, *, create: bool) -> object:
    """Equal for two names of one database. An SQLite file that was put in another's place is another."""
    if is_server(database):
        return _url(database)
    path = _sqlite_file(url := _url(database), create)
    return url.set(database=str(path)), path.stat().st_ino


def _url(database: Database) -> URL:
    if not isinstance(database, str | os.PathLike):
        raise StorageError(f"database must be a path or a URL, not {type(database).__name__}")
    name = os.fspath(database)
    with failing_as("database is not a valid path or URL"), suppress(ValueError):  # it may quote a password
        if "\0" not in name:
            return make_url(name) if "://" in name else URL.create("sqlite", database=name)
    raise StorageError("database is not a valid path or URL")


def _engine(database: Database, create: bool) -> Engine:
    url = _url(database)
    if url.drivername in ("sqlite", "sqlite+pysqlite"):
        return _sqlite(url, create)
    if url.drivername in ("postgres", "postgresql", "postgresql+psycopg"):
        return _postgresql(url)
    raise StorageError("database must be an SQLite file or a postgresql:// URL (whose driver is psycopg)")


def _postgresql(url: URL) -> Engine:
    # Without these, a server that stops answering would hang a call for many minutes.
    patience = {"connect_timeout": "10", "keepalives_idle": "10", "tcp_user_timeout": f"{WAIT_S}000"}
    url = url.set(drivername="postgresql+psycopg", query={**patience, **url.query})
    try:
        return create_engine(url, **_OPTIONS)
    except ImportError:
        command = f'"{sys.executable}" -m pip install "psycopg[binary]>=3.2"'
        raise StorageError(f"PostgreSQL needs the driver in the postgres extra: run {command}") from None


def _sqlite(url: URL, create: bool) -> Engine:
    url = url.set(database=str(_sqlite_file(url, create)))
    engine = create_engine(url, connect_args={"timeout": WAIT_S}, **_OPTIONS)
    event.listen(engine, "connect", _configure_sqlite)
    return engine


def _sqlite_file(url: URL, create: bool) -> Path:
    if not url.database or url.database == ":memory:" or "uri" in url.query:
        raise StorageError(
            "an SQLite store needs the plain path of a file: in memory, enrolments would be lost"
        )
    path = Path(url.database).expanduser().resolve()
    if create:
        create_if_missing(path)
        if path.is_file() and path.stat().st_size == 0:
            with suppress(PermissionError):  # FAT has no modes
                path.chmod(0o600)  # the caller may have made it; SQLite gives its log the same mode
    elif not path.exists():
        raise StorageError(f"there is no store at {path}")
    return path


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.executescript(
        "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; "
        "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON"  # macOS's plain sync stops at the drive's cache
    )
    connection.text_factory = lambda text: text.decode(errors="replace")  # damage must spoil one row only
