"""Moves a probe, step by step, until it lies as closely as it can on each of several fingerprints."""

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.replay import fit_steps
from airsig_sdk.replay.coarse_search import Candidates
from airsig_sdk.replay.fingerprint import Fingerprints
from airsig_sdk.replay.fit_errors import Errors, errors_of
from airsig_sdk.replay.fit_steps import COLUMNS, TARGET, VELOCITY


class Fit:
    """The probe may be moved, turned and stretched in space, and its timing may change.

    `places` has a row for each candidate, and says where each of its segments lies on the probe.
    """

    def __init__(self, sums: Floats, fingerprints: Fingerprints, found: Candidates, places: Floats) -> None:
        self.places = places
        self.segments = np.empty((*places.shape, COLUMNS))
        fit_steps.read_targets(fingerprints, found.numbers, found.measures, found.firsts, self.segments)
        self.poses = np.empty((len(places), TARGET, VELOCITY))
        self.mean_squares = np.ones(len(places))
        self._probe = sums, found.measures, places, found.widths
        self._scratch = np.empty((3, places.shape[1]))

    def doubt_outliers(self, poses: Floats) -> None:
        """Before the first step, give little weight to the segments that `poses` leave far off."""
        fit_steps.read_probe(*self._probe, self.segments)
        fit_steps.apply_pose(poses, self.segments)
        self.mean_squares[:] = 0.02
        fit_steps.reweigh(self.segments, self.mean_squares)

    def step(self, stiffness: float, blur: bool = True) -> None:
        """The greater the `stiffness`, the more even the timing stays. `blur` allows for smoothing."""
        fit_steps.read_probe(*self._probe, self.segments)
        fit_steps.fit_pose(self.segments, self.poses)
        fit_steps.apply_pose(self.poses, self.segments)
        fit_steps.fit_timing(self.segments, stiffness, self.places, self._scratch)
        if blur:
            fit_steps.fit_blur(self.segments)
        fit_steps.reweigh(self.segments, self.mean_squares)

    def errors(self) -> Errors:
        return errors_of(self.segments)
