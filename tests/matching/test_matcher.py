import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from airsig_sdk import FormatError, Matcher, Sample, SampleError, UsageError
from airsig_sdk.evaluation.disturbance import resampled, rotation
from airsig_sdk.matching import SECURITY_LEVELS, Calibration, Template
from airsig_sdk.matching.verifier import SHIPPED


@pytest.fixture(scope="module")
def matcher():
    return Matcher()


@pytest.fixture(scope="module")
def ada(matcher, signatures):
    *references, probe = signatures(1)
    return matcher.template(references), probe


@pytest.mark.parametrize("kind", ["air", "pad"])
@pytest.mark.parametrize("channels", [("tail", "t", "pressure"), ("t",), ("tail",), ()])
def test_every_layout_tells_the_owner_from_a_stranger(matcher, signatures, kind, channels):
    def reduced(takes):
        return [Sample(take.tip, **{name: getattr(take, name) for name in channels}) for take in takes]

    own, stranger = reduced(signatures(1, kind)), reduced(signatures(2, kind))
    template = matcher.template(own[:5])
    assert matcher.match(template, own[5]).score > matcher.threshold - 5
    assert max(matcher.match(template, take).score for take in stranger) < 25


def test_place_unit_pen_length_and_clock_origin_say_nothing(matcher, ada):
    template, probe = ada
    tip = probe.tip * 1000 + 5e4
    other = Sample(tip, tip + 17 * (probe.tail - probe.tip), probe.t + 1.8e9)
    assert matcher.match(template, other).score == pytest.approx(
        matcher.match(template, probe).score, abs=0.1
    )


@pytest.mark.parametrize("rate_hz", [30, 200])
def test_a_turned_signer_before_another_camera_is_let_in(matcher, ada, rate_hz):
    template, probe = ada
    turn = rotation(np.radians([10, 20, 8]))
    assert matcher.match(template, resampled(Sample(probe.tip @ turn, probe.tail @ turn, probe.t), rate_hz))


def test_lost_points_glitches_and_repeated_times_cost_little(matcher, ada):
    template, probe = ada
    tip, tail, t = probe.tip.copy(), probe.tail.copy(), probe.t.copy()
    tip[::9], tail[40:50], t[5::20] = np.nan, np.nan, t[4:-1:20]
    tip[103] += 0.3
    assert matcher.match(template, Sample(tip, tail, t)).score > matcher.match(template, probe).score - 4


def test_a_probe_with_less_than_the_template_is_never_accepted(matcher, ada, signatures):
    template, probe = ada
    without_tail = matcher.match(template, Sample(probe.tip, t=probe.t))
    assert without_tail.score > 30 and not without_tail
    assert not matcher.match(template, signatures(1, "pad")[0])


def test_a_stored_template_scores_the_same(matcher, ada):
    template, probe = ada
    restored = Template.from_bytes(template.to_bytes())
    assert matcher.match(restored, probe) == matcher.match(template, probe)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.integers(1, 40).flatmap(
        lambda rows: arrays(float, (rows, 7), elements=st.floats(-1e15, 1e15) | st.sampled_from([0, 1]))
    )
)
def test_any_well_formed_sample_gets_a_finite_score_and_no_entry(matcher, ada, numbers):
    sample = Sample(numbers[:, :3], numbers[:, 3:6], np.cumsum(numbers[:, 6] % 0.05))
    match = matcher.match(ada[0], sample)
    assert np.isfinite(match.score) and not match
    assert np.isfinite(matcher.match(matcher.template([sample]), ada[1]).score)


@pytest.mark.parametrize(
    ("sample", "cause"),
    [
        (Sample(np.full((50, 3), np.nan)), "no tracked point"),
        (Sample(np.eye(50, 3), t=np.arange(50) * 10.0), "milliseconds"),
        (Sample(np.eye(30_000, 3), t=np.arange(30_000) / 50), "too long"),
        ("take.csv", "expected a Sample"),
    ],
)
def test_unusable_samples_are_named(matcher, ada, sample, cause):
    with pytest.raises(SampleError, match=cause):
        matcher.match(ada[0], sample)


def test_misuse_is_named(matcher, signatures):
    with pytest.raises(UsageError, match="between 1 and 100"):
        matcher.template([])
    with pytest.raises(SampleError, match="one kind"):
        matcher.template([signatures(1)[0], signatures(1, "pad")[0]])
    with pytest.raises(UsageError, match="no model 'best'"):
        Matcher(model="best")
    with pytest.raises(UsageError, match="security must be"):
        Matcher(security="total")


def test_stricter_levels_move_the_threshold_and_not_the_score(ada):
    matches = [Matcher(security=level).match(*ada) for level in SECURITY_LEVELS]
    assert len({match.score for match in matches}) == 1
    assert [bool(match) for match in matches] == [matches[0].score >= at for at in SECURITY_LEVELS.values()]


def test_a_calibration_must_be_sound_and_of_this_model(matcher, tmp_path):
    path = tmp_path / "mine.json"
    Calibration("another", matcher.calibration.curves).write(path)
    with pytest.raises(UsageError, match="another model"):
        Matcher(calibration=path)
    path.write_text('{"model": "x", "curves": {"air": {"5": [[0, 1], [NaN, 1]]}}}')
    with pytest.raises(FormatError, match="finite centre"):
        Matcher(calibration=path)


def test_the_shipped_models_fit_in_5_mb():
    assert 0 < sum(file.stat().st_size for file in SHIPPED.glob("*/*")) < 5e6


def test_waiting_before_and_after_costs_little(matcher, ada):
    template, probe = ada
    tip, tail = (np.pad(points, ((300, 300), (0, 0)), "edge") for points in (probe.tip, probe.tail))
    wait = np.arange(1, 301) / 60
    waiting = Sample(tip, tail, np.concatenate([-wait[::-1], probe.t, probe.t[-1] + wait]))
    assert matcher.match(template, waiting).score > matcher.match(template, probe).score - 4


def test_a_template_of_another_model_is_refused(ada):
    with pytest.raises(UsageError, match="another model"):
        Matcher(model="simulated").match(*ada)


def test_a_template_of_other_preprocessing_is_refused(matcher, ada, monkeypatch):
    monkeypatch.setattr("airsig_sdk.preprocessing.VERSION", "another pace")
    with pytest.raises(UsageError, match="another model or release"):
        matcher.match(*ada)


@pytest.mark.parametrize("security", [43.5, "43.5"])
def test_the_threshold_may_be_a_number(security):
    assert Matcher(security=security).threshold == 43.5


@pytest.mark.parametrize("security", [0.5, True, float("nan"), -40, "0", None])
def test_a_threshold_that_lets_anyone_in_is_refused(security):
    with pytest.raises(UsageError, match="security must be"):
        Matcher(security=security)
