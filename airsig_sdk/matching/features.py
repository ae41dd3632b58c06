"""What the network sees of each moment. Training and inference both come through here."""

import math

import numpy as np
from numpy.typing import NDArray

from airsig_sdk.arrays import Floats
from airsig_sdk.compiled import compiled, inner
from airsig_sdk.preprocessing import Preprocessed
from airsig_sdk.preprocessing.cleaning import DIRECTION, LIFTED, PRESSURE, TIP

TIP_FEATURES, TAIL_FEATURES = 21, 7
PACE = TIP_FEATURES + TAIL_FEATURES  # the last row
FEATURES = PACE + 1
# The rows that suit alignment as they are, with weights tuned on SVC 2004 U1-U20 and air-signatures w01-w30.
PLAIN_WEIGHTS = {
    **{0: 0.28, 1: 0.28, 2: 0.08},  # position
    **{3: 0.28, 4: 0.28, 5: 0.06, 6: 0.24, 7: 0.24},  # velocity and heading
    **{8: 0.2, 9: 0.2, 10: 0.16, 11: 0.16},  # acceleration and jerk
    **{12: 0.2, 13: 0.12, 14: 0.12},  # speed, and acceleration along and across the stroke
    **{15: 0.16, 16: 0.2},  # pressure
    **{21: 0.13, 22: 0.13, 24: 0.11, 25: 0.11},  # the pen's sway and swing
    PACE: 1.0,
}
_TINY = 1e-12


def features(take: Preprocessed) -> NDArray[np.float32]:
    """(FEATURES, frames), free of the signature's place, size, unit and pose."""
    track, layout = take.track, take.layout
    out = np.zeros((FEATURES, track.shape[1]), np.float32)
    tip = track[TIP] - track[TIP].sum(axis=1, keepdims=True) / track.shape[1]
    turn, upright = _facing_forward(tip)
    tip = upright @ tip
    velocity, acceleration, jerk = np.empty((3, *tip.shape))
    _derive(tip, velocity)
    _derive(velocity, acceleration)
    _derive(acceleration, jerk)
    _describe_tip(tip, velocity, acceleration, jerk, out)
    if layout.pressure:
        _describe_variation(track[PRESSURE : PRESSURE + 1].copy(), 0.0, 0.0, out[15:18])
    if layout.tail:  # only how the pen moves: the angle at which it is held changes from day to day
        _describe_variation(turn @ track[DIRECTION], 0.01, 0.001, out[TIP_FEATURES:PACE])
    out[18] = track[LIFTED]
    out[19] = not layout.modality.contact
    out[20] = layout.clock
    out[PACE] = layout.modality.pace.weight * np.log(take.slowness)
    return out


def _facing_forward(tip: Floats) -> tuple[Floats, Floats]:
    """The turn that brings the writing plane to face the viewer and levels the line of writing.

    The second matrix also takes out the slant, and scales the signature to a radius of 1.
    """
    steps, softened = np.empty((2, *tip.shape))
    _steps(tip, steps, softened)
    shape, strokes, softened_strokes = (np.dot(rows, rows.T) for rows in (tip, steps, softened))
    shape_size, strokes_size = _trace(shape), _trace(strokes)
    # A ridge fit of depth on x and y: unlike an eigenvector it cannot flip between two takes.
    (xx, xy, xz), (_, yy, yz), _ = (shape / shape_size + softened_strokes / _trace(softened_strokes)).tolist()
    xx, yy = xx + 0.04, yy + 0.04
    along_x, along_y = (yy * xz - xy * yz) / (xx * yy - xy * xy), (xx * yz - xy * xz) / (xx * yy - xy * xy)
    turn = _turn(1, 2, math.atan(along_y / math.hypot(1, along_x))).dot(_turn(0, 2, math.atan(along_x)))
    (xx, xy, _), (_, yy, _), _ = turn.dot(shape).dot(turn.T).tolist()
    turn = _turn(0, 1, math.atan2(2 * xy, max(xx - yy, 0.0) + 0.15 * shape_size) / 2).dot(turn)
    (_, xy, _), (_, yy, _), _ = turn.dot(strokes).dot(turn.T).tolist()
    upright = turn.copy()
    upright[0] -= xy / (yy + 0.02 * strokes_size) * turn[1]
    squares = max(np.vdot(upright[:2].dot(shape), upright[:2]), 0.0)
    return turn, upright / (math.sqrt(squares / tip.shape[1]) + _TINY)


