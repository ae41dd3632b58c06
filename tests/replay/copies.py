"""The ways in which a recording is disguised before it is sent again.

A disguise takes a sample and a random generator.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from airsig_sdk import Sample
from airsig_sdk.arrays import interpolate
from airsig_sdk.matching.alignment import align

CHANNELS = ("tip", "tail", "t", "pressure")


def changed(sample, **channels):
    return Sample(**{name: getattr(sample, name) for name in CHANNELS} | channels, kind=sample.kind)


def each_channel(sample, change):
    arrays = {name: getattr(sample, name) for name in CHANNELS}
    return changed(sample, **{name: change(array) for name, array in arrays.items() if array is not None})


def at_rows(sample, places):
    rows = np.arange(len(sample))
    return each_channel(sample, lambda a: np.apply_along_axis(lambda v: np.interp(places, rows, v), 0, a))


def moved(sample, rng):
    """Shifted, scaled, and turned by up to 25 degrees."""
    axes = sample.tip.shape[1]
    axis = rng.normal(size=3) if axes == 3 else np.array([0.0, 0.0, 1.0])
    cross = np.cross(np.eye(3), axis / np.linalg.norm(axis))
    angle = np.radians(rng.uniform(-25, 25))
    pose = rng.uniform(0.6, 1.6) * (np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross)
    shift = rng.normal(size=3) * [1, 1, axes == 3]
    tail = None if sample.tail is None else sample.tail @ pose + shift
    return changed(sample, tip=sample.tip @ pose[:axes, :axes] + shift[:axes], tail=tail)


def resampled(sample, rng):
    clock = np.maximum.accumulate(sample.t)
    t = np.arange(clock[0], clock[-1], 1 / rng.choice([30, 50, 60, 100, 200]))
    return changed(at_rows(sample, np.interp(t, clock, np.arange(len(sample)))), t=t)


def fixed_length(sample, rng):
    """Evenly by row, under a new and even clock."""
    count = rng.choice([128, 256, 512])
    t = np.linspace(0, np.ptp(sample.t), count)
    return changed(at_rows(sample, np.linspace(0, len(sample) - 1, count)), t=t)


def paced(sample, rng):
    return changed(sample, t=sample.t * rng.uniform(0.7, 1.4) + 100)


def trimmed(sample, rng):
    first, last = (rng.uniform(0, 0.15, 2) * len(sample)).astype(int)
    return each_channel(sample, lambda array: array[first : len(sample) - last])


def noised(sample, rng):
    """By 2 mm in the air, and on a pad by 2% of the radius, on each axis."""
    level = 0.002 if sample.kind == "air" else 0.02 * _radius(sample)
    return changed(sample, tip=sample.tip + rng.normal(0, level, sample.tip.shape))


def thinned(sample, rng):
    keep = rng.random(len(sample)) > rng.uniform(0.05, 0.3)
    return each_channel(sample, lambda array: array[keep])


def other_tail(sample, rng):
    if sample.tail is None:
        return sample
    return changed(sample, tail=sample.tail + rng.normal(0, 0.2, 3) * np.nanstd(sample.tail))


def other_depth(sample, rng):
    """A wave of up to the real depth's size, or none, in its place. A matcher hardly looks at depth."""
    if sample.tip.shape[1] == 2:
        return sample
    depth, wave = sample.tip[:, 2], np.sin(np.linspace(0, rng.uniform(5, 25), len(sample)))
    shift = np.outer(
        np.nanmean(depth) + rng.choice([0, 0.5, 1.4]) * np.nanstd(depth) * wave - depth, [0, 0, 1]
    )
    return changed(sample, tip=sample.tip + shift, tail=None if sample.tail is None else sample.tail + shift)


def _radius(sample):
    return np.sqrt(np.nanvar(sample.tip, axis=0).sum())


def _stretch(sample, rng):
    """Of 5 to 15% of the rows, anywhere."""
    length = int(rng.uniform(0.05, 0.15) * len(sample))
    first = rng.integers(1, len(sample) - length)
    return np.arange(first, first + length)


def strayed(sample, rng):
    """One more row, seconds early and far off."""
    longer = at_rows(sample, np.arange(-1, len(sample)))
    first = np.arange(len(longer)) == 0
    off = rng.normal(0, 4 * _radius(sample), sample.tip.shape[1])
    return changed(longer, tip=longer.tip + np.outer(first, off), t=longer.t - first * rng.uniform(1, 10))


