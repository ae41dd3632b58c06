import runpy
import sys
from pathlib import Path

import pytest

from airsig_sdk import AirSig

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("kiosk.py --enrol ada", "error: no camera is set up"),
        ("calibrate_on_your_recordings.py", "FOLDER needs at least 20 writers"),
        ("calibrate_on_your_recordings.py missing", "error: missing: cannot be read"),
    ],
)
def test_a_mistake_gets_a_message_and_an_enrolled_name_is_none(command, said, ada, monkeypatch):
    with AirSig() as sdk:
        sdk.enrol("ada", ada[:3])
    monkeypatch.setattr(sys, "argv", command.split())
    with pytest.raises(SystemExit, match=said):
        runpy.run_path(str(EXAMPLES / sys.argv[0]), run_name="__main__")
