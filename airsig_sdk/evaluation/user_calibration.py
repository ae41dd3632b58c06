"""A calibration from a user's own recordings. What they cannot support keeps the model's curves."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from os import PathLike

from airsig_sdk.errors import UsageError
from airsig_sdk.evaluation.calibrating import fit_curves, impostor_trials
from airsig_sdk.evaluation.scorers import is_run, scorers, seen_writers
from airsig_sdk.evaluation.selection import Dataset
from airsig_sdk.evaluation.writers import Writer
from airsig_sdk.matching import Calibration
from airsig_sdk.matching.matcher import Model
from airsig_sdk.matching.similarity import CALIBRATED_REFERENCES
from airsig_sdk.sample import Layout

# Chosen, not tuned: the skilled curve rests on the best 5% of forgeries, and its margin on resampling people.
MIN_PEOPLE, MIN_FORGERIES = 10, 100
_STRANGERS = 500


@dataclass(frozen=True)
class Fitted:
    """The random curves are fitted for up to `random` references, and the skilled for up to `skilled`."""

    calibration: Calibration
    layout: Layout
    random: int
    skilled: int

    def __str__(self) -> str:
        skilled = f"for up to {self.skilled}" if self.skilled else "not at all, for want of enough forgeries"
        return (
            f"{self.layout}: random impostors fitted for up to {self.random} references, "
            f"and skilled ones {skilled}. The rest keeps the model's curves."
        )


def calibrate(
    data: Dataset | str | PathLike[str],
    *,
    model: Model = "default",
    without: Collection[str] = (),
) -> Fitted:
    """`calibrate(folder).calibration.write(file)` makes a file for `AirSig(calibration=file)`."""
    dataset = data if isinstance(data, Dataset) else Dataset.read(data)
    if is_run(model):
        raise UsageError("a calibration belongs to one model: give its name or its own folder")
    if seen := seen_writers(dataset, model):
        raise UsageError(
            f"the model trained on {len(seen)} of these writers, so its threshold would be too lax"
        )
    writers, layout = [writer for writer in dataset.writers if writer.genuine], dataset.layout(without)
    random = _supported(writers, least_forgeries=0)
    skilled = _supported([writer for writer in writers if writer.forgeries], MIN_FORGERIES)
    if not random:
        people = len({writer.person for writer in writers})
        raise UsageError(f"calibrating needs takes from at least {MIN_PEOPLE} people, and there are {people}")
    scorer = scorers(dataset, model)[0]
    if scorer.calibration is None and not skilled:
        raise UsageError(
            f"this scorer has no curves of its own, so it needs at least {MIN_FORGERIES} forgeries"
        )
    trials = impostor_trials(scorer, writers, layout, _STRANGERS)
    curves = {}
    if scorer.calibration is not None:
        # Strangers stand in for forgers in this fit, of which only the random curves are kept.
        strangers = fit_curves([[replace(one, skilled=one.random) for one in trials]], random)
        for count, fitted in strangers.items():
            curves[count] = scorer.calibration.impostors(layout, count)._replace(random=fitted.random)
    curves |= fit_curves([trials], skilled)
    return Fitted(Calibration(scorer.version, {str(layout): curves}), layout, random, skilled)


def _supported(writers: Sequence[Writer], least_forgeries: int) -> int:
    """The most references for which enough people have the takes."""
    for count in range(CALIBRATED_REFERENCES, 0, -1):
        able = [writer for writer in writers if len(writer.genuine) >= count]
        forgeries = sum(len(writer.forgeries) for writer in able)
        if len({writer.person for writer in able}) >= MIN_PEOPLE and forgeries >= least_forgeries:
            return count
    return 0
