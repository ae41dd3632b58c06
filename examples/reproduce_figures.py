"""Print the project's accuracy figures as a Markdown table.

    python examples/reproduce_figures.py RUN_FOLDER DATA [WORD ...]

RUN_FOLDER is what `airsig train` wrote, and DATA the folder of public sets. With words, only the rows whose
title has one of them are run. Each writer is scored by a model that never saw them.
"""

import sys
from argparse import ArgumentParser
from functools import cache
from pathlib import Path

from airsig_sdk.evaluation import Dataset, Protocol, evaluate, summary

WORDS, UNSEEN_SEED = 20, 7  # the seed gives other words than training and calibration use
SETS = {
    "SVC": lambda read: read("svc2004-task2"),
    "Mobisig": lambda read: read("mobisig"),
    "Air": lambda read: read("air-signatures"),
    "Air w31-w50": lambda read: read("air-signatures").only("w31-w50"),
    "Flat": lambda read: read("air-signatures").flattened(UNSEEN_SEED),
    "Digit words": lambda read: read("air-digits").as_words(WORDS, UNSEEN_SEED),
    "Symbol words": lambda read: read("air-symbols").as_words(WORDS, UNSEEN_SEED),
    "Flat digit words": lambda read: SETS["Digit words"](read).flattened(UNSEEN_SEED),
    "Flat symbol words": lambda read: SETS["Symbol words"](read).flattened(UNSEEN_SEED),
}
LOG_INS = {"log_ins": True, "draws": 1, "max_pairs": 0}
SKILLED, RANDOM = {"max_pairs": 0}, {"max_pairs": 100_000}
XYT, TIP = {"without": ("tail", "pressure")}, {"without": ("tail",)}
LATER, MOVED, DTW = {"later_day": True}, {"moved": True}, {"model": "dtw"}
ROWS = [
    ("SVC", "log-ins, later day, x y t", LOG_INS | LATER | XYT),
    ("SVC", "log-ins, both days, x y t", LOG_INS | XYT),
    ("SVC", "log-ins, later day", LOG_INS | LATER),
    ("Mobisig", "log-ins", LOG_INS),
    ("Air", "log-ins", LOG_INS),
    ("Air", "log-ins, moved", LOG_INS | MOVED),
    ("Air", "log-ins, tip only", LOG_INS | TIP),
    ("Air", "log-ins, simulated forgers", LOG_INS | {"simulate_forgers": True}),
    ("Flat", "log-ins", LOG_INS),
    *((name, "log-ins", LOG_INS) for name in SETS if "words" in name),
    ("SVC", "either day", SKILLED),
    ("SVC", "later day", LATER | RANDOM),
    ("SVC", "either day, x y t", SKILLED | XYT),
    ("SVC", "later day, x y t", SKILLED | LATER | XYT),
    ("SVC", "either day, tuned DTW", SKILLED | DTW),
    ("SVC", "later day, tuned DTW", SKILLED | LATER | DTW),
    ("Mobisig", "later sittings", LATER | RANDOM),
    ("Mobisig", "later sittings, tuned DTW", LATER | RANDOM | DTW),
    ("Air w31-w50", "as recorded", {"references": (1, 5)}),
    ("Air w31-w50", "moved", MOVED),
    ("Air w31-w50", "tuned DTW", DTW),
    ("Air w31-w50", "moved, tuned DTW", MOVED | DTW),
    ("Symbol words", "same text", SKILLED),
    ("Digit words", "same text", SKILLED),
]
SHOWN = ("EER", "Genuine rejected", "Skilled accepted", "Random accepted", "attempts")


def figures(result):
    if result.log_ins:
        yield from summary.log_in_rows(result.log_ins).items()
        return
    for section, rows in summary.sections(result).items():
        for row, cells in rows.items():
            if row.endswith(SHOWN):
                for heading, cell in zip(summary.headings(result), cells, strict=True):
                    yield f"{section}: {row}, {heading}", cell


def main():
    parser = ArgumentParser(usage=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("words", nargs="*", type=str.lower)
    given = parser.parse_args()
    read = cache(lambda folder: Dataset.read(given.data / folder))
    print("| Work | Figure | Value (95% interval) |\n|---|---|---|")
    for name, title, options in ROWS:
        work = f"{name}, {title}"
        if given.words and not any(word in work.lower() for word in given.words):
            continue
        settings = {"references": (5,)} | options
        model, log_ins = settings.pop("model", given.run), settings.pop("log_ins", False)
        result = evaluate(SETS[name](read), Protocol(**settings), model=model, log_ins=log_ins)
        for figure, value in figures(result):
            print(f"| {work} | {figure} | {value} |", flush=True)
        for note in result.notes:
            print(f"{work}: {note}", file=sys.stderr)


if __name__ == "__main__":
    main()
