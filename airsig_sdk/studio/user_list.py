"""The page's list of users."""

import math
import re
import unicodedata
from contextlib import suppress

from airsig_sdk.errors import StoreError
from airsig_sdk.reports import Origin
from airsig_sdk.sdk import AirSig
from airsig_sdk.studio.signature_plots import Json
from airsig_sdk.studio.takes import instrument

LISTED = 50


def user_list(sdk: AirSig, search: str) -> Json:
    """The first users whose names contain `search`, and how many there are."""
    wanted = folded(search)
    names = [name for name in sdk.users() if wanted in folded(name)]
    return {"users": [user_row(sdk, name) for name in names[:LISTED]], "count": len(names)}


def user_row(sdk: AirSig, name: str) -> Json | None:
    """What the page lists for a user, or None if nobody has the name."""
    with suppress(StoreError):  # a damaged user can still be listed and deleted
        if (user := sdk.user(name)) is None:
            return None
        signatures = [
            {
                "modality": template.layout.modality.name,
                "with": instrument(template.layout),
                "learnt": sum(take.origin is not Origin.ENROLLED for take in template.takes),
            }
            for template in user.templates
        ]
        return {"name": name, "signatures": signatures, "wait": seconds(user.retry_after)}
    return {"name": name, "signatures": [], "wait": 0}


def folded(text: str) -> str:
    """The text without case, accents or spare spaces, for searching."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text).casefold())
    return " ".join(unicodedata.normalize("NFC", bare).split())


def seconds(wait: float) -> int | None:
    """A wait in whole seconds, or None if it is endless, since JSON has no infinity."""
    return None if math.isinf(wait) else math.ceil(wait)
