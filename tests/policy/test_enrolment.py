import pickle
from collections import defaultdict
from contextlib import suppress

import numpy as np
import pytest

from airsig_sdk import AirSig, EnrolmentError, Flaw, Sample, UsageError
from airsig_sdk.formats import read_takes
from airsig_sdk.matching import MAX_REFERENCES

TURN = np.array([[0.8, -0.6, 0], [0.6, 0.8, 0], [0, 0, 1]])


def refusal(takes):
    with AirSig() as sdk:
        with pytest.raises(EnrolmentError) as raised:
            sdk.enrol("ada", takes)
        assert sdk.users() == []
    assert f"take {raised.value.take} " in str(raised.value)
    return raised.value


@pytest.mark.parametrize(
    "disguise", [lambda p: p, lambda p: 3 * p + 1, lambda p: p @ TURN], ids=["as is", "moved", "turned"]
)
def test_a_take_given_twice_is_refused(signatures, disguise):
    takes = signatures(1)[:4]
    error = refusal([*takes, Sample(disguise(takes[1].tip), disguise(takes[1].tail), takes[1].t + 60)])
    assert (error.take, error.flaw) == (5, Flaw.DUPLICATE)
    assert "take 2" in str(error)


def test_a_poor_take_is_named(signatures):
    takes = signatures(1)[:5]
    takes[2] = Sample(np.ones((100, 3)))
    error = refusal(takes)
    assert (error.take, error.flaw) == (3, Flaw.DOT)


def test_a_take_without_the_others_tail_is_named(signatures):
    takes = signatures(1)[:5]
    takes[0] = Sample(takes[0].tip, t=takes[0].t)
    error = refusal(takes)
    assert (error.take, error.flaw) == (1, Flaw.OTHER_LAYOUT)


def test_another_persons_take_is_named(signatures):
    takes = signatures(1)[:5]
    takes[3] = signatures(2)[0]
    error = refusal(takes)
    assert (error.take, error.flaw) == (4, Flaw.DISAGREES)


def test_takes_that_all_differ_do_not_excuse_each_other(signatures):
    assert refusal([signatures(seed)[0] for seed in range(3)]).flaw is Flaw.DISAGREES


@pytest.mark.parametrize(
    ("count", "cause"), [(0, "too few"), (2, "too few"), (MAX_REFERENCES + 1, "too many")]
)
def test_the_number_of_takes_is_bounded(signatures, count, cause):
    with AirSig() as sdk, pytest.raises(UsageError, match=cause):
        sdk.enrol("ada", signatures(1)[:1] * count)


def test_a_refusal_survives_the_trip_from_a_worker_process():
    error = pickle.loads(pickle.dumps(EnrolmentError("why", 2, Flaw.LINE)))
    assert (str(error), error.take, error.flaw) == ("why", 2, Flaw.LINE)


def test_at_most_one_real_writer_is_refused(real_data):
    writers = sorted((real_data / "air-signatures").glob("w*"))
    with AirSig() as sdk:
        for writer in writers:
            with suppress(EnrolmentError):
                sdk.enrol(writer.name, map(Sample.read, sorted(writer.glob("*.csv"))[:5]))
        assert len(writers) == 50
        assert len(sdk.users()) >= 49


@pytest.mark.parametrize("own", [2, 3])
def test_two_takes_by_another_person_do_not_vouch_for_each_other(signatures, own):
    error = refusal([*signatures(1)[:own], *signatures(2)[:2]])
    assert error.flaw is Flaw.DISAGREES and (own == 2 or error.take > own)


def test_only_true_replaces(signatures):
    with AirSig() as sdk, pytest.raises(UsageError, match="True or False"):
        sdk.enrol("ada", signatures(1), replace="no")


@pytest.mark.parametrize("kind", ["air", "pad"])
def test_a_single_symbol_is_refused_with_advice(kind):
    t, rng = np.linspace(0, 1, 120), np.random.default_rng(0)
    eight = np.column_stack([np.sin(4 * np.pi * t), 2 * np.cos(2 * np.pi * t)])
    error = refusal([Sample(eight + rng.normal(0, 0.02, eight.shape), t=2 * t, kind=kind) for _ in range(5)])
    assert error.flaw is Flaw.TOO_SIMPLE and "write your name" in str(error)


def test_real_symbols_are_refused(real_data):
    takes = defaultdict(list)
    for (symbol, _), take in read_takes(real_data / "air-symbols" / "w03.csv.gz").items():
        takes[symbol].append(take)
    assert len(takes) == 40
    assert {refusal(own[:5]).flaw for own in takes.values()} <= {Flaw.TOO_SIMPLE, Flaw.LINE}
