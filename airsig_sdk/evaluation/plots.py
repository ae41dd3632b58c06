"""The report's figures, as SVG."""

from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import ndtri

from airsig_sdk.arrays import Floats
from airsig_sdk.evaluation.evaluating import Evaluation
from airsig_sdk.evaluation.metrics import error_curve
from airsig_sdk.evaluation.scoring import Trials
from airsig_sdk.evaluation.summary import TITLES

COLOURS = {"genuine": "#1b7f5c", "skilled": "#c8442b", "random": "#3b6fb6"}
_DET_TICKS = np.array([0.01, 0.1, 1, 5, 20, 50, 80, 95]) / 100
_DET_FLOOR = 1e-5
_STYLE: dict[Any, Any] = {
    "axes.edgecolor": "#9aa3ad",
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 10,
    "grid.color": "#e8ebee",
    "legend.fontsize": 9,
    "legend.frameon": False,
    "svg.hashsalt": "airsig",
}


def plots(evaluation: Evaluation) -> dict[str, bytes]:
    """Draw every plot. The histogram is also drawn narrow, as the wide one is unreadable on a phone."""
    drawn = {}
    for name, draw, size, legend_columns in (
        ("det", _det, (4.2, 4.3), 2),
        ("roc", _roc, (4.2, 4.3), 2),
        ("scores", _scores, (9.0, 3.2), 4),
        ("narrow_scores", _scores, (4.0, 3.4), 2),
    ):
        with rc_context(_STYLE):
            figure, svg = Figure(size, layout="constrained"), BytesIO()
            draw(axes := figure.subplots(), evaluation)
            if axes.get_legend_handles_labels()[0]:
                figure.legend(loc="outside lower center", ncols=legend_columns)
            figure.savefig(svg, format="svg", metadata={"Date": None})
        drawn[name] = svg.getvalue()
    return drawn


def _det(axes: Axes, evaluation: Evaluation) -> None:
    """Draw the DET curves. Their scale has no 0%, so lower rates lie at a tick just inside its edges."""
    top = 0.6
    for fmr, fnmr, style in _curves(evaluation):
        axes.plot(*ndtri(np.clip([fmr, fnmr], _DET_FLOOR, 1 - _DET_FLOOR)), **style)
        top = 0.999 if np.maximum(fmr, fnmr).min() > 0.4 else top
    limits = ndtri([_DET_FLOOR / 2, top])
    ticks, labels = ndtri([_DET_FLOOR, *_DET_TICKS]), ["0", *(f"{100 * tick:g}" for tick in _DET_TICKS)]
    axes.plot(limits, limits, color="#9aa3ad", linewidth=0.6)
    axes.set_xticks(ticks, labels)
    axes.set_yticks(ticks, labels)
    axes.set(xlim=limits, ylim=limits, xlabel="Impostors accepted, FMR (%)")
    axes.set_ylabel("Genuine rejected, FNMR (%)")


def _roc(axes: Axes, evaluation: Evaluation) -> None:
    lowest = 0.99
    for fmr, fnmr, style in _curves(evaluation):
        axes.plot(100 * np.maximum(fmr, 1e-9), 100 * (1 - fnmr), **style)
        lowest = min(lowest, 1 - fnmr[np.argmax(fmr <= 1e-4)])
    axes.set(xscale="log", xlim=(0.01, 100), ylim=(100 - 105 * (1 - lowest), 100 + 4 * (1 - lowest)))
    axes.set(xlabel="Impostors accepted, FMR (%)", ylabel="Genuine accepted (%)")
    axes.xaxis.set_major_formatter("{x:g}")


def _scores(axes: Axes, evaluation: Evaluation) -> None:
    trials = evaluation.scores.trials[max(evaluation.figures)]
    pooled = {kind: scores for kind in COLOURS if (scores := _pooled(trials, kind)).size}
    ends = [np.quantile(scores, [0.001, 0.995]) for scores in pooled.values()]
    bins = np.linspace(np.min(ends), np.max(ends) + 1e-9, 70)
    for kind, scores in pooled.items():
        counts = np.histogram(np.clip(scores, bins[0], bins[-1]), bins)[0]
        label = f"{TITLES.get(kind, 'Genuine')} ({len(scores):,})"
        axes.stairs(counts / counts.max(), bins, fill=True, alpha=0.5, color=COLOURS[kind], label=label)
    if evaluation.threshold is not None:
        axes.axvline(evaluation.threshold, color="#1c2530", linestyle="--", linewidth=1, label="Threshold")
    axes.set(xlabel="Score", ylabel="Attempts, scaled to each peak", yticks=[])


def _curves(evaluation: Evaluation) -> Iterator[tuple[Floats, Floats, dict]]:
    """Forgeries get broad, pale lines, so that they show beside strangers' where the two coincide."""
    for kind in TITLES:
        for rank, count in enumerate(sorted(evaluation.figures, reverse=True)):
            trials = evaluation.scores.trials[count]
            if (impostor := _pooled(trials, kind)).size:
                style = {
                    "label": f"{kind.title()}, {count} reference{'s' * (count > 1)}",
                    "color": COLOURS[kind],
                    "linestyle": ("-", "--", ":", "-.")[rank % 4],
                    "linewidth": (1.0 if rank else 1.5) * (2.6 if kind == "skilled" else 1),
                    "alpha": 0.6 if kind == "skilled" else 1,
                }
                yield *error_curve(_pooled(trials, "genuine"), impostor), style


def _pooled(trials: Sequence[Trials], kind: str) -> Floats:
    return np.concatenate([getattr(one, kind).ravel() for one in trials])
