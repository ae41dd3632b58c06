"""Runs the Python in the README and the manual, a page at a time, with simulated files and cameras."""

import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from airsig_sdk import AirSig, Sample, capture
from airsig_sdk.capture import StereoCalibration
from airsig_sdk.capture.configuration import Setup
from airsig_sdk.formats.paper import write_raw
from airsig_sdk.gestures.commands import Command
from airsig_sdk.gestures.segmentation import START_COMMAND
from airsig_sdk.simulation import draw_command, hands_free_stream
from airsig_sdk.simulation.camera import SimulatedCamera
from airsig_sdk.simulation.scene import DEFAULT_RIG, pen_stream

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCKS = {page.name: re.findall(r"^```python\n(.*?)^```", page.read_text(), re.M | re.S) for page in PAGES}
# What a page must print, where it promises an outcome.
PRINTS = {
    "README.md": "welcome\n",
    "api.md": "welcome\n",
    "hands-free.md": "welcome\n",
    "gestures.md": "circle ",
}


def write_files(signatures):
    *takes, attempt = signatures(1)
    attempt.write("attempt.csv")
    for number, take in enumerate(takes, 1):
        take.write(f"take{number}.csv")
    for seed in (1, 2):
        Path(f"recordings/{seed}/forgeries").mkdir(parents=True)
        signatures(seed + 2)[0].write(f"recordings/{seed}/forgeries/0.csv")
        for number, take in enumerate(signatures(seed)):
            take.write(f"recordings/{seed}/{number}.csv")
    for number in (1, 2, 3):
        along, corners = np.linspace(0, 3, 90), np.array([[0, 2, 0, 2], [2, 2, 0, 0], [0, 0, 0, 0]])
        z = np.column_stack([np.interp(along, range(4), axis) for axis in corners])
        Sample(z * [0.08 + number / 100, 0.1, 0], t=along / 2).write(f"z{number}.csv")
    StereoCalibration([DEFAULT_RIG]).write("SN21775716.conf")
    write_raw("raw.csv", *[[[[350, 180, 9], [300, 180, 9]]] * 20] * 2, DEFAULT_RIG.size)


@pytest.fixture
def given(signatures, tmp_path, monkeypatch, request):
    """The files and names that the samples take for granted."""
    monkeypatch.chdir(tmp_path)
    write_files(signatures)
    camera = SimulatedCamera(list(pen_stream(signatures(1)[0], fps=30))[:20])
    camera.write("signature.avi", fps=30)
    monkeypatch.setattr(capture, "ZedUsbCamera", lambda _: camera)
    saved = SimpleNamespace(camera=lambda: hands_free_stream(signatures(1), START_COMMAND), colours=None)
    monkeypatch.setattr(Setup, "load", lambda: saved)
    t, circle = draw_command("circle")
    circle = np.pad(circle, ((60, 60), (0, 0)), "edge")
    with AirSig(tmp_path / "given.db", tmp_path / "given.key") as sdk:
        yield {
            "AirSig": AirSig,
            "Sample": Sample,
            "sdk": sdk,
            "camera": camera,
            "stream": zip(np.arange(len(circle)) * t[1], circle, strict=True),
            "frames": hands_free_stream(signatures(2)[:1], START_COMMAND),
            "examples": [(name, *draw_command(name, seed)) for name in Command for seed in range(3)],
        }


@pytest.mark.parametrize("page", [name for name, blocks in BLOCKS.items() if blocks])
def test_the_samples_run(page, given, capsys):
    for block in BLOCKS[page]:
        exec(compile(block, page, "exec"), given)
    assert PRINTS.get(page, "") in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.M)
            assert heading in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
