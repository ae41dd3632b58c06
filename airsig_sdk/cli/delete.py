import airsig_sdk
from airsig_sdk.cli.options import Json, User
from airsig_sdk.cli.output import report
from airsig_sdk.cli.session import with_store
from airsig_sdk.errors import UsageError


@with_store
def delete(sdk: "airsig_sdk.AirSig", user: User, as_json: Json = False) -> None:
    """Remove a user and their signatures."""
    if not sdk.delete(user):
        raise UsageError("no user has that name, so nothing was deleted")
    report({"deleted": user}, [f"deleted: {user}"], as_json=as_json)
