import numpy as np
import pytest

from airsig_sdk import AirSig, Sample
from airsig_sdk.policy import Probe
from airsig_sdk.preprocessing import preprocess
from airsig_sdk.simulation import Signer
from enrolment_db import new_key

from .copies import (
    DAMAGES,
    DISCARDED,
    DISGUISES,
    before_one_camera,
    changed,
    damaged_and_mixed,
    glitched,
    lost,
    mean_by_row,
    mixed,
    other_depth,
    smoothed,
    spliced,
    trimmed,
)

# Of 30 copies among 60 takes by a very steady signer, whether or not the matcher would accept them.
MISSED_IN_30 = {
    "air": {damaged_and_mixed: 1, other_depth: 2, spliced: 1},
    "pad": {damaged_and_mixed: 5, glitched: 1, lost: 1, smoothed: 9},
}


def probe_of(sample):
    return Probe(preprocess(sample))


@pytest.fixture(scope="module", params=["air", "pad"])
def takes(request):
    signer = Signer(3, request.param, variation=0.6)
    return [signer.sign() for _ in range(60)]


@pytest.fixture(scope="module")
def fingerprints(takes):
    return [probe_of(take).fingerprint for take in takes]


@pytest.mark.parametrize("disguise", [*DISGUISES, other_depth, mixed, *DAMAGES, damaged_and_mixed])
def test_disguised_and_damaged_copies_are_caught(takes, fingerprints, disguise):
    rng = np.random.default_rng(0)
    missed = sum(not probe_of(disguise(take, rng)).is_copy_of(fingerprints) for take in takes[:30])
    assert missed <= MISSED_IN_30[takes[0].kind].get(disguise, 0)


@pytest.mark.parametrize("damage", DISCARDED)
def test_what_the_matcher_discards_does_not_hide_the_take_that_had_it(takes, damage):
    rng = np.random.default_rng(0)
    assert all(probe_of(take).is_copy_of([probe_of(damage(take, rng)).fingerprint]) for take in takes[:5])


def test_a_long_slow_drift_that_the_matcher_discards_does_not_hide_a_copy(takes, fingerprints):
    take, steps = takes[0], np.arange(-2000, 0)
    usual = np.nanmedian(np.linalg.norm(np.diff(take.tip, axis=0), axis=1))
    drift = take.tip[take.seen][0] + 0.01 * usual * steps[:, None]
    clock = take.t[0] + steps * np.median(np.diff(take.t))
    assert probe_of(Sample(np.vstack([drift, take.tip]), t=np.r_[clock, take.t])).is_copy_of(fingerprints)


def test_a_clock_that_the_template_ignores_cannot_hide_part_of_a_copy(tmp_path):
    signer = Signer(3, variation=0.6)
    takes = [changed(signer.sign(), t=None) for _ in range(3)]
    share = np.linspace(0, 1, len(takes[0]))
    mostly_stray = np.where(share < 0.45, 0.1 * share, 5 * share)
    with AirSig(tmp_path / "store.db", new_key()) as sdk:
        sdk.enrol("ada", takes)
        copy = changed(takes[0], t=mostly_stray)
        assert sdk.verify(copy, "ada").reason == sdk.identify(copy).reason == "replay"


def test_the_whole_is_a_copy_of_its_part_and_needs_no_clock(takes):
    rng = np.random.default_rng(0)
    for take in takes[:5]:
        assert probe_of(take).is_copy_of([probe_of(trimmed(take, rng)).fingerprint])
        assert probe_of(changed(take, t=None)).is_copy_of([probe_of(take).fingerprint])


def test_most_means_of_two_takes_by_row_are_copies(takes, fingerprints):
    means = [mean_by_row(first, second) for first, second in zip(takes[:20], takes[20:40], strict=True)]
    assert sum(probe_of(mean).is_copy_of(fingerprints) for mean in means) >= 11


def test_a_gently_bent_copy_is_a_copy(takes, fingerprints):
    for take in takes[:5]:
        wave = np.sin(np.linspace(0, 20, len(take)))[:, None] * 0.02 * np.nanstd(take.tip, axis=0)
        assert probe_of(changed(take, tip=take.tip + wave)).is_copy_of(fingerprints)


def test_a_long_pen_lift_does_not_make_two_takes_alike():
    """The lift is a straight line for most of the time, and any two of those fit exactly."""
    signer, probes = Signer(3, "pad"), []
    for take in (signer.sign() for _ in range(12)):
        later = np.arange(len(take)) > len(take) // 8
        tip = take.tip + np.outer(later, 0.5 * np.ptp(take.tip, axis=0))
        probes.append(probe_of(changed(take, tip=tip, t=take.t + later * 2 * np.ptp(take.t))))
    assert not any(one.is_copy_of(two.fingerprint for two in probes if two is not one) for one in probes)


def test_before_one_camera_copies_are_caught_and_repeats_are_not():
    signer, rng = Signer(3, variation=0.6), np.random.default_rng(0)
    flat = before_one_camera([signer.sign() for _ in range(20)], rng)
    stored = [probe_of(take).fingerprint for take in flat]
    assert not any(probe_of(take).is_copy_of(stored[:number]) for number, take in enumerate(flat))
    assert all(probe_of(disguise(flat[0], rng)).is_copy_of(stored) for disguise in DISGUISES)


def test_few_repeats_of_a_wide_signature_with_small_letters_are_taken_for_copies():
    """Before one camera, these lie within the usual limit of many earlier takes at once."""
    signer = Signer(605, variation=0.6)
    flat = before_one_camera([signer.sign() for _ in range(300)], np.random.default_rng(0))
    probes = [probe_of(take) for take in flat]
    stored = [probe.fingerprint for probe in probes[:200]]
    assert sum(probe.is_copy_of(stored) for probe in probes[200:]) <= 6
    assert all(probe.is_copy_of(stored) for probe in probes[:20])


def test_a_steady_signers_repeats_are_not_copies(takes, fingerprints):
    assert not any(probe_of(take).is_copy_of(fingerprints[:number]) for number, take in enumerate(takes))


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_the_unit_does_not_matter(takes, fingerprints, unit):
    assert probe_of(Sample(takes[0].tip * unit, t=takes[0].t)).is_copy_of(fingerprints)
    assert not probe_of(Sample(takes[0].tip * unit, t=takes[0].t)).is_copy_of(fingerprints[1:])


def test_no_real_repeat_is_a_copy(real_data):
    for writer in sorted((real_data / "air-signatures").glob("w*")):
        probes = [probe_of(Sample.read(file)) for file in sorted(writer.glob("*.csv"))]
        for probe in probes:
            assert not probe.is_copy_of(other.fingerprint for other in probes if other is not probe)
