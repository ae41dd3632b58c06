"""What an operator asks of the store, and does to it. `AirSig` documents each call."""

import time
from datetime import datetime
from os import PathLike

from airsig_sdk.errors import StoreError, UsageError
from airsig_sdk.registry.attempt_log import AttemptLog
from airsig_sdk.registry.audit_entries import entry, read_trail
from airsig_sdk.registry.export import export_user
from airsig_sdk.registry.names import normal_name
from airsig_sdk.registry.storage import require_path, store_call
from airsig_sdk.registry.user_info import describe_user, takes_of
from airsig_sdk.reports import Action, AuditEntry, Health, UserInfo
from airsig_sdk.sample import Sample
from enrolment_db import Backup, Key, Store


class Administrator:
    def __init__(self, store: Store) -> None:
        self._store = store

    @store_call
    def users(self, since: datetime | None, after: str | None, limit: int | None) -> list[str]:
        last = "" if after is None else normal_name(after)
        return self._store.users(since=_seconds(since), after=last, limit=_whole("limit", limit))

    @store_call
    def tenants(self) -> list[str]:
        return self._store.tenants()

    def health(self) -> Health:
        try:
            store_call(self._store.check)()
        except StoreError as error:
            return Health(False, str(error))
        return Health(True, "the store can be read and written")

    @store_call
    def user(self, name: str) -> UserInfo | None:
        data = self._store.user_data(normal_name(name))
        return None if data is None else describe_user(data)

    @store_call
    def takes(self, user: str) -> list[Sample]:
        data = self._store.user_data(normal_name(user))
        return [take for whole in data.records.values() for take, _ in takes_of(whole)] if data else []

    @store_call
    def audit(
        self, user: str | None, since: datetime | None, before: int | None, limit: int | None
    ) -> list[AuditEntry]:
        name, before, limit = (
            None if user is None else normal_name(user),
            _whole("before", before),
            _whole("limit", limit),
        )
        return read_trail(self._store, name, since=_seconds(since), before=before, limit=limit)

    @store_call
    def rename(self, user: str, new_name: str) -> bool:
        return self._store.rename(normal_name(user), normal_name(new_name), audit=entry(Action.RENAME))

    @store_call
    def unlock(self, user: str) -> bool:
        with self._store.attempts(normal_name(user), mend=True) as attempts:
            if attempts is not None:
                log = AttemptLog.read(attempts.state, time.time())
                log.forgive()
                attempts.save(log.to_bytes(), audit=entry(Action.UNLOCK))
        return attempts is not None

    @store_call
    def delete(self, user: str) -> bool:
        return self._store.delete(normal_name(user), audit=entry(Action.DELETE))

    @store_call
    def export(self, user: str, folder: str | PathLike[str]) -> None:
        export_user(self._store, normal_name(user), require_path(folder))

    @store_call
    def backup(self, path: str | PathLike[str], key: Key | None) -> Backup:
        return self._store.backup(require_path(path), key)

    @store_call
    def restore(self, path: str | PathLike[str], key: Key | None) -> int:
        return self._store.restore(require_path(path), key)

    @store_call
    def rotate_key(self, key: Key) -> bool:
        return self._store.rotate_key(key)


def _whole(option: str, number: int | None) -> int | None:
    if number is not None and not (isinstance(number, int) and 0 <= number < 2**63):
        raise UsageError(f"{option} must be a whole number from 0, or None")
    return number


def _seconds(since: datetime | None) -> float | None:
    if since is not None and not (isinstance(since, datetime) and since.tzinfo):
        raise UsageError("since must be a datetime with a time zone, such as datetime.now(UTC)")
    return None if since is None else since.timestamp()
