from typing import Annotated

from typer import Argument

from airsig_sdk.cli.options import Database, Json, KeyFile, Tenant, User
from airsig_sdk.cli.output import report
from airsig_sdk.cli.session import open_sdk
from airsig_sdk.errors import UsageError


def rename(
    user: User,
    new_name: Annotated[str, Argument(help="A name that nobody has.")],
    tenant: Tenant = None,
    database: Database = None,
    key_file: KeyFile = None,
    as_json: Json = False,
) -> None:
    """Give a user another name. Their signatures, lockout and audit entries stay theirs."""
    with open_sdk(database, key_file, tenant=tenant) as sdk:
        if not sdk.rename(user, new_name):
            raise UsageError("no user has that name, so nobody was renamed")
    report({"renamed": user, "user": new_name}, [f"renamed: {user} is now {new_name}"], as_json=as_json)
