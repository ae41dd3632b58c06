import airsig_sdk
from airsig_sdk.cli.options import Json, User
from airsig_sdk.cli.output import report
from airsig_sdk.cli.session import with_store
from airsig_sdk.errors import UsageError


@with_store
def unlock(sdk: "airsig_sdk.AirSig", user: User, as_json: Json = False) -> None:
    """End a user's lockout, and forget their failed attempts."""
    if not sdk.unlock(user):
        raise UsageError("no user has that name, so nobody was unlocked")
    report({"unlocked": user}, [f"unlocked: {user}"], as_json=as_json)
