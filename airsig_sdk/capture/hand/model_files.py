"""Finds MediaPipe's hand model on this machine, or fetches it once from its makers' own package."""

import hashlib
import logging
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple
from zipfile import BadZipFile, ZipFile

from platformdirs import user_cache_path

from airsig_sdk.errors import CameraError
from airsig_sdk.files import replace_file

FOLDER_VARIABLE = "AIRSIG_HAND_MODEL"
PACKAGE = "mediapipe==0.10.21"  # the last release that holds the models
# The wheel is only unzipped, so the smallest one serves every platform.
WHEEL = ("--platform=manylinux_2_28_x86_64", "--python-version=3.12", "--implementation=cp", "--abi=cp312")
FETCH_TIMEOUT_S = 600

log = logging.getLogger(__name__)


class ModelFile(NamedTuple):
    module: str
    name: str
    size: int
    sha256: str


PALM = ModelFile(
    "palm_detection",
    "palm_detection_full.tflite",
    2_339_846,
    "1b14e9422c6ad006cde6581a46c8b90dd573c07ab7f3934b5589e7cea3f89a54",
)
LANDMARKS = ModelFile(
    "hand_landmark",
    "hand_landmark_full.tflite",
    5_478_917,
    "11c272b891e1a99ab034208e23937a8008388cf11ed2a9d776ed3d01d0ba00e3",
)
FILES = (PALM, LANDMARKS)


def model_folder() -> Path:
    return Path(os.environ.get(FOLDER_VARIABLE) or user_cache_path("airsig", appauthor=False) / "hand-model")


def read_models() -> dict[ModelFile, bytes]:
    """Both networks, checked. A folder that the user named is only read, and then nothing is fetched."""
    folder = model_folder()
    try:
        return {file: _read(file, folder) for file in FILES}
    except CameraError as error:
        if os.environ.get(FOLDER_VARIABLE):
            raise CameraError(f"{FOLDER_VARIABLE} names no usable hand model: {error}") from None
    log.warning(
        "Fetching Google's MediaPipe hand model (Apache-2.0) with pip, once: 36 MB of %s, of which 8 MB "
        "are kept in %s",
        PACKAGE,
        folder,
    )
    models = _fetch()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise CameraError(f"the hand model cannot be kept in {folder}: {error.strerror}") from None
    for file, content in models.items():
        replace_file(folder / file.name, content)
    return models


def _read(file: ModelFile, folder: Path) -> bytes:
    if not (path := folder / file.name).is_file():
        raise CameraError(f"there is no file {path}")
    try:
        with path.open("rb") as stream:
            return _checked(file, stream)
    except OSError as error:
        raise CameraError(f"{path} cannot be read: {error.strerror}") from None


def _checked(file: ModelFile, stream: IO[bytes]) -> bytes:
    content = stream.read(file.size + 1)
    if hashlib.sha256(content).hexdigest() != file.sha256:
        raise CameraError(f"{file.name} is damaged, or not that of {PACKAGE}: its SHA-256 differs")
    return content


def _fetch() -> dict[ModelFile, bytes]:
    """Through pip, which knows the user's index, proxy and certificates. Nothing in the wheel is run."""
    with TemporaryDirectory() as folder:
        pip = [sys.executable, "-P", "-m", "pip", "download", "--no-deps", "--only-binary=:all:", *WHEEL]
        try:
            subprocess.run(
                [*pip, "--no-input", "--dest", folder, PACKAGE],
                capture_output=True,
                check=True,
                timeout=FETCH_TIMEOUT_S,
            )
            with ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
                return {
                    file: _checked(file, wheel.open(f"mediapipe/modules/{file.module}/{file.name}"))
                    for file in FILES
                }
        except subprocess.CalledProcessError as error:
            cause = error.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        except (OSError, subprocess.TimeoutExpired, BadZipFile, KeyError) as error:
            cause = str(error)
    raise CameraError(
        f"pip could not fetch the hand model ({cause}). With no network, copy {PALM.name} and "
        f"{LANDMARKS.name} from the wheel of {PACKAGE} into a folder, and name it in {FOLDER_VARIABLE}"
    )
