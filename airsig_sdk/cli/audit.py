from typing import Annotated

from typer import Argument, Option

from airsig_sdk.cli.options import Database, Json, KeyFile, Since, Tenant, with_zone
from airsig_sdk.cli.output import report
from airsig_sdk.cli.session import open_sdk


def audit(
    user: Annotated[str | None, Argument(help="Only this user's entries.")] = None,
    since: Since = None,
    before: Annotated[
        int | None, Option(help="Only entries before the one with this number in --json.")
    ] = None,
    limit: Annotated[int | None, Option(help="Only the newest entries, this many.")] = None,
    tenant: Tenant = None,
    database: Database = None,
    key_file: KeyFile = None,
    as_json: Json = False,
) -> None:
    """List enrolments, decisions and changes to users, oldest first."""
    with open_sdk(database, key_file, tenant=tenant) as sdk:
        entries = sdk.audit(user, since=with_zone(since), before=before, limit=limit)
    lines = [
        f"{entry.time:%Y-%m-%dT%H:%M:%SZ}  {entry.action:<9}  {entry.reason or '':<12}  {entry.user or ''}"
        for entry in entries
    ]
    rows = [entry.to_dict() for entry in entries]
    report({"entries": rows}, [line.rstrip() for line in lines], as_json=as_json)
