from typing import Annotated

from typer import Argument

import airsig_sdk
from airsig_sdk.cli.options import Json, User
from airsig_sdk.cli.output import report
from airsig_sdk.cli.session import with_store
from airsig_sdk.errors import UsageError


@with_store
def rename(
    sdk: "airsig_sdk.AirSig",
    user: User,
    new_name: Annotated[str, Argument(help="A name that nobody has.")],
    as_json: Json = False,
) -> None:
    """Give a user another name. Their signatures, lockout and audit entries stay theirs."""
    if not sdk.rename(user, new_name):
        raise UsageError("no user has that name, so nobody was renamed")
    report({"renamed": user, "user": new_name}, [f"renamed: {user} is now {new_name}"], as_json=as_json)
