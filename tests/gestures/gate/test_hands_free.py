import json
import runpy
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count, repeat
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from airsig_sdk import (
    AirSig,
    AlreadyEnrolledError,
    CaptureCancelledError,
    CaptureTimeoutError,
    EnrolmentError,
    Sample,
    SampleError,
    SourceEndedError,
    UsageError,
)
from airsig_sdk.capture.lazy_source import LazySource
from airsig_sdk.cli import app
from airsig_sdk.gestures import Gate
from airsig_sdk.simulation import hands_free_stream
from airsig_sdk.simulation.camera import SimulatedCamera

HERE = (0.0, 0.0, 0.6)
START = Gate().start


@pytest.fixture
def live(stage):
    """`live(takes)` is an AirSig before which these takes are signed."""

    def opened(takes, **options):
        pen = stage(30)
        for take in takes:
            pen.take(take)
        return AirSig(source=pen, detector=pen, start="circle", **options)

    return opened


def still():
    return ((n / 20, HERE, None) for n in count())


def test_from_rendered_video_to_a_decision(ada, grace):
    camera = SimulatedCamera(hands_free_stream([*ada, grace[0]], START, rate=20))
    with AirSig(source=camera) as sdk:
        assert sdk.enrol("ada").takes == 5
        assert sdk.verify(sdk.capture("ada")).user == "ada"
        assert sdk.verify(sdk.capture("ada")).reason == "no_match"


@pytest.mark.parametrize("unread_s", [0, 3])
def test_a_command_that_ends_one_capture_arms_the_next(stage, ada, unread_s):
    pen = stage(30).command("circle").rest(1).sign(ada[0]).rest(1).command("circle").rest(1)
    second = pen.now
    third = pen.sign(ada[1]).rest(2).now
    frames = iter(list(pen.take(ada[2])))
    with AirSig(source=frames, detector=pen, start="circle") as sdk:
        assert sdk.capture().t[-1] < second - 2
        for _ in range(30 * unread_s):
            next(frames)
        began = sdk.capture().t[0]
    assert began > third if unread_s else began == pytest.approx(second, abs=0.6)


def test_enrol_asks_again(live, ada, grace):
    t = np.arange(0, 2, 0.02)
    to_and_fro = Sample(np.outer(np.sin(6 * t), [0.1, 0, 0]), t=t)
    events = []
    with live([ada[0], to_and_fro, grace[0], *ada[1:]], on_event=events.append) as sdk:
        assert sdk.enrol("ada").takes == 5
        assert sdk.verify(sdk.capture("ada"))
    refused = [(event.flaw, event.takes) for event in events if event.step == "take_refused"]
    assert refused == [("line", 1), ("disagrees", 4)]
    assert [(event.takes, event.needed) for event in events if event.step == "take_accepted"][-1] == (5, 5)


def test_enrol_stores_nothing_until_it_has_enough(live, ada, signatures):
    with live(ada[:4]) as sdk, pytest.raises(SourceEndedError):
        sdk.enrol("ada")
    with live(signatures(seed)[0] for seed in range(11)) as sdk:
        with pytest.raises(EnrolmentError, match="gave up after 10 tries"):
            sdk.enrol("ada")
        assert sdk.users() == []


def test_a_taken_name_fails_before_anyone_signs(live, ada, grace):
    with live(grace) as sdk:
        sdk.enrol("ada", ada)
        with pytest.raises(AlreadyEnrolledError, match="replace"):
            sdk.enrol("ada")
        sdk.enrol("ada", replace=True)
        assert sdk.verify(sdk.capture("ada"))


def test_threads_take_turns(live, ada):
    with live(ada[:3]) as sdk, ThreadPoolExecutor(3) as pool:
        first, second, third = sorted(pool.map(sdk.capture, "abc"), key=lambda take: take.t[0])
    assert first.t[-1] < second.t[0] and second.t[-1] < third.t[0]


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        (still, {"timeout": 5}, "within 5 s"),
        (still, {"start": None}, "no signature followed"),
        (lambda: repeat((1.0, HERE, None)), {}, "stalled"),
        (lambda: ((-n, HERE, None) for n in count()), {}, "stalled"),
        (list, {}, "ended"),
    ],
)
def test_no_source_makes_it_hang(source, options, cause):
    with AirSig(source=source(), **options) as sdk, pytest.raises(CaptureTimeoutError, match=cause):
        sdk.capture()


def rescaled(stream, clock=1, length=1):
    return ((t * clock, np.multiply(tip, length), None) for t, tip, _ in stream)


