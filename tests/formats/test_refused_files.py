"""A file that cannot be read gets an error that names the cause."""

import gzip
import io

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from airsig_sdk import Sample
from airsig_sdk.errors import FormatError
from airsig_sdk.limits import MAX_BYTES
from airsig_sdk.sample import MAX_POINTS
from airsig_sdk.serialisation.table import MAX_LINES

from .file_texts import CLEAN, PAPER, SVC, TAKES

fuzz = settings(
    max_examples=300, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)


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
