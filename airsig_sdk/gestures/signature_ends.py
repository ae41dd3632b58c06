"""Where the signature lies in a path from `PointBuffer.path`. Positions in a path are its frames.

Every constant was tuned on air-signatures w01-w30, set into simulated hands-free streams.
"""

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.gestures.point_buffer import PATH_HZ

REST_S = 1.4
# A rest is this long, within this share of the writing's size, but between these distances in metres.
# The less steady the hand, the longer it must rest.
_RESTS = ((REST_S, 0.015, 0.003, 0.006), (1.8, 0.035, 0.0055, 0.012), (2.8, 0.08, 0.01, 0.03))
_SMALLEST_M = 0.04  # smaller writing has likely only begun, and gets the longest rest
_PAUSE_FRAMES = 12
# A pause is within a share of the usual motion, or a few of the hand's tremors, but between these distances.
_PAUSE_SHARE, _PAUSE_TREMORS, _PAUSE_M = 0.09, 1.7, (0.0015, 0.006)
_LONG_PAUSE_FRAMES = 40
_PARTING_FRAMES = 35  # a rest that parts a take from the next start command
_FIDGET_M = 0.008
_MOVE_DIRECTNESS = 0.6  # half a circle has 0.64
_LONGEST_MOVE_FRAMES = 3 * PATH_HZ
# A detector may decide this long before the command ends.
_EARLY_FRAMES = 25
_LEAD_IN_FRAMES, _LEAD_OUT_FRAMES = 10, 20  # signatures begin and end slowly
_SETTLED_M = 0.002
# A stroke is no part of the writing if it reaches this many of the writing's sizes beyond it:
# to the left, below and in front, then to the right, above and behind.
_REACH = np.array([[0.6, 0.14, 0.15], [0.7, 0.45, 0.15]])
_REACH_M = 0.04


def size(path: Floats) -> float:
    return float(np.linalg.norm(np.ptp(path, axis=0))) if len(path) else 0.0


def length(path: Floats) -> float:
    """In steps of a tenth of a second, so that tremor adds little."""
    return float(np.linalg.norm(np.diff(np.vstack([path[::5], path[-1:]]), axis=0), axis=1).sum())


def resting_since(path: Floats, writing_size: float) -> int | None:
    """Where the pen came to rest, if it has now rested for longer than a pause in a signature lasts."""
    for seconds, share, least, most in _RESTS[-1:] if writing_size < _SMALLEST_M else _RESTS:
        frames = round(seconds * PATH_HZ)
        if len(path) >= frames and size(path[-frames:]) < min(max(share * writing_size, least), most):
            return len(path) - frames
    return None


def pauses(path: Floats) -> bool:
    return size(path[-_PAUSE_FRAMES:]) < _PAUSE_M[1]


def runs_on(path: Floats, armed: int) -> bool:
    """Whether the pen went on writing at `armed`, with no pause to part a command from what follows."""
    return any(
        start == 0 <= armed and not _is_move_by(path[armed:end], _EARLY_FRAMES)
        for start, end in _motions(path, armed)
    )


def is_writing(path: Floats) -> bool:
    return len(path) > _PAUSE_FRAMES and not pauses(path) and not _is_move(path)


def writing_start(path: Floats, armed: int) -> int | None:
    """Where the motion begins that is neither the command's end nor a move into position, if any is.

    `armed` is -1 where the path holds nothing of a command.
    """
    motions = _motions(path, armed)
    moves = 0
    for number, (start, end) in enumerate(motions):
        if start <= armed:
            if _is_move_by(path[armed:end], _EARLY_FRAMES):
                continue
            return start if start else _slowest_after_move(path, armed)
        if size(path[start:end]) < _FIDGET_M:
            continue
        if not _is_move(path[start:end]):
            return start
        # Before a short pause, a second stroke or one with a corner is more often a first letter than a move.
        later = motions[number + 1 :]
        strokes = [path[a:b] for a, b in later if size(path[a:b]) >= _FIDGET_M]
        writing_follows = len(strokes) > 1 or not all(map(_is_move, strokes))
        doubtful = moves or _has_corner(path[start:end])
        if doubtful and writing_follows and later[0][0] - end < _LONG_PAUSE_FRAMES:
            return start
        moves += 1
    return None


def signature_span(path: Floats, armed: int, rest: int) -> tuple[int, int] | None:
    """The first and last frame of the signature, where the pen does no more from `rest` on."""
    start = writing_start(path, armed)
    if start is None:
        return None
    resting = path[min(rest, len(path) - 1) :]
    away = np.linalg.norm(path[start:rest] - resting[0], axis=1) > max(size(resting), _SETTLED_M)
    if not away.any():
        return None
    end = start + int(np.flatnonzero(away)[-1]) + 1
    leaving, arriving = _leaving(path[start:end]), _leaving(path[start:end][::-1])
    first = start + arriving if arriving else max(start - _LEAD_IN_FRAMES, 0)
    last = end - leaving if leaving else min(end + _LEAD_OUT_FRAMES, len(path) - 1)
    return (first, last) if first < last else None


