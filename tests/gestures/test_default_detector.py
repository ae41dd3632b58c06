import tracemalloc

import numpy as np
import pytest

from airsig_sdk import FormatError, Sample, UsageError
from airsig_sdk.evaluation.gestures.continuous import detect, score, through_webcam
from airsig_sdk.evaluation.gestures.gesture_sets import air_signatures, everyday_motion
from airsig_sdk.evaluation.gestures.streams import Mark, Stream
from airsig_sdk.gestures import Command, GestureDetector
from airsig_sdk.gestures.default.perceptrons import SHIPPED
from airsig_sdk.gestures.segmentation import START_COMMAND
from airsig_sdk.simulation import Signer, draw_command
from airsig_sdk.simulation.drawing import draw, stretched
from airsig_sdk.simulation.idle_motion import chained, reach
from airsig_sdk.simulation.outlines import lines

Z = [1j, 1 + 1j, 0, 1]
STAIRS = [0, 0.5, 0.5 + 0.5j, 1 + 0.5j, 1 + 1j, 0.5 + 1j, 1j]


def amid(points, rate=60, onward=(0, 0, 0)):
    """A second of rest, the points, and a second and a half at the velocity `onward`."""
    after = points[-1] + np.outer(np.arange(1, int(1.5 * rate)) / rate, onward)
    points = np.concatenate([np.tile(points[0], (rate, 1)), points, after])
    return Stream(np.arange(len(points)) / rate, points + np.array([0.1, -0.2, -0.9]))


def heard(stream, detector=None):
    return [gesture.name for gesture in stream.detections(detector or GestureDetector())]


def figure(corners, seed, size=0.2):
    rng = np.random.default_rng(seed)
    return size * stretched(draw(rng, lines(rng, corners, 0.3), 0.3), 100)


def examples(corners, count=3):
    return [Sample(figure(corners, seed), t=np.arange(100) / 60) for seed in range(count)]


@pytest.mark.parametrize("name", Command)
@pytest.mark.parametrize(
    ("size", "seconds", "rate"), [(0.05, 1, 60), (0.5, 5, 20), (0.3, 0.3, 100), (0.06, 4, 30), (0.2, 1, 1000)]
)
def test_each_command_fires_once_at_any_size_speed_and_frame_rate(name, size, seconds, rate):
    detector = GestureDetector()
    for seed in range(4):
        _, points = draw_command(name, seed, size=size, seconds=seconds, rate=rate, sloppiness=0.1 * seed)
        assert heard(amid(points, rate), detector) == [name]


@pytest.mark.parametrize("name", Command)
def test_says_when_it_began_and_decides_soon_after_the_end(name):
    (gesture,) = amid(draw_command(name, seconds=1.5)[1]).detections(GestureDetector())
    assert 0.9 < gesture.start < 1.6  # it lasts from 1 to 2.5, and sets off slowly
    assert 2.2 < gesture.decided_at < 2.9


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", Command)
def test_bears_a_tilted_plane_noise_lost_points_and_a_hand_that_moves_on(name, seed):
    rng = np.random.default_rng(0)
    tilted = draw_command(name, seed)[1] @ [[0.87, 0, 0.5], [0, 1, 0], [-0.5, 0, 0.87]]
    stream = amid(tilted, onward=(0.05, 0, -0.2))
    stream.points[:] += rng.normal(0, 0.0015, stream.points.shape)
    stream.points[rng.random(len(stream.t)) < 0.15] = np.nan
    assert heard(stream) == [name]


@pytest.mark.parametrize("onward", [(0, 0, 0), (0.1, -0.1, 0), (0, 0.05, -0.2)])
def test_finds_a_slow_narrow_v_with_or_without_a_pause_after_it(onward):
    detector, corners = GestureDetector(), [-0.3 + 1j, 0, 0.3 + 1j]
    found = [heard(amid(figure(corners, seed), 50, onward), detector) for seed in range(20)]
    assert found.count(["v"]) >= 18


def test_a_command_counts_though_the_point_is_lost_straight_after():
    stream = amid(draw_command("circle")[1])
    stream.points[151:] = np.nan
    assert heard(stream) == ["circle"]


def test_commands_in_a_row_fire_in_order():
    names = ["square", "square", "v", "circle", "cross", "caret"]
    steps = [np.diff(amid(draw_command(name, 2)[1]).points, axis=0)[45:-60] for name in names]
    assert heard(amid(np.cumsum(np.concatenate(steps), axis=0))) == names


@pytest.mark.parametrize("corners", [Z, [0, 1, 0, 1], [1j, 0, 1], [1j, 1 + 0.5j, 0], [0, 1j]])
def test_near_misses_fire_nothing(corners):
    assert heard(amid(figure(corners, 0))) == []


