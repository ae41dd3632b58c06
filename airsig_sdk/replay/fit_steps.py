"""The compiled steps of a `Fit`. Each works on a batch: an array's first axis is the candidate.

Python calls them in turn, because numba compiles a loop anew for each compiled function that calls it.
"""

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.compiled import compiled
from airsig_sdk.replay.fingerprint import SEGMENTS, STEPS, STEPS_PER_SEGMENT, Fingerprints, Indices

# The columns of a segment. The pose maps ONE and the probe's mean position to the target, which is the
# fingerprint's position. ONE is 0 for a segment that lies beyond the probe's ends.
ONE, PROBE, TARGET, VELOCITY, ERROR, WEIGHT, COLUMNS = 0, 1, 4, 7, 10, 13, 14

_JUMP = 0.5  # segments; a larger kink in the timing is taken for a cut, and soon costs nothing
_LONGEST_MOVE = 0.7  # segments
_OUTLIER = 4.0  # times the typical squared error: such a segment has half the weight
_NO_OUTLIER = 0.03  # radii; or the weights would settle on the few segments of a real repeat that fit best
_MOST_BLUR = 0.15  # in one step; more would change a simple shape at will
_LEAST_WEIGHT = 0.72  # on average: damage spoils a small part of a copy


@compiled
def read_targets(
    fingerprints: Fingerprints, numbers: Indices, measures: Indices, firsts: Indices, out: Floats
) -> None:
    """Each candidate's segments from its first on, in radii of the whole fingerprint and at full weight."""
    for n in range(len(numbers)):
        positions, squares = fingerprints[numbers[n], measures[n]], 1
        for axis in range(len(positions)):
            for k in range(positions.shape[1]):
                squares += positions[axis, k] * positions[axis, k]
        scale = (SEGMENTS / squares) ** 0.5
        for k in range(out.shape[1]):
            out[n, k, WEIGHT] = 1.0
            for axis in range(3):
                out[n, k, TARGET + axis] = scale * positions[axis, np.uint64(firsts[n] + k)]


@compiled
def read_probe(sums: Floats, measures: Indices, places: Floats, widths: Floats, out: Floats) -> None:
    """The probe's mean position and velocity in a segment about each place."""
    for n in range(len(places)):
        measure = np.uint64(measures[n])
        for k in range(places.shape[1]):
            place, width = places[n, k], widths[n]
            start, end = (place - width / 2) * STEPS_PER_SEGMENT, (place + width / 2) * STEPS_PER_SEGMENT
            i = np.uint64(min(start, STEPS - 1.0) if start > 0 else 0.0)
            j = np.uint64(min(end, STEPS - 1.0) if end > 0 else 0.0)
            out[n, k, ONE] = (place > 0.3 * width) & (place < SEGMENTS - 0.3 * width)
            for axis in range(3):
                first = sums[measure, i + np.uint64(1), axis] - sums[measure, i, axis]
                last = sums[measure, j + np.uint64(1), axis] - sums[measure, j, axis]
                whole = sums[measure, j, axis] - sums[measure, i, axis]
                out[n, k, PROBE + axis] = (whole + (end - j) * last - (start - i) * first) / (end - start)
                out[n, k, VELOCITY + axis] = (last - first) / width


@compiled
def fit_pose(segments: Floats, poses: Floats) -> None:
    """The affine map from probe to target, by least squares. Elimination leaves it from column TARGET on."""
    for n in range(len(segments)):
        for row in range(poses.shape[1]):
            a = b = c = d = x = y = z = 0.0
            for k in range(segments.shape[1]):
                w = segments[n, k, WEIGHT] * segments[n, k, ONE] * segments[n, k, row]
                a, b, c = a + w, b + w * segments[n, k, 1], c + w * segments[n, k, 2]
                d, x = d + w * segments[n, k, 3], x + w * segments[n, k, 4]
                y, z = y + w * segments[n, k, 5], z + w * segments[n, k, 6]
            for column, total in enumerate((a, b, c, d, x, y, z)):
                poses[n, row, column] = total
            poses[n, row, row] += 1e-6  # a flat track has no third axis
        for pivot in range(poses.shape[1]):
            scale = 1 / poses[n, pivot, pivot]
            for row in range(poses.shape[1]):
                share = 1 - scale if row == pivot else poses[n, row, pivot] * scale
                if row == pivot:
                    scale = 1.0
                for column in range(7):
                    poses[n, row, column] -= share * poses[n, pivot, column]


@compiled
def apply_pose(poses: Floats, segments: Floats) -> None:
    """Fill in the errors, and turn the velocities to the target's axes."""
    for n in range(len(segments)):
        for k in range(segments.shape[1]):
            x, y, z = segments[n, k, PROBE], segments[n, k, PROBE + 1], segments[n, k, PROBE + 2]
            u, v, w = segments[n, k, VELOCITY], segments[n, k, VELOCITY + 1], segments[n, k, VELOCITY + 2]
            for axis in range(3):
                a, b, c = poses[n, 1, TARGET + axis], poses[n, 2, TARGET + axis], poses[n, 3, TARGET + axis]
                posed = poses[n, 0, TARGET + axis] + a * x + b * y + c * z
                segments[n, k, ERROR + axis] = segments[n, k, TARGET + axis] - posed
                segments[n, k, VELOCITY + axis] = a * u + b * v + c * w


