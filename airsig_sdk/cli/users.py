from airsig_sdk.cli.options import Database, Json, KeyFile
from airsig_sdk.cli.output import report
from airsig_sdk.cli.session import open_sdk


def users(database: Database = None, key_file: KeyFile = None, as_json: Json = False) -> None:
    """List the enrolled users."""
    with open_sdk(database, key_file) as sdk:
        names = sdk.users()
    report({"users": names}, names, as_json=as_json)
