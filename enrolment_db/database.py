"""Reaching a database, and its transactions. All that differs between SQLite and PostgreSQL is here."""

import os
import sqlite3
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from enum import Enum
from pathlib import Path
from typing import Any

from sqlalchemy import URL, ClauseElement, Engine, create_engine, event, make_url

from enrolment_db.atomic_files import create_if_missing
from enrolment_db.errors import StoreError, failing_as
from enrolment_db.schema import audit, records, users

Database = str | os.PathLike[str]
Row = tuple[Any, ...]

# SQLite keeps the end of a longer value, and so its nonce, on pages that it never copies.
OVERFLOW_BYTES = 4096

_WAIT_S = 30
_MIGRATION_LOCK = int.from_bytes(b"airsig")
_SERVER_WRITE = (
    f"BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '{_WAIT_S}s'; "
    # A host that vanishes must not keep its locks.
    f"SET LOCAL idle_in_transaction_session_timeout = '{_WAIT_S}s'; "
)
_OPTIONS = {"hide_parameters": True, "isolation_level": "AUTOCOMMIT"}


class Access(Enum):
    """How a transaction begins, in SQLite and in PostgreSQL."""

    STATEMENT = ("", "")
    SNAPSHOT = ("BEGIN", "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
    # Shared writers lock the rows of their own user; an exclusive one waits for them all.
    SHARED = ("BEGIN IMMEDIATE", f"{_SERVER_WRITE} LOCK airsig_keys IN ROW SHARE MODE")
    EXCLUSIVE = ("BEGIN IMMEDIATE", f"{_SERVER_WRITE} LOCK airsig_keys IN EXCLUSIVE MODE")
    SCHEMA = ("BEGIN IMMEDIATE", f"{_SERVER_WRITE} SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")


class Cursor:
    """Runs statements that SQLAlchemy compiled once. Its own `execute` would cost more than most of them."""

    def __init__(self, link: "Link", raw: Any) -> None:
        self._link, self._raw = link, raw

    def run(self, statement: ClauseElement, **values: object) -> list[Row]:
        text, constants = self._link.compiled(statement)
        self._raw.execute(text, constants | values)
        return self._raw.fetchall() if self._raw.description else []


class _Queue:
    """A lock that a busy thread cannot take again ahead of one that waits."""

    def __init__(self) -> None:
        self._next, self._held = threading.Lock(), threading.Lock()

    def __enter__(self) -> None:
        with self._next:
            self._held.acquire()

    def __exit__(self, *_: object) -> None:
        self._held.release()


class Link:
    """A pool of connections to a PostgreSQL server, or to an SQLite file, which is created if need be."""

    def __init__(self, database: Database) -> None:
        self.engine = _engine(database)
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        self._driver_error = self.engine.dialect.loaded_dbapi.Error
        self._compiled: dict[ClauseElement, tuple[str, dict[str, Any]]] = {}
        self._closed = False
        self._process = os.getpid()
        self._writer = _Queue()  # SQLite would have threads poll

    def close(self) -> None:
        self._closed = True
        self.engine.dispose(close=self._process == os.getpid())

    def begin(self, access: Access) -> str:
        return access.value[not self.is_sqlite]

    def compiled(self, statement: ClauseElement) -> tuple[str, dict[str, Any]]:
        if statement not in self._compiled:
            compiled = statement.compile(dialect=self.engine.dialect)
            self._compiled[statement] = str(compiled), dict(compiled.params or {})
        return self._compiled[statement]

    @contextmanager
    def transaction(self, access: Access) -> Iterator[Cursor]:
        begin = self.begin(access)
        with self._connection() as connection, self._writer if "IMMEDIATE" in begin else nullcontext():
            raw = connection.cursor()
            try:
                if begin:
                    raw.execute(begin)
                yield Cursor(self, raw)
                if begin:
                    connection.commit()
            except BaseException:
                with suppress(self._driver_error):
                    connection.rollback()
                raise

    def log_ahead(self) -> None:
        """With SQLite's write-ahead log, a commit is one sync, and readers hold up no writer."""
        if self.is_sqlite:
            self._insist("PRAGMA journal_mode = WAL", "another process keeps the store busy")

    def scrub(self) -> None:
        """Leave no copy in SQLite's files of what was deleted or overwritten."""
        if self.is_sqlite:
            self._refill_small_tables()
            self._insist(
                "PRAGMA wal_checkpoint(TRUNCATE)",
                "the change is saved, but a long read keeps old data in SQLite's log: call again later",
            )

    def _refill_small_tables(self) -> None:
        """Even with `secure_delete`, a row that SQLite moved to another page may leave a copy behind."""
        with self._connection() as connection, self._writer:
            try:
                connection.execute("PRAGMA foreign_keys = OFF")  # or emptying a table would cascade
                connection.execute("BEGIN IMMEDIATE")
                for table in (users, records, audit):
                    connection.execute(f"CREATE TEMP TABLE kept AS SELECT * FROM {table.name}")
                    connection.execute(f"DELETE FROM {table.name}")
                    connection.execute(f"INSERT INTO {table.name} SELECT * FROM temp.kept")
                    connection.execute("DROP TABLE temp.kept")
                connection.commit()
            finally:
                connection.rollback()
                connection.execute("PRAGMA foreign_keys = ON")

    def _insist(self, pragma: str, complaint: str) -> None:
        """SQLite does not wait for every lock that these need."""
        deadline = time.monotonic() + _WAIT_S
        with self._connection() as connection, self._writer:
            while time.monotonic() < deadline:
                try:
                    if connection.execute(pragma).fetchall()[0][0] != 1:  # a checkpoint's word for busy
                        return
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                        raise
                time.sleep(0.005)
        raise StoreError(complaint)

    @contextmanager
    def _connection(self) -> Iterator[Any]:
        if self._closed:
            raise StoreError("the store is closed")
        if self._process != os.getpid():  # after a fork, the pooled connections are the parent's
            self.engine.dispose(close=False)
            self._process, self._writer = os.getpid(), _Queue()
        with (
            failing_as("cannot use the store", self._driver_error),
            closing(self.engine.raw_connection()) as pooled,
        ):
            yield pooled.driver_connection


def is_server(database: Database) -> bool:
    return _url(database).get_backend_name() != "sqlite"


def _url(database: Database) -> URL:
    if not isinstance(database, str | os.PathLike):
        raise StoreError(f"database must be a path or a URL, not {type(database).__name__}")
    name = os.fspath(database)
    with failing_as("database is not a valid path or URL"), suppress(ValueError):  # it may quote a password
        if "\0" not in name:
            return make_url(name) if "://" in name else URL.create("sqlite", database=name)
    raise StoreError("database is not a valid path or URL")


def _engine(database: Database) -> Engine:
    url = _url(database)
    if url.drivername in ("sqlite", "sqlite+pysqlite"):
        return _sqlite(url)
    if url.drivername in ("postgres", "postgresql", "postgresql+psycopg"):
        return _postgresql(url)
    raise StoreError("database must be an SQLite file or a postgresql:// URL (whose driver is psycopg)")


def _postgresql(url: URL) -> Engine:
    # Without these, a server that stops answering would hang a call for many minutes.
    patience = {"connect_timeout": "10", "keepalives_idle": "10", "tcp_user_timeout": f"{_WAIT_S}000"}
    url = url.set(drivername="postgresql+psycopg", query={**patience, **url.query})
    try:
        return create_engine(url, pool_pre_ping=True, **_OPTIONS)
    except ImportError:
        command = f'"{sys.executable}" -m pip install "psycopg[binary]>=3.2"'
        raise StoreError(f"PostgreSQL needs the driver in the postgres extra: run {command}") from None


def _sqlite(url: URL) -> Engine:
    if not url.database or url.database == ":memory:" or "uri" in url.query:
        raise StoreError(
            "an SQLite store needs the plain path of a file: in memory, enrolments would be lost"
        )
    path = Path(url.database).expanduser().resolve()
    create_if_missing(path)
    if path.is_file() and path.stat().st_size == 0:
        path.chmod(0o600)  # the caller may have made it; SQLite gives its log the same mode
    url = url.set(database=str(path))
    engine = create_engine(
        url, paramstyle="named", max_overflow=-1, connect_args={"timeout": _WAIT_S}, **_OPTIONS
    )
    event.listen(engine, "connect", _configure_sqlite)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.executescript(
        "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA synchronous = EXTRA; "
        "PRAGMA temp_store = MEMORY"
    )
    connection.text_factory = lambda text: text.decode(errors="replace")  # damage must spoil one row only
