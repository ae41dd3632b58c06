import numpy as np
import pytest

from airsig_sdk import Matcher, Sample
from airsig_sdk.evaluation.disturbance import resampled
from airsig_sdk.preprocessing import preprocess


def with_touch(take, place, gap, points, length, after):
    """`place` and `length` are in radii of the take."""
    radius = np.sqrt(take.tip.var(axis=0).sum())
    touch = take.tip.mean(axis=0) + radius * (place + np.outer(np.linspace(0, length, points), [1, 0]))
    clock = np.arange(points) / 100
    if after:
        return Sample(np.vstack([take.tip, touch]), t=np.r_[take.t, take.t[-1] + gap + clock])
    return Sample(np.vstack([touch, take.tip]), t=np.r_[take.t[0] - gap - clock[::-1], take.t])


@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize(
    ("place", "gap", "points", "length"),
    [
        ((9, -7), 2, 1, 0),
        ((0.2, 0.1), 0.1, 3, 0.01),
        ((0, 0), 1, 12, 0.3),
        ((0, 0), 0.3, 10, 0.2),
        ((1, -3), 0.1, 40, 0.4),
    ],
    ids=["a distant tap", "a quick tap on the ink", "a late touch", "a prompt touch", "a palm below"],
)
def test_a_stray_touch_is_left_out(signatures, place, gap, points, length, after):
    take = signatures(1, "pad")[0]
    clean = preprocess(Sample(take.tip, t=take.t))
    touched = preprocess(with_touch(take, np.array(place), gap, points, length, after))
    np.testing.assert_allclose(touched.track, clean.track, atol=1e-9)


def test_a_distant_tap_is_left_out_without_a_clock(signatures):
    take = signatures(1, "pad")[0]
    tapped = with_touch(take, np.array([5, 5]), 1, 2, 0, after=False)
    assert preprocess(Sample(tapped.tip)).rows.tolist() == (2 + preprocess(Sample(take.tip)).rows).tolist()


def test_a_short_last_stroke_stays(signatures):
    crossed = with_touch(signatures(1, "pad")[0], np.zeros(2), 0.15, 10, 0.3, after=True)
    assert preprocess(crossed).rows[-1] == len(crossed) - 1


@pytest.mark.parametrize("pace", [3, 5])
def test_scores_are_the_same_however_slow_a_pads_users_are(signatures, pace):
    def score(pace):
        *references, probe = (Sample(take.tip, t=take.t * pace) for take in signatures(1, "pad"))
        return Matcher().match(Matcher().template(references), probe).score

    assert score(pace) == pytest.approx(score(8), abs=0.5)


@pytest.mark.parametrize("rate_hz", [None, 30])
def test_a_passing_hand_is_left_out_even_if_the_gap_was_filled_in(signatures, rate_hz):
    take = signatures(1)[0]
    passing = take.tip[0] + [0.3, -0.2, 0] + 0.05 * np.random.default_rng(0).normal(size=(6, 3))
    sample = Sample(np.vstack([passing, take.tip]), t=np.r_[take.t[0] - 4 + np.arange(6) / 60, take.t])
    sample = resampled(sample, rate_hz) if rate_hz else sample
    assert sample.t[preprocess(sample).rows[0]] == pytest.approx(take.t[0], abs=0.05)
