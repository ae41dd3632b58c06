import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from typer.testing import CliRunner

from airsig_sdk.cli import app
from airsig_sdk.errors import FormatError, UsageError
from airsig_sdk.evaluation.gestures.contest import contest_streams
from airsig_sdk.evaluation.gestures.contest_rules import run_trials, summarise
from airsig_sdk.gestures.motion import Clip
from airsig_sdk.gestures.three_cent import ThreeCent
from airsig_sdk.training.gestures.contest.methods import METHODS, Budget
from airsig_sdk.training.gestures.contest.synthetic_copies import synthetic_copies
from airsig_sdk.training.gestures.contest.triggers import OnsetTrigger, SpanTracker
from airsig_sdk.training.gestures.contest.udeepgru import OnePointUDeepGRU


@pytest.fixture(scope="module")
def three_cent(drawn):
    return ThreeCent.learn(drawn(0, 8))


@pytest.mark.parametrize("rate", [20, 33, 100])
def test_three_cent_fires_once_at_any_rate_with_lost_points(three_cent, hidden, rate):
    for stream in hidden(1, 1):
        stream = stream.fingertip().resampled(rate)
        stream.points[5::11] = np.nan
        (gesture,), (mark,) = stream.detections(three_cent), stream.marks
        assert (gesture.name, gesture.start) == (mark.name, pytest.approx(mark.start, abs=0.5))


def test_three_cent_ignores_a_tremor_in_the_shape_of_a_command(three_cent, hidden):
    stream = hidden(1, 1)[0]
    assert not list(replace(stream, points=stream.points / 100).detections(three_cent))


def test_a_long_gap_starts_the_stream_afresh(three_cent, hidden):
    stream = hidden(1, 1)[0]
    middle = (stream.marks[0].start + stream.marks[0].end) / 2
    assert not list(replace(stream, t=stream.t + 1e9 * (stream.t > middle)).detections(three_cent))


def test_three_cent_reports_its_match_when_the_hand_leaves_the_view(three_cent, hidden):
    stream = hidden(1, 1)[0].fingertip()
    stream.points[stream.t > stream.marks[0].end] = np.nan
    (gesture,), (mark,) = stream.detections(three_cent), stream.marks
    assert (gesture.name, gesture.start) == (mark.name, pytest.approx(mark.start, abs=0.5))


def test_three_cent_matches_its_published_share_on_the_contests_gestures(real_data):
    method = METHODS["3-cent"]
    detector = method.detector(method.train(contest_streams(real_data, "train"), Budget()))
    result = summarise(run_trials(detector, contest_streams(real_data, "test")))
    assert result["correct"] / result["gestures"] > 0.756


def test_synthetic_copies_keep_each_label_on_its_frames():
    labels = torch.tensor([0] * 40 + [2] * 30 + [0] * 40)
    frames = torch.zeros(110, 3)
    frames[:, 0] = labels.cumsum(0) / 200  # the point moves only during the gesture
    with torch.random.fork_rng():
        torch.manual_seed(0)
        _, backwards, *copies = synthetic_copies((frames, labels), reverse=True)
    assert not backwards[1].any()
    assert len({len(marks) for _, marks in copies}) > 5
    for copy, marks in copies:
        moving = copy[marks == 2, 0]
        assert moving[-1] - moving[0] > 0.7 * (copy[-1, 0] - copy[0, 0])


def test_misuse_is_refused(three_cent, drawn):
    three_cent.reset()
    three_cent.push(1, [0, 0, 0])
    for t, point in [(0, [0, 0, 0]), (np.nan, [0, 0, 0]), (2, [0, 0]), (2, np.zeros((16, 3))), (2, "abc")]:
        with pytest.raises(UsageError):
            three_cent.push(t, point)
    with pytest.raises(UsageError, match="two examples"):
        ThreeCent.learn(drawn(0, 1))
    with pytest.raises(UsageError, match="example 7 does not move"):
        ThreeCent.learn([*drawn(0, 2), Clip("v", np.arange(9.0), np.zeros((9, 3)))])


