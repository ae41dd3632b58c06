"""An enrolment as the three parts of a stored record.

The source holds the takes, and every later release must read it: fields may be added but never changed.
Four bytes (little-endian) give the length of a JSON header with the shape of each sample's arrays, which
follow as little-endian float64.

The summary and the template are made from the takes. Each starts with a line of ASCII: the stamp of what made
it, a space, and the layout. A release that meets another stamp reads no further, and makes both anew.
"""

import json
import math
from collections.abc import Sequence
from io import BytesIO

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.matching import Matcher, Template
from airsig_sdk.matching.sketch import sketch
from airsig_sdk.replay.check import FINGERPRINT_BYTES, Probe
from airsig_sdk.sample import Layout, Sample
from enrolment_db import Parts

# Raise this when the same model would give another sketch, template or fingerprint, or other bytes for them.
DERIVATION = 2
# Raise this when a sample's fingerprint changes meaning. Those of accepted attempts cannot be made anew, so
# the history's entries of any other version are passed over. A test holds it to that.
FINGERPRINT_VERSION = 0

_CHANNELS = ("tip", "tail", "t", "pressure")
_FLOAT = np.dtype("<f8")
_LENGTH_BYTES = 4


def parts(matcher: Matcher, template: Template) -> Parts:
    line = f"{_stamp(matcher)} {template.layout}\n".encode()
    summary = sketch(matcher.scorer, template.references).to_bytes()
    fingerprints = b"".join(Probe(take).fingerprint for take in template.takes)
    return Parts(
        line + summary,
        line + template.to_bytes() + fingerprints,
        encode_takes([take.sample for take in template.takes]),
    )


def layout_in(matcher: Matcher, line: bytes) -> Layout | None:
    """From the first line of a summary or a template, or None if that is not in this matcher's terms."""
    stamp, _, layout = line.decode().partition(" ")
    return Layout.parse(layout) if stamp == _stamp(matcher) else None


def layout_of(summary: bytes) -> Layout:
    """From a summary that any model made."""
    return Layout.parse(summary.partition(b"\n")[0].partition(b" ")[2].decode())


def decode_template(matcher: Matcher, data: bytes) -> Template | None:
    line, _, numbers = data.partition(b"\n")
    return Template.from_bytes(numbers) if layout_in(matcher, line) else None


def fingerprints_in(data: bytes, template: Template) -> bytes:
    """The takes' fingerprints, which end the template's part."""
    return data[-FINGERPRINT_BYTES * len(template.references) :]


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


def _stamp(matcher: Matcher) -> str:
    return f"{matcher.version}/{DERIVATION}/{FINGERPRINT_VERSION}"


def _arrays(sample: Sample) -> dict[str, Floats]:
    return {name: array for name in _CHANNELS if (array := getattr(sample, name)) is not None}


def _read_array(stream: BytesIO, shape: list[int]) -> Floats:
    return np.frombuffer(stream.read(math.prod(shape) * _FLOAT.itemsize), _FLOAT).reshape(shape)
