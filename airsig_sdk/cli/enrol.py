from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import airsig_sdk
from airsig_sdk.cli.options import Json, UserBeforeFiles
from airsig_sdk.cli.output import report
from airsig_sdk.cli.session import with_sdk
from airsig_sdk.sample import Sample


@partial(with_sdk, create=True)
def enrol(
    sdk: "airsig_sdk.AirSig",
    user: UserBeforeFiles,
    files: Annotated[
        list[Path] | None,
        Argument(
            help="One take each: at least three, and five is better.", show_default="sign before the camera"
        ),
    ] = None,
    replace: Annotated[
        bool, Option("--replace", help="Overwrite this user's signature of this kind.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Enrol a user from takes of their signature, recorded or live."""
    done = sdk.enrol(user, [Sample.read(file) for file in files] if files else None, replace=replace)
    data = {"user": done.user, "layout": str(done.layout), "takes": done.takes, "quality": done.quality}
    line = f"enrolled: {done.user} ({done.takes} takes, {done.layout}, quality {done.quality:.0f})"
    report(data, [line], as_json=as_json)