@compiled
def fit_timing(segments: Floats, stiffness: float, places: Floats, bands: Floats) -> None:
    """Slide the segments along the probe to reduce their errors, against a penalty on changes of speed.

    The equations have five diagonals. `bands` is scratch space for their LDL factors.
    """
    count = places.shape[1]
    for n in range(len(places)):
        speed = 1e-9
        for k in range(count):
            pull = square = 0.0
            for axis in range(3):
                square += segments[n, k, VELOCITY + axis] * segments[n, k, VELOCITY + axis]
                pull += segments[n, k, VELOCITY + axis] * segments[n, k, ERROR + axis]
            weight = segments[n, k, WEIGHT] * segments[n, k, ONE]
            bands[0, k], bands[1, k], speed = weight * square, weight * pull, speed + weight * square / count
        # What the rows already eliminated add to this row (d, e, r) and to the next (next_d, next_r).
        d = e = r = next_d = next_r = 0.0
        for k in range(count):
            bend = penalty = 0.0
            if k + 2 < count:
                bend = places[n, k] - 2 * places[n, k + 1] + places[n, k + 2]
                smooth = 1 / (1 + bend * bend / _JUMP**2)
                penalty = stiffness * speed * smooth * smooth
            pivot = d + penalty + bands[0, k] + 0.01 * speed
            near, right = e - 2 * penalty, r + bands[1, k] - penalty * bend
            one, two = near / pivot, penalty / pivot
            bands[0, k], bands[1, k], bands[2, k] = one, two, right / pivot
            d, e = next_d + 4 * penalty - one * near, -2 * penalty - one * penalty
            r = next_r + 2 * penalty * bend - one * right
            next_d, next_r = penalty - two * penalty, -penalty * bend - two * right
        move = later = 0.0
        for back in range(count):
            k = count - 1 - back
            move, later = bands[2, k] - bands[0, k] * move - bands[1, k] * later, move
            taken = min(max(move, -_LONGEST_MOVE), _LONGEST_MOVE)
            places[n, k] += taken
            for axis in range(3):
                segments[n, k, ERROR + axis] -= taken * segments[n, k, VELOCITY + axis]


@compiled
def fit_blur(segments: Floats) -> None:
    """Smooth the target as much as best explains the errors. Overwrites the velocities."""
    last = segments.shape[1] - 1
    for n in range(len(segments)):
        bb = bt = tt = be = te = 1e-9
        for k in range(last + 1):
            weight = segments[n, k, WEIGHT] * segments[n, k, ONE]
            a, b = np.uint64(max(k - 2, 0)), np.uint64(max(k - 1, 0))
            c, d = np.uint64(min(k + 1, last)), np.uint64(min(k + 2, last))
            for axis in range(3):
                column = TARGET + axis
                target, error = segments[n, k, column], segments[n, k, ERROR + axis]
                far = segments[n, a, column] + segments[n, d, column]
                blur = segments[n, b, column] + segments[n, c, column] + far / 2 - 3 * target
                bb, bt = bb + weight * blur * blur, bt + weight * blur * target
                be, te = be + weight * blur * error, te + weight * target * error
                tt, segments[n, k, VELOCITY + axis] = tt + weight * target * target, blur
        shrinking = bt / tt  # which is left out, since the pose takes it up
        amount = min(max((be - shrinking * te) / (bb - shrinking * bt + 1e-9), -_MOST_BLUR), _MOST_BLUR / 3)
        for k in range(last + 1):
            for axis in range(3):
                change = amount * (
                    segments[n, k, VELOCITY + axis] - shrinking * segments[n, k, TARGET + axis]
                )
                segments[n, k, TARGET + axis] -= change
                segments[n, k, ERROR + axis] -= change


@compiled
def reweigh(segments: Floats, typical: Floats) -> None:
    """Give little weight to segments that fit far worse than the rest. `typical` is the mean square."""
    for n in range(len(segments)):
        limit = _OUTLIER * typical[n] + _NO_OUTLIER**2
        for attempt in range(12):
            total = weights = count = 1e-12
            for k in range(segments.shape[1]):
                x, y, z = segments[n, k, ERROR], segments[n, k, ERROR + 1], segments[n, k, ERROR + 2]
                square = x * x + y * y + z * z
                weight = segments[n, k, WEIGHT] = segments[n, k, ONE] / (1 + (square / limit) ** 2)
                total, weights, count = total + weight * square, weights + weight, count + segments[n, k, ONE]
            typical[n] = total / weights
            if weights < _LEAST_WEIGHT * count:
                limit *= 2
            elif attempt == 0:
                limit = _OUTLIER * typical[n] + _NO_OUTLIER**2
            else:
                break
