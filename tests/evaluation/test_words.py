import numpy as np
import pytest

from airsig_sdk import Sample, UsageError
from airsig_sdk.evaluation import Dataset
from airsig_sdk.evaluation.writers import Writer


def characters():
    """Each clip's length gives its person and its take."""

    def clip(points):
        return Sample(np.random.default_rng(points).normal(size=(points, 3)), t=np.arange(points) / 50)

    writers = [
        Writer(f"{person}/{text}", tuple(clip(size + take) for take in range(3)))
        for person, size in (("a", 20), ("b", 30))
        for text in "uvwxyz"
    ]
    return Dataset("x", tuple(writers))


def test_each_person_writes_each_word_and_imitates_the_others():
    first, second, *others = characters().as_words(3).writers
    assert len(others) == 4 and (first.person, second.person, first.text) == ("a", "b", second.text)
    assert [len(take) for take in first.genuine] == [100, 105, 110]
    assert first.forgeries == second.genuine[-2:]
    assert (np.diff(first.genuine[0].t) > 0).all()


def test_flattened_takes_are_a_webcams():
    assert str(characters().flattened().layout()) == "flat+clock"


def test_signatures_make_no_words(writers):
    with pytest.raises(UsageError, match="set of characters"):
        Dataset("x", writers).as_words(1)
