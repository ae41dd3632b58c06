import json

import numpy as np
import pytest

from airsig_sdk import FormatError, Sample
from airsig_sdk.limits import MAX_BYTES, MAX_POINTS

FLAT = Sample([[1, 2], [np.nan, np.nan]], t=[0, 0.01], user="ada", kind="air")


def test_the_form_on_the_wire():
    expected = {"kind": "air", "user": "ada", "tip": [[1, 2], [None, None]], "t": [0, 0.01]}
    assert json.loads(FLAT.to_json()) == expected


def test_the_servers_claim_replaces_the_senders():
    assert Sample.from_json(FLAT.to_json().encode()).user == "ada"
    assert Sample.from_json(FLAT.to_json(), user="grace").user == "grace"


def test_a_whole_point_may_be_null():
    sample = Sample.from_json('{"tip": [null, [1, 2]], "tail": [null, null], "t": null}')
    assert sample.seen.tolist() == [False, True] and str(sample.layout) == "pad"


REFUSALS = [
    (None, "expected JSON text"),
    ('{"tip": [[1, 2]', "line 1, column 16: not JSON"),
    (b"\xff\x00\x80", "not JSON"),
    ("[" * 100_000, "nested too deeply"),
    ('[{"points": []}]', "from_signature_pad"),
    ('{"tip": []}', "empty"),
    ('{"tip": 3}', "tip must be a list"),
    ('{"tip": [[1, 2]], "time": [0]}', "unknown key 'time'"),
    ('{"tip": [[1, 2], [1, 2, 3]]}', "tip, point 2: every point"),
    *(
        (f'{{"tip": [[1, {value}]]}}', "tip, point 1: expected a finite")
        for value in ("NaN", "1e999", '"2"', "true", "[]")
    ),
    ('{"tip": [[1, 2]], "t": [null]}', "t, point 1: expected a finite"),
    ('{"tip": [[1, 2]], "t": [0, 1]}', "t must have shape"),
    ('{"tip": [[1, 2]], "kind": ["air"]}', "kind must be"),
    ('{"tip": [[1, 2]], "user": 7}', "user must be text"),
    (json.dumps({"tip": [None] * (MAX_POINTS + 1)}), "too long"),
    (" " * (MAX_BYTES + 1), "too large"),
]


@pytest.mark.parametrize(("text", "cause"), REFUSALS, ids=[cause for _, cause in REFUSALS])
def test_errors_name_the_cause(text, cause):
    with pytest.raises(FormatError, match=cause):
        Sample.from_json(text)
