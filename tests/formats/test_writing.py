import errno
import json
import os
import pickle

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from airsig_sdk import Sample
from airsig_sdk.errors import FormatError
from airsig_sdk.sample import MAX_MAGNITUDE

SAMPLE = Sample([[1, 2], [np.nan, np.nan]], t=[0, 0.01], user="ada")
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and links")


@st.composite
def samples(draw):
    rows = draw(st.integers(1, 6))
    known = st.floats(-MAX_MAGNITUDE, MAX_MAGNITUDE) | st.integers(0, 100).map(float)
    known_or_lost = known | st.just(np.nan)

    def channel(*width, elements=known_or_lost):
        return arrays(float, (rows, *width), elements=elements)

    optional = channel(3), channel(elements=known), channel()
    channels = draw(channel(2) | channel(3)), *(draw(st.none() | values) for values in optional)
    return Sample(*channels, user="ada", kind=draw(st.sampled_from([None, "air"])))


@settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(samples(), st.sampled_from(["take.csv", "take.csv.gz"]))
def test_every_sample_comes_back_exactly(tmp_path, sample, name):
    sample.write(tmp_path / name)
    json.loads(sample.to_json(), parse_constant=pytest.fail)
    for back in (
        Sample.read(tmp_path / name),
        Sample.from_json(sample.to_json()),
        pickle.loads(pickle.dumps(sample)),
    ):
        assert back.layout == sample.layout
        for channel in ("tip", "tail", "t", "pressure"):
            np.testing.assert_array_equal(getattr(back, channel), getattr(sample, channel), strict=True)


def test_lost_points_are_empty_cells_and_the_user_is_left_out(tmp_path):
    SAMPLE.write(tmp_path / "take.csv")
    assert (tmp_path / "take.csv").read_text() == "t,tip_x,tip_y\n0.0,1.0,2.0\n0.01,,\n"


@posix
def test_a_replaced_file_is_owner_only_and_a_link_to_it_stays(tmp_path):
    target, link = tmp_path / "take.csv", tmp_path / "latest.csv"
    target.touch()
    target.chmod(0o644)
    link.symlink_to(target)
    SAMPLE.write(link)
    assert link.is_symlink() and len(Sample.read(target)) == 2
    assert target.stat().st_mode & 0o777 == 0o600


def test_a_failed_write_keeps_the_old_file_and_leaves_no_draft(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(errno.ENOSPC, "No space left")

    path = tmp_path / "take.csv"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(FormatError, match="No space left"):
        SAMPLE.write(path)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


@pytest.mark.parametrize("name", ["", "absent/take.csv", "nul\0.csv"])
def test_a_path_that_cannot_hold_a_file_is_an_error(tmp_path, name):
    with pytest.raises(FormatError, match="cannot be written"):
        SAMPLE.write(tmp_path / name)
