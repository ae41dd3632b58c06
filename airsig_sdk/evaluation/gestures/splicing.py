"""Put a cut-out gesture back into real motion, with no seam that a detector could learn instead."""

from collections.abc import Sequence

import numpy as np

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import UsageError
from airsig_sdk.evaluation.gestures.streams import Mark, Stream
from airsig_sdk.gestures.motion import HAND, INDEX_TIP, PALM, Clip

LEAD, TRAIL = (3.0, 8.0), 3.0  # seconds of background before and after the gesture
TURN = 0.4  # seconds in which the background takes on the clip's velocity
RESHAPE = 1.5  # seconds in which its hand takes on the clip's pose
PARENTS = [PALM if name == "palm" or name.endswith("_a") else joint - 1 for joint, name in enumerate(HAND)]


def splice_all(
    clips: Sequence[Clip], backgrounds: Sequence[Stream], rng: np.random.Generator
) -> list[Stream]:
    """Splice each clip into a random background. Longer backgrounds are chosen more often."""
    usable = [stream for stream in backgrounds if stream.duration >= LEAD[1] + TRAIL]
    if not usable:
        raise UsageError(f"splicing needs background motion at least {LEAD[1] + TRAIL:g} s long")
    seconds = np.array([stream.duration for stream in usable])
    chosen = rng.choice(len(usable), len(clips), p=seconds / seconds.sum())
    return [splice(clip, usable[index], rng) for clip, index in zip(clips, chosen, strict=True)]


def splice(
    clip: Clip, background: Stream, rng: np.random.Generator, lead: float | None = None, trail: float = TRAIL
) -> Stream:
    """Open the background at a random moment and insert the clip, which keeps its shape and pace.

    The stream starts at 0 and ticks at the slower of the two frame rates, since the slower recording has
    no finer detail to give. It is a whole hand only if both are.
    """
    lead = rng.uniform(*LEAD) if lead is None else lead
    if background.duration < lead + trail:
        raise UsageError(
            f"the background lasts {background.duration:.1f} s and {lead + trail:.1f} s is needed"
        )
    gesture = Stream(clip.t, clip.points)
    if gesture.joints != background.joints:
        gesture, background = gesture.fingertip(), background.fingertip()
    rate = min(_rate(gesture), _rate(background))
    begin = rng.uniform(background.t[0], background.t[-1] - lead - trail)
    around = background.between(begin - 1, begin + lead + trail + 1).resampled(rate)
    outer = around.between(begin, begin + lead + trail).points
    inner = gesture.resampled(rate).points
    cut = min(round(lead * rate), len(outer) - 2)
    if cut < 1 or len(inner) < 4:
        raise UsageError("too few frames to splice: a clip needs four, and two on either side")
    outer, inner = (points.reshape(len(points), -1, 3) for points in (outer, inner))
    if gesture.joints > 1:
        outer = _with_bones_of(inner, outer)
    outer, inner = _equally_noisy(outer, inner, rng)

    anchor = INDEX_TIP if gesture.joints > 1 else 0
    outer = outer - np.median(outer[:, anchor], axis=0)
    inner = inner + (outer[cut, anchor] - inner[0, anchor])
    before = _joined_on(inner[::-1], outer[cut::-1], anchor, rate)[::-1]
    after = _joined_on(inner, outer[cut:], anchor, rate)
    points = np.concatenate([before, inner, after]).reshape(-1, *gesture.points.shape[1:])
    t = np.arange(len(points)) / rate
    return Stream(t, points, (Mark(clip.name, float(t[cut]), float(t[cut + len(inner) - 1])),), clip.source)


def _rate(stream: Stream) -> float:
    steps = np.diff(stream.t)
    if not (steps > 0).any() or not np.isfinite(stream.points).any():
        raise UsageError("too few frames to splice: time must pass, and the point be seen")
    return round(1 / float(np.median(steps[steps > 0])), 3)


def _joined_on(first: Floats, second: Floats, anchor: int, rate: float) -> Floats:
    """`second` without its first frame, bent to start at the last place, velocity and pose of `first`."""
    second = second + (first[-1, anchor] - second[0, anchor])
    frame = np.arange(len(second))[:, None, None]
    turning, reshaping = (np.minimum(frame / (seconds * rate), 1) for seconds in (TURN, RESHAPE))
    velocity = (first[-1] - first[-2]) - (second[1] - second[0])
    pose = first[-1] - second[0]
    # Cubic Hermite weights: each correction fades to nothing, and with no kink.
    return (
        second + velocity * frame * (1 - turning) ** 2 + pose * (1 + 2 * reshaping) * (1 - reshaping) ** 2
    )[1:]


def _with_bones_of(model: Floats, hand: Floats) -> Floats:
    """Give `hand` the bone lengths of `model`, so that its size does not reveal the clip's frames."""
    wanted, found = (np.median(np.linalg.norm(h - h[:, PARENTS], axis=2), axis=0) for h in (model, hand))
    bones = (hand - hand[:, PARENTS]) * (wanted / np.maximum(found, 1e-6))[:, None]
    resized = hand.copy()
    for joint, parent in enumerate(PARENTS):
        resized[:, joint] = resized[:, parent] + bones[:, joint]
    return resized


def jitter(points: Floats) -> Floats:
    """The sensor's noise in each coordinate, as a standard deviation. Third differences drop the motion."""
    return np.median(np.abs(np.diff(points, 3, axis=0)), axis=0) / (0.6745 * np.sqrt(20))


def _equally_noisy(first: Floats, second: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    excess = jitter(first) ** 2 - jitter(second) ** 2
    return (
        first + rng.normal(size=first.shape) * np.sqrt(np.maximum(-excess, 0)),
        second + rng.normal(size=second.shape) * np.sqrt(np.maximum(excess, 0)),
    )
