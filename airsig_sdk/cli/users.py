from typing import Annotated

from typer import Option

import airsig_sdk
from airsig_sdk.cli.options import Json, Since, with_zone
from airsig_sdk.cli.output import report
from airsig_sdk.cli.session import with_store


@with_store
def users(
    sdk: "airsig_sdk.AirSig",
    since: Since = None,
    after: Annotated[str | None, Option(help="Only the names that follow this one.")] = None,
    limit: Annotated[int | None, Option(help="Only the first names, this many.")] = None,
    as_json: Json = False,
) -> None:
    """List the enrolled users."""
    names = sdk.users(since=with_zone(since), after=after, limit=limit)
    report({"users": names}, names, as_json=as_json)
