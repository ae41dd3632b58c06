"""Encrypted records, by tenant, user and slot, in SQLite or PostgreSQL. It knows only bytes."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from enrolment_db.attempts import HISTORY_ENTRIES, Attempts
    from enrolment_db.audit_trail import AUDIT_ENTRIES
    from enrolment_db.backup import Backup, check_backup
    from enrolment_db.database import Database, is_server
    from enrolment_db.exceptions import (
        BadKeyError,
        DamagedError,
        NewerStoreError,
        RefusedError,
        SlotTakenError,
        StorageError,
    )
    from enrolment_db.forking import delaying_forks
    from enrolment_db.keys import Key, new_key, parse_key
    from enrolment_db.pending_enrolments import PendingEnrolment
    from enrolment_db.records import AddedTake, Parts, Record, WholeRecord
    from enrolment_db.store import Store
    from enrolment_db.tenants import Changes
    from enrolment_db.unknown_names import UnknownName
    from enrolment_db.user_data import UserData

__all__ = [
    "AUDIT_ENTRIES",
    "HISTORY_ENTRIES",
    "AddedTake",
    "Attempts",
    "Backup",
    "BadKeyError",
    "Changes",
    "DamagedError",
    "Database",
    "Key",
    "NewerStoreError",
    "Parts",
    "PendingEnrolment",
    "Record",
    "RefusedError",
    "SlotTakenError",
    "StorageError",
    "Store",
    "UnknownName",
    "UserData",
    "WholeRecord",
    "check_backup",
    "delaying_forks",
    "is_server",
    "new_key",
    "parse_key",
]

# Imported at first use, so that `atomic_files` can be used without loading SQLAlchemy.
_MODULES = ("store", "attempts", "audit_trail", "backup", "database", "exceptions", "keys", "records")


def __getattr__(name: str) -> object:
    for module in _MODULES if name in __all__ else ():
        if found := getattr(import_module(f"{__name__}.{module}"), name, None):
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
