import io
import json
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

SCRIPT = str(Path(__file__).parents[2] / "examples/vr_controller.py")


@pytest.fixture
def greetings(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", [SCRIPT, *arguments])
        runpy.run_path(SCRIPT, run_name="__main__")
        return capsys.readouterr().out.splitlines()

    return run


def test_the_simulation_greets_ada_and_not_the_stranger(greetings):
    assert greetings("openxr", "--simulate") == ["Welcome, ada.", "Signature not recognised."]


def test_frames_from_an_app_with_some_lost_and_a_second_run(greetings, monkeypatch):
    frames = list(runpy.run_path(SCRIPT)["simulated_frames"]("unity"))
    for frame in frames[::50]:
        frame["position"] = None
    lines = "\n".join(json.dumps(frame, default=np.ndarray.tolist) for frame in frames)
    monkeypatch.setattr(sys, "stdin", io.StringIO(lines))
    assert greetings("unity", "--enrol", "grace") == ["Welcome, grace.", "Signature not recognised."]
    monkeypatch.setattr(sys, "stdin", io.StringIO(""))
    assert greetings("unity", "--enrol", "grace") == []
