import copy
import dataclasses
import pickle

import numpy as np
import pytest

from airsig_sdk import Sample
from airsig_sdk.errors import SampleError
from airsig_sdk.layout import Layout
from airsig_sdk.modality import Kind
from airsig_sdk.sample import MAX_POINTS

TIP = np.arange(30.0).reshape(10, 3)
T = np.arange(10) / 60
LOOP = []
LOOP.append(LOOP)


@pytest.mark.parametrize(
    "duplicate",
    [lambda s: s, copy.copy, copy.deepcopy, dataclasses.replace, lambda s: pickle.loads(pickle.dumps(s))],
)
def test_a_sample_and_its_copies_cannot_be_changed(duplicate):
    original = Sample(TIP, TIP + 1, T, T, "ada")
    assert original.seen.all()
    sample = duplicate(original)
    assert sample.user == "ada"
    for name in ("tip", "tail", "t", "pressure", "seen"):
        array = getattr(sample, name)
        np.testing.assert_array_equal(array, getattr(original, name))
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
        with pytest.raises(ValueError, match="WRITEABLE"):
            array.flags.writeable = True
        with pytest.raises(AttributeError):
            setattr(sample, name, None)


def test_the_callers_array_is_copied_in_row_order():
    tip = np.asfortranarray(TIP)
    sample = Sample(tip)
    tip[:] = 0
    np.testing.assert_array_equal(sample.tip, TIP)
    assert sample.tip.flags.c_contiguous and sample.tip.flags.aligned


def test_nan_and_masked_points_are_lost():
    assert Sample([[0, 0], [1, np.nan], [2, 2]]).seen.tolist() == [True, False, True]
    assert Sample(np.ma.masked_equal([[0, 0], [-1, -1], [2, 2]], -1)).seen.tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"tip": []}, "empty"),
        ({"tip": None}, "real numbers"),
        ({"tip": [[1, 2], [3]]}, "rectangular"),
        ({"tip": [["1", "2"]]}, "real numbers"),
        ({"tip": TIP * 1j}, "real numbers"),
        ({"tip": [[10**400, 0]]}, "real numbers"),
        ({"tip": TIP.T}, "shape"),
        ({"tip": TIP + np.inf}, "non-finite"),
        ({"tip": TIP * 1e200}, "too large"),
        ({"t": T - 1e300}, "too large"),
        ({"t": T * np.nan}, "non-finite"),
        ({"t": T[1:]}, "t must have shape"),
        ({"tail": TIP[:, :2]}, "tail must have shape"),
        ({"user": 7}, "user must be text"),
        ({"tip": np.zeros((MAX_POINTS + 1, 3))}, "too long"),
        ({"t": range(10**12)}, "too long"),
        ({"t": range(10**30)}, "rectangular"),
        ({"tip": np.broadcast_to(0, (2, 10**12))}, "too large"),
        ({"tip": [[0, 0, 0], range(10**12)]}, "a row for each point"),
        ({"tip": [[range(10**12)] * 3]}, "two levels"),
        ({"tip": LOOP}, "two levels"),
    ],
)
def test_bad_input_is_refused_by_cause(arguments, cause):
    with pytest.raises(SampleError, match=cause):
        Sample(**{"tip": TIP, **arguments})


def test_only_channels_that_inform_count():
    swaying = TIP + np.sin(40 * T)[:, None]
    assert Sample(TIP[:, :2], swaying, T, T).layout == Layout(Kind.PAD, tail=True, pressure=True, clock=True)
    assert Sample(TIP[:, :2], TIP * np.nan, T * 0, T * 0).layout == Layout(Kind.PAD)
    assert Sample(TIP, pressure=T).layout == Layout(Kind.AIR)


def test_a_layout_covers_those_of_its_kind_with_less():
    full, bare = Layout(Kind.AIR, tail=True), Layout(Kind.AIR)
    assert full.covers(bare) and not bare.covers(full) and not full.covers(Layout(Kind.PAD))


def test_repr_shows_neither_track_nor_name():
    assert repr(Sample(TIP, t=T, user="ada")) == "<Sample air+clock, 10 points>"
