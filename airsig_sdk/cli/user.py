import math
from collections import Counter
from datetime import datetime

import airsig_sdk
from airsig_sdk.cli.options import Json, User
from airsig_sdk.cli.output import report
from airsig_sdk.cli.session import with_store
from airsig_sdk.errors import UsageError
from airsig_sdk.reports import TemplateInfo


@with_store
def user(sdk: "airsig_sdk.AirSig", user: User, as_json: Json = False) -> None:
    """Show a user's takes, lock state and recent scores. Falling scores mean a weakening signature."""
    if (info := sdk.user(user)) is None:
        raise UsageError("no user has that name")
    wait = "until airsig unlock" if math.isinf(info.retry_after) else f"for {info.retry_after:.0f} s"
    lines = [
        f"user: {info.name}",
        *map(_takes, info.templates),
        f"last success: {_when(info.last_success, 'never')}",
        f"failures in a row: {info.failures}" + (f" (locked {wait})" if info.locked else ""),
        f"recent scores, oldest first: {' '.join(f'{score:.0f}' for score in info.recent_scores) or 'none'}",
    ]
    report(info.to_dict(), lines, as_json=as_json)


def _takes(template: TemplateInfo) -> str:
    counts = Counter(take.origin for take in template.takes)
    origins = ", ".join(f"{count} {origin}" for origin, count in counts.items())
    return f"takes ({template.layout}): {origins}; newest {_when(template.takes[-1].time, 'undated')}"


def _when(time: datetime | None, otherwise: str) -> str:
    return f"{time:%Y-%m-%dT%H:%M:%SZ}" if time else otherwise
