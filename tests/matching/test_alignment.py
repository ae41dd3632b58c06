import numpy as np
import pytest

from airsig_sdk import UsageError
from airsig_sdk.matching.alignment import BAND_SHARE, MAX_BAND_FRAMES, PART_FRAMES, align, parts, whole


def sequence(seed, frames, features=8):
    return np.random.default_rng(seed).normal(size=(features, frames)).astype(np.float32)


def distance(probe, reference):
    return whole(parts(probe, reference))


def textbook_distance(probe, reference, reach=np.inf):
    local = np.linalg.norm(probe[:, :, None] - reference[:, None], axis=0)
    diagonal = np.linspace(0, local.shape[1] - 1, len(local))
    local[abs(np.arange(local.shape[1]) - diagonal[:, None]) > reach] = np.inf
    total = np.full((len(local) + 1, local.shape[1] + 1), np.inf)
    total[0, 0] = 0
    for (i, j), cost in np.ndenumerate(local):
        total[i + 1, j + 1] = cost + min(total[i, j] + cost, total[i, j + 1], total[i + 1, j])
    return total[-1, -1] / sum(local.shape)


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (1, 9), (12, 1), (16, 16), (40, 11)])
def test_agrees_with_the_textbook_recurrence(rows, columns):
    probe, reference = sequence(0, rows), sequence(1, columns)
    assert distance(probe, reference) == pytest.approx(textbook_distance(probe, reference), rel=1e-5)


@pytest.mark.parametrize("features", [1, 7, 8])
@pytest.mark.parametrize(("rows", "columns"), [(150, 200), (210, 130), (450, 500)])
def test_agrees_with_the_textbook_where_the_best_path_lies_within_the_band(rows, columns, features):
    reference = sequence(1, columns, features)
    progress = np.linspace(0, 1, rows)
    warp = np.rint((progress + 0.12 * np.sin(np.pi * progress)) * (columns - 1)).astype(int)
    probe = np.ascontiguousarray(reference[:, warp]) + 0.1 * sequence(2, rows, features)
    assert distance(probe, reference) == pytest.approx(textbook_distance(probe, reference), rel=1e-4)


@pytest.mark.parametrize("frames", [200, 600])
def test_the_band_keeps_a_path_from_straying(frames):
    reference = sequence(1, frames)
    probe = np.roll(reference, int(0.35 * frames), axis=1)
    reach = min(BAND_SHARE * frames, MAX_BAND_FRAMES)
    assert textbook_distance(probe, reference) < 0.8 * distance(probe, reference)
    assert distance(probe, reference) <= textbook_distance(probe, reference, reach) * 1.0001


def test_sequences_of_other_features_are_refused():
    with pytest.raises(UsageError, match="cannot be aligned"):
        distance(sequence(0, 9), sequence(0, 9, features=3))


@pytest.mark.parametrize(("rows", "columns"), [(8, 4000), (4000, 8), (300, 900), (4000, 4000)])
def test_a_path_joins_the_corners_whatever_the_lengths(rows, columns):
    path, distances, (means, shares) = align(sequence(0, rows), sequence(1, columns))
    assert path[0].tolist() == [0, 0] and path[-1].tolist() == [rows - 1, columns - 1]
    assert set(map(tuple, np.diff(path, axis=0))) <= {(0, 1), (1, 0), (1, 1)}
    part, weights = path[:, 0] // PART_FRAMES, np.diff(path.sum(axis=1), prepend=-2) / (rows + columns)
    np.testing.assert_allclose(shares, np.bincount(part, weights), rtol=1e-3)
    np.testing.assert_allclose(means * shares, np.bincount(part, weights * distances), rtol=1e-3)


def test_a_pause_costs_nothing():
    steady = sequence(0, 200)
    pausing = np.ascontiguousarray(steady[:, np.sort([*range(200), *[50] * 20])])
    assert distance(pausing, steady) == 0
