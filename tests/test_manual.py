"""Runs the Python in the README and the manual, a page at a time, with simulated files and cameras."""

import pkgutil
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from typer.main import get_command

from airsig_sdk import AirSig, Sample, capture
from airsig_sdk.capture import StereoCalibration
from airsig_sdk.capture.configuration import Setup
from airsig_sdk.cli import app
from airsig_sdk.gestures.commands import Command
from airsig_sdk.gestures.segmentation import START_COMMAND
from airsig_sdk.simulation import draw_command, hands_free_stream
from airsig_sdk.simulation.camera import SimulatedCamera
from airsig_sdk.simulation.scene import DEFAULT_RIG, pen_stream

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCKS = {page.name: re.findall(r"^```python\n(.*?)^```", page.read_text(), re.M | re.S) for page in PAGES}
# What each page's samples must achieve, judged by the names that they leave and the lines that they print.
OUTCOMES = {
    "README.md": lambda page: "welcome" in page.printed,
    "cameras.md": lambda page: (
        np.allclose(page.tip, [-0.1, 1.3, -0.4])
        and page.sample.seen.all()
        and np.allclose(page.sighting.tip, page.sample.tip[-1], atol=0.01)
    ),
    "evaluation.md": lambda page: (
        page.result.log_ins.forgeries == 2
        and page.printed[-1].startswith("0%")
        and page.forgery.layout == page.next_month.layout
        and next(iter(page.camera)).size == DEFAULT_RIG.size
    ),
    "formats.md": lambda page: np.array_equal(Sample.read("copy.csv").tip, page.received.tip),
    "gestures.md": lambda page: page.printed[0].startswith("circle ") and "zorro" in page.detector.names,
    "hands-free.md": lambda page: page.printed[-2:] == ["welcome", "None"],  # the second signer is a stranger
    "papers.md": lambda page: set(page.detector.names) == set(Command),
    "service.md": lambda page: page.progress.done and "'accepted': True" in page.printed[-1],
    "store.md": lambda page: "[]" in page.printed and Path("secrets/door.key").is_file(),
    "webcam.md": lambda page: (
        str(page.sample.layout) == "flat+clock" and len(page.printed) == len(page.sample)
    ),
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


@pytest.fixture
def given(signatures, tmp_path, monkeypatch, request):
    """The files and names that the samples take for granted."""
    monkeypatch.chdir(tmp_path)
    write_files(signatures)
    camera = SimulatedCamera(list(pen_stream(signatures(1)[0], fps=30))[:20])
    camera.write("signature.avi", fps=30)
    Path("hand.avi").hardlink_to("signature.avi")  # tests/capture/hand has the videos that show one
    monkeypatch.setattr(capture, "ZedUsbCamera", lambda _: camera)
    saved = SimpleNamespace(
        camera=lambda: hands_free_stream(signatures(1), START_COMMAND), colours=None, is_webcam=False
    )
    monkeypatch.setattr(Setup, "load", lambda: saved)
    t, circle = draw_command("circle")
    circle = np.pad(circle, ((60, 60), (0, 0)), "edge")
    with AirSig(tmp_path / "given.db", tmp_path / "given.key") as sdk:
        yield {
            "AirSig": AirSig,
            "Sample": Sample,
            "sdk": sdk,
            "stream": zip(np.arange(len(circle)) * t[1], circle, strict=True),
            "frames": hands_free_stream(signatures(2)[:1], START_COMMAND),
            "examples": [(name, *draw_command(name, seed)) for name in Command for seed in range(3)],
        }


@pytest.mark.parametrize("page", [name for name, blocks in BLOCKS.items() if blocks])
def test_the_samples_run(page, given, capsys):
    for block in BLOCKS[page]:
        exec(compile(block, page, "exec"), given)
    assert OUTCOMES[page](SimpleNamespace(**given, printed=capsys.readouterr().out.splitlines()))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_names_files_and_commands_exist(page):
    text = page.read_text()
    for name in re.findall(r"`((?:airsig_sdk|enrolment_db)(?:\.\w+)+)", text):
        pkgutil.resolve_name(name)
    for path in re.findall(r"(?<![\w/])(?:airsig_sdk|enrolment_db|examples|tests|\.ci)/[\w/.*]*[\w*]", text):
        assert any(ROOT.glob(path)), path
    commands = get_command(app).commands
    for name, rest in re.findall(r"(?:^|`)airsig ([a-z][a-z-]*)([^`#\n]*)", text, re.M):
        options = {
            option
            for parameter in commands[name].params
            for option in parameter.opts + parameter.secondary_opts
        }
        assert set(re.findall(r"--[a-z\d-]+", rest)) <= {*options, "--help"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.M)
            assert heading in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
