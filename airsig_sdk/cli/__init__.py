"""The `airsig` command. Each subcommand has a module, which imports what is slow only when it runs."""

import sys
import traceback
from typing import Annotated

import typer

from airsig_sdk import __version__
from airsig_sdk.cli.audit import audit
from airsig_sdk.cli.calibrate import calibrate
from airsig_sdk.cli.delete import delete
from airsig_sdk.cli.demo import demo
from airsig_sdk.cli.doctor import doctor
from airsig_sdk.cli.enrol import enrol
from airsig_sdk.cli.evaluate import evaluate
from airsig_sdk.cli.gestures import gestures
from airsig_sdk.cli.identify import identify
from airsig_sdk.cli.output import ERROR, reporting_errors
from airsig_sdk.cli.rename import rename
from airsig_sdk.cli.reproduce import reproduce
from airsig_sdk.cli.reset import reset
from airsig_sdk.cli.setup import setup
from airsig_sdk.cli.studio import studio
from airsig_sdk.cli.track import track
from airsig_sdk.cli.train import train
from airsig_sdk.cli.unlock import unlock
from airsig_sdk.cli.upkeep import backup, export, health, restore, rotate_key, tenants
from airsig_sdk.cli.user import user
from airsig_sdk.cli.users import users
from airsig_sdk.cli.verify import verify

app = typer.Typer(
    help="Recognise people by the signature they write in the air.",
    epilog="Exit codes: 0 accepted or done, 1 rejected, 2 error.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they can print local variables: signatures and keys
)
for command in (
    demo,
    studio,
    enrol,
    verify,
    identify,
    users,
    user,
    rename,
    delete,
    unlock,
    reset,
    audit,
    export,
    backup,
    restore,
    rotate_key,
    tenants,
    health,
    setup,
    calibrate,
    doctor,
    track,
    evaluate,
    train,
    reproduce,
    gestures,
):
    app.command()(reporting_errors(command))


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"airsig {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """The options that come before a subcommand."""


def main() -> None:
    try:
        app()
    except Exception:  # Python's own exit code for a crash is 1, which here means rejected
        traceback.print_exc()
        sys.exit(ERROR)
