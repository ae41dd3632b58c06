"""One tenant's view of a store: users' sealed records, one to a slot, their attempts and the audit trail."""

import copy
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Self

from enrolment_db import (
    audit_trail,
    backup,
    pending_enrolments,
    record_queries,
    records,
    rotation,
    tenants,
    user_data,
    user_rows,
)
from enrolment_db.attempts import Attempts, HistoryEntry
from enrolment_db.audit_trail import StoredEntry
from enrolment_db.backup import Backup
from enrolment_db.database import Database, Mode
from enrolment_db.encrypted_database import EncryptedDatabase, Transaction
from enrolment_db.exceptions import DamagedError, RefusedError, SlotTakenError
from enrolment_db.keys import Key
from enrolment_db.pending_enrolments import PendingEnrolment
from enrolment_db.records import Parts, Record, WholeRecord
from enrolment_db.schema import DEFAULT_TENANT
from enrolment_db.tenants import Changes
from enrolment_db.unknown_names import UnknownName
from enrolment_db.user_data import UserData

_FETCH_ROWS = 64


class Store:
    """Safe across threads, processes and hosts: it caches no data, and every write is one transaction.

    It opens on the default tenant. Backup, restore and key rotation always cover every tenant.
    """

    def __init__(self, database: Database, key: Key, *, create: bool = True) -> None:
        self._database = EncryptedDatabase(database, key, create=create)
        self._tenant_name: str | None = None
        self._tenant_id = DEFAULT_TENANT

    def tenant(self, name: str) -> Self:
        """A view of a named tenant, which shares this one's connections. Making it reads nothing."""
        if not isinstance(name, str) or not name:
            raise RefusedError("a tenant needs a name")
        view = copy.copy(self)
        view._tenant_name, view._tenant_id = name, tenants.id_of(self._database.keyring, name)
        return view

    def tenants(self) -> list[str]:
        """The named tenants that have users, sorted."""
        with self._transaction(Mode.SNAPSHOT) as transaction:
            return sorted(tenants.names(transaction, with_users=True))

    def close(self) -> None:
        """Close the store and all its views. Other stores on the same database stay open."""
        self._database.close()

    def check(self) -> None:
        """Raise an error unless the database answers, the key opens it and a write can begin."""
        with self._transaction(Mode.SHARED) as transaction:
            tenants.register(transaction, self._tenant_name)

    def put(
        self, user: str, slot: str, parts: Parts, *, replace: bool = False, audit: bytes | None = None
    ) -> int:
        """Store a record and give its id. Replacing keeps the user's attempts, unless damaged."""
        return self.put_many([(user, slot, parts)], replace=replace, audit=audit)[0]

    def put_many(
        self, items: Iterable[tuple[str, str, Parts]], *, replace: bool = False, audit: bytes | None = None
    ) -> list[int]:
        """`put` each user, slot and parts, all or none."""
        with self._transaction(Mode.EXCLUSIVE) as transaction:
            return [self._put(transaction, *item, replace, audit) for item in items]

    def rewrite(self, record: Record, summary: bytes, template: bytes, added: Mapping[int, bytes]) -> None:
        """Save what was derived anew from a record's takes, unless the record has changed meanwhile."""
        with self._transaction(Mode.EXCLUSIVE) as transaction:
            if row := records.unchanged(transaction, record):
                records.save(transaction, row, b"summary", summary)
                records.save(transaction, row, b"template", template)
                records.save_derived(transaction, row, added)

    def rename(self, user: str, new_name: str, *, audit: bytes | None = None) -> bool:
        """Give a user another name, and say whether there was such a user. All else stays theirs."""
        with self._transaction(Mode.EXCLUSIVE) as transaction:
            if (user_id := user_data.rename(transaction, user, new_name)) and audit is not None:
                audit_trail.add(transaction, user_id, audit)
        return user_id is not None

    def delete(self, user: str, *, audit: bytes | None = None) -> bool:
        """Remove all that is a user's, and say whether there was one. The audit entry names nobody."""
        with self._transaction(Mode.EXCLUSIVE) as transaction:
            user_data.forget_name(transaction, user)
            for user_id in (found := user_rows.ids_under(transaction, user)):
                user_data.erase(transaction, user_id)
            if found and audit is not None:
                audit_trail.add(transaction, None, audit)
        # Also when no user matched, so that a retry finishes an interrupted erase.
        self._database.pool.erase_old_data()
        return bool(found)

    def get(self, user: str, slot: str) -> Record | None:
        with self._transaction(Mode.STATEMENT) as transaction, suppress(DamagedError):
            if record := record_queries.by_name(transaction, user, slot):
                return record
        with self._transaction(Mode.SNAPSHOT) as transaction:  # the keys may have been rotated
            return record_queries.by_name(transaction, user, slot)

    def fetch(self, ids: Iterable[int]) -> list[Record]:
        """The records with these ids, in that order, but for those replaced, deleted or damaged."""
        found: dict[int, Record] = {}
        wanted = [int(id_) for id_ in ids]
        for start in range(0, len(wanted), _FETCH_ROWS):
            some = wanted[start : start + _FETCH_ROWS]
            try:
                with self._transaction(Mode.STATEMENT) as transaction:
                    batch = record_queries.by_ids(transaction, some, skip_damaged=False)
            except DamagedError:  # or the keys have been rotated
                with self._transaction(Mode.SNAPSHOT) as transaction:
                    batch = record_queries.by_ids(transaction, some, skip_damaged=True)
            found |= {record.id: record for record in batch}
        return [found[id_] for id_ in wanted if id_ in found]

    def takes(self, record: Record) -> tuple[bytes, tuple[records.AddedTake, ...]] | None:
        """A record's enrolled and added takes, or None if it has changed since it was read."""
        with self._transaction(Mode.SNAPSHOT) as transaction:
            if (row := records.unchanged(transaction, record)) is None:
                return None
            return records.read(transaction, row, b"source"), records.read_takes(transaction, row)

    def summaries(self, slot: str, *, after: int = 0, newest_only: bool = False) -> dict[int, bytes]:
        """By record id, oldest first, a slot's undamaged summaries put or updated since version `after`."""
        with self._transaction(Mode.SNAPSHOT) as transaction:
            return records.summaries(transaction, slot, after, newest_only)

    def summaries_of(self, users: Iterable[str], slot: str) -> dict[int, bytes]:
        """By record id, the undamaged summaries that these users have in a slot."""
        with self._transaction(Mode.SNAPSHOT) as transaction:
            return records.summaries_of(transaction, users, slot)

    def changes(self) -> Changes:
        """How often this tenant's records have changed, in any process."""
        with self._transaction(Mode.STATEMENT) as transaction:
            return tenants.changes(transaction)

    def record_ids(self, slot: str) -> set[int]:
        with self._transaction(Mode.STATEMENT) as transaction:
            return records.ids(transaction, slot)

    def has(self, user: str) -> bool:
        with self._transaction(Mode.SNAPSHOT) as transaction:
            return bool(user_rows.ids_under(transaction, user))

    def users(self, *, since: float | None = None, after: str = "", limit: int | None = None) -> list[str]:
        """The undamaged names, sorted: the first `limit` that follow `after`, of those enrolled `since`."""
        with self._transaction(Mode.SNAPSHOT) as transaction:
            return sorted(name for name in user_rows.names(transaction, since) if name > after)[:limit]

    def user_data(self, user: str) -> UserData | None:
        with self._transaction(Mode.SNAPSHOT) as transaction:
            return user_data.read(transaction, user)

    @contextmanager
    def attempts(self, user: str, *, mend: bool = False) -> Iterator[Attempts | None]:
        """Lock a user, if there is one. What is saved is durable once the block ends without an exception.

        Damage raises DamagedError, unless `mend` discards it. Make no other write inside the block.
        """
        with self._transaction(Mode.SHARED) as transaction:
            found = user_rows.find(transaction, user, lock=True)
            yield None if found is None else (Attempts.mended if mend else Attempts)(transaction, *found)

    @contextmanager
    def claim(self, name: str) -> Iterator[Attempts | UnknownName]:
        """As `attempts`, but a name that nobody has is locked too, and has a state of its own."""
        with self._transaction(Mode.SHARED) as transaction:
            if found := user_rows.find(transaction, name, lock=True):
                yield Attempts(transaction, *found)
            else:
                tenants.register(transaction, self._tenant_name)
                yield UnknownName(transaction, name)

    def note(self, audit: bytes) -> None:
        """Add an entry that names nobody to the audit trail."""
        with self._transaction(Mode.SHARED) as transaction:
            tenants.register(transaction, self._tenant_name)
            audit_trail.add(transaction, None, audit)

    def audit(
        self,
        user: str | None = None,
        *,
        since: float | None = None,
        before: int | None = None,
        limit: int | None = None,
    ) -> list[StoredEntry]:
        """The newest `limit` undamaged entries, of all or of one user, oldest first.

        `since` is the earliest time. For the page that comes before one, give its first entry's number.
        """
        with self._transaction(Mode.SNAPSHOT) as transaction:
            found = None if user is None else user_rows.find(transaction, user)
            if user is not None and found is None:
                return []
            entries = audit_trail.newest_first(transaction, found.id if found else None, before)
            return list(islice((one for one in entries if since is None or one.time >= since), limit))[::-1]

    def begin_enrolment(self, user: str, data: bytes) -> PendingEnrolment:
        with self._transaction(Mode.EXCLUSIVE) as transaction:
            return pending_enrolments.begin(transaction, user, data)

    def enrolment(self, id_: str) -> PendingEnrolment | None:
        """This tenant's enrolment with that id, unless it has expired or gone with its user."""
        with self._transaction(Mode.SNAPSHOT) as transaction:
            return pending_enrolments.read(transaction, id_)

    def save_enrolment(self, pending: PendingEnrolment, data: bytes) -> bool:
        """Set an enrolment's data; False if it was changed or removed since it was read."""
        with self._transaction(Mode.SHARED) as transaction:
            return pending_enrolments.save(transaction, pending, data, finished=False)

    def finish_enrolment(
        self,
        pending: PendingEnrolment,
        data: bytes,
        slot: str,
        parts: Parts,
        *,
        replace: bool,
        new_user: bool = False,
        spent: Sequence[HistoryEntry] = (),
        audit: bytes,
    ) -> bool:
        """`save_enrolment` and `put`, both or neither. It stays until it expires, to answer a retry.

        With `new_user`, a name that has a record in any slot is taken. `spent` joins the user's history.
        """
        with self._transaction(Mode.EXCLUSIVE) as transaction:
            if saved := pending_enrolments.save(transaction, pending, data, finished=True):
                if new_user and not replace and user_rows.ids_under(transaction, pending.user):
                    raise SlotTakenError("this name was taken meanwhile")
                self._put(transaction, pending.user, slot, parts, replace, audit)
                user_data.remember(transaction, pending.user, spent)
        return saved

    def discard_enrolment(self, id_: str) -> None:
        with self._transaction(Mode.SHARED) as transaction:
            pending_enrolments.discard(transaction, id_)

    def rotate_key(self, key: Key) -> bool:
        """Seal everything anew under `key`; False if it already was. After a cut, call it again."""
        return rotation.rotate(self._database, key)

    def backup(self, path: Path, key: Key | None = None) -> Backup:
        """Write the store as it is at one moment to a new file, sealed with `key` or else the store's."""
        return backup.write(self._database, path, key)

    def restore(self, path: Path, key: Key | None = None) -> int:
        """Fill a store that has no users from a backup, wholly or not at all, and count the users."""
        return backup.restore(self._database, path, key)

    def _transaction(self, mode: Mode) -> AbstractContextManager[Transaction]:
        return self._database.transaction(mode, self._tenant_id)

    def _put(
        self, transaction: Transaction, user: str, slot: str, parts: Parts, replace: bool, audit: bytes | None
    ) -> int:
        tenants.register(transaction, self._tenant_name)
        user_id = user_data.find_or_add(transaction, user, mend=replace)
        if audit is not None:
            audit_trail.add(transaction, user_id, audit)
        return records.add(transaction, user_id, slot, WholeRecord(parts, time.time()), replace=replace)