def test_one_point_udeepgru_learns_from_clips_and_decides_after_the_end(drawn, hidden):
    result = summarise(run_trials(OnePointUDeepGRU.learn(drawn(0, 6), steps=40), hidden(1, 2)))
    assert result["correct"] >= 5
    assert 0 < result["delay_from_end"] < 0.6


@pytest.mark.parametrize("name", ["pi-rn", "aj-rn", "udeepgru-ensemble", "dea", "segment-lstm"])
def test_a_saved_network_streams_what_it_computes_in_one_pass(name, hidden, tmp_path):
    streams, method = hidden(0, 1), METHODS[name]
    arrays = method.train(streams[:2], Budget(steps=1))
    method.save(arrays, tmp_path / "saved")
    trained, loaded = method.detector(arrays), method.load(tmp_path / "saved")
    frames = streams[2].resampled(20).points[:8]
    streamed = []
    loaded._decide = lambda inputs: streamed.append(loaded._advance(0, inputs))
    for index, frame in enumerate(frames):
        loaded.push(index / 20, frame)
    whole = trained.networks[0](trained._inputs(torch.tensor(frames).float().flatten(1))[None])[0]
    assert np.allclose(streamed, whole[0].softmax(1).detach(), atol=1e-5)
    assert run_trials(trained, streams[2:]) == run_trials(method.load(tmp_path / "saved"), streams[2:])


def test_segment_lstm_learns_and_the_seed_decides_how(hidden):
    method, streams = METHODS["segment-lstm"], hidden(0, 2)
    first, again, other = (method.train(streams, Budget(2, seed))["0.head.0.weight"] for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert summarise(run_trials(method.detector(method.train(streams, Budget(150))), streams))["correct"] >= 3


def test_a_gesture_is_decided_once():
    onset, span = OnsetTrigger(confirmations=1), SpanTracker()
    decisions = [onset.see(label) for label in [0, 1, 2, 2, 2, 0, 1, 1, 0, 0, 0, 0, 0, 1, 1]]
    assert {at: each for at, each in enumerate(decisions) if each} == {3: (2, 1), 14: (1, 1)}
    closings = [span.see(mark == "x") for mark in "xxxx.xxxxx..x......"]
    assert {at: each for at, each in enumerate(closings) if each} == {17: 12}


def test_loading_refuses_pickles_damage_and_other_methods(tmp_path):
    np.savez(tmp_path / "objects.npz", family="3-cent", labels=np.array([{}]))
    np.savez(tmp_path / "part.npz", family="3-cent")
    np.savez(tmp_path / "dea.npz", family="dea")
    for name, cause in [
        ("objects", "damaged"),
        ("part", "damaged"),
        ("dea", "holds dea"),
        ("no", "cannot be"),
    ]:
        with pytest.raises(FormatError, match=cause):
            METHODS["3-cent"].load(tmp_path / f"{name}.npz")


def test_the_command_trains_saves_and_loads_on_contest_files(hidden, contest_text, tmp_path):
    for part, streams in {"train": hidden(0, 6), "test": hidden(1, 1)}.items():
        (tmp_path / part).mkdir()
        for index, stream in enumerate(streams):
            (tmp_path / part / f"{index}.txt").write_text(contest_text(stream))

    def run(*options):
        return CliRunner().invoke(
            app, ["gestures", "3-cent", "--test", *map(str, (tmp_path / "test", *options))]
        )

    saving = ("--train", tmp_path / "train", "--save", tmp_path / "saved")
    result = json.loads(run(*saving, "--json").stdout)
    assert (result["gestures"], result["correct"], result["spliced"]) == (3, 3, False)
    assert "100.0%" in run("--load", tmp_path / "saved").stdout
    assert "needs a new file" in run(*saving).output
    assert "one folder" in run("--train", tmp_path / "test").output