@pytest.mark.parametrize(
    ("name", "corners"),
    [
        pytest.param("v", [0.1j, -0.4 + 1j, 0, 0.4 + 1j], id="the first arm retraces the way in"),
        pytest.param("v", [-0.4 + 1j, 0, 0.4 + 1j, 0.05 + 0.1j], id="the second is retraced on the way out"),
        pytest.param("v", [-0.25 + 1j, 0, 0.25 + 1j], id="narrow"),
        pytest.param("v", [-0.22 + 0.4j, 0, 0.5 + 1j], id="a tick"),
        pytest.param("cross", [-0.2 + 0.2j, 0.2 - 0.2j, 0.5 + 0.5j, -0.5 - 0.5j], id="a short first stroke"),
        pytest.param("cross", [-0.5 + 0.5j, 0.5 - 0.5j, -0.2 - 0.2j, 0.2 + 0.2j], id="a short last stroke"),
    ],
)
def test_finds_lopsided_commands_and_those_drawn_in_one_flow(name, corners):
    detector = GestureDetector()
    found = [heard(amid(figure(corners, seed, 0.25), rate=120), detector) for seed in range(10)]
    assert found.count([name]) >= 9


@pytest.mark.parametrize(
    ("turns", "radii"),
    [(1.3, [0, 1, 1, 1, 1]), (1.6, [1, 1, 1, 0.8, 0.3]), (2.4, [0.2, 1, 1, 0.9, 0.7])],
)
def test_a_circle_that_starts_in_its_middle_or_runs_on_fires_once(turns, radii):
    along = np.linspace(0, 1, int(70 * turns))
    ring = 0.12 * np.interp(along, np.linspace(0, 1, 5), radii) * np.exp(2j * np.pi * turns * along)
    assert heard(amid(np.column_stack([ring.real, ring.imag, 0 * along]))) == ["circle"]


def test_two_circles_with_a_rest_between_fire_twice():
    steps = np.diff(amid(draw_command("circle")[1]).points, axis=0)[45:-75]
    assert heard(amid(np.cumsum(np.vstack([steps, steps]), axis=0))) == ["circle", "circle"]


@pytest.mark.parametrize("hold", [0, 0.5, 2])
@pytest.mark.parametrize("height", [0.1, 0.25])
def test_a_hand_that_rises_into_a_pose_and_drops_fires_nothing(hold, height):
    rng = np.random.default_rng(0)
    moves = [[0.2, 1, -0.5], [0.15, -1, 0.4], [0.1, 1, -0.6], [-0.3, -1, 0.5]]
    steps, _ = chained([reach(rng, height * np.array(move), 0.6) for move in moves], [hold, hold / 2, hold])
    assert heard(amid(np.cumsum(steps, axis=0), rate=100)) == []


@pytest.mark.parametrize("name", Command)
def test_finds_commands_in_a_flat_noisy_webcam_stream(name):
    rng, detector = np.random.default_rng(0), GestureDetector()
    for seed in range(6):
        assert heard(
            through_webcam(amid(draw_command(name, seed, size=0.15, seconds=1)[1]), rng), detector
        ) == [name]


def test_a_command_of_a_centimetre_is_tremor():
    assert heard(amid(draw_command("circle", size=0.01)[1])) == []


def test_a_long_gap_does_not_join_two_halves():
    stream = amid(draw_command("circle", sloppiness=0)[1])
    stream.t[105:] += 60
    assert heard(stream) == []


def test_a_command_cut_off_by_a_long_silence_does_not_fire_afterwards():
    for row in range(135, 165):
        stream = amid(draw_command("square")[1])
        stream.t[row:] += 60
        assert all(gesture.decided_at < 60 for gesture in stream.detections(GestureDetector()))


def test_works_on_a_clock_that_counts_from_1970():
    stream = amid(draw_command("square")[1])
    stream.t[:] += 1.8e9
    assert heard(stream) == ["square"]


@pytest.mark.parametrize(
    "frame",
    [
        *(
            (2, point)
            for point in (1.0, [1], [1, 2], np.zeros((16, 3)), np.zeros((3, 1)), "abc", [[1], 2, 3])
        ),
        *((t, [0, 0, 0]) for t in (np.inf, -np.inf, np.nan, None, "soon", 0.5, 1.8e12)),
    ],
)
def test_a_bad_frame_is_refused_and_spoils_nothing(frame):
    stream, detector, found = amid(draw_command("circle")[1]), GestureDetector(), []
    for row, (t, point) in enumerate(zip(stream.t, stream.points, strict=True)):
        if row == 100:
            with pytest.raises(UsageError):
                detector.push(*frame)
        found.append(detector.push(t, point))
    assert [gesture.name for gesture in found if gesture] == ["circle"]


