from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from airsig_sdk import FormatError, Sample, SampleError
from airsig_sdk.capture import Eye, StereoCalibration, to_signer
from airsig_sdk.formats.paper import write_raw, write_tip_tail
from airsig_sdk.formats.renditions import spline
from airsig_sdk.serialisation.t3aas import NOMINAL_RIG

TIP = np.linspace([-0.1, 0.05, 0.5], [0.05, -0.05, 0.6], 9)
TAIL = TIP + np.array([0.05, 0.08, 0.1])
TAIL[4] = np.nan
VGA = replace(NOMINAL_RIG, right=Eye([[262, 0, 340], [0, 262, 198], [0, 0, 1]], [-0.05]))
ZOOM = [[2], [2], [1]]
HD = replace(VGA, left=Eye(VGA.left.matrix * ZOOM), right=Eye(VGA.right.matrix * ZOOM), size=(1280, 720))


def raw(path, rig):
    tip, tail = (np.stack(rig.project(to_signer(points)), axis=1) for points in (TIP, TAIL))
    write_raw(path, *(np.dstack([ball, np.full((9, 2), 9.4)]) for ball in (tip, tail)), rig.size)
    return path


def test_raw_columns_are_green_then_orange_and_left_then_right(tmp_path):
    (tmp_path / "raw.csv").write_text("-1,-1,-1,0.5,0.25,0.02,-1,-1,-1,0.4,0.25,0.02\n")
    sample = Sample.read(tmp_path / "raw.csv")
    depth = 264 * 0.12 / 67.2
    assert_allclose(sample.tip, [[0, 94 / 264 * depth, depth]], atol=1e-9)
    assert np.isnan(sample.tail).all()


@pytest.mark.parametrize("rig", [NOMINAL_RIG, VGA, HD])
def test_raw_comes_back_in_metres(tmp_path, rig):
    path = raw(tmp_path / "raw.csv", rig)
    sample = Sample.read(path, calibration=None if rig is NOMINAL_RIG else StereoCalibration([VGA, HD]))
    assert_allclose([sample.tip, sample.tail], [TIP, TAIL], atol=1e-5)
    assert path.read_text().splitlines()[4].startswith("-1,-1,-1,0.")


def test_raw_from_another_camera_is_refused(tmp_path):
    with pytest.raises(FormatError, match="do not fit this calibration"):
        Sample.read(raw(tmp_path / "raw.csv", NOMINAL_RIG), calibration=VGA)


def test_tip_tail_leaves_out_hidden_rows_and_its_spline_comes_back(tmp_path):
    write_tip_tail(tmp_path / "six.csv", Sample(TIP, TAIL))
    assert_array_equal(Sample.read(tmp_path / "six.csv").tail, np.delete(TAIL, 4, axis=0))
    write_tip_tail(tmp_path / "spline.csv", curve := spline(Sample(TIP, TAIL)))
    assert_array_equal(Sample.read(tmp_path / "spline.csv").tip, curve[:, :3])
    with pytest.raises(SampleError, match="both balls"):
        write_tip_tail(tmp_path / "none.csv", Sample(TIP))
