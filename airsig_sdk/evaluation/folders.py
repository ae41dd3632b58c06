"""Lists the recordings in a folder, and leaves out notes, hidden files and augmented copies."""

import re
from collections.abc import Iterable
from pathlib import Path

from airsig_sdk.errors import FormatError, SampleError
from airsig_sdk.formats import read_takes
from airsig_sdk.preprocessing import preprocess
from airsig_sdk.sample import Sample

RECORDING_SUFFIXES = {".csv", ".tsv", ".txt", ".dat", ".json", ".gz"}
_HIDDEN = re.compile(r"[.~]|__MACOSX$|__pycache__$|@eaDir$")
_NOT_A_RECORDING = re.compile(
    r"(readme|notes?|licen[cs]e|consent|meta(data)?|info)(?![a-z])"
    r"|(index|labels|manifest|participants|results|scores|summary)\.|.*\.tar\.gz$",
    re.IGNORECASE,
)
# The T3AAS authors save 30 turned and scaled copies of a take. Copy 2-2 is the take itself, unchanged.
_AUGMENTED = re.compile(r"(?P<take>.*)-aug-(?P<copy>\d+-\d+)", re.IGNORECASE)
_UNCHANGED_COPY = "2-2"


def natural(name: str) -> list[int | str]:
    """A sort key that ignores letter case and puts 2 before 10."""
    parts = re.split(r"(\d+)", name.casefold())
    return [int(part) if number % 2 else part for number, part in enumerate(parts)]


def subfolders(folder: Path) -> list[Path]:
    return [path for path in _entries(folder) if path.is_dir()]


def recordings(folder: Path) -> list[Path]:
    return _without_copies([path for path in _entries(folder) if is_recording(path)])


def is_recording(path: Path) -> bool:
    """Whether the file's name suggests a recording."""
    stray = _HIDDEN.match(path.name) or _NOT_A_RECORDING.match(path.name)
    return path.suffix.lower() in RECORDING_SUFFIXES and not stray and not path.is_dir()


def read_all(files: Iterable[Path]) -> tuple[Sample, ...]:
    return tuple(take for file in files for take in usable_takes(file).values())


def usable_takes(file: Path) -> dict[tuple[str, ...], Sample]:
    """Read a file's takes. An unreadable text or JSON file with no number in its name is a note: skip it."""
    try:
        takes = read_takes(file)
    except FormatError:
        if file.suffix.lower() in (".txt", ".json") and not re.search(r"\d", file.stem):
            return {}
        raise
    try:
        for take in takes.values():
            preprocess(take)
    except SampleError as error:
        raise FormatError(f"{file}: {error}") from None
    return takes


def _without_copies(files: list[Path]) -> list[Path]:
    """One file for each take that has augmented copies: the original, or else its unchanged copy."""
    copies = {file: match for file in files if (match := _AUGMENTED.fullmatch(_stem(file)))}
    originals = {_stem(file) for file in files if file not in copies}
    unchanged = {match["take"]: file for file, match in copies.items() if match["copy"] == _UNCHANGED_COPY}
    for file, match in copies.items():
        if match["take"] not in originals and match["take"] not in unchanged:
            raise FormatError(f"{file}: this is an augmented copy, not a take, and its original is missing")
    kept = {file for take, file in unchanged.items() if take not in originals}
    return [file for file in files if file not in copies or file in kept]


def _stem(file: Path) -> str:
    return Path(file.name.removesuffix(".gz")).stem


def _entries(folder: Path) -> list[Path]:
    try:
        visible = [path for path in folder.iterdir() if not _HIDDEN.match(path.name)]
    except OSError as error:
        raise FormatError(f"{folder}: cannot be read as a folder: {error.strerror}") from None
    return sorted(visible, key=lambda path: (natural(path.name), path.name))
