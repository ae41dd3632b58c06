import numpy as np
import pytest

from airsig_sdk import Sample, SampleError, UsageError
from airsig_sdk.gestures import Gate, State
from airsig_sdk.gestures.commands import Command, Gesture
from airsig_sdk.gestures.motion import Clip
from airsig_sdk.gestures.three_cent import ThreeCent
from airsig_sdk.simulation import Performance, draw_command

OPENINGS = {
    "rest, move, rest": lambda pen: pen.rest(2).move(pen.tip - [0.3, 0, 0], bend=0.3).rest(0.3),
    "move, rest": lambda pen: pen.move(pen.tip - [0.04, 0.02, 0]).rest(2),
    "two moves": lambda pen: pen.rest(0.5).move(pen.tip - 0.1).rest(0.5).move(pen.tip + 0.03).rest(1),
    "out of view": lambda pen: pen.leave(2).rest(0.5),
    "rest": lambda pen: pen.rest(0.3),
}
ENDINGS = {
    "rest": lambda pen: pen.rest(2),
    "leave": lambda pen: pen.leave(2),
    "drop": lambda pen: pen.move(pen.tip - [0, 0.3, 0]).rest(2),
}
BRISK = {
    "rest": lambda pen: pen.rest(1),
    "rest, move, rest": lambda pen: pen.rest(1).move(pen.tip - [0.08, 0, 0]).rest(1),
    "leave, rest": lambda pen: pen.leave(1).rest(1),
}


def run(pen, frames=None, **options):
    """The signatures that the gate cuts out, and the steps that it reports."""
    events = []
    options = {"start": "circle", "cancel": "cross", "detector": pen} | options
    gate = Gate(on_event=events.append, **options)
    samples = [sample for frame in frames or pen if (sample := gate.push(*frame))]
    return samples, [event.step for event in events]


def spans(sample, first, last):
    return first - 0.3 < sample.t[0] < first + 0.6 and last - 0.8 < sample.t[-1] < last + 0.5


@pytest.mark.parametrize(("rate", "late"), [(20, -0.3), (100, 0.4)])
@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("opening", OPENINGS)
def test_only_the_signature_is_kept(stage, ada, opening, ending, rate, late):
    pen = stage(rate, noise_m=0.002).rest(0.5).command("circle", late)
    first = OPENINGS[opening](pen).now
    last = pen.sign(ada[0]).now
    [sample], steps = run(ENDINGS[ending](pen))
    assert spans(sample, first, last)
    assert steps == ["armed", "recording", "finished"]
    assert sample.layout.tail


@pytest.mark.parametrize("size", [0.05, 0.4])
@pytest.mark.parametrize("interruption", ["rest", "leave"])
def test_a_pause_does_not_cut_it_short(stage, ada, size, interruption):
    tip = ada[0].tip * size / np.ptp(ada[0].tip[ada[0].seen, 0])
    before, after = (Sample(tip[rows], t=ada[0].t[rows]) for rows in (slice(200), slice(200, None)))
    pen = stage().command("circle").rest(1)
    first = pen.now
    last = getattr(pen.sign(before), interruption)(0.9).sign(after).now
    [sample], _ = run(pen.rest(2.2))
    assert spans(sample, first, last)


@pytest.mark.parametrize("name", ["circle", "cross", "v"])
def test_a_command_in_a_signature_triggers_nothing(stage, ada, name):
    pen = stage().command("circle").rest(1)
    first = pen.now
    last = pen.command(name).rest(0.6).sign(ada[0]).command(name).now
    [sample], steps = run(pen.rest(2))
    assert spans(sample, first, last)
    assert steps == ["armed", "recording", "finished"]


@pytest.mark.parametrize("seconds", [1.45, 1.5, 1.55])
def test_a_pen_unseen_for_just_long_enough_ends_the_take(stage, ada, seconds):
    pen = stage().command("circle").rest(1)
    first, last = pen.now, pen.sign(ada[0]).now
    [sample], _ = run(pen.leave(seconds).sign(ada[1]).rest(2))
    assert spans(sample, first, last)


@pytest.mark.parametrize("late", [-0.3, 0.4])
@pytest.mark.parametrize("between", BRISK)
def test_a_start_command_between_rests_parts_two_takes(stage, ada, between, late):
    pen = stage().command("circle").rest(1)
    one = pen.now, pen.sign(ada[0]).now
    BRISK[between](pen).command("circle", late).rest(0.3).move(pen.tip - [0.1, 0, 0]).rest(0.5)
    two = pen.now, pen.sign(ada[1]).now
    (first, second), steps = run(pen.rest(2))
    assert spans(first, *one)
    assert spans(second, *two)
    assert steps == ["armed", "recording", "finished"] * 2


