"""Arguments and options that several commands share."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from airsig_sdk.errors import UsageError


def _not_a_take(name: str) -> str:
    if name.lower().endswith((".csv", ".txt", ".json", ".gz")) and Path(name).is_file():
        raise BadParameter("that is a file: give the user's name first")
    return name


User = Annotated[str, Argument(help="The user's name.")]
UserBeforeFiles = Annotated[str, Argument(help="The user's name.", callback=_not_a_take)]
SignatureFile = Annotated[
    Path | None, Argument(help="A signature: CSV or SVC 2004.", show_default="sign before the camera")
]
Start = Annotated[str | None, Option(help="The command gesture that starts a live capture.")]
Timeout = Annotated[float | None, Option(help="How many seconds a live capture waits for a signer.")]
Json = Annotated[bool, Option("--json", help="Answer with one JSON object.")]
Database = Annotated[
    str | None, Option(help="An SQLite file or a database URL.", show_default="airsig.db in AIRSIG_HOME")
]
KeyFile = Annotated[
    Path | None,
    Option(help="The store's key file.", show_default="AIRSIG_KEY, else airsig.key in AIRSIG_HOME"),
]
Tenant = Annotated[
    str | None, Option(help="The tenant whose users these are.", show_default="the unnamed one")
]
Since = Annotated[
    datetime | None,
    Option(
        formats=["%Y-%m-%d", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M:%S%z"],
        metavar="TIME",
        help="Only from this ISO date or time on: UTC unless it says otherwise.",
    ),
]
Security = Annotated[str, Option(help="How strict the match is.")]
Model = Annotated[str, Option(help="A shipped model's name, or a trained one's folder.")]
CalibrationFile = Annotated[Path | None, Option(help="A file from airsig evaluate --save-calibration.")]
EyeSize = Annotated[str | None, Option(help="One eye's picture on a live camera, such as 640x480.")]


def with_zone(time: datetime | None) -> datetime | None:
    return time and time.replace(tzinfo=time.tzinfo or UTC)


def number_pair(text: str, option: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"(\d{1,5}) *[xX,] *(\d{1,5})", text.strip())):
        raise UsageError(f"{option} takes two whole numbers, joined by x or a comma")
    return int(found[1]), int(found[2])
