"""Encrypted records, by tenant, user and slot, in SQLite or PostgreSQL. It knows only bytes."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from enrolment_db.attempts import HISTORY_ENTRIES, Attempts
    from enrolment_db.audit import AUDIT_ENTRIES, Entry
    from enrolment_db.backup import Backup
    from enrolment_db.database import Database, is_server
    from enrolment_db.dossier import Dossier
    from enrolment_db.errors import BadKeyError, DamagedError, NewerStoreError, SlotTakenError, StoreError
    from enrolment_db.keys import Key, new_key, parse_key
    from enrolment_db.records import Parts, Record
    from enrolment_db.store import Store

__all__ = [
    "AUDIT_ENTRIES",
    "HISTORY_ENTRIES",
    "Attempts",
    "Backup",
    "BadKeyError",
    "DamagedError",
    "Database",
    "Dossier",
    "Entry",
    "Key",
    "NewerStoreError",
    "Parts",
    "Record",
    "SlotTakenError",
    "Store",
    "StoreError",
    "is_server",
    "new_key",
    "parse_key",
]

# Imported at first use, so that `atomic_files` can be used without loading SQLAlchemy.
_MODULES = ("keys", "errors", "database", "attempts", "audit", "records", "dossier", "backup", "store")


def __getattr__(name: str) -> object:
    for module in _MODULES if name in __all__ else ():
        if found := getattr(import_module(f"{__name__}.{module}"), name, None):
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
