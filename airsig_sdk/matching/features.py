"""What the network sees of each moment. Training and inference both come through here."""

import numpy as np
from numpy.typing import NDArray

from airsig_sdk.arrays import Floats
from airsig_sdk.compiled import compiled, inner
from airsig_sdk.preprocessing import Preprocessed
from airsig_sdk.preprocessing.cleaning import LIFTED, PRESSURE

TIP_FEATURES, TAIL_FEATURES = 21, 7
# The rows that suit alignment as they are, with weights tuned on SVC 2004 U1-U20 and air-signatures w01-w30.
PLAIN_WEIGHTS = {
    **{0: 0.28, 1: 0.28, 2: 0.08},  # position
    **{3: 0.28, 4: 0.28, 5: 0.06, 6: 0.24, 7: 0.24},  # velocity and heading
    **{8: 0.2, 9: 0.2, 10: 0.16, 11: 0.16},  # acceleration and jerk
    **{12: 0.2, 13: 0.12, 14: 0.12},  # speed, and acceleration along and across the stroke
    **{15: 0.16, 16: 0.2},  # pressure
    **{21: 0.1, 22: 0.1, 24: 0.1, 25: 0.1},  # the pen's sway and swing
}
_TINY = 1e-12


def features(take: Preprocessed) -> NDArray[np.float32]:
    """(TIP_FEATURES + TAIL_FEATURES, frames), free of the signature's place, size, unit and pose."""
    track, layout = take.track.copy(), take.layout
    out = np.zeros((TIP_FEATURES + TAIL_FEATURES, track.shape[1]), np.float32)
    _describe(track, layout.pressure, layout.tail, out)
    out[18] = track[LIFTED]
    out[19] = not layout.modality.contact
    out[20] = layout.clock
    return out


@compiled
def _describe(track: Floats, pressure: bool, tail: bool, out: NDArray[np.float32]) -> None:
    _face_forward(track)
    _describe_tip(track, out)
    if pressure:
        _describe_pressure(track[PRESSURE : PRESSURE + 1], out[15:18])
    if tail:
        _describe_direction(track[3:6], out[TIP_FEATURES:])


@inner
def _face_forward(track: Floats) -> None:
    """Turn the writing plane to the viewer, level the line of writing and take out the slant."""
    _centre(track[:3])
    shape, strokes = _moments(track), _moments(_compressed(_slope(track[:3])))
    for a in range(3):
        for b in range(3):
            shape[a, b] += strokes[a, b]
    # A ridge fit of depth on x and y: unlike an eigenvector it cannot flip between two takes.
    xx, xy, yy = shape[0, 0] + 0.04, shape[0, 1], shape[1, 1] + 0.04
    determinant = xx * yy - xy * xy
    along_x = (yy * shape[0, 2] - xy * shape[1, 2]) / determinant
    along_y = (xx * shape[1, 2] - xy * shape[0, 2]) / determinant
    _turn(track, 0, 2, np.arctan(along_x))
    _turn(track, 1, 2, np.arctan(along_y / np.sqrt(1 + along_x * along_x)))
    shape = _moments(track)
    _turn(track, 0, 1, np.arctan2(2 * shape[0, 1], max(shape[0, 0] - shape[1, 1], 0.0) + 0.15) / 2)
    strokes = _moments(_slope(track[:3]))
    slant = strokes[0, 1] / (strokes[1, 1] + 0.02)
    for i in range(track.shape[1]):
        track[0, i] -= slant * track[1, i]
    _divide(track[:3], _rms(track[:2]))


