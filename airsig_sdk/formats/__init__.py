"""Files of several recordings, and the file forms of the SliT-CNN paper."""

from functools import partial

from airsig_sdk.sample import Sample
from airsig_sdk.serialisation.file_text import PathOrFile
from airsig_sdk.serialisation.reading import read_file
from airsig_sdk.stereo.stereo_calibration import CalibrationLike

__all__ = ["read_takes"]


def read_takes(
    path: PathOrFile, user: str | None = None, *, calibration: CalibrationLike | None = None
) -> dict[tuple[str, ...], Sample]:
    """Read every recording in a file, keyed by its `symbol` and `take` cells where it has those."""
    return read_file(path, partial(Sample, user=user), calibration)
