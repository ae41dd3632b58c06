from typing import Annotated

from typer import Argument, Option

import airsig_sdk
from airsig_sdk.cli.options import Json, Since, with_zone
from airsig_sdk.cli.output import report
from airsig_sdk.cli.session import with_store


@with_store
def audit(
    sdk: "airsig_sdk.AirSig",
    user: Annotated[str | None, Argument(help="Only this user's entries.")] = None,
    since: Since = None,
    before: Annotated[
        int | None, Option(help="Only entries before the one with this number in --json.")
    ] = None,
    limit: Annotated[int | None, Option(help="Only the newest entries, this many.")] = None,
    as_json: Json = False,
) -> None:
    """List enrolments, decisions and changes to users, oldest first."""
    entries = sdk.audit(user, since=with_zone(since), before=before, limit=limit)
    lines = [
        f"{entry.time:%Y-%m-%dT%H:%M:%SZ}  {entry.action:<9}  {entry.reason or '':<12}  {entry.user or ''}"
        for entry in entries
    ]
    rows = [entry.to_dict() for entry in entries]
    report({"entries": rows}, [line.rstrip() for line in lines], as_json=as_json)
