"""The page's list of users."""

import math
from contextlib import suppress

from airsig_sdk.errors import StoreError
from airsig_sdk.sdk import AirSig
from airsig_sdk.studio.signature_plots import Json

LISTED = 50


def user_list(sdk: AirSig, search: str) -> Json:
    """The first users whose names contain `search`, and how many there are."""
    wanted = search.casefold()
    names = [name for name in sdk.users() if wanted in name.casefold()]
    return {"users": [_row(sdk, name) for name in names[:LISTED]], "count": len(names)}


def seconds(wait: float) -> int | None:
    """None for a lock that only an operator can end: JSON has no infinity."""
    return None if math.isinf(wait) else math.ceil(wait)


def _row(sdk: AirSig, name: str) -> Json:
    with suppress(StoreError):  # a damaged user can still be listed and deleted
        if user := sdk.user(name):
            return {"name": name, "kinds": user.kinds, "wait": seconds(user.retry_after)}
    return {"name": name, "kinds": [], "wait": 0}
