"""What to tell someone who lacks an optional dependency."""

import sys
from importlib.util import find_spec

from airsig_sdk.errors import UsageError

# The extras of pyproject.toml. AirSig is not on PyPI, so the advice names these and not the project.
TRAINING = {"onnx": "1.17", "onnxscript": "0.5", "torch": "2.9"}
WEBCAM = {"ai-edge-litert": "2.1", "pip": "23"}


def require_training(job: str) -> None:
    _require(job, "train", TRAINING)


def require_webcam() -> None:
    _require("following a hand", "webcam", WEBCAM)


def _require(job: str, extra: str, packages: dict[str, str]) -> None:
    if missing := [name for name in packages if not find_spec(name.replace("-", "_"))]:
        wanted = " ".join(f'"{name}>={packages[name]}"' for name in missing)
        raise UsageError(f'{job} needs the {extra} extra: run "{sys.executable}" -m pip install {wanted}')