def command_apart(path: Floats, begun: int, ended: int) -> tuple[slice, slice] | None:
    """The rest that ends the earlier writing and the command after it, if that has a rest on both sides.

    The command is under way at `begun`, and is not over before `ended`.
    """
    motions = [(start, end) for start, end in _motions(path, -1) if size(path[start:end]) >= _FIDGET_M]
    earlier = [motion for motion in motions if motion[1] <= begun]
    end = next((end for _, end in motions if end > max(begun, ended)), len(path))
    if not earlier or end == len(path):
        return None
    start = motions[len(earlier)][0]
    rest = slice(earlier[-1][1], start)
    if rest.stop - rest.start < _PARTING_FRAMES:
        return None
    if len(earlier) > 1 and _is_move(path[slice(*earlier[-1])]):  # to where the command begins
        before_move = slice(earlier[-2][1], earlier[-1][0])
        if before_move.stop - before_move.start >= _PARTING_FRAMES:
            rest = before_move
    return rest, slice(start, end)


def _motions(path: Floats, armed: int) -> list[tuple[int, int]]:
    """The stretches of motion between pauses that end after `armed`, each from its start to past its end."""
    if len(path) <= _PAUSE_FRAMES:
        return [(0, len(path))]
    windows = np.array([path[lag : len(path) - _PAUSE_FRAMES + lag + 1] for lag in range(_PAUSE_FRAMES)])
    spread = np.linalg.norm(np.ptp(windows, axis=0), axis=1)
    measured = np.sort(spread[spread > 1e-9])  # a lost pen says nothing about the hand's tremor
    tremor, usual = measured[[len(measured) // 10, 3 * len(measured) // 4]] if len(measured) else (0.0, 0.0)
    limit = np.clip(max(_PAUSE_SHARE * usual, _PAUSE_TREMORS * tremor), *_PAUSE_M)
    moving = np.convolve(spread < limit, np.ones(_PAUSE_FRAMES)) == 0
    edges = np.flatnonzero(np.diff(moving, prepend=False, append=False)).tolist()
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if end > armed]


def _is_move(stroke: Floats) -> bool:
    """One straight or curved reach, as against writing, which turns back on itself."""
    if size(stroke) < _FIDGET_M:
        return True
    direct = np.linalg.norm(stroke[-1] - stroke[0]) > _MOVE_DIRECTNESS * length(stroke)
    return bool(direct and len(stroke) < _LONGEST_MOVE_FRAMES)


def _has_corner(stroke: Floats) -> bool:
    """A reach has one peak of speed, whereas the hand slows down for a corner."""
    ways = np.linalg.norm(stroke - stroke[0], axis=1) + np.linalg.norm(stroke - stroke[-1], axis=1)
    speed, corner = _speed(stroke), int(ways.argmax())
    peak = min(speed[: corner + 1].max(), speed[corner:].max())
    return bool(ways[0] < 0.85 * ways[corner] and speed[corner] < 0.75 * peak)


def _is_move_by(stroke: Floats, frame: int) -> bool:
    return any(_is_move(stroke[start:]) for start in range(0, frame + 1, 5))


def _speed(path: Floats) -> Floats:
    return np.linalg.norm(np.gradient(path, axis=0), axis=1)


def _slowest_after_move(path: Floats, armed: int) -> int:
    """The best guess for a signer who never paused between the command and the signature."""
    stroke = path[armed : armed + _LONGEST_MOVE_FRAMES]
    end = next(
        (end for end in range(_EARLY_FRAMES, len(stroke), 5) if not _is_move_by(stroke[:end], _EARLY_FRAMES)),
        len(stroke),
    )
    speed = np.convolve(_speed(stroke[:end]), np.ones(_PAUSE_FRAMES), "valid")
    return armed + int(speed.argmin()) + _PAUSE_FRAMES // 2


def _leaving(path: Floats) -> int:
    """How many frames a last stroke takes that carries the hand well away from the writing, else 0."""
    if len(path) < PATH_HZ:
        return 0
    speed = _speed(path)
    away = np.linalg.norm(path - path[-1], axis=1)
    dips = np.flatnonzero((speed[1:-1] <= speed[:-2]) & (speed[1:-1] <= speed[2:])) + 1
    for dip in dips[::-1].tolist():
        if dip < PATH_HZ // 2 or not _is_move(path[dip:]):
            break
        if away[dip] < _REACH_M or speed[dip] > 0.4 * speed[dip:].max():
            continue
        writing = path[:dip]
        beyond = np.array([writing.min(axis=0) - path[-1], path[-1] - writing.max(axis=0)])
        return len(path) - dip if (beyond > np.maximum(_REACH * size(writing), _REACH_M)).any() else 0
    return 0
