"""Whom `airsig train` uses from each public set, and how it cuts them into folds. All others stay unseen."""

from collections.abc import Sequence

FOLDS = 4
SVC, MOBISIG = "svc2004-task2", "mobisig"
AIR_SIGNATURES, DIGITS, SYMBOLS = "air-signatures", "air-digits", "air-symbols"
TRAINING_PEOPLE = {
    SVC: tuple(f"U{number}" for number in range(1, 41)),
    MOBISIG: tuple(f"w{number:02}" for number in range(1, 84)),
    AIR_SIGNATURES: tuple(f"w{number:02}" for number in range(1, 31)),
    DIGITS: tuple(f"w{number:02}" for number in range(1, 11)),
    SYMBOLS: tuple(f"w{number:02}" for number in range(1, 11)),
}


def folds_of(people: Sequence[str]) -> dict[str, int]:
    """Each person's fold, from 1. A name may repeat."""
    names = list(dict.fromkeys(people))
    return {name: 1 + number * FOLDS // len(names) for number, name in enumerate(names)}
