"""Error rates, as fractions, from two arrays of scores. Higher is more alike; a tie is accepted."""

import numpy as np
from numpy.typing import ArrayLike

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import UsageError


def error_curve(genuine: ArrayLike, impostor: ArrayLike) -> tuple[Floats, Floats]:
    """FMR and FNMR at every threshold that changes either, from accepting all to accepting none."""
    genuine, impostor = _sorted(genuine), _sorted(impostor)
    thresholds = np.unique(np.concatenate([genuine, impostor]))
    fmr = 1 - np.searchsorted(impostor, thresholds) / len(impostor)
    fnmr = np.searchsorted(genuine, thresholds) / len(genuine)
    return np.append(fmr, 0.0), np.append(fnmr, 1.0)


def eer(genuine: ArrayLike, impostor: ArrayLike) -> float:
    """The equal error rate: where the straight lines between the curve's points cross FMR = FNMR."""
    return curve_eer(*error_curve(genuine, impostor))


def fnmr_at(genuine: ArrayLike, impostor: ArrayLike, fmr: float) -> float:
    """The least share of genuine attempts rejected by a threshold that lets in at most `fmr` of impostors."""
    return curve_fnmr(*error_curve(genuine, impostor), at_fmr=fmr)


def curve_eer(fmr: Floats, fnmr: Floats) -> float:
    return float(np.interp(0, fnmr - fmr, fnmr))


def curve_fnmr(fmr: Floats, fnmr: Floats, at_fmr: float) -> float:
    return float(fnmr[np.argmax(fmr <= at_fmr + 1e-12)])


def _sorted(scores: ArrayLike) -> Floats:
    values = np.sort(np.asarray(scores, np.float64), axis=None)
    if len(values) == 0 or np.isnan(values[-1]):
        raise UsageError("an error rate needs genuine and impostor scores, and none may be NaN")
    return values
