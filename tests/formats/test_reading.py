import gzip
import io
import os
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from airsig_sdk import Sample
from airsig_sdk.formats import read_takes
from airsig_sdk.serialisation.svc import PEN_LENGTH

from .file_texts import CLEAN, PAPER, SVC, TAKES


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", "   ", ", ", " ,\t")),
        *(CLEAN.replace(",", separator).replace(".", ",") for separator in ";\t "),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\r\r\n", ",\n", "\n,,\n", "\n  \n")),
        *(title + CLEAN for title in ("\ufeff", "sep=,\n", "A plot of x and y\n\n", "2024\n", "Rate,60\n")),
        "Signé\n".encode("cp1252") + CLEAN.encode(),
        CLEAN.replace("-", "\N{MINUS SIGN}"),
        '"t","x","y"\n"0","1,5","-2"\n"0,02","3","4,25"',
        " Tip Y (mm),TIME ,tipX_mm\n-2,0,1.5\n4.25,0.02,3\n",
        ',t,x,y,note\n0,0,1.5,-2,"slow, shaky"\n1,0.02,3,4.25,\n',
        "timestamp,t,tip_x,tip_y,x,y,z\n9,0,1.5,-2,9,9,9\n9,0.02,3,4.25,9,9,9\n",
        *(
            CLEAN.replace("0.02", "20").replace("t", name)
            for name in ("t", "ts", "Times", "millis", "elapsed")
        ),
        *(CLEAN.replace("t", name) for name in ("t_s", "Seconds", "elapsed time (s)", "# t")),
        *(("\ufeff" + CLEAN.replace(",", "\t")).encode(order) for order in ("utf-16-le", "utf-16-be")),
        *(CLEAN.replace("t", name) for name in ("frame_time", "Time_in_sec", "captureTimestamp", "Zeit")),
        CLEAN.replace("0.02", "20000").replace("t", "sensor time in us"),
        "start_time,ElapsedMilliseconds,x,y\n9,0,1.5,-2\n9,20,3,4.25\n",
        "t,x,y,gyro_x,gyro_z,size,azimuth,z_offset\n0,1.5,-2,1,1,1,1,0\n0.02,3,4.25,2,2,2,2,0\n",
        "# " + CLEAN.replace(",", " "),
        "# t x y\n1 0 1.5 -2\n2 0.02 3 4.25\n",
        "t,unix_time,datetime,x,y\n0,9,noon,1.5,-2\n0.02,9,noon,3,4.25\n",
        CLEAN.replace("0.02", "20000").replace("t", "Time [\N{MICRO SIGN}s]"),
    ],
)
def test_files_as_people_save_them_read_like_a_clean_one(read, content):
    sample = read(content)
    assert sample.tip.tolist() == [[1.5, -2], [3, 4.25]]
    assert sample.t.tolist() == [0, 0.02]
    assert (sample.tail, sample.pressure, sample.user) == (None, None, "ada")


@pytest.mark.parametrize("ticks", [1, 1e3, 1e6, 1e9])
@pytest.mark.parametrize("title", ["t", "timestamps", "Unix Time"])
def test_times_since_1970_come_back_in_seconds(read, title, ticks):
    seconds = 1.7e9 + np.arange(5) / 50
    sample = read(f"{title},x,y\n" + "".join(f"{time * ticks},1,2\n" for time in seconds))
    assert_allclose(sample.t, seconds, rtol=0, atol=1e-5)


@pytest.mark.parametrize(
    "times",
    [
        ("2023-11-14T23:59:59.98Z", "2023-11-15T00:00:00Z"),
        ("2023-11-14 23:59:59.980000123", "2023-11-15 00:00:00"),
        ("2023-11-15T00:59:59,98+01:00", "2023-11-14T19:00:00-05:00"),
    ],
)
def test_iso_times_come_back_in_seconds_since_1970(read, times):
    sample = read("Time (UTC);x;y\n\n{};1,5;2\n{};3;4\n".format(*times))
    assert_allclose(sample.t, [1_700_006_399.98, 1_700_006_400], rtol=0, atol=1e-5)