def _turn(a: int, b: int, angle: float) -> Floats:
    """The rotation after which what lay at `angle` from axis a towards b lies along a."""
    turn = np.zeros((3, 3))
    turn[3 - a - b, 3 - a - b] = 1
    turn[a, a] = turn[b, b] = math.cos(angle)
    turn[a, b], turn[b, a] = math.sin(angle), -math.sin(angle)
    return turn


def _trace(moments: Floats) -> float:
    return moments.item(0) + moments.item(4) + moments.item(8) + 1e-300


@compiled
def _steps(tip: Floats, steps: Floats, softened: Floats) -> None:
    """The tip's velocity, and the same at the square root of its length."""
    for i in range(tip.shape[1]):
        x, y, z = _slope(tip, 0, i), _slope(tip, 1, i), _slope(tip, 2, i)
        scale = _softening(x * x + y * y + z * z)
        steps[0, i], steps[1, i], steps[2, i] = x, y, z
        softened[0, i], softened[1, i], softened[2, i] = x * scale, y * scale, z * scale


@compiled
def _derive(rows: Floats, out: Floats) -> None:
    """The slope of x, y and z, scaled to a root mean square of 1 in x and y."""
    squares = 0.0
    for i in range(rows.shape[1]):
        x, y = _slope(rows, 0, i), _slope(rows, 1, i)
        out[0, i], out[1, i], out[2, i], squares = x, y, _slope(rows, 2, i), squares + x * x + y * y
    size = np.sqrt(squares / rows.shape[1]) + _TINY
    for i in range(rows.shape[1]):
        out[0, i], out[1, i], out[2, i] = out[0, i] / size, out[1, i] / size, out[2, i] / size


@compiled
def _describe_tip(
    tip: Floats, velocity: Floats, acceleration: Floats, jerk: Floats, out: NDArray[np.float32]
) -> None:
    for i in range(tip.shape[1]):
        vx, vy, ax, ay = velocity[0, i], velocity[1, i], acceleration[0, i], acceleration[1, i]
        jx, jy = jerk[0, i], jerk[1, i]
        speed = np.sqrt(vx * vx + vy * vy)
        push, jolt = _softening(ax * ax + ay * ay), _softening(jx * jx + jy * jy)
        heading_x, heading_y = vx / (speed + 0.1), vy / (speed + 0.1)
        out[0, i], out[1, i], out[2, i] = tip[0, i], tip[1, i], tip[2, i]
        out[3, i], out[4, i], out[5, i] = vx, vy, velocity[2, i]
        out[6, i], out[7, i] = heading_x, heading_y
        out[8, i], out[9, i], out[10, i], out[11, i] = ax * push, ay * push, jx * jolt, jy * jolt
        out[12, i] = 2 * speed - 1.6
        out[13, i] = heading_x * ax + heading_y * ay
        out[14, i] = heading_x * ay - heading_y * ax


@compiled
def _describe_variation(rows: Floats, floor: float, slope_floor: float, out: NDArray[np.float32]) -> None:
    """`rows` less their means, then their slopes, then a row of ones. The floors keep noise small."""
    count, frames = rows.shape
    squares = slope_squares = 0.0
    for row in range(count):
        total = 0.0
        for i in range(frames):
            total += rows[row, i]
        for i in range(frames):
            slope_squares += _slope(rows, row, i) * _slope(rows, row, i)
        for i in range(frames):
            rows[row, i] -= total / frames
            squares += rows[row, i] * rows[row, i]
    size = np.sqrt(squares / frames) + _TINY + floor
    slope_size = np.sqrt(slope_squares / frames) + _TINY + slope_floor
    for i in range(frames):
        square = 0.0
        for row in range(count):
            square += _slope(rows, row, i) * _slope(rows, row, i)
        scale = _softening(square / (slope_size * slope_size)) / slope_size
        for row in range(count):
            out[row, i], out[count + row, i] = rows[row, i] / size, _slope(rows, row, i) * scale
        out[2 * count, i] = 1.0


@inner
def _slope(rows: Floats, row: int, i: int) -> float:
    """A central difference. The first and last frames take their neighbour's."""
    middle = i + (i == 0) - (i == rows.shape[1] - 1)
    return (rows[row, middle + 1] - rows[row, middle - 1]) / 2


@inner
def _softening(square: float) -> float:
    """Scales a vector to the root of its length, so that one violent moment does not drown the rest."""
    return 1 / np.sqrt(np.sqrt(square + 1e-300))
