import numpy as np
import pytest
from sklearn.metrics import roc_curve

from airsig_sdk import AirSigError
from airsig_sdk.evaluation.figures import figures
from airsig_sdk.evaluation.intervals import Curves, share
from airsig_sdk.evaluation.metrics import curve_eer, eer, error_curve, fnmr_at
from airsig_sdk.evaluation.protocol import Draws
from airsig_sdk.evaluation.scoring import Trials
from airsig_sdk.evaluation.writers import Writer


@pytest.mark.parametrize(
    ("genuine", "impostor", "expected"),
    [([3, 4], [1, 2], 0), ([1, 2], [3, 4], 1), ([1, 1], [1], 0.5), ([2, 5, 6, 7], [0, 1, 1, 3], 0.25)],
)
def test_worked_equal_error_rates(genuine, impostor, expected):
    assert eer(genuine, impostor) == expected


@pytest.mark.parametrize("decimals", [1, 9])
def test_the_curve_is_scikit_learns_with_and_without_ties(decimals):
    rng = np.random.default_rng(0)
    genuine, impostor = rng.normal(2, 1, 300).round(decimals), rng.normal(0, 1, 1000).round(decimals)
    fpr, tpr, _ = roc_curve([1] * 300 + [0] * 1000, [*genuine, *impostor], drop_intermediate=False)
    np.testing.assert_allclose(error_curve(genuine, impostor), [fpr[::-1], 1 - tpr[::-1]], atol=1e-12)
    for fmr in (0, 0.001, 0.01, 0.3):
        assert fnmr_at(genuine, impostor, fmr) == pytest.approx(1 - tpr[fpr <= fmr].max())


@pytest.mark.parametrize("genuine", [[], [1, np.nan]])
def test_missing_scores_are_an_error(genuine):
    with pytest.raises(AirSigError):
        eer(genuine, [1])


def test_the_interval_is_that_of_resampling_whole_people():
    rng = np.random.default_rng(1)
    genuine, impostor = rng.normal(rng.normal(2, 1, (20, 1)), 1, (20, 50)), rng.normal(0, 1, (20, 50))
    plain = [eer(genuine[picked], impostor[picked]) for picked in rng.integers(20, size=(1000, 20))]
    rate = Curves(genuine, impostor, 1000).rate(curve_eer)
    assert rate.value == eer(genuine, impostor)
    assert [rate.low, rate.high] == pytest.approx(np.quantile(plain, [0.025, 0.975]), abs=0.01)


def test_no_error_seen_is_not_no_error_possible():
    assert share([np.zeros(1)] * 100, 100).high == pytest.approx(1 - 0.025 ** (1 / 100))
    assert share([np.zeros(50)] * 2, 100).high > 0.5


def test_worked_identification():
    ada, bob = Writer("ada", (None,) * 3), Writer("bob", (None,) * 3)
    visits = [(writer, take) for writer in (ada, bob) for take in range(3)]
    draws, own = Draws(np.array([[0]]), np.array([[1, 2]])), [-np.inf] * 3

    def trials(writer, genuine, others):
        return Trials(
            writer, draws, np.array([genuine]), np.empty((1, 0)), np.array([others]), np.isfinite(others)
        )

    # Ada's second test fits Bob better; Bob's second ranks first, but under the threshold.
    both = [trials(ada, [50, 45], [*own, 0, 1, 2]), trials(bob, [60, 30], [0, 3, 47, *own])]
    found = figures(both, visits, threshold=40)
    search = found.identification
    assert (search.searches, search.rank_1.value, search.fnir.value, search.fpir.value) == (
        4,
        0.75,
        0.5,
        0.25,
    )
    assert (found.fnmr.value, found.random.fmr.value, found.skilled) == (0.25, 1 / 6, None)
