"""The trained verifier: an exported SliT-CNN that gives a feature vector for each moment."""

import json
from collections.abc import Sequence
from hashlib import sha256
from os import PathLike
from pathlib import Path

import numpy as np
import onnxruntime

from airsig_sdk.errors import UsageError
from airsig_sdk.layout import Layout
from airsig_sdk.matching.alignment import Frames
from airsig_sdk.matching.features import features
from airsig_sdk.matching.scorer import Scorer
from airsig_sdk.matching.similarity import Tolerance
from airsig_sdk.preprocessing import Preprocessed

NETWORK_FILE, PROJECTION_FILE, TOLERANCE_FILE = "encoder.onnx", "projection.npy", "tolerance.json"
SHIPPED = Path(__file__).parent / "models"


def model_folder(model: str | PathLike[str]) -> Path:
    """The folder of a shipped model, by name, or a folder that `airsig train` wrote."""
    names = sorted(folder.name for folder in SHIPPED.iterdir())
    folder = SHIPPED / model if model in names else Path(str(model))
    if not (folder / NETWORK_FILE).is_file():
        raise UsageError(
            f"no model {str(model)!r}: give {' or '.join(names)}, or a folder with {NETWORK_FILE}"
        )
    return folder


class Verifier(Scorer):
    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        # The network is too small to gain from threads, and idle ones spin.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        try:
            network = (folder / NETWORK_FILE).read_bytes()
            self._projection: Frames = np.load(folder / PROJECTION_FILE, allow_pickle=False)
            tolerances = json.loads((folder / TOLERANCE_FILE).read_bytes())
            self._tolerances = {name: Tolerance(**fields) for name, fields in tolerances.items()}
            self._session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors have no root of their own
            raise UsageError(f"the model in {folder} cannot be loaded: {error}") from error
        self.name = sha256(network + self._projection.tobytes() + repr(tolerances).encode()).hexdigest()

    def encode(self, take: Preprocessed) -> Frames:
        return self._session.run(None, {"features": features(take)[np.newaxis]})[0][0]

    def tolerance(self, layout: Layout) -> Tolerance:
        return self._tolerances[layout.modality.name]

    def embed(self, encodings: Sequence[Frames]) -> Frames:
        return self._projection @ super().embed(encodings)
