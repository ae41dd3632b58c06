import json

import pytest

from airsig_sdk import FormatError, Sample
from airsig_sdk.sample import MAX_POINTS

NOW = 1_700_000_000_000


def strokes(*pressures):
    """Two strokes of two points, as version 2 has them."""
    points = [{"x": x, "y": 2 * x + 0.5, "time": NOW + ms} for x, ms in enumerate([0, 125, 500, 625])]
    for point, pressure in zip(points, pressures, strict=False):
        point["pressure"] = pressure
    return [points[:2], points[2:]]


def grouped(strokes, **options):
    return [{"points": points, **options} for points in strokes]


@pytest.mark.parametrize(
    "data",
    [
        strokes(),
        grouped(strokes(), color="black"),
        grouped([[], *strokes(0, 0, 0, 0)], penColor="black", compositeOperation="source-over"),
        grouped(strokes(0.5, 0, 0.5, 0.5)),
    ],
    ids=["version 2", "version 3", "a finger", "a mouse"],
)
def test_every_version_reads_parsed_as_text_and_from_a_file(data, tmp_path):
    text = json.dumps(data)
    (tmp_path / "take.txt").write_text(" " * 20_000 + text, encoding="utf-8-sig")
    samples = [Sample.from_signature_pad(form, "ada") for form in (data, text, text.encode("utf-8-sig"))]
    for sample in [*samples, Sample.read(tmp_path / "take.txt", "ada")]:
        assert sample.tip.tolist() == [[0, -0.5], [1, -2.5], [2, -4.5], [3, -6.5]]
        assert (sample.t - NOW / 1000).tolist() == [0, 0.125, 0.5, 0.625]
        assert (str(sample.layout), sample.user) == ("pad+clock", "ada")


def test_a_stylus_keeps_its_pressure():
    sample = Sample.from_signature_pad(grouped(strokes(0.2, 0.7, 0.4, 0)))
    assert sample.layout.pressure and sample.pressure.tolist() == [0.2, 0.7, 0.4, 0]


REFUSALS = [
    ([], "empty"),
    ([{"points": []}], "empty"),
    (None, "list of strokes .*not NoneType"),
    ("data:image/png;base64,AAAA", "a picture"),
    ('[\n{"points": [', "line 2, column 13: not JSON"),
    ("[" * 100_000, "not JSON text"),
    (strokes()[0], "stroke 1 has no list of points"),
    ([*strokes(), [{"x": 1, "y": 2}]], "stroke 3, point 1: time is missing"),
    ([[{"x": "1", "y": 2, "time": 3}]], "x must be a finite number"),
    ('[[{"x": 1, "y": NaN, "time": 3}]]', "y must be a finite number"),
    ([[{"x": 1, "y": 2, "time": 10**400}]], "time must be a finite number"),
    *(
        ([[{"x": 1, "y": 2, "time": time} for time in times]], "must be in milliseconds")
        for times in [(0, 0.016), (0, 16_000), (NOW / 1000, NOW / 1000 + 1)]
    ),
    (grouped(strokes(), compositeOperation="destination-out"), "stroke 1 is an eraser"),
    ([strokes()[0] * MAX_POINTS], "too long"),
]


@pytest.mark.parametrize(("data", "cause"), REFUSALS, ids=[cause for _, cause in REFUSALS])
def test_errors_name_the_place_and_the_cause(data, cause):
    with pytest.raises(FormatError, match=cause):
        Sample.from_signature_pad(data)


def test_a_title_in_brackets_is_not_json(tmp_path):
    (tmp_path / "take.csv").write_text('[Session 1]\n{"rate": 60}\nx,y\n1,2\n')
    assert Sample.read(tmp_path / "take.csv").tip.tolist() == [[1, 2]]
