from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from airsig_sdk.cli.options import Database, Json, KeyFile
from airsig_sdk.cli.output import report
from airsig_sdk.cli.session import open_sdk


def audit(
    user: Annotated[str | None, Argument(help="Only this user's entries.")] = None,
    limit: Annotated[int | None, Option(help="Only the newest entries, this many.")] = None,
    database: Database = None,
    key_file: KeyFile = None,
    as_json: Json = False,
) -> None:
    """List enrolments, decisions, unlocks and deletions, oldest first."""
    with open_sdk(database, key_file) as sdk:
        entries = sdk.audit(user, limit=limit)
    lines = [
        f"{entry.time:%Y-%m-%dT%H:%M:%SZ}  {entry.action:<8}  {entry.reason or '':<12}  {entry.user or ''}"
        for entry in entries
    ]
    rows = [asdict(entry) | {"time": entry.time.isoformat()} for entry in entries]
    report({"entries": rows}, [line.rstrip() for line in lines], as_json=as_json)
