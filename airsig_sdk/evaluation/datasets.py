"""Folders of recordings as writers. The layout is recognised from the names in the folder."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from airsig_sdk.errors import FormatError
from airsig_sdk.evaluation.folders import natural, read_all, recordings, subfolders, usable_takes
from airsig_sdk.evaluation.writers import Writer, with_same_text_forgeries
from airsig_sdk.sample import Sample

SVC_NAME = re.compile(r"U(\d+)S(\d+)\.TXT", re.IGNORECASE)
SVC_FIRST_DAY, SVC_GENUINE = 10, 20
T3AAS_GENUINE, T3AAS_FORGERIES = ("train", "validation", "test"), "skilledforgeries"
# By number of takes. The files do not say: distances between takes jump at 15 and 30 of 45, and at 10 of 25.
MOBISIG_LATER_SITTINGS = {45: (15, 30), 25: (10,)}
_DIGIT_NAME = re.compile(r"(\d)-\d+\.csv", re.IGNORECASE)
_FORGERIES = re.compile(r"(skilled[ _-]?)?forge(ries|ry|d)", re.IGNORECASE)


def read_writers(folder: Path) -> list[Writer]:
    """The writers of any layout in docs/evaluation.md, in natural order."""
    folders, files = subfolders(folder), recordings(folder)
    names = {path.name.lower() for path in folders}
    if any(SVC_NAME.fullmatch(file.name) for file in files):
        if mixed := [path for path in folders if recordings(path)]:
            raise FormatError(f"{folder} holds both SVC 2004 files and the folder {mixed[0].name}: move one")
        writers = _svc(files)
    elif "train" in names and names & {*T3AAS_GENUINE[1:], T3AAS_FORGERIES}:
        writers = _t3aas(folders)
    elif misplaced := [path for path in folders if _FORGERIES.fullmatch(path.name)]:
        raise FormatError(
            f"{misplaced[0]}: give a folder of writers, each with forgeries of their own inside"
        )
    elif _holds_digits(folders):
        writers = _digits(folder)
    else:
        writers = [_writer(path) for path in folders]
        if not any(writer.genuine for writer in writers):
            writers = _symbols(files)
    if not any(writer.genuine for writer in writers):
        raise FormatError(
            f"{folder}: found no writers. Give each a folder: WRITER/*.csv for genuine takes, "
            "and WRITER/forgeries/*.csv for any forgeries"
        )
    if folder.resolve().name.lower() == "mobisig":
        writers = [
            replace(one, later_sittings=MOBISIG_LATER_SITTINGS.get(len(one.genuine), ())) for one in writers
        ]
    return [writer for writer in writers if writer.genuine or writer.forgeries]


def _digits(folder: Path) -> list[Writer]:
    """Each digit of each writer, with the others' takes of that digit as its forgeries."""
    hands = {hand.name: recordings(hand) for hand in subfolders(folder)}
    writers = [
        Writer(f"{hand}/{digit}", takes)
        for digit in range(10)
        for hand, files in hands.items()
        if (takes := read_all(file for file in files if file.name.startswith(f"{digit}-")))
    ]
    return with_same_text_forgeries(writers)


def _holds_digits(folders: list[Path]) -> bool:
    """Whether all ten digits appear in file names. `1-01.csv` and `2-01.csv` alone may be sittings."""
    found = (_DIGIT_NAME.fullmatch(file.name) for folder in folders for file in recordings(folder))
    return len({match[1] for match in found if match}) == 10


def _writer(folder: Path) -> Writer:
    """Read one writer's folder. Its own files come first, then each subfolder as a later sitting."""
    inner = subfolders(folder)
    forged = [path for path in inner if _FORGERIES.fullmatch(path.name)]
    sittings = [path for path in inner if path not in forged]
    if doubtful := [path for path in sittings if re.search("forg|fake|impost|skilled", path.name.lower())]:
        raise FormatError(f"{doubtful[0]}: forgeries belong in {folder / 'forgeries'}")
    days = [takes for path in [folder, *sittings] if (takes := read_all(recordings(path)))]
    forgeries = read_all(
        file for top in forged for path in [top, *subfolders(top)] for file in recordings(path)
    )
    return Writer(folder.name, sum(days, ()), forgeries, tuple(accumulate(map(len, days[:-1]))))


def _svc(files: list[Path]) -> list[Writer]:
    numbered: dict[int, dict[int, Sample]] = defaultdict(dict)
    for file in files:
        if match := SVC_NAME.fullmatch(file.name):
            numbered[int(match[1])][int(match[2])] = read_all([file])[0]
    return [
        Writer(
            f"U{writer}",
            tuple(take for number, take in takes.items() if number <= SVC_GENUINE),
            tuple(take for number, take in takes.items() if number > SVC_GENUINE),
            (sum(number <= SVC_FIRST_DAY for number in takes),),
        )
        for writer, takes in numbered.items()
    ]


def _t3aas(splits: list[Path]) -> list[Writer]:
    genuine: dict[str, list[Path]] = defaultdict(list)
    forged: dict[str, list[Path]] = defaultdict(list)
    named = {split.name.lower(): split for split in splits}
    for name in (*T3AAS_GENUINE, T3AAS_FORGERIES):
        for signer in subfolders(named[name]) if name in named else ():
            (forged if name == T3AAS_FORGERIES else genuine)[signer.name.lower()] += recordings(signer)
    signers = sorted({*genuine, *forged}, key=natural)
    return [Writer(signer, read_all(genuine[signer]), read_all(forged[signer])) for signer in signers]


def _symbols(files: list[Path]) -> list[Writer]:
    """A file for each person, whose `symbol` and `take` columns tell the clips apart."""
    takes: dict[str, list[Sample]] = defaultdict(list)
    for file in files:
        for key, take in usable_takes(file).items():
            if key:
                takes["/".join([file.name.partition(".")[0], *key[:-1]])].append(take)
    return with_same_text_forgeries([Writer(name, tuple(own)) for name, own in takes.items()])
