"""A raw sample as a clean track on an even clock, whatever sensor and frame rate recorded it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from airsig_sdk.arrays import Floats
from airsig_sdk.compiled import compiled
from airsig_sdk.errors import SampleError
from airsig_sdk.matching.points import LIFTED, TIP, apart, tracked_points, without_strays
from airsig_sdk.matching.resampling import MIN_FRAMES, gaussian, resampled
from airsig_sdk.matching.sharing import shared
from airsig_sdk.sample import Kind, Layout, Sample

Rows = NDArray[np.intp]

MAX_FRAMES = 8_000
SLOWEST_STEP_SECONDS = 0.5
LONGEST_GAP_FRAMES = 15
# The pen rests where, over this many frames each way, it covers less than this share of its usual distance.
_REST_FRAMES, _REST_SHARE = 4, 0.12
_USUAL_WRITING_SHARE = 0.85  # of a take's time, or more, in nearly all real takes
# At an ordinary speed, a signature has this many frames for each of its own radii that the tip travels.
_FRAMES_PER_RADIUS = 14.0
_OUTLINE_POINTS = 256


@dataclass(frozen=True)
class Pace:
    rate_hz: float
    smoothing_frames: float


# An arm in the air is about 2.5 times slower than fingers on a pad, so at these rates the two look alike.
PACE = {Kind.AIR: Pace(40.0, 1.0), Kind.PAD: Pace(100.0, 0.8)}
# A duration is measured against that of an ordinary speed. In the air a writer may halve their time within
# one sitting, so this power of the ratio is taken out. Tuned on air-signatures w01-w30.
_AIR_LEVELLING = 0.5
# On a pad slowness gives a forger away, so it is kept, within the range that the thresholds were set on:
# a mouse is far slower than any stylus. Tuned on SVC 2004 U1-U20.
_PAD_SLOWNESS = (0.7, 1.6)


def even_track(sample: Sample, layout: Layout) -> Floats:
    """(CHANNELS, frames): tip, unit pen direction, pressure and pen lifts; zero where `layout` has none."""
    *_, track, kept = _framed(sample, layout)
    return track.take(kept, axis=1) if len(kept) < track.shape[1] else track.copy()


def cleaned_rows(sample: Sample, layout: Layout) -> tuple[Rows, Floats, Floats]:
    """What `even_track` is made of: its rows, their (3, n) tips, and the share of each step that it keeps."""
    rows, points, times, _, kept = _framed(sample, layout)
    return rows, points[TIP], _kept_shares(times, kept)


def check_usable(sample: Sample) -> None:
    """Raise the `SampleError` that matching this sample would."""
    _timed_points(sample, sample.layout)


@shared
def _timed_points(sample: Sample, layout: Layout) -> tuple[Rows, Floats, Floats]:
    """The tracked rows, their points, and their times in frames."""
    pace = PACE[layout.kind]
    rows = sample.seen.nonzero()[0]
    if len(rows) == 0:
        raise SampleError("the sample has no tracked point: every tip position is non-finite (NaN)")
    if layout.clock and sample.t is not None:
        if layout.kind is Kind.AIR:
            rows = rows[without_strays(sample.t[rows])]
        points = tracked_points(sample, layout, rows)
        times = _frame_times(sample.t[rows], pace.rate_hz, points[LIFTED], layout.kind is Kind.PAD)
    else:
        points = tracked_points(sample, layout, rows)
        # Rows are taken as evenly spaced, and the whole as written at an ordinary speed.
        progress = (rows - rows[0]) / max(rows[-1] - rows[0], 1)
        times = progress * _ordinary_frames(points, progress)
    if times[-1] > MAX_FRAMES:
        raise SampleError(
            f"the sample is too long: the limit is {MAX_FRAMES / pace.rate_hz:.0f} s of writing"
        )
    return rows, points, times


@shared
def _framed(sample: Sample, layout: Layout) -> tuple[Rows, Floats, Floats, Floats, Rows]:
    """The timed points at a levelled pace, their even track, and its frames that are no rest.

    Waiting before, after or within a signature says nothing about the signer; a short hesitation does.
    """
    rows, points, times = _timed_points(sample, layout)

    def framed(slowness: float) -> tuple[Floats, Floats, Rows]:
        levelled = times / _haste(slowness, layout)
        track = resampled(points, levelled, gaussian(PACE[layout.kind].smoothing_frames))
        kept = _near_motion(track)
        return levelled, track, kept if len(kept) >= MIN_FRAMES else np.arange(track.shape[1])

    slowness = times[-1] / _ordinary_frames(points, times / times[-1]) if times[-1] > 0 else 1.0
    levelled, track, kept = framed(slowness)
    if (share := len(kept) / track.shape[1]) < _USUAL_WRITING_SHARE:
        # A long wait made the writing seem slow. Taking it as a fifth at least bounds the frames.
        ordinary = _ordinary_frames(track.take(kept, axis=1), np.linspace(0, 1, len(kept)))
        levelled, track, kept = framed(max(share * times[-1] / ordinary, slowness / 5))
    return rows, points, levelled, track, kept


def _haste(slowness: float, layout: Layout) -> float:
    """How much to speed up writing that takes `slowness` times as long as at an ordinary speed."""
    if not layout.clock:
        return slowness
    if layout.kind is Kind.AIR:
        return slowness**_AIR_LEVELLING
    return slowness / min(max(slowness, _PAD_SLOWNESS[0]), _PAD_SLOWNESS[1])


def _frame_times(t: Floats, rate_hz: float, lifted: Floats, has_lifts: bool) -> Floats:
    steps = t[1:] - t[:-1]
    forward = steps[steps > 0]
    if len(forward) == 0:
        return np.arange(len(t), dtype=np.float64)
    usual = np.partition(forward, len(forward) // 2)[len(forward) // 2]
    if usual > SLOWEST_STEP_SECONDS:
        raise SampleError(f"t must be in seconds, but its points are {usual:g} apart: is it in milliseconds?")
    if has_lifts:
        lifted[:-1] = steps > 2.5 * usual
    return _increasing(steps * rate_hz, usual * rate_hz, len(forward) / len(steps))


@compiled
def _increasing(steps: Floats, usual: float, forward_share: float) -> Floats:
    """Long gaps are shortened; repeated and backward times are spread out without shifting the rest."""
    longest = max(float(LONGEST_GAP_FRAMES), 2 * usual)
    least = usual * forward_share * (0.3 if forward_share > 0.9 else 0.9)
    times = np.empty(len(steps) + 1)
    times[0] = clock = 0.0
    for i in range(len(steps)):
        clock += min(steps[i], longest) if steps[i] > -longest else usual
        times[i + 1] = max(clock, times[i] + least)
    return times


@compiled
def _ordinary_frames(points: Floats, progress: Floats) -> float:
    """Measured across the writing plane, between the means of short stretches, so that noise adds little."""
    sums = np.zeros((3, _OUTLINE_POINTS + 1))
    for i in range(len(progress)):
        stretch = int(progress[i] * _OUTLINE_POINTS)
        sums[0, stretch] += points[0, i] - points[0, 0]
        sums[1, stretch] += points[1, i] - points[1, 0]
        sums[2, stretch] += 1
    count = travelled = x = y = sum_x = sum_y = squares = 0.0
    for stretch in range(_OUTLINE_POINTS + 1):
        if sums[2, stretch]:
            next_x, next_y = sums[0, stretch] / sums[2, stretch], sums[1, stretch] / sums[2, stretch]
            travelled += np.sqrt((next_x - x) ** 2 + (next_y - y) ** 2) if count else 0.0
            x, y = next_x, next_y
            count, sum_x, sum_y, squares = count + 1, sum_x + x, sum_y + y, squares + x * x + y * y
    variance = max(squares / count - (sum_x / count) ** 2 - (sum_y / count) ** 2, 0.0)
    return _FRAMES_PER_RADIUS * (1 + travelled / (np.sqrt(variance) + 1e-30))


@compiled
def _kept_shares(times: Floats, kept: Rows) -> Floats:
    """Of each step between `times`, where a frame lasts until the next."""
    shares, passed, before = np.empty(len(times) - 1), 0, 0.0
    for i in range(1, len(times)):
        while passed < len(kept) and kept[passed] + 1 <= times[i]:
            passed += 1
        so_far = passed + (max(times[i] - kept[passed], 0.0) if passed < len(kept) else 0.0)
        shares[i - 1], before = (so_far - before) / (times[i] - times[i - 1] + 1e-300), so_far
    return shares


@compiled
def _near_motion(track: Floats) -> NDArray[np.int64]:
    frames = track.shape[1]
    moved, squares = np.empty(frames), 0.0
    for i in range(frames):
        moved[i] = apart(track, max(i - _REST_FRAMES, 0), min(i + _REST_FRAMES, frames - 1))
        squares += moved[i] ** 2
    least = _REST_SHARE * np.sqrt(squares / frames)
    kept, count, end = np.empty(frames, np.int64), 0, 0
    for i in range(frames):
        if moved[i] > least:
            start, end = max(i - _REST_FRAMES, end), min(i + _REST_FRAMES + 1, frames)
            for frame in range(start, end):
                kept[count], count = frame, count + 1
    return kept[:count]
