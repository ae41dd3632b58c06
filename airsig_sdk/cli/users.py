from typing import Annotated

from typer import Option

from airsig_sdk.cli.options import Database, Json, KeyFile, Since, Tenant, with_zone
from airsig_sdk.cli.output import report
from airsig_sdk.cli.session import open_sdk


def users(
    since: Since = None,
    after: Annotated[str | None, Option(help="Only the names that follow this one.")] = None,
    limit: Annotated[int | None, Option(help="Only the first names, this many.")] = None,
    tenant: Tenant = None,
    database: Database = None,
    key_file: KeyFile = None,
    as_json: Json = False,
) -> None:
    """List the enrolled users."""
    with open_sdk(database, key_file, tenant=tenant) as sdk:
        names = sdk.users(since=with_zone(since), after=after, limit=limit)
    report({"users": names}, names, as_json=as_json)
