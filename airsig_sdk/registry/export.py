"""What the store holds of one user, as files that need no AirSig to read."""

import json
import shutil
from base64 import b64encode
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

from airsig_sdk.errors import FormatError, UsageError
from airsig_sdk.files import replace_file
from airsig_sdk.registry.audit_entries import read_trail
from airsig_sdk.registry.user_info import describe_user, takes_of
from enrolment_db import Store


def export_user(store: Store, user: str, folder: Path) -> None:
    """Templates are left out: they are made from the takes, and add nothing to them."""
    if (data := store.user_data(user)) is None:
        raise UsageError("no user has that name, so nothing was exported")
    takes = {
        f"{slot}-{number}.csv": take
        for slot, whole in data.records.items()
        for number, take in enumerate(takes_of(whole), 1)
    }
    info = describe_user(data)
    facts = {
        "user": user,
        "takes": list(takes),
        "take_details": {name: asdict(details) for name, (_, details) in takes.items()},
        "failures_in_a_row": info.failures,
        "last_success": info.last_success,
        "recent_scores": info.recent_scores,
        "audit": [entry.to_dict() for entry in read_trail(store, user)],
        "replay_traces": [b64encode(stored).decode() for _, stored in data.history],
    }
    try:
        folder.mkdir(mode=0o700)
    except OSError as error:
        raise FormatError(f"{folder}: an export needs a new folder: {error.strerror}") from None
    try:
        for name, (take, _) in takes.items():
            take.write(folder / name)
        replace_file(folder / "user.json", json.dumps(facts, indent=2, default=datetime.isoformat).encode())
    except BaseException:
        shutil.rmtree(folder)
        raise
