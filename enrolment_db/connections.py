"""Lending connections so that an interrupt, at whatever moment, spoils only the one that it falls on.

SQLAlchemy's own pool takes its lock in Python code, where an interrupt can leave it held for good. A list
needs no lock, and a connection goes back on it only in a state that is known.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from enrolment_db.exceptions import StorageError

WAIT_S = 30
_KEPT = 5


class Connections:
    """An engine's connections, of which about `most` are lent at once. The engine itself must pool none."""

    def __init__(self, engine: Engine, most: float) -> None:
        self._engine, self._most = engine, most
        self._idle: list[Connection] = []
        self.loans: set[object] = set()

    @contextmanager
    def lend(self, begin: str) -> Iterator[Connection]:
        """A connection that has run `begin`. It commits if the block ends without an exception."""
        self._wait_for_room()
        loan, connection, is_sound = object(), None, False
        try:
            self.loans.add(loan)
            connection = self._take_idle() or self._engine.connect()
            if begin:
                _begin(connection, begin)
            yield connection
            connection.commit()
            is_sound = not connection.connection.is_detached
        except (DBAPIError, StorageError):
            # Kept if it can be, because on a full disk SQLite cannot open another, not even to read.
            is_sound = connection is not None and _rolled_back(connection)
            raise
        finally:
            self.loans.discard(loan)
            if connection is not None:
                (self._idle.append if is_sound and len(self._idle) < _KEPT else _close)(connection)

    def close_idle(self) -> None:
        while connection := self._take_idle():
            _close(connection)

    def disown(self) -> None:
        """In a forked child: let go of the parent's connections, and leave them open."""
        self.loans.clear()
        while connection := self._take_idle():
            connection.detach()

    def _take_idle(self) -> Connection | None:
        try:
            return self._idle.pop()
        except IndexError:
            return None

    def _wait_for_room(self) -> None:
        deadline = time.monotonic() + WAIT_S
        while len(self.loans) >= self._most:
            if time.monotonic() > deadline:
                raise StorageError("cannot use the store: all of this process's connections stay busy")
            time.sleep(0.005)


def _begin(connection: Connection, statement: str) -> None:
    """Connects anew if the server has dropped the connection, as it does when it restarts."""
    try:
        connection.exec_driver_sql(statement)
    except DBAPIError as error:
        if not error.connection_invalidated:
            raise
        connection.rollback()
        connection.exec_driver_sql(statement)


def _rolled_back(connection: Connection) -> bool:
    with suppress(SQLAlchemyError):
        connection.rollback()
        if not connection.invalidated:
            connection.begin().rollback()  # after a failed commit, the first never reaches the database
            return not connection.connection.is_detached
    return False


def _close(connection: Connection) -> None:
    """Whatever state it was left in."""
    with suppress(Exception):
        connection.rollback()
    with suppress(Exception):
        connection.invalidate()
