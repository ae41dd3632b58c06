import numpy as np
import pytest

from airsig_sdk import Flaw, Sample, policy
from airsig_sdk.preprocessing import preprocess

T = np.arange(300) / 60
NOISE = np.random.default_rng(0).normal(size=(len(T), 3))
HERE = np.array([0.1, 0.3, -0.5])
STROKE = np.array([0.2, 0.05, 0.02])

POOR_TIPS = {
    "a fixed point": (np.tile(HERE, (len(T), 1)), Flaw.DOT),
    "sensor noise": (HERE + 0.001 * NOISE, Flaw.DOT),
    "a ruled line": (np.outer(T / 5, STROKE), Flaw.LINE),
    "a noisy line": (np.outer(T / 5, STROKE) + 0.002 * NOISE, Flaw.LINE),
    "a freehand line": (np.outer(T / 5, STROKE) + np.outer(np.sin(2 * T), [0, 0.01, 0]), Flaw.LINE),
    "a line and back": (np.outer(np.sin(2 * T), STROKE) + 0.001 * NOISE, Flaw.LINE),
}


def judge(sample):
    return policy.judge(preprocess(sample))


@pytest.mark.parametrize("unit", [1, 1000])
@pytest.mark.parametrize("axes", [3, 2])
@pytest.mark.parametrize("name", POOR_TIPS)
def test_dots_and_lines_are_refused_in_any_unit(name, axes, unit):
    tip, flaw = POOR_TIPS[name]
    quality = judge(Sample(unit * tip[:, :axes], t=T))
    assert not quality
    assert quality.flaw is flaw


def test_a_drifting_hand_is_a_dot_by_the_length_of_its_pen():
    tip = HERE + 5e-5 * NOISE.cumsum(axis=0)
    assert judge(Sample(tip, tip + np.array([0, 0, 0.15]), T)).flaw is Flaw.DOT


@pytest.mark.parametrize(("lost", "flaw"), [(0.2, None), (0.8, Flaw.LOST)])
def test_a_track_may_be_partly_but_not_mostly_lost(signatures, lost, flaw):
    take = signatures(1)[0]
    kept = abs(np.linspace(-1, 1, len(take))) > lost
    assert judge(Sample(np.where(kept[:, None], take.tip, np.nan), t=take.t)).flaw is flaw
    assert judge(Sample(take.tip[kept], t=take.t[kept])).flaw is flaw


def test_a_few_points_are_too_short():
    assert judge(Sample(NOISE[:5])).flaw is Flaw.TOO_SHORT


@pytest.mark.parametrize("kind", ["air", "pad"])
@pytest.mark.parametrize("unit", [1e-3, 1e3])
def test_signatures_pass_in_any_unit(signatures, kind, unit):
    for take in signatures(1, kind) + signatures(2, kind):
        assert judge(Sample(unit * take.tip, t=take.t))


def test_noise_in_depth_does_not_hide_a_line():
    line = np.linspace([0, 0, 0], [0.1, 0, 0], 180) + np.random.default_rng(0).normal(
        0, [1e-3, 1e-3, 4e-3], (180, 3)
    )
    assert judge(Sample(line)).flaw is Flaw.LINE
