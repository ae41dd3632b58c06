"""Streams to train and test on: the SHREC 2019 contest's own, or its clips spliced into SHREC 2021."""

from pathlib import Path

import numpy as np

from airsig_sdk.errors import UsageError
from airsig_sdk.evaluation.gestures.contest_files import read_contest_folder
from airsig_sdk.evaluation.gestures.gesture_sets import Part, shrec19, shrec21, without_commands
from airsig_sdk.evaluation.gestures.splicing import splice_all
from airsig_sdk.evaluation.gestures.streams import Stream


def contest_streams(root: Path, part: Part, seed: int = 0) -> list[Stream]:
    """A whole-hand stream for each clip. The two parts share no background recording."""
    backgrounds = without_commands(shrec21(root, part, hand=True))
    return splice_all(shrec19(root, part), backgrounds, np.random.default_rng([seed, part == "test"]))


def streams_from(contest_folder: Path | None, root: Path | None, part: Part, seed: int) -> list[Stream]:
    """The contest's own recordings where there are some, else the spliced ones."""
    if contest_folder:
        return read_contest_folder(contest_folder)
    if not root:
        raise UsageError(f"no recordings to {part} on: give --{part}, or --data or AIRSIG_DATA")
    return contest_streams(root, part, seed)
