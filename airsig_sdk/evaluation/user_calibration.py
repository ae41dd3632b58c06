"""A calibration from a user's own recordings. What they cannot support keeps the model's curves."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from os import PathLike

from airsig_sdk.errors import UsageError
from airsig_sdk.evaluation.calibrating import TrialGroup, fit_curves, impostor_trials
from airsig_sdk.evaluation.scorers import is_run, scorers, seen_writers
from airsig_sdk.evaluation.selection import Dataset
from airsig_sdk.evaluation.writers import Writer
from airsig_sdk.layout import Layout
from airsig_sdk.matching import SECURITY_LEVELS, Calibration
from airsig_sdk.matching.calibration import Impostors
from airsig_sdk.matching.matcher import Model
from airsig_sdk.matching.similarity import CALIBRATED_REFERENCES
from airsig_sdk.policy.enrolment import WANTED_TAKES

# Chosen, not tuned: the skilled curve rests on the best 5% of forgeries, and its margin on resampling people.
MIN_PEOPLE, MIN_FORGERIES = 10, 100
_STRANGERS = 500
_STANDARD = SECURITY_LEVELS["standard"]


@dataclass(frozen=True)
class Fitted:
    """The random curves are fitted for up to `random` references, and the skilled for up to `skilled`.

    `pass_mark` is where the new standard threshold lies on the model's own scale, if it has one.
    """

    calibration: Calibration
    layout: Layout
    random: int
    skilled: int
    pass_mark: float | None = None

    @property
    def changes_decisions(self) -> bool:
        return self.pass_mark is None or abs(self.pass_mark - _STANDARD) > 0.05

    def __str__(self) -> str:
        skilled = f"for up to {self.skilled}" if self.skilled else "not at all, for want of enough forgeries"
        fitted = (
            f"{self.layout}: random impostors fitted for up to {self.random} references, "
            f"and skilled ones {skilled}. Curves for more references are extrapolated."
        )
        if self.pass_mark is None:
            return fitted
        if self.changes_decisions:
            return (
                f"{fitted} The pass mark is now what scored {self.pass_mark:.1f}, in place of {_STANDARD:g}."
            )
        if self.skilled:
            return f"{fitted} This changes nothing: your impostors come as near as the model expected."
        return (
            f"{fitted} This changes nothing at the standard level, where the limit on skilled forgers sets "
            f"the threshold. To move it, record {MIN_FORGERIES} forgeries of at least {MIN_PEOPLE} people, "
            "or give a number as the security level."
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
    if skilled:
        curves = fit_curves([TrialGroup(trials)], skilled)
        random = skilled = max(curves)
    else:
        assert scorer.calibration is not None
        # Strangers stand in for forgers in this fit, of which only the random curves are kept.
        fitted = fit_curves([TrialGroup([one._replace(skilled=one.random) for one in trials])], random)
        strangers, random = Calibration(scorer.version, {str(layout): fitted}), max(fitted)
        curves = {
            count: Impostors(
                strangers.impostors(layout, count).random, scorer.calibration.impostors(layout, count).skilled
            )
            for count in range(1, CALIBRATED_REFERENCES + 1)
        }
    pass_mark, usual = None, min(random, WANTED_TAKES)
    if scorer.calibration is not None:
        pass_mark = float(
            scorer.calibration.impostors(layout, usual).score(curves[usual].reaching(_STANDARD))
        )
    return Fitted(Calibration(scorer.version, {str(layout): curves}), layout, random, skilled, pass_mark)


def _supported(writers: Sequence[Writer], least_forgeries: int) -> int:
    """The most references for which enough people have the takes."""
    for count in range(CALIBRATED_REFERENCES, 0, -1):
        able = [writer for writer in writers if len(writer.genuine) >= count]
        forgeries = sum(len(writer.forgeries) for writer in able)
        if len({writer.person for writer in able}) >= MIN_PEOPLE and forgeries >= least_forgeries:
            return count
    return 0
