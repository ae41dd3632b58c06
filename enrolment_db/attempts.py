"""What is kept of a user's attempts: a small state, and a history of the latest entries.

The history lies in pages, so that reading it takes few decryptions and adding to it rewrites little. The
state is sealed with a count of the entries, so that none can go missing unseen.

Each entry has a version from 0 to 255, which says how it was made. A page is a list of entries, then their
versions, then zeros. Format 0001 wrote no versions, so its entries have version 0.
"""

import struct
from collections.abc import Iterable, Sequence

from sqlalchemy import bindparam, delete, insert

from enrolment_db import audit_trail, records, tenants, user_rows
from enrolment_db.byte_lists import join_list, list_as_one, list_length, split_list
from enrolment_db.database import OVERFLOW_BYTES
from enrolment_db.encrypted_database import Transaction
from enrolment_db.exceptions import DamagedError, StorageError
from enrolment_db.keyring import Keyring, place
from enrolment_db.records import AddedTake, Record
from enrolment_db.schema import history
from enrolment_db.statements import deleting, selecting, updating

HistoryEntry = tuple[int, bytes]  # its version and its data

HISTORY_ENTRIES = 512
_PAGE_ENTRIES = 32
_COUNT = struct.Struct("<Q")

_PAGES = selecting(history, history.c.user_id)
_ADD_PAGE = insert(history)
_SAVE_PAGE = updating(history)
_PRUNE = delete(history).where(history.c.user_id == bindparam("user_id"), history.c.page < bindparam("page"))
_CLEAR = deleting(history.c.user_id)