@pytest.mark.parametrize("lost", [None, [np.inf, 0, 0], [1e300, -1e300, 0], [[np.nan] * 3]])
def test_any_way_of_saying_lost_is_a_lost_point(lost):
    stream, detector = amid(draw_command("square")[1]), GestureDetector()
    frames = enumerate(zip(stream.t, stream.points.tolist(), strict=True))
    found = [detector.push(t, point if row % 5 else lost) for row, (t, point) in frames]
    assert [gesture.name for gesture in found if gesture] == ["square"]


def test_an_endless_stream_grows_memory_by_nothing():
    detector, lap = GestureDetector(), amid(draw_command("circle", sloppiness=0)[1], 60)

    def laps(numbers):
        frames = ((4.1 * n + t, point) for n in numbers for t, point in zip(lap.t, lap.points, strict=True))
        return sum(detector.push(*frame) is not None for frame in frames)

    tracemalloc.start()
    laps(range(10))
    before = tracemalloc.get_traced_memory()[0]
    fired = laps(range(10, 110))
    grown = tracemalloc.get_traced_memory()[0] - before
    tracemalloc.stop()
    assert fired == 100
    assert grown < 2000


@pytest.mark.parametrize("content", [None, b"", b"weights", SHIPPED.read_bytes()[:999]], ids=range(4))
def test_damaged_weights_are_refused(tmp_path, content):
    if content is not None:
        (tmp_path / "weights.npy").write_bytes(content)
    with pytest.raises(FormatError, match=r"weights\.npy"):
        GestureDetector(weights=tmp_path / "weights.npy")


def test_learns_a_gesture_from_three_examples_and_keeps_the_commands():
    detector = GestureDetector()
    detector.learn("zorro", examples(Z))
    assert detector.names == (*Command, "zorro")
    for seed, size in enumerate([0.12, 0.2, 0.35], 10):
        assert heard(amid(figure(Z, seed, size)), detector) == ["zorro"]
    assert heard(amid(figure(STAIRS, 0)), detector) == []
    for name in Command:
        assert heard(amid(draw_command(name)[1]), detector) == [name]


def test_learns_a_gesture_from_one_cameras_flat_examples():
    detector = GestureDetector()
    detector.learn("zorro", [Sample(each.tip[:, :2], t=each.t, kind="air") for each in examples(Z)])
    assert heard(amid(figure(Z, 10) * [1, 1, 0]), detector) == ["zorro"]


@pytest.mark.parametrize(
    ("name", "given", "reason"),
    [
        ("circle", examples(Z), "needs a name"),
        ("zorro", examples(Z, 2), "3 to 20 examples"),
        ("zorro", [figure(Z, 0)] * 3, "must be a Sample"),
        ("zorro", [Sample(each.tip[:, :2], t=each.t) for each in examples(Z)], "in the air"),
        ("box", examples([0, 1, 1 + 1j, 1j, 0]), "too like square"),
        ("swipe", examples([0, 1]), "too plain"),
        ("mixed", [*examples(Z, 1), *examples(Z[::-1], 1), *examples(STAIRS, 1)], "differ too much"),
    ],
)
def test_refuses_a_gesture_that_it_could_not_tell_apart(name, given, reason):
    detector = GestureDetector()
    with pytest.raises(UsageError, match=reason):
        detector.learn(name, given)
    assert detector.names == tuple(Command)


def test_continuous_scoring_counts_a_wrong_name_as_a_miss_and_a_false_alarm():
    stream = amid(draw_command("circle")[1])
    streams = [Stream(stream.t, stream.points, (Mark(name, 1, 2.5),)) for name in ("circle", "v", "wave")]
    figures = score(detect(GestureDetector(), streams))
    assert (figures["commands"], figures["missed"], figures["false_alarms"]) == (2, {"v": 1}, {"circle": 2})
    assert figures["missed_percent"] == [50, 1.3, 98.7]


@pytest.mark.parametrize("read", [everyday_motion, air_signatures])
def test_real_everyday_motion_and_signatures_never_give_the_start_command(real_data, read):
    assert START_COMMAND not in score(detect(GestureDetector(), read(real_data)))["false_alarms"]


def test_simulated_signatures_never_give_the_start_command():
    streams = [amid(Signer(seed).sign().tip) for seed in range(40)]
    assert START_COMMAND not in score(detect(GestureDetector(), streams))["false_alarms"]
