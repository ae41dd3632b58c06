import gzip
import io
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from airsig_sdk import Sample
from airsig_sdk.errors import FormatError
from airsig_sdk.formats import read_takes
from airsig_sdk.limits import MAX_BYTES
from airsig_sdk.sample import MAX_POINTS
from airsig_sdk.serialisation.svc import PEN_LENGTH
from airsig_sdk.serialisation.table import MAX_LINES

CLEAN = "t,x,y\n0,1.5,-2\n0.02,3,4.25\n"
SVC = "3\n10 20 1000 0 0 0 5\n11 21 1000 1 900 0 6\n12 22 990 4 1350 900 7\n"
PAPER = "1.5,2,3,4,5,6\n7,8,9,10,11,12\n"
TAKES = "symbol,take,t,x,y\na,1,0,1,2\na,1,0.1,3,4\nb,1,0,5,6\n"
fuzz = settings(
    max_examples=300, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)


@pytest.fixture
def read(tmp_path):
    def read(content, name="take.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Sample.read(tmp_path / name, "ada")

    return read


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


def test_an_open_file_has_the_limits_and_errors_of_a_path(tmp_path):
    huge = io.BytesIO(b" " * (MAX_BYTES + 9))
    with pytest.raises(FormatError, match=r"the open file: .*too large"):
        Sample.read(huge)
    assert huge.tell() == MAX_BYTES + 1
    with (
        (tmp_path / "take.csv").open("w") as file,
        pytest.raises(FormatError, match=r"take\.csv: cannot be read"),
    ):
        Sample.read(file)
    with pytest.raises(FormatError, match="closed file"):
        Sample.read(file)


def clocked(*times):
    return "t,x,y\n" + "".join(f"{time},1,2\n" for time in times)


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


REFUSALS = [
    (" \n", "empty"),
    ("t,x,y\n", "line 1: .*no rows"),
    (CLEAN.encode("utf-16-le"), "not UTF-8"),
    (gzip.compress(CLEAN.encode()), "a gzip file"),
    (b"PK\x03\x04\x14\x00", "a spreadsheet workbook .*xlsx"),
    (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "an Excel spreadsheet"),
    ("frame_time,x,y\n16.9,1,2\n16.1,3,4\n16.4,5,6\n", "line 1: the column 'frame_time' may be the clock"),
    ("stamp.secs,stamp.nsecs,x,y\n1,8,1,2\n1,9,1,2\n2,1,3,4\n", "line 1: the times are whole seconds"),
    ("sent_time,read_time,x,y\n1,2,1,2\n3,4,3,4\n", "line 1: the column 'sent_time' may be the clock"),
    (
        "Time of day,x,y\n09:30:00.1,1,2\n09:30:00.2,3,4\n",
        "line 1: the column 'Time of day' may be the clock",
    ),
    ("frame_time,x,y\n0,1,2\n1,3,4\n", "line 1: the unit of time in 'frame_time'"),
    ("frame_time,x,y\n0,1,2\n,1,2\n0.1,3,4\n", "line 3, column t: .*missing"),
    ("x,y,Depth\n1,2,3\n4,5,6\n", "line 1: the column 'Depth' may be the depth"),
    ("x,y,handZ\n1,2,3\n4,5,6\n", "line 1: the column 'handZ' may be the depth"),
    ("x (m),y (m),pos_z_mm\n1,2,3\n4,5,6\n", "line 1: .*one unit"),
    ("t,x\n0,1\n", "line 1: found no header"),
    ("x,y,X\n1,2,3\n", "line 1: two columns"),
    ("x,y,z,tail_x,tail_y\n1,2,3,4,5\n", "line 1: .*lacks tail_z"),
    ("x (m),y (mm)\n1,2\n", "line 1: .*one unit"),
    (CLEAN + "\n0.04,1\n", "line 5: expected 3 cells, found 2"),
    (CLEAN.replace(".", ","), "line 2: expected 3 cells, found 4"),
    (CLEAN + ",1,2\n", "line 4, column t: .*missing"),
    (CLEAN + "0.04,1_0,2\n", "line 4, column tip_x: '1_0' is not a number"),
    (CLEAN + "0.04,1,inf\n", "line 4, column tip_y: .*non-finite"),
    (CLEAN + "0.04,1,1e200\n", "line 4, column tip_y: .*too large"),
    ('x,y,note\n1,2,"\n3,4,"\n', "line 2: a quote"),
    ('x,y\n"1,234",999\n', "line 2, column tip_x: .*ambiguous"),
    ("x;y\n1.234;999\n", "line 2, column tip_x: .*ambiguous"),
    ("x;y\n1.234;0,5\n", "line 2, .*ambiguous"),
    ("t,x,y\n0,1,2\n1,3,4\n", "line 1: the unit of time"),
    ("t,x,y\n0,1,2\n16667,3,4\n", "line 1: the unit of time"),
    ("t,x,y\n45000,1,2\n45000.0000002,3,4\n", "line 1: the unit of time"),
    (CLEAN.replace("t", "t (min)"), "line 1: the unit of time"),
    (clocked(0, 50, 100, 1e6, 1e6 + 50), "line 1: the unit of time"),  # microseconds, in bursts
    (clocked(*np.arange(4000) / 8), "line 1: the unit of time"),  # milliseconds, at 8 kHz
    (clocked(1.7e12, 1.7e12 + 16e6), "line 1: the unit of time"),  # nanoseconds since start-up
    (clocked("1.7E+12", "1.7E+12"), "line 1: the times are all alike"),
    (clocked("2025-01-31T09:30:00", "2025-01-31T09:30:01"), "line 1: the times are whole seconds"),
    (clocked("2025-01-31T09:30:00.1", 5), "line 3, column t: '5' is not a time"),
    (clocked("01/02/2025 09:30:00.1"), "line 2, column t: .*not a number, or a time in the form"),
    ("4" + SVC[1:], "line 1: the count says 4 points, but 3"),
    (SVC.replace("900 0", "nan 0"), "line 3, column azimuth: .*missing"),
    (SVC[2:], "line 1: 7 columns"),
    ("2\n" + PAPER, "line 2: SVC 2004 rows have 4 or 7"),
    ("t,a,b,c,d,e\n" + PAPER, "line 1: found no header"),
    ("oops" + PAPER, "line 1: .*'oops1.5' is not a number"),
    (SVC.replace("10 20", "10 ?"), r"line 2: .*'\?' is not a number"),
    ("1,2,3\n4,5,6\n", "line 1: found no header .*too few cells"),
    ("0.5," * 11 + "-1\n", "line 1, column right_tip_r: .*raw form of T3AAS-v1"),
    (TAKES, "2 recordings"),
    ("x,y\n" + "1,2\n" * (MAX_POINTS + 1), "too long"),
    ("\n" * MAX_LINES + CLEAN, "too long"),
    (CLEAN + "," * 20_000, "line 4: longer than"),
]


@pytest.mark.parametrize(("content", "cause"), REFUSALS, ids=[cause for _, cause in REFUSALS])
def test_errors_name_file_line_and_cause(read, content, cause):
    with pytest.raises(FormatError, match=rf"take\.csv: .*{cause}"):
        read(content)


def test_an_error_quotes_only_the_offending_cell(read):
    with pytest.raises(FormatError, match=r"csv: line 3, column tip_y: 'oops' is not a number$"):
        read("x,y\n111,222\n333,oops\n")


def test_what_is_not_a_readable_file_is_refused(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    for name, cause in [("huge.csv", "too large"), ("absent.csv", "cannot be read"), ("", "folder")]:
        with pytest.raises(FormatError, match=cause):
            Sample.read(tmp_path / name)
    with pytest.raises(FormatError, match="path of a file"):
        Sample.read(None)


def test_a_packed_file_is_held_to_the_same_limit(read):
    with pytest.raises(FormatError, match="too large"):
        read(gzip.compress(b" " * (MAX_BYTES + 1), 1), "take.csv.gz")
    with pytest.raises(FormatError, match="damaged"):
        read(gzip.compress(CLEAN.encode())[:-9], "take.csv.gz")


def test_read_takes_separates_the_recordings_of_one_file(tmp_path):
    (tmp_path / "all.csv.gz").write_bytes(gzip.compress(TAKES.encode()))
    takes = {label: take.tip.tolist() for label, take in read_takes(tmp_path / "all.csv.gz").items()}
    assert takes == {("a", "1"): [[1, 2], [3, 4]], ("b", "1"): [[5, 6]]}


@fuzz
@given(st.sampled_from([CLEAN, SVC, PAPER, TAKES]), st.data())
def test_a_damaged_file_reads_or_raises_a_format_error(read, text, data):
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(text)))
        noise = data.draw(st.text('019.,;"\t\n\r -etxyz(²é', max_size=4))
        text = text[:at] + noise + text[at + data.draw(st.integers(0, 4)) :]

    def outcome(text):
        try:
            return read(text).tip
        except FormatError as error:
            assert "take.csv: " in str(error)
            return np.empty(0)

    # The lone quotes are an empty row, which sends the file past NumPy to the cell-by-cell reader.
    assert_array_equal(outcome(text), outcome(text + '\n""\n'))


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
