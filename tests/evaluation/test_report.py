from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.stats import binomtest

from airsig_sdk.evaluation import Dataset, Protocol, evaluate, plots
from airsig_sdk.evaluation.intervals import share
from airsig_sdk.evaluation.report import render_report
from airsig_sdk.evaluation.writers import Writer


@pytest.fixture(scope="module")
def faultless(signatures):
    """Three steady writers, whose forgers write something else."""
    writers = [Writer(f"w{n}", tuple(signatures(n)), tuple(signatures(10 + n)[:2])) for n in (1, 2, 3)]
    return evaluate(Dataset("own", tuple(writers)), Protocol(references=(3, 5), draws=1), log_ins=True)


@pytest.mark.parametrize("errors", range(4))
def test_one_attempt_each_gives_the_exact_binomial_interval_or_a_wider_one(errors):
    rate = share([np.array([person < errors]) for person in range(3)], 3)
    exact = binomtest(errors, 3).proportion_ci()
    assert rate.low <= exact.low + 1e-9 and rate.high >= exact.high - 1e-9
    if errors in (0, 3):
        assert (rate.low, rate.high) == pytest.approx(exact)


def test_one_person_says_nothing_of_others():
    for value in (0, 1):
        rate = share([np.full(500, value)], 500)
        assert (rate.value, rate.low, rate.high) == (value, 0, 1)


@pytest.mark.parametrize(("people", "truth"), [(2, 0.1), (3, 0.9), (5, 0.1), (30, 0.05)])
def test_the_interval_covers_the_truth_when_people_differ(people, truth):
    rng, covered = np.random.default_rng(0), 0
    for _ in range(150):
        own = rng.beta(5 * truth, 5 * (1 - truth), people)
        rate = share(list(rng.random((people, 20)) < own[:, None]), 20 * people)
        covered += rate.low <= truth <= rate.high
    assert covered >= 0.9 * 150  # a few bad writers skew the rates, and a small set often has none


def test_the_report_leads_with_log_ins_and_explains_curves_without_errors(faultless):
    page = render_report(faultless).decode()
    assert page.index("Log-ins") < page.index("attempts rejected") < page.index("EER")
    assert "no error at all against skilled forgeries with 3, 5 references" in page
    assert "One person" not in page
    alone = replace(faultless, dataset=replace(faultless.dataset, writers=faultless.dataset.writers[:1]))
    assert "One person" in render_report(alone).decode()


def test_curves_without_errors_are_in_view_and_no_legend_covers_them(faultless, monkeypatch):
    figures = []
    monkeypatch.setattr(plots, "Figure", lambda *a, **k: figures.append(Figure(*a, **k)) or figures[-1])
    plots.plots(faultless)
    for figure in figures:
        figure.draw_without_rendering()
        legend = figure.legends[0].get_window_extent()
        assert not legend.overlaps(figure.axes[0].bbox) and legend.width <= figure.bbox.width
    det = figures[0].axes[0]
    for curve in det.get_legend_handles_labels()[0]:
        assert any(det.viewLim.contains(*point) for point in curve.get_xydata())