@inner
def _describe_tip(track: Floats, out: NDArray[np.float32]) -> None:
    velocity = _slope(track[:3])
    _divide(velocity, _rms(velocity[:2]))
    acceleration = _slope(velocity[:2])
    _divide(acceleration, _rms(acceleration))
    jerk = _slope(acceleration)
    _divide(jerk, _rms(jerk))
    push, jolt = _compressed(acceleration), _compressed(jerk)
    for i in range(track.shape[1]):
        vx, vy, ax, ay = velocity[0, i], velocity[1, i], acceleration[0, i], acceleration[1, i]
        speed = np.sqrt(vx * vx + vy * vy)
        heading_x, heading_y = vx / (speed + 0.1), vy / (speed + 0.1)
        out[0, i], out[1, i], out[2, i] = track[0, i], track[1, i], track[2, i]
        out[3, i], out[4, i], out[5, i] = vx, vy, velocity[2, i]
        out[6, i], out[7, i] = heading_x, heading_y
        out[8, i], out[9, i], out[10, i], out[11, i] = push[0, i], push[1, i], jolt[0, i], jolt[1, i]
        out[12, i] = 2 * speed - 1.6
        out[13, i] = heading_x * ax + heading_y * ay
        out[14, i] = heading_x * ay - heading_y * ax


@inner
def _describe_pressure(level: Floats, out: NDArray[np.float32]) -> None:
    _centre(level)
    _divide(level, _rms(level))
    change = _slope(level)
    _divide(change, _rms(change))
    change = _compressed(change)
    for i in range(level.shape[1]):
        out[0, i], out[1, i], out[2, i] = level[0, i], change[0, i], 1.0


@inner
def _describe_direction(sway: Floats, out: NDArray[np.float32]) -> None:
    """Only how the pen moves: the angle at which it is held changes from day to day."""
    _centre(sway)
    swing = _slope(sway)
    _divide(sway, _rms(sway) + 0.01)
    _divide(swing, _rms(swing) + 0.001)
    swing = _compressed(swing)
    for axis in range(3):
        for i in range(sway.shape[1]):
            out[axis, i], out[3 + axis, i], out[6, i] = sway[axis, i], swing[axis, i], 1.0


@inner
def _turn(track: Floats, a: int, b: int, angle: float) -> None:
    """Turn tip and direction alike, so that what lay at `angle` from axis a towards b lies along a."""
    cos, sin = np.cos(angle), np.sin(angle)
    for first in range(0, 6, 3):
        for i in range(track.shape[1]):
            u, v = track[first + a, i], track[first + b, i]
            track[first + a, i], track[first + b, i] = cos * u + sin * v, cos * v - sin * u


@inner
def _moments(rows: Floats) -> Floats:
    """Second moments of the first three rows, scaled to a trace of one."""
    moments = np.empty((3, 3))
    for a in range(3):
        for b in range(3):
            moments[a, b] = _dot(rows, a, b)
    _divide(moments, moments[0, 0] + moments[1, 1] + moments[2, 2] + 1e-300)
    return moments


@inner
def _dot(rows: Floats, a: int, b: int) -> float:
    total = 0.0
    for i in range(rows.shape[1]):
        total += rows[a, i] * rows[b, i]
    return total


@inner
def _rms(rows: Floats) -> float:
    total = 0.0
    for row in range(len(rows)):
        total += _dot(rows, row, row)
    return np.sqrt(total / rows.shape[1]) + _TINY


@inner
def _centre(rows: Floats) -> None:
    for row in range(len(rows)):
        total = 0.0
        for i in range(rows.shape[1]):
            total += rows[row, i]
        mean = total / rows.shape[1]
        for i in range(rows.shape[1]):
            rows[row, i] -= mean


@inner
def _divide(rows: Floats, divisor: float) -> None:
    for row in range(len(rows)):
        for i in range(rows.shape[1]):
            rows[row, i] /= divisor


@inner
def _slope(rows: Floats) -> Floats:
    slope = np.empty(rows.shape)
    for row in range(len(rows)):
        for i in range(rows.shape[1] - 2):
            slope[row, i + 1] = (rows[row, i + 2] - rows[row, i]) / 2
        slope[row, 0], slope[row, -1] = slope[row, 1], slope[row, -2]
    return slope


@inner
def _compressed(vectors: Floats) -> Floats:
    """Each column at the square root of its length, so that one violent moment does not drown the rest."""
    out = np.empty(vectors.shape)
    for i in range(vectors.shape[1]):
        square = 1e-300
        for row in range(len(vectors)):
            square += vectors[row, i] * vectors[row, i]
        scale = 1 / np.sqrt(np.sqrt(square))
        for row in range(len(vectors)):
            out[row, i] = vectors[row, i] * scale
    return out