@pytest.mark.parametrize(("before", "after"), [(1, 0), (0.3, 1)])
def test_a_loop_with_a_rest_on_one_side_parts_nothing(stage, ada, before, after):
    pen = stage().command("circle").rest(1)
    first = pen.now
    last = pen.sign(ada[0]).rest(before).command("circle").rest(after).sign(ada[1]).now
    [sample], _ = run(pen.rest(2))
    assert spans(sample, first, last)


def test_nothing_is_recorded_without_the_start_command(stage, ada):
    assert run(stage().command("v").command("cross").sign(ada[0]).rest(2)) == ([], ["command"])


def test_a_loop_in_a_signature_starts_no_capture(stage, ada):
    pen = stage().sign(ada[0])
    pen.gestures.append(Gesture("circle", 2.0, 3.0))
    assert run(pen.rest(2)) == ([], ["armed", "recording", "expired"])


@pytest.mark.parametrize("armed", [False, True])
def test_cancel_counts_alone_before_a_rest(stage, ada, armed):
    pen = stage().command("circle").rest(1) if armed else stage()
    samples, steps = run(pen.command("cross").rest(2).sign(ada[0]).rest(2))
    assert (samples, steps[-1]) == ([], "cancelled")


@pytest.mark.parametrize(("before", "after"), [(0.5, 2), (7, 0.5)])
def test_a_repeated_start_command_is_no_signature(stage, ada, before, after):
    pen = stage().command("circle").rest(before).command("circle").rest(after)
    first, last = pen.now, pen.sign(ada[0]).now
    [sample], _ = run(pen.rest(2))
    assert spans(sample, first, last)


def test_every_state_expires(stage):
    assert run(stage(20).command("circle").rest(16)) == ([], ["armed", "expired"])
    t = np.arange(0, 47, 0.05)
    scribble = Sample(0.1 * np.sin(np.outer(t, [3, 5, 0])), t=t)
    assert run(stage(20).command("circle").rest(1).sign(scribble)) == ([], ["armed", "recording", "expired"])


def test_a_tracker_may_send_nothing_while_the_pen_is_away(stage, ada):
    pen = stage().command("circle").rest(1)
    first, last = pen.now, pen.sign(ada[0]).now
    [sample], _ = run(pen, [*((t, tip, None) for t, tip, _ in pen), (1e9, [0, 0, 0], None)])
    assert spans(sample, first, last)
    assert sample.tail is None


def test_a_button_starts_it_and_the_stream_may_end(ada):
    gate, pen = Gate(start=None, cancel=None), Performance().sign(ada[0])
    gate.arm()
    assert not any(gate.push(*frame) for frame in pen)
    assert spans(gate.finish(), 0, pen.now)
    assert (gate.state, gate.finish()) == (State.WAITING, None)


def test_a_clock_that_restarts_drops_the_signature(stage, ada):
    pen = stage().command("circle").rest(1).sign(ada[0])
    assert run(pen, [*pen, *stage().rest(3)]) == ([], ["armed", "recording", "expired"])


def one_point_udeepgru(examples):
    pytest.importorskip("torch")
    from airsig_sdk.training.gestures.contest.udeepgru import OnePointUDeepGRU

    return OnePointUDeepGRU.learn(examples, steps=40)


@pytest.mark.parametrize("learn", [lambda _: None, ThreeCent.learn, one_point_udeepgru])
def test_any_detector_of_one_point_arms_it(ada, learn):
    examples = [Clip(name, *draw_command(name, seed)) for name in ("v", "caret") for seed in range(8)]
    pen = Performance().rest(2).command("v").rest(0.8).approach(ada[0]).rest(0.5)
    first, last = pen.now, pen.sign(ada[0]).now
    samples, steps = run(pen.rest(2), start="v", cancel="caret", detector=learn(examples))
    assert steps == ["armed", "recording", "finished"]
    [sample] = samples
    assert spans(sample, first, last)


@pytest.mark.parametrize(
    "frame",
    [(np.nan, [0, 0, 0]), (0, [0] * 4), (0, "pen"), (0, [np.inf, 0, 0]), (0, [0, 0, 0], 1), (None, None)],
)
def test_a_malformed_frame_is_refused(stage, frame):
    with pytest.raises(SampleError, match="frame"):
        Gate(detector=stage()).push(*frame)


def test_bad_options_are_refused(stage):
    hand = stage()
    hand.joints = 16
    for options, cause in [
        ({"start": "star"}, "one of"),
        ({"start": "v", "cancel": "v"}, "different"),
        ({"detector": "3-cent"}, "gesture detector"),
        ({"on_event": 3}, "on_event"),
        ({"detector": hand}, "16 joints"),
    ]:
        with pytest.raises(UsageError, match=cause):
            Gate(**options)


@pytest.mark.parametrize("name", Command)
def test_any_command_can_start(name):
    assert Gate(start=name).cancel not in (None, name)
