import numpy as np
import pytest

from airsig_sdk.errors import FormatError, UsageError
from airsig_sdk.evaluation.gestures import gesture_sets
from airsig_sdk.evaluation.gestures.contest_files import read_contest_file
from airsig_sdk.evaluation.gestures.contest_rules import Trial, summarise
from airsig_sdk.evaluation.gestures.splicing import PARENTS, jitter, splice
from airsig_sdk.evaluation.gestures.streams import Mark, Stream
from airsig_sdk.gestures.commands import Gesture
from airsig_sdk.gestures.motion import Clip


def moving(seconds, rate, velocity, noise=0.0):
    t = np.arange(0, seconds, 1 / rate)
    return t, t[:, None] * velocity + np.random.default_rng(rate).normal(0, noise, (len(t), 3))


def spliced(clip, background):
    stream = splice(Clip("v", *clip), Stream(*background), np.random.default_rng(0))
    (mark,) = stream.marks
    return stream, *np.searchsorted(stream.t, [mark.start, mark.end])


def test_a_splice_keeps_the_clip_and_has_no_jump_in_place_speed_or_rate():
    stream, first, last = spliced(moving(2, 20, [0.3, 0, 0]), moving(20, 50, [0, -0.3, 0]))
    steps = np.diff(stream.points, axis=0)
    assert np.allclose(np.diff(stream.t), 0.05)
    assert np.allclose(steps[first:last], [0.015, 0, 0])
    assert np.allclose(steps[[0, -1]], [0, -0.015, 0])
    # Butted together, the step would change by 21 mm at each join.
    assert np.linalg.norm(steps[[first - 1, last]] - steps[first], axis=1).max() < 0.006


@pytest.mark.parametrize("noises", [(0.002, 0.0001), (0.0001, 0.002)])
def test_a_splice_is_as_noisy_inside_as_outside(noises):
    stream, first, last = spliced(moving(4, 50, [0.1, 0, 0], noises[0]), moving(20, 50, [0, 0, 0], noises[1]))
    inside, outside = (jitter(part).mean() for part in (stream.points[first:last], stream.points[:first]))
    assert inside == pytest.approx(outside, rel=0.25)


def test_the_background_hand_takes_the_clips_size():
    pose = np.random.default_rng(0).normal(0, 0.03, (16, 3))
    (t, path), (long_t, long_path) = moving(2, 20, [0.1, 0, 0]), moving(20, 50, [0, 0.1, 0])
    stream, *_ = spliced((t, path[:, None] + pose), (long_t, long_path[:, None] + 1.4 * pose))
    assert np.allclose(stream.points - stream.points[:, PARENTS], pose - pose[PARENTS])


def test_a_short_background_is_refused():
    with pytest.raises(UsageError, match="background lasts"):
        spliced(moving(2, 20, [1, 0, 0]), moving(4, 20, [1, 0, 0]))


def test_background_leaves_out_commands_and_keeps_other_gestures():
    stream = Stream(*moving(30, 50, [0, 0, 0]), (Mark("tap", 2, 3), Mark("v", 10, 11)))
    before, after = gesture_sets.without_commands([stream])
    assert (before.t[-1], after.t[0]) == pytest.approx((9, 12.5), abs=0.03)
    assert (before.marks, after.marks) == ((Mark("tap", 2, 3),), ())


def test_the_contests_rules():
    answers = [("v", 10.5), ("v", 7.6), ("caret", 14.4), ("v", 7.4), ("v", 14.6)]
    firsts = [*(Gesture(name, start, start + 2) for name, start in answers), None]
    trials = [Trial(Mark("v", 10, 12), first) for first in firsts]
    assert [trial.outcome for trial in trials] == [
        "correct",
        "correct",
        "mislabelled",
        "false",
        "missed",
        "missed",
    ]
    result = summarise(trials)
    assert result["per_class"]["v"] == {
        "gestures": 6,
        "correct": 2,
        "mislabelled": 1,
        "false": 1,
        "missed": 2,
    }
    assert result["confusion"] == {"v": {"caret": 1, "v": 2}}
    assert (result["start_error"], result["delay_from_end"]) == pytest.approx((1.45, -0.95))


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: text.replace(".", ","),
        lambda text: text.replace(";", "\t").lower(),
        lambda text: "2019 contest\nframe;time\n" + text.replace("\n", "\r\n\r\n"),
    ],
)
def test_a_contest_file_reads_back(hidden, contest_text, tmp_path, saved):
    stream = hidden(0, 1)[0]
    (tmp_path / "a.txt").write_text(saved(contest_text(stream)))
    read = read_contest_file(tmp_path / "a.txt")
    assert np.allclose(read.points, stream.resampled(20).points, atol=1e-5)
    (mark,), (truth,) = read.marks, stream.marks
    assert mark.name == "v"
    assert (mark.start, mark.end) == pytest.approx(np.array([truth.start, truth.end]) - stream.t[0], abs=0.05)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("-1;-1;V", "", "two rows starting with -1"),
        ("-1;-1;V", "-1;-1;Z", "'Z' is not one of"),
        ("\n3;0.15;", "\n3;", "line 4"),
        ("0;0.00;", "0;0.00;oops", "line 1"),
    ],
)
def test_a_bad_contest_file_names_the_cause(hidden, contest_text, tmp_path, old, new, cause):
    (tmp_path / "a.txt").write_text(contest_text(hidden(0, 1)[0]).replace(old, new, 1))
    with pytest.raises(FormatError, match=f"a.txt.*{cause}"):
        read_contest_file(tmp_path / "a.txt")


def test_the_real_sets(real_data):
    clips = gesture_sets.shrec19(real_data, "train")
    assert (len(clips), {clip.name for clip in clips}) == (60, set(gesture_sets.COMMANDS))
    assert len(gesture_sets.shapes(real_data)) == 7 * 26
    assert [stream.source for stream in gesture_sets.everyday_motion(real_data, "test")] == [
        "p09a",
        "p11a",
        "p11u",
    ]
    streams = gesture_sets.shrec21(real_data, "test", hand=True)
    assert [int(stream.source) for stream in streams] == list(range(73, 109))
    for recordings in (clips, streams):  # in both, the finger points away from the signer
        assert (
            np.mean([(each.fingertip().points - each.points[:, 0])[:, 2].mean() for each in recordings]) < 0
        )
