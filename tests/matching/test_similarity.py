import numpy as np
import pytest

from airsig_sdk.matching import TunedDtw
from airsig_sdk.matching.similarity import Distances, Tolerance, similarity
from airsig_sdk.preprocessing import preprocess


def alike(parts, shares=None):
    """The similarity of one probe, from a row of its parts' distances for each reference."""
    parts = np.array(parts, float)
    shares = np.full(parts.shape, 1 / parts.shape[1]) if shares is None else np.array(shares)
    return similarity(Distances(parts, shares, np.array([0, parts.shape[1]])), 1.0).item()


def test_an_owner_may_mix_their_own_variants():
    assert alike([[0.4, 0.8], [0.8, 0.4]]) > alike([[0.6, 0.6], [0.6, 0.6]]) + 0.2


def test_one_letter_written_anew_costs_less_than_being_off_throughout():
    assert alike([[0.4, 0.4, 0.4, 1.6]]) > alike([[0.7, 0.7, 0.7, 0.7]]) + 0.1


def test_a_stranger_gains_nothing_from_paths_that_hurry_past_different_parts():
    assert alike([[1, 1], [1, 1]], [[0.1, 0.9], [0.9, 0.1]]) == pytest.approx(alike([[1, 1], [1, 1]]))


def test_one_copied_stroke_does_not_carry_the_rest():
    assert alike([[0, 1, 1, 1]]) < alike([[0.7, 0.7, 0.7, 0.7]])


def test_the_unit_of_distance_only_shifts_it():
    parts = np.array([[0.01, 0.9, 0.5], [0.3, 0.2, 0.7]])
    assert alike(parts / 100) == pytest.approx(alike(parts) + np.log(100), abs=1e-3)


def test_takes_of_another_day_do_not_widen_the_tolerance():
    def tolerance(between_days):
        days = np.repeat([0, 1], 5)
        apart = np.where(days == days[:, None], 0.5, between_days) * (1 - np.eye(10))
        return Tolerance().of([np.zeros((1, 9))] * 10, apart, np.ones(10))

    assert tolerance(0.9) == tolerance(0.5) > tolerance(0.3)


def test_a_template_is_the_same_whether_made_at_once_grown_or_cut_down(signatures):
    scorer, takes = TunedDtw(), [preprocess(take) for take in signatures(1, "pad")]
    layout, references = takes[0].layout, [scorer.encode(take) for take in takes]
    four, five, six = (scorer.template(layout, references[:count]) for count in (4, 5, 6))
    grown = scorer.extended(
        four, references[4], scorer.distances(four.references, references[4:5]).totals[:, 0]
    )
    for other in (grown, scorer.subset(six, range(5))):
        assert other.tolerance == pytest.approx(five.tolerance)
        np.testing.assert_allclose(other.distances, five.distances, rtol=1e-5)