@pytest.mark.parametrize("start", [START, None])
@pytest.mark.parametrize(
    ("clock", "length", "cause"),
    [
        (1e3, 1, "not in milliseconds"),
        (1e6, 1, "in seconds"),
        (1e3, 2000, "not in milliseconds"),
        (1, 2000, "not in pixels"),
        (1, 1000, "millimetres"),
        (1, 100, "centimetres"),
    ],
)
def test_a_wrong_unit_is_named_within_seconds(ada, start, clock, length, cause):
    frames = list(hands_free_stream(ada, START, rate=30))
    unread = rescaled(frames, clock, length)
    with AirSig(source=unread, start=start) as sdk, pytest.raises(SampleError, match=cause):
        sdk.capture()
    assert len(frames) - len(list(unread)) < 30 * 9


@pytest.mark.parametrize(("step", "tip"), [(33, None), (1, HERE)])
def test_a_time_out_mentions_a_clock_that_may_not_be_in_seconds(step, tip):
    source = ((n * step, tip, None) for n in count())
    with AirSig(source=source) as sdk, pytest.raises(CaptureTimeoutError, match="milliseconds or frames"):
        sdk.capture()


def glitching(n):
    return n / 100, np.random.default_rng(n).choice([0.0, 2.0], 3)


@pytest.mark.parametrize(
    "frame",
    [
        glitching,
        lambda n: (1.7e9 + n / 72, (5000 + n / 3, 1.5, -800)),  # a ride through a VR world
        lambda n: (n / 72, (n // 20 % 2 * 30, 1.5, 0)),  # teleports
        lambda n: (n * 5.0, None),  # a tracker that idles
        lambda n: (n * 1.0, HERE),
        lambda n: (n / 60 + 40 * min(n, 3), HERE),  # gaps as the stream begins
        lambda n: (n // 4 / 15 + n % 4 / 1e5, (np.sin(n / 9) / 5, np.cos(n / 9) / 5, 0)),  # bursts
    ],
)
def test_an_odd_source_in_seconds_and_metres_is_not_refused(frame):
    gate = Gate(start=None, cancel=None)
    assert not any(gate.push(*frame(n)) for n in range(900))
    assert not gate.units.clock_in_doubt


def test_the_signer_cancels_and_the_next_capture_reads_on(stage, ada):
    pen = stage().command("circle").rest(1).command("cross").rest(2).take(ada[0])
    with AirSig(source=pen, detector=pen, start="circle", cancel="cross") as sdk:
        with pytest.raises(CaptureCancelledError):
            sdk.enrol("ada")
        assert sdk.capture("ada").user == "ada"


@pytest.mark.parametrize("method", ["cancel", "close"])
def test_the_app_cancels_from_another_thread(method):
    with ThreadPoolExecutor(1) as pool:
        sdk = AirSig(source=still(), on_event=lambda _: pool.submit(getattr(sdk, method)).result())
        with sdk, pytest.raises(CaptureCancelledError):
            sdk.capture()
    with pytest.raises(UsageError, match="closed"):
        sdk.capture()


def test_misuse_is_named():
    with AirSig(source=[1.0]) as sdk, pytest.raises(SampleError, match="each frame"):
        sdk.capture()
    for options in ({"timeout": 0}, {"timeout": "soon"}, {"on_event": 1}, {"start": "star"}):
        with pytest.raises(UsageError):
            AirSig(**options)


def test_the_commands_go_live_without_files(monkeypatch, ada, grace):
    def airsig(*arguments):
        return CliRunner().invoke(app, [*arguments, "--json"])

    assert "airsig setup" in airsig("verify", "ada").stdout
    stream = hands_free_stream([*ada, grace[0]], START, rate=30)
    monkeypatch.setattr(LazySource, "_start", lambda _: stream)
    enrolled = airsig("enrol", "ada")
    assert json.loads(enrolled.stdout)["takes"] == 5
    assert f"Draw a {START}" in enrolled.stderr and "Take 5 of 5" in enrolled.stderr
    assert json.loads(airsig("identify").stdout)["user"] == "ada"
    assert airsig("verify", "ada").exit_code == 1
    assert json.loads(airsig("verify", "ada").stdout)["error"] == "SourceEndedError"


def test_the_kiosk_example(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["kiosk.py", "--simulate"])
    runpy.run_path(str(Path(__file__).parents[3] / "examples/kiosk.py"), run_name="__main__")
    assert capsys.readouterr().out.splitlines()[-2:] == ["Welcome, ada.", "Signature not recognised."]


def test_tips_of_two_numbers_make_a_flat_signature_that_opens_no_stereo_template(stage, ada):
    pen = stage(30).take(ada[5])
    with AirSig(source=[(t, tip[:2], None) for t, tip, _ in pen], detector=pen, start="circle") as sdk:
        sdk.enrol("ada", ada[:5])
        sample = sdk.capture("ada")
        assert str(sample.layout) == "flat+clock" and sdk.verify(sample).reason == "wrong_kind"
        assert np.ptp(sample.tip, axis=0) == pytest.approx(
            np.ptp(ada[5].tip[ada[5].seen, :2], axis=0), abs=0.01
        )
