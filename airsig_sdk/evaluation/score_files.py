"""Every attempt's score, for analysis elsewhere."""

import csv
import json
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

import numpy as np

from airsig_sdk.evaluation.scoring import Scores

COLUMNS = ("references", "draw", "claimed", "kind", "writer", "take", "score")
Row = tuple[int, int, str, str, str, int, float]


def write_scores(scores: Scores, path: str | PathLike[str]) -> None:
    """JSON if the name ends in .json, else CSV. Draws and takes count from 1."""
    if Path(path).suffix.lower() == ".json":
        Path(path).write_text(json.dumps({"columns": COLUMNS, "data": list(_rows(scores))}) + "\n")
        return
    with Path(path).open("w", newline="", encoding="utf-8-sig", errors="backslashreplace") as file:
        table = csv.writer(file)
        table.writerow(COLUMNS)
        table.writerows(
            (count, draw, _as_text(claimed), kind, _as_text(writer), take, score)
            for count, draw, claimed, kind, writer, take, score in _rows(scores)
        )


def _rows(scores: Scores) -> Iterator[Row]:
    for count, all_trials in scores.trials.items():
        for trials in all_trials:
            name, random = trials.writer.name, trials.random
            strangers = [scores.impostor_takes[number] for number in np.flatnonzero(trials.by_stranger)]
            for draw, tests in enumerate(trials.draws.tests.tolist()):
                for take, score in zip(tests, trials.genuine[draw].tolist(), strict=True):
                    yield count, draw + 1, name, "genuine", name, take + 1, score
                for take, score in enumerate(trials.skilled[draw].tolist()):
                    yield count, draw + 1, name, "skilled", "", take + 1, score
                for (writer, take), score in zip(strangers, random[draw].tolist(), strict=True):
                    yield count, draw + 1, name, "random", writer.name, take + 1, score


def _as_text(name: str) -> str:
    """Quote a name that a spreadsheet would run, such as `=1+1`, or turn into a number, such as `007`."""
    return name if not name or name[0].isalpha() else f"'{name}"
