from itertools import product

import numpy as np
import pytest

from airsig_sdk.errors import SampleError, UsageError
from airsig_sdk.modality import Kind
from airsig_sdk.sample import Sample
from airsig_sdk.simulation import Forger, Signer

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(params=Kind)
def take(request):
    return Signer(5, request.param).sign()


def test_a_seed_gives_the_same_attempts_and_each_attempt_is_new(take, same):
    one, twin = Forger(1), Forger(1)
    first, second = one.forge(take), one.forge(take)
    assert same(first, twin.forge(take))
    assert same(second, twin.forge(take))
    assert not same(first, second)
    assert not same(first, Forger(2).forge(take))


def test_the_layout_and_the_claimed_user_are_kept(take):
    for tail, t, pressure in product((take.tail, None), (take.t, None), (take.pressure, None)):
        watched = Sample(take.tip, tail, t, pressure, user="ada")
        forgery = Forger(0).forge(watched)
        assert (forgery.layout, forgery.user) == (watched.layout, "ada")


def test_the_rate_and_the_unit_are_kept(take):
    watched = Sample(take.tip * 1000, t=take.t * 2)
    forgery = Forger(0).forge(watched)
    assert np.median(np.diff(forgery.t)) == pytest.approx(np.median(np.diff(watched.t)), rel=0.05)
    assert 0.5 < forgery.tip.std(axis=0).sum() / watched.tip.std(axis=0).sum() < 2


def test_a_tablets_whole_counts_and_range_are_kept():
    forgery = Forger(0).forge(Signer(5, "pad").sign())
    assert np.array_equal(forgery.tip, forgery.tip.round())
    assert set(forgery.pressure) <= set(range(1024))


def test_lost_points_do_not_spread_into_the_forgery(take):
    tip, tail = take.tip.copy(), take.tail.copy()
    tip[:3] = tip[40:50] = tip[-1] = tail[::7] = np.nan
    pressure = None if take.pressure is None else np.where(np.arange(len(take)) % 9, take.pressure, np.nan)
    forgery = Forger(0).forge(Sample(tip, tail, take.t, pressure))
    assert forgery.layout == take.layout
    assert np.isfinite(forgery.tip).all()
    assert np.isfinite(forgery.tail).all()
    assert pressure is None or np.isfinite(forgery.pressure).all()


def test_a_stopped_clock_counts_as_none(take, same):
    stopped = Forger(0).forge(Sample(take.tip, t=np.zeros(len(take))))
    assert stopped.t is None
    assert same(stopped, Forger(0).forge(Sample(take.tip)))


@pytest.mark.parametrize("kind", Kind)
def test_more_skill_comes_closer_and_the_default_lies_between_owner_and_stranger(kind, gap):
    gaps = []
    for seed in range(40):
        signer = Signer(seed, kind)
        enrolled, watched = signer.sign(), signer.sign()
        forgeries = [Forger(seed, skill).forge(watched) for skill in (1, 0.5, 0)]
        others = watched, *forgeries, Signer(seed + 50, kind).sign()
        gaps.append([gap([enrolled], [other]) for other in others])
    owner, expert, default, careless, stranger = np.mean(gaps, axis=0)
    assert expert < default < careless
    assert owner < default < stranger


@pytest.mark.parametrize("skill", [-0.1, 1.1, float("nan"), "high", None])
def test_a_bad_skill_is_named(skill):
    with pytest.raises(UsageError, match="skill"):
        Forger(0, skill)


def test_a_bad_seed_is_named():
    with pytest.raises(UsageError, match="seed"):
        Forger(-1)


@pytest.mark.parametrize("tip", [np.ones((50, 3)), np.eye(3), np.full((50, 2), np.nan)])
def test_a_dot_or_a_short_or_lost_track_is_refused(tip):
    with pytest.raises(SampleError, match="nothing to forge"):
        Forger(0).forge(Sample(tip))


def test_a_flat_signature_is_forged_flat():
    take = Signer(1).sign()
    flat = Sample(take.tip[:, :2], t=take.t, kind="air")
    assert Forger(1).forge(flat).layout == flat.layout
