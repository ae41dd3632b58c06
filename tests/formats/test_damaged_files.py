"""Whatever is done to a file, its reader gives a value or a FormatError that names the file."""

import json
import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from airsig_sdk import FormatError, Sample
from airsig_sdk.capture import StereoCalibration
from airsig_sdk.capture.configuration import CameraKind, Setup
from airsig_sdk.matching.calibration import Calibration
from airsig_sdk.simulation.scene import DEFAULT_RIG

STROKES = [
    {"points": [{"x": 1.5, "y": 2, "time": 1.7e12, "pressure": 0.5}, {"x": 3, "y": 4, "time": 1.8e12}]}
]
SCORES = {"model": "a1", "curves": {"air+tail": {"5": [[-0.3, 0.03], [-0.04, 0.04]]}}}
DATED = "take;time;x;y\n1;2025-01-31T09:30:00.10Z;1,5;2\n1;2025-01-31T09:30:00.12Z;3;4\n"
RAW = "0.5,0.5,0.02,0.6,0.5,0.02,0.4,0.5,0.02,0.5,0.5,0.02\n" * 2
READERS = {
    "signature_pad": (Sample.read, lambda path: path.write_text(json.dumps(STROKES))),
    "json": (Sample.read, lambda path: path.write_text(Sample([[1, 2], [3, 4]], t=[0, 1]).to_json())),
    "dated": (Sample.read, lambda path: path.write_text(DATED)),
    "raw": (Sample.read, lambda path: path.write_text(RAW)),
    "stereo": (StereoCalibration.read, StereoCalibration([DEFAULT_RIG]).write),
    "scores": (Calibration.read, lambda path: path.write_text(json.dumps(SCORES))),
    "setup": (
        lambda _: Setup.load(),
        lambda _: Setup(
            CameraKind.WEBCAMS, ("0", "1"), StereoCalibration([DEFAULT_RIG]), DEFAULT_RIG.size
        ).save(),
    ),
}
NOISE = st.text('019.,;:="[]{}#\t\n\r\0 -eTZ²é', max_size=4) | st.sampled_from(
    ["null", "true", "NaN", "1e999", "9" * 400, "[" * 2000, "[]", "{}", '""']
)


@pytest.fixture
def path(home):
    home.mkdir()
    return Setup.path()


@pytest.fixture(params=READERS)
def reader(request, path):
    read, write = READERS[request.param]
    write(path)
    read(path)
    return read, path.read_text()


@settings(
    max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
@given(st.lists(st.tuples(st.integers(0, 5000), st.integers(0, 6), NOISE), min_size=1, max_size=3))
def test_damage_is_read_or_named(reader, path, edits):
    read, text = reader
    for place, cut, noise in edits:
        at = place % len(text)
        text = text[:at] + noise + text[at + cut :]
    path.write_bytes(text.encode())
    try:
        read(path)
    except FormatError as error:
        assert str(error).startswith(f"{path}: ")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize("read", [Sample.read, StereoCalibration.read, Calibration.read])
def test_a_pipe_is_refused_and_not_waited_for(read, path):
    os.mkfifo(path)
    with pytest.raises(FormatError, match="not a file"):
        read(path)


@pytest.mark.parametrize(
    ("curves", "cause"),
    [
        ({"Air+Tail": SCORES["curves"]["air+tail"]}, "not a layout"),
        ({"air": {}}, "needs curves"),
        ({"air": {"5": ["12", "34"]}}, "two numbers"),
    ],
)
def test_score_curves_are_never_passed_over_or_misread(path, curves, cause):
    path.write_text(json.dumps(SCORES | {"curves": curves}))
    with pytest.raises(FormatError, match=cause):
        Calibration.read(path)


@pytest.mark.parametrize("text", [DATED, json.dumps(STROKES)])
def test_text_given_as_a_path_is_not_quoted(text):
    with pytest.raises(FormatError, match=r"^expected the path of a file, not its text: pass io\.StringIO"):
        Sample.read(text)
