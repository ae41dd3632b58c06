"""What can go wrong with a store. No message holds a name, a key or a record."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import DBAPIError, SQLAlchemyError

log = logging.getLogger("enrolment_db")


class StorageError(Exception):
    """The store cannot be opened, read or written."""


class BadKeyError(StorageError):
    """The key is missing, malformed or not this store's."""


class NewerStoreError(StorageError):
    """A newer release wrote this store."""


class DamagedError(StorageError):
    """Something stored was altered, cut short, moved or removed."""

    def __str__(self) -> str:
        return super().__str__() or "a stored record is damaged: it was altered, cut short, moved or removed"


class SlotTakenError(StorageError):
    """The user already has a record in that slot."""


class RefusedError(StorageError):
    """The store is sound, but the request is past a limit or would overwrite a user."""


@contextmanager
def failing_as(failure: str, *also: type[Exception]) -> Iterator[None]:
    """Turn the faults of a database or a disk into a StorageError that starts with `failure`."""
    faults: tuple[type[Exception], ...] = (SQLAlchemyError, OSError, *also)
    try:
        yield
    except faults as error:
        cause = error.orig if isinstance(error, DBAPIError) else error
        first_line = str(cause).partition("\n")[0]  # PostgreSQL's further lines can quote a row
        raise StorageError(f"{failure}: {first_line}") from None


@contextmanager
def skipping_damage() -> Iterator[None]:
    """Log damage and carry on, so that one user's damaged row does not lock everyone else out."""
    try:
        yield
    except DamagedError as error:
        log.warning("skipped: %s", error)