class Attempts:
    """One user's attempts, inside a transaction. A new user's state is empty."""

    def __init__(self, transaction: Transaction, user_id: bytes, sealed: bytes) -> None:
        self._transaction, self._user_id = transaction, user_id
        self._count, self.state = unseal_state(transaction.keyring, user_id, sealed)
        self._read_pages: dict[int, bytes] | None = None
        self._held: dict[tuple[int, int, int | None], records.RecordRow] = {}

    @classmethod
    def start(
        cls,
        transaction: Transaction,
        user_id: bytes,
        state: bytes = b"",
        entries: Sequence[HistoryEntry] = (),
    ) -> "Attempts":
        """Set a user's state and history, discarding what there was."""
        transaction.write(_CLEAR, user_id=user_id)
        for page, first in enumerate(range(0, len(entries), _PAGE_ENTRIES)):
            data = _page(entries[first : first + _PAGE_ENTRIES])
            sealed = transaction.keyring.seal(data, page_place(user_id, page))
            transaction.write(_ADD_PAGE, user_id=user_id, page=page, sealed=sealed)
        return cls(transaction, user_id, _save_state(transaction, user_id, len(entries), state))

    @classmethod
    def mended(cls, transaction: Transaction, user_id: bytes, sealed: bytes) -> "Attempts":
        """The attempts, without whatever is damaged."""
        state = b""
        try:
            attempts = cls(transaction, user_id, sealed)
            state = attempts.state
            attempts.whole_history()
        except DamagedError:
            return cls.start(transaction, user_id, state)
        return attempts

    def holds(self, record: Record) -> bool:
        """Whether the record is this user's, and still as it was read. It stays so while the lock is held."""
        return self._row(record) is not None

    def history(self, version: int) -> bytes:
        """Those of the latest HISTORY_ENTRIES entries that have this version, joined, oldest first."""
        parts, expired = [], self._expired()
        for page in self._pages().values():
            count, joined, versions = list_as_one(page)
            # Splitting every page into entries would take longer than reading them.
            if expired or versions[:count].ljust(count, b"\0") != bytes([version]) * count:
                joined = b"".join([data for own, data in _entries(page)[expired:] if own == version])
            parts.append(joined)
            expired = 0
        return b"".join(parts)

    def whole_history(self) -> list[HistoryEntry]:
        return [entry for page in self._pages().values() for entry in _entries(page)][self._expired() :]

    def save(
        self, state: bytes | None = None, *, remember: HistoryEntry | None = None, audit: bytes | None = None
    ) -> None:
        """Set the state, add an entry to the history and one to the audit trail; each is optional."""
        state = self.state if state is None else state
        if remember is not None:
            self._remember(remember)
        if remember is not None or state != self.state:
            _save_state(self._transaction, self._user_id, self._count, state)
            self.state = state
        if audit is not None:
            audit_trail.add(self._transaction, self._user_id, audit)

    def update(
        self,
        record: Record,
        summary: bytes | None,
        *,
        add: Sequence[AddedTake] = (),
        drop: Iterable[int] = (),
    ) -> None:
        """Add takes to a record that the user `holds`, and drop added takes by number.

        The record keeps its id and its template. A summary gives it a new version, which every index follows.
        Without one, a take must be added under a number above the others: that is how `holds` sees a change.
        """
        if (row := self._row(record)) is None:
            raise StorageError("the record has changed since it was read")
        if summary is None and not any(take.number > (record.newest_take or 0) for take in add):
            raise StorageError("an update needs a new summary or a newer take")
        self._held.clear()
        records.change_takes(self._transaction, row, add, drop)
        if summary is not None:
            version = tenants.next_version(self._transaction)
            records.save(self._transaction, row, b"summary", summary, version=version)

    def _row(self, record: Record) -> records.RecordRow | None:
        if (key := (record.id, record.version, record.newest_take)) not in self._held:
            row = records.unchanged(self._transaction, record)
            if row and row.user_id == self._user_id:
                self._held[key] = row
        return self._held.get(key)

    def _pages(self) -> dict[int, bytes]:
        """By number, oldest first."""
        if self._read_pages is None:
            transaction, user_id, pages = self._transaction, self._user_id, {}
            sealed = {number: data for _, number, data in transaction.read(_PAGES, user_id=user_id)}
            for number in range(self._first_page(), -(-self._count // _PAGE_ENTRIES)):
                pages[number] = transaction.keyring.unseal(sealed.get(number), page_place(user_id, number))
                if list_length(pages[number]) != min(self._count - number * _PAGE_ENTRIES, _PAGE_ENTRIES):
                    raise DamagedError
            self._read_pages = pages
        return self._read_pages

    def _remember(self, entry: HistoryEntry) -> None:
        transaction, user_id, pages = self._transaction, self._user_id, self._pages()
        number, earlier = divmod(self._count, _PAGE_ENTRIES)
        self._count += 1
        pages[number] = _page([*(_entries(pages[number]) if earlier else ()), entry])
        pages.pop(self._first_page() - 1, None)
        sealed = transaction.keyring.seal(pages[number], page_place(user_id, number))
        if earlier:
            transaction.write(_SAVE_PAGE, at_user_id=user_id, at_page=number, sealed=sealed)
        else:
            transaction.write(_PRUNE, user_id=user_id, page=self._first_page())
            transaction.write(_ADD_PAGE, user_id=user_id, page=number, sealed=sealed)

    def _first_page(self) -> int:
        return max(0, self._count - HISTORY_ENTRIES) // _PAGE_ENTRIES

    def _expired(self) -> int:
        """How many entries of the first page are no longer among the latest."""
        return max(0, self._count - HISTORY_ENTRIES) % _PAGE_ENTRIES


def unseal_state(keyring: Keyring, user_id: bytes, sealed: bytes) -> tuple[int, bytes]:
    """How many entries the history has ever had, and the state."""
    data = keyring.unseal(sealed, state_place(user_id))
    return _COUNT.unpack_from(data)[0], data[_COUNT.size :]


def state_place(user_id: bytes) -> bytes:
    return place(b"attempts", user_id)


def page_place(user_id: bytes, page: int) -> bytes:
    return place(b"history", user_id, page)


def _save_state(transaction: Transaction, user_id: bytes, count: int, state: bytes) -> bytes:
    sealed = transaction.keyring.seal(_COUNT.pack(count) + state, state_place(user_id))
    user_rows.set_attempts(transaction, user_id, sealed)
    return sealed


def _page(entries: Sequence[HistoryEntry]) -> bytes:
    versions, items = zip(*entries, strict=True)
    return (join_list(items) + bytes(versions)).ljust(OVERFLOW_BYTES, b"\0")


def _entries(page: bytes) -> list[HistoryEntry]:
    count, _, versions = list_as_one(page)
    return list(zip(versions.ljust(count, b"\0"), split_list(page), strict=False))
