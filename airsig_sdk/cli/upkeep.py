"""Looking after the store: its health, its tenants, its key, its backups, and a user's copy of their data."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import airsig_sdk
from airsig_sdk.cli.options import Database, Json, KeyFile, Tenant, User
from airsig_sdk.cli.output import report
from airsig_sdk.errors import StoreError, StoreKeyError

if TYPE_CHECKING:
    from airsig_sdk.sdk import AirSig

BackupKeyFile = Annotated[Path | None, Option(help="The backup's key file.", show_default="the store's key")]


def rotate_key(
    new_key_file: Annotated[Path, Argument(help="The new key's file. For SQLite, made if it is missing.")],
    database: Database = None,
    key_file: KeyFile = None,
    as_json: Json = False,
) -> None:
    """Encrypt the store anew under another key. If it is cut off, run it again."""
    try:
        sdk = _existing(database, key_file)
    except StoreKeyError:
        if not new_key_file.exists():
            raise
        sdk = _existing(database, new_key_file)  # an earlier run has locked the old key out
    with sdk:
        rotated = sdk.rotate_key(new_key_file)
    lines = [
        f"rotated: only {new_key_file} opens the store now" if rotated else "the store already has this key",
        "Put it where the old key was, on every host. Keep the old key for older backups and other stores.",
    ]
    report({"rotated": rotated}, lines[: 1 + rotated], as_json=as_json)


def backup(
    file: Annotated[Path, Argument(help="A file that does not exist yet.")],
    backup_key_file: BackupKeyFile = None,
    database: Database = None,
    key_file: KeyFile = None,
    as_json: Json = False,
) -> None:
    """Write the whole store, with every tenant, to one encrypted file, while it stays in use."""
    with _existing(database, key_file) as sdk:
        users, damaged = sdk.backup(file, backup_key_file)
    if damaged:  # a scheduled job reads only the exit code
        raise StoreError(f"the backup holds {users} users, and lacks {damaged} whose data is damaged")
    report({"users": users}, [f"users backed up: {users}"], as_json=as_json)


def restore(
    file: Annotated[Path, Argument(help="A file from airsig backup.")],
    backup_key_file: BackupKeyFile = None,
    database: Database = None,
    key_file: KeyFile = None,
    as_json: Json = False,
) -> None:
    """Fill a store that has no users from a backup."""
    from airsig_sdk.registry.storage import check_backup

    # First, because opening makes a store and a key, which would stand in the way of another try.
    check_backup(file, database, backup_key_file or key_file)
    with airsig_sdk.AirSig(database, key_file) as sdk:
        users = sdk.restore(file, backup_key_file)
    report({"users": users}, [f"users restored: {users}"], as_json=as_json)


def export(
    user: User,
    folder: Annotated[Path, Argument(help="A folder that does not exist yet.")],
    tenant: Tenant = None,
    database: Database = None,
    key_file: KeyFile = None,
    as_json: Json = False,
) -> None:
    """Write one user's signatures and history to a folder, unencrypted."""
    with _existing(database, key_file, tenant) as sdk:
        sdk.export(user, folder)
    report({"exported": user}, [f"exported: {user}"], as_json=as_json)


def tenants(database: Database = None, key_file: KeyFile = None, as_json: Json = False) -> None:
    """List the store's named tenants that have users."""
    with _existing(database, key_file) as sdk:
        names = sdk.tenants()
    report({"tenants": names}, names, as_json=as_json)


def health(database: Database = None, key_file: KeyFile = None, as_json: Json = False) -> None:
    """Check that the store answers, opens with its key and can be written."""
    with _existing(database, key_file) as sdk:
        if not (found := sdk.health()):
            raise StoreError(found.message)
    report({"ok": found.ok}, [found.message], as_json=as_json)


def _existing(database: str | None, key_file: Path | None, tenant: str | None = None) -> "AirSig":
    """Not even the default store is made: a backup of an empty one would seem to have worked."""
    return airsig_sdk.AirSig(database, key_file, tenant=tenant, create=False)
