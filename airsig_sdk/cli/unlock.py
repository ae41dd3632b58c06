from airsig_sdk.cli.options import Database, Json, KeyFile, Tenant, User
from airsig_sdk.cli.output import report
from airsig_sdk.cli.session import open_sdk
from airsig_sdk.errors import UsageError


def unlock(
    user: User,
    tenant: Tenant = None,
    database: Database = None,
    key_file: KeyFile = None,
    as_json: Json = False,
) -> None:
    """End a user's lockout, and forget their failed attempts."""
    with open_sdk(database, key_file, tenant=tenant) as sdk:
        if not sdk.unlock(user):
            raise UsageError("no user has that name, so nobody was unlocked")
    report({"unlocked": user}, [f"unlocked: {user}"], as_json=as_json)
