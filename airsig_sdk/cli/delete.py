from airsig_sdk.cli.options import Database, Json, KeyFile, Tenant, User
from airsig_sdk.cli.output import report
from airsig_sdk.cli.session import open_sdk
from airsig_sdk.errors import UsageError


def delete(
    user: User,
    tenant: Tenant = None,
    database: Database = None,
    key_file: KeyFile = None,
    as_json: Json = False,
) -> None:
    """Remove a user and their signatures."""
    with open_sdk(database, key_file, tenant=tenant) as sdk:
        if not sdk.delete(user):
            raise UsageError("no user has that name, so nothing was deleted")
    report({"deleted": user}, [f"deleted: {user}"], as_json=as_json)
