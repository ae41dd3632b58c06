"""The stored data that cannot be made anew, and that every later release must therefore read.

In stored takes, fields may be added but never changed. Four bytes (little-endian) give the length of a JSON
header with the shape of each sample's arrays, which follow as little-endian float64.
"""

import json
import math
from collections.abc import Sequence
from io import BytesIO

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.sample import Sample

# Raise this when a sample's fingerprint changes meaning. Those of accepted attempts cannot be made anew, so
# the history's entries of any other version are passed over. A test holds it to that.
FINGERPRINT_VERSION = 0

_CHANNELS = ("tip", "tail", "t", "pressure")
_FLOAT = np.dtype("<f8")
_LENGTH_BYTES = 4


def encode_takes(samples: Sequence[Sample]) -> bytes:
    takes = [_arrays(sample) for sample in samples]
    shapes = [{name: array.shape for name, array in take.items()} for take in takes]
    header = json.dumps({"samples": shapes, "kind": samples[0].kind}).encode()
    numbers = [array.astype(_FLOAT).tobytes() for take in takes for array in take.values()]
    return b"".join([len(header).to_bytes(_LENGTH_BYTES, "little"), header, *numbers])


def decode_takes(data: bytes) -> list[Sample]:
    stream = BytesIO(data)
    header = json.loads(stream.read(int.from_bytes(stream.read(_LENGTH_BYTES), "little")))
    samples = []
    for shapes in header["samples"]:
        arrays = {name: _read_array(stream, shape) for name, shape in shapes.items()}
        samples.append(
            Sample(
                arrays["tip"],
                arrays.get("tail"),
                arrays.get("t"),
                arrays.get("pressure"),
                kind=header.get("kind"),
            )
        )
    return samples


def _arrays(sample: Sample) -> dict[str, Floats]:
    return {name: array for name in _CHANNELS if (array := getattr(sample, name)) is not None}


def _read_array(stream: BytesIO, shape: list[int]) -> Floats:
    return np.frombuffer(stream.read(math.prod(shape) * _FLOAT.itemsize), _FLOAT).reshape(shape)
