from airsig_sdk.cli.options import Database, Json, KeyFile, Tenant, User
from airsig_sdk.cli.output import report
from airsig_sdk.cli.session import open_sdk
from airsig_sdk.errors import UsageError


def reset(
    user: User,
    tenant: Tenant = None,
    database: Database = None,
    key_file: KeyFile = None,
    as_json: Json = False,
) -> None:
    """Return a user to the takes that they enrolled, and forget those added since."""
    with open_sdk(database, key_file, tenant=tenant) as sdk:
        if not sdk.reset(user):
            raise UsageError("no user has that name, so nobody was reset")
    report({"reset": user}, [f"reset: {user}"], as_json=as_json)
