"""Opening the store, by default in `AIRSIG_HOME`, and what every call on it needs."""

import os
import sys
import traceback
from collections.abc import Callable, Iterator
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

import enrolment_db
from airsig_sdk.errors import AlreadyEnrolledError, StoreError, StoreKeyError, UsageError
from airsig_sdk.files import home
from airsig_sdk.registry.names import normal_name
from enrolment_db import Database, Key, Store, delaying_forks, is_server, parse_key

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")

KEY_VARIABLE = "AIRSIG_KEY"


def store_call(function: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """For each public call that uses the store: raise the SDK's errors, and survive forks and interrupts."""

    @wraps(function)
    def call(*arguments: Arguments.args, **options: Arguments.kwargs) -> Answer:
        callers_error = sys.exception()
        with delaying_forks():
            try:
                return function(*arguments, **options)
            except BaseException as error:
                errors = list(_chain(error, until=callers_error))
                # What a signal handler raises can fall where no `with` block cleans up. Its frames would
                # then keep a transaction open for as long as the caller keeps the exception.
                for each in errors:
                    traceback.clear_frames(each.__traceback__)
                if interrupts := [each for each in errors if not isinstance(each, Exception)]:
                    raise interrupts[0] from None
                if isinstance(error, enrolment_db.StorageError):
                    raise _translated(error) from error
                raise

    return call


@store_call
def open_store(
    database: Database | None, key: Key | None, *, create: bool = True, tenant: str | None = None
) -> Store:
    tenant = None if tenant is None else normal_name(tenant, of="tenant")
    database = _default_database() if database is None else database
    store = Store(database, _default_key(database) if key is None else key, create=create)
    return store if tenant is None else store.tenant(tenant)


@store_call
def check_backup(path: Path, database: Database | None, key: Key | None) -> None:
    """Refuse a backup that is damaged, or that neither `key` nor else the database's default key opens."""
    database = _default_database() if database is None else database
    enrolment_db.check_backup(require_path(path), _default_key(database) if key is None else key)


def require_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in os.fsdecode(path):
        raise UsageError("expected a path, as text or a pathlib.Path")
    return Path(os.fsdecode(path))


def _translated(error: enrolment_db.StorageError) -> Exception:
    if isinstance(error, enrolment_db.SlotTakenError):
        return AlreadyEnrolledError()
    if isinstance(error, enrolment_db.RefusedError):
        return UsageError(str(error))
    return (StoreKeyError if isinstance(error, enrolment_db.BadKeyError) else StoreError)(str(error))


def _chain(error: BaseException | None, until: BaseException | None) -> Iterator[BaseException]:
    """An error and those that led to it. Interrupted code often fails again as it cleans up."""
    while error is not None and error is not until:
        if not isinstance(error, GeneratorExit):
            yield error
        error = error.__context__


def _default_database() -> Path:
    return home() / "airsig.db"


def _default_key(database: Database) -> Key:
    # An empty variable is a secret that failed to arrive, and no reason to make a key file.
    if (digits := os.environ.get(KEY_VARIABLE)) is not None:
        return parse_key(digits, f"{KEY_VARIABLE} is set, but not to a key of 64 hexadecimal digits")
    if is_server(database):
        raise StoreKeyError(
            "a database server needs a key that all its hosts share: give key= (--key-file on the command "
            f"line) or set {KEY_VARIABLE}. `openssl rand -hex 32` makes one"
        )
    return home() / "airsig.key"
