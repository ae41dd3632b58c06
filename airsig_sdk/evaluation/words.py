"""Words joined from clips of single characters, so that real people imitate each other in the air."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from airsig_sdk.evaluation.writers import Writer, with_same_text_forgeries
from airsig_sdk.sample import Sample

WORD_LENGTH = 5
_IMITATIONS_EACH = 2


def words(characters: Sequence[Writer], count: int, length: int = WORD_LENGTH, seed: int = 0) -> list[Writer]:
    """`count` random words by each person, with the others' versions as forgeries.

    `characters` are named `person/character`. A word's Nth take joins the Nth takes of its characters. The
    spacing and the time between characters differ from word to word, and never from person to person.
    """
    clips: dict[str, dict[str, Sequence[Sample]]] = defaultdict(dict)
    for writer in characters:
        clips[writer.person][writer.text] = writer.genuine
    texts = sorted(set.intersection(*map(set, clips.values())))
    rng, found = np.random.default_rng(seed), []
    for _ in range(count):
        word = rng.choice(texts, length, replace=False)
        spacing, pause = rng.uniform(0, 2.2), rng.uniform(0.03, 0.35)
        for person, own in clips.items():
            takes = (
                joined(parts, spacing, pause) for parts in zip(*map(own.__getitem__, word), strict=False)
            )
            found.append(Writer(f"{person}/{'+'.join(word)}", tuple(takes)))
    return with_same_text_forgeries(found, _IMITATIONS_EACH)


def joined(clips: Sequence[Sample], spacing: float, pause: float) -> Sample:
    """Left to right, with centres `spacing` radii apart, and `pause` seconds to move between them."""
    radius = np.mean([np.sqrt(np.nanvar(clip.tip[:, :2], axis=0).sum()) for clip in clips])
    tips, tails, times, now = [], [], [], 0.0
    for number, clip in enumerate(clips):
        assert clip.t is not None
        shift = [number * spacing * radius, 0, 0] - np.nanmean(clip.tip, axis=0)
        tips.append(clip.tip + shift)
        tails += [] if clip.tail is None else [clip.tail + shift]
        times.append(clip.t - clip.t[0] + now)
        now = times[-1][-1] + pause
    return Sample(np.vstack(tips), np.vstack(tails) if tails else None, np.concatenate(times))