@pytest.mark.parametrize("title", ["pos_z", "PosZ", "Z position (mm)", "position.z"])
def test_a_depth_under_another_name_keeps_the_sample_in_the_air(read, title):
    sample = read(f"x,y,{title},speed (m/s),tilt\n1,2,3,1,1\n4,5,6,2,2\n")
    assert sample.tip.tolist() == [[1, 2, 3], [4, 5, 6]] and sample.t is None


class Trickle(io.RawIOBase):
    """Gives a few bytes at a time, as a socket does."""

    def __init__(self, data):
        self.data = io.BytesIO(data)

    def read(self, size):
        return self.data.read(min(size, 3))


@pytest.mark.parametrize(
    "file",
    [
        io.StringIO("\ufeff" + CLEAN),
        io.BytesIO(CLEAN.encode("utf-16")),
        io.BytesIO(gzip.compress(CLEAN.encode())),
        Trickle(CLEAN.encode()),
        io.StringIO('{"tip": [[1.5, -2], [3, 4.25]], "user": "eve"}'),
    ],
)
def test_an_open_file_reads_like_a_path_and_stays_open(file):
    sample = Sample.read(file)
    assert sample.tip.tolist() == [[1.5, -2], [3, 4.25]]
    assert sample.user is None and not file.closed


def test_without_a_clock_bare_separators_are_a_lost_point_only_between_rows(read):
    assert read("x,y\n,\n1,2\n,\n\nNA,3\n4,5\n,\n").seen.tolist() == [True, False, False, True]


def test_svc_keeps_its_times_and_turns_angles_into_a_tail(read):
    sample = read(SVC)
    assert sample.tip.tolist() == [[10, 20], [11, 21], [12, 22]]
    assert sample.t.tolist() == [1, 1, 0.99]
    assert sample.pressure.tolist() == [5, 6, 7]
    direction = (sample.tail - np.c_[sample.tip, np.zeros(3)]) / PEN_LENGTH
    assert_allclose(direction, [[0, 1, 0], [1, 0, 0], [0, 0, 1]], atol=1e-12)


def test_svc_with_four_columns_has_no_tail(read):
    assert str(read("2\r\n1 2 10 0\r\n3 4 20 1\r\n").layout) == "pad+clock"


@pytest.mark.parametrize(
    "content",
    [
        PAPER,
        "Signer 3, take 2\n" + PAPER,
        PAPER.replace("\n", ",\n"),
        PAPER.replace(",", ";").replace(".", ","),
        "0,1,2,3,4,5\n" + PAPER,
        ",0,1,2,3,4,5\n0,1.5,2,3,4,5,6\n1,7,8,9,10,11,12\n",
    ],
)
def test_the_papers_six_columns_are_tip_then_tail(read, content):
    sample = read(content)
    assert_array_equal(np.c_[sample.tip, sample.tail], [[1.5, 2, 3, 4, 5, 6], [7, 8, 9, 10, 11, 12]])
    assert sample.t is None


def test_read_takes_separates_the_recordings_of_one_file(tmp_path):
    (tmp_path / "all.csv.gz").write_bytes(gzip.compress(TAKES.encode()))
    takes = {label: take.tip.tolist() for label, take in read_takes(tmp_path / "all.csv.gz").items()}
    assert takes == {("a", "1"): [[1, 2], [3, 4]], ("b", "1"): [[5, 6]]}


@pytest.mark.skipif("AIRSIG_DATA" not in os.environ, reason="AIRSIG_DATA names no folder of real recordings")
@pytest.mark.parametrize(
    ("pattern", "kind"),
    [
        ("air-signatures/*/*.csv", "air"),
        ("air-digits/*/*.csv", "air"),
        ("air-symbols/w02.csv.gz", "air"),
        ("mobisig/*/*.csv", "pad"),
        ("svc2004-task2/*.TXT", "pad"),
    ],
)
def test_real_recordings_read(pattern, kind):
    paths = list(Path(os.environ["AIRSIG_DATA"]).glob(pattern))
    if not paths:
        pytest.skip(f"AIRSIG_DATA holds no {pattern}")
    for path in paths:
        for take in read_takes(path).values():
            assert take.kind == kind and np.ptp(take.t) < 120, path
