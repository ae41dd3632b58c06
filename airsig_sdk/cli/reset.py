import airsig_sdk
from airsig_sdk.cli.options import Json, User
from airsig_sdk.cli.output import report
from airsig_sdk.cli.session import with_store
from airsig_sdk.errors import UsageError


@with_store
def reset(sdk: "airsig_sdk.AirSig", user: User, as_json: Json = False) -> None:
    """Return a user to the takes that they enrolled, and forget those added since."""
    if not sdk.reset(user):
        raise UsageError("no user has that name, so nobody was reset")
    report({"reset": user}, [f"reset: {user}"], as_json=as_json)
