import numpy as np
import pytest

from airsig_sdk.errors import UsageError
from airsig_sdk.layout import Layout
from airsig_sdk.modality import Kind
from airsig_sdk.simulation import Signer


@pytest.mark.parametrize("kind", Kind)
def test_a_seed_gives_the_same_takes_and_each_take_is_new(kind, same):
    one, twin = Signer(3, kind), Signer(3, kind.value)
    takes = [one.sign(day) for day in (0, 0, 9)]
    assert all(same(take, twin.sign(day)) for take, day in zip(takes, (0, 0, 9), strict=True))
    assert not same(takes[0], takes[1])


@pytest.mark.parametrize(("kind", "rate"), [(Kind.AIR, 60), (Kind.PAD, 100)])
def test_every_take_has_its_sensors_channels_and_rate(kind, rate):
    for seed in range(30):
        take = Signer(seed, kind).sign()
        assert take.layout == Layout(kind, tail=True, pressure=kind is Kind.PAD, clock=True)
        assert take.seen.all()
        assert (np.diff(take.t) > 0).all()
        assert 1 / np.median(np.diff(take.t)) == pytest.approx(rate, rel=0.05)


def test_the_default_is_a_pen_of_15_cm_in_the_air():
    take = Signer(0).sign()
    assert np.linalg.norm(take.tail - take.tip, axis=1) == pytest.approx(0.15, abs=0.01)


def test_pen_lifts_are_gaps_in_time():
    assert sum(np.diff(Signer(seed, "pad").sign().t).max() > 0.03 for seed in range(20)) >= 15


@pytest.mark.parametrize("kind", Kind)
def test_days_differ_more_than_takes_and_people_more_than_days(kind, gap):
    gaps = []
    for seed in range(20):
        signer = Signer(seed, kind)
        sittings = (signer, 0), (signer, 0), (signer, 60), (Signer(seed + 100, kind), 0)
        # A take varies more than a day does, so only the mean of a sitting shows the day.
        first, *others = ([person.sign(day) for _ in range(8)] for person, day in sittings)
        gaps.append([gap(first, other) for other in others])
    same_day, later_day, stranger = np.median(gaps, axis=0)
    assert 1.2 * same_day < later_day < stranger / 1.3


@pytest.mark.parametrize("bad", [-1, 1.5, "7", None])
def test_a_bad_seed_or_day_is_named(bad):
    with pytest.raises(UsageError, match="seed"):
        Signer(bad)
    with pytest.raises(UsageError, match="day"):
        Signer(0).sign(bad)


def test_an_unknown_kind_is_named():
    with pytest.raises(UsageError, match="'air' or 'pad'"):
        Signer(0, "paper")