def glitched(sample, rng):
    """Three single points thrown far off."""
    tip = sample.tip.copy()
    tip[rng.integers(2, len(tip) - 2, 3)] += rng.normal(0, 8 * _radius(sample), (3, tip.shape[1]))
    return changed(sample, tip=tip)


def rested(sample, rng):
    """Up to 3 s of still pen before, after, and somewhere within."""
    steps = np.diff(sample.t)
    usual, counts = np.median(steps[steps > 0]), np.ones(len(sample), int)
    counts[[0, rng.integers(len(sample)), -1]] += (rng.uniform(0, 3, 3) / usual).astype(int)
    rows = np.arange(len(sample)).repeat(counts)
    longer = each_channel(sample, lambda array: array[rows])
    return changed(longer, t=longer.t + usual * (np.arange(len(rows)) - rows))


def paused(sample, rng):
    later = np.arange(len(sample)) >= rng.integers(1, len(sample))
    return changed(sample, t=sample.t + later * rng.uniform(0.5, 10))


def lost(sample, rng):
    tip = sample.tip.copy()
    tip[_stretch(sample, rng)] = np.nan
    return changed(sample, tip=tip)


def spliced(sample, rng):
    """A stretch cut out, and the clock closed up behind it."""
    cut = _stretch(sample, rng)
    closed = sample.t - (np.arange(len(sample)) > cut[0]) * (sample.t[cut[-1] + 1] - sample.t[cut[0]])
    return each_channel(changed(sample, t=closed), lambda array: np.delete(array, cut, axis=0))


def bent(sample, rng):
    """A stretch pushed aside by about a radius."""
    tip, rows = sample.tip.copy(), _stretch(sample, rng)
    tip[rows] += np.outer(np.hanning(len(rows)), rng.normal(0, 0.6 * _radius(sample), tip.shape[1]))
    return changed(sample, tip=tip)


def smoothed(sample, rng):
    """By a moving average of up to 9 points."""
    width = rng.choice([5, 7, 9])
    return each_channel(sample, lambda array: sliding_window_view(array, width, axis=0).mean(axis=-1))


def warped(sample, rng):
    """Up to 20% faster in one part, and as much slower in another."""
    turn = np.ptp(sample.t) / (2 * np.pi)
    return changed(sample, t=sample.t + 0.2 * turn * np.sin(sample.t / turn + rng.uniform(0, 2 * np.pi)))


def mixed(sample, rng):
    """Each disguise with a chance of 0.6, in any order, and with one kind of resampling at most."""
    steps = [trimmed, noised, thinned, paced, other_tail, rng.choice([resampled, fixed_length])]
    for step in [*rng.permutation(steps), moved]:
        if rng.random() < 0.6:
            sample = step(sample, rng)
    return sample


def damaged_and_mixed(sample, rng):
    return rng.choice(DAMAGES)(mixed(sample, rng), rng)


def mean_by_row(first, second):
    """Two takes averaged, each row with the one that lies as far through the other."""
    return _mean(first, second, np.linspace(0, len(second) - 1, len(first)))


def mean_aligned(first, second):
    """Two takes averaged along the path of dynamic time warping."""
    shapes = [(take.tip - np.nanmean(take.tip, axis=0)) / _radius(take) for take in (first, second)]
    own, other = align(*(np.nan_to_num(shape.T).astype(np.float32, order="C") for shape in shapes))[0].T
    return _mean(first, second, np.bincount(own, other) / np.bincount(own))


def _mean(first, second, places):
    other, held = at_rows(second, places), [name for name in CHANNELS if getattr(first, name) is not None]
    return changed(first, **{name: (getattr(first, name) + getattr(other, name)) / 2 for name in held})


def before_one_camera(takes, rng):
    """In-air takes as one camera would give them: flat, at 15 to 30 Hz, with 1 to 3 mm of noise."""
    rate, noise, flat = rng.uniform(15, 30), rng.uniform(0.001, 0.003), []
    for take in takes:
        seen = take.t[take.seen]
        t = np.arange(seen[0], seen[-1], 1 / rate)
        tip = interpolate(t, seen, take.tip[take.seen, :2])
        flat.append(Sample(tip + rng.normal(0, noise, tip.shape), t=t, kind="air"))
    return flat


DISGUISES = (moved, resampled, fixed_length, paced, trimmed, noised, thinned, other_tail)
DISCARDED = (strayed, glitched, rested, paused)
DAMAGES = (*DISCARDED, lost, spliced, bent, smoothed, warped)
