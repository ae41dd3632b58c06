from dataclasses import asdict
from typing import Annotated

from typer import Option

import airsig_sdk
from airsig_sdk.cli.options import Json, SignatureFile
from airsig_sdk.cli.output import report_decision
from airsig_sdk.cli.session import attempt, with_sdk


@with_sdk
def identify(
    sdk: "airsig_sdk.AirSig",
    file: SignatureFile = None,
    among: Annotated[
        list[str] | None,
        Option(help="Search only this user: one name, as a name may hold commas. Repeat it for each."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Find whose signature this is. A stranger is nobody."""
    found = sdk.identify(attempt(sdk, file), among=among)
    report_decision(found, as_json=as_json, candidates=[asdict(candidate) for candidate in found.candidates])
