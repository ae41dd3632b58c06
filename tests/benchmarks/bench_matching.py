"""`Matcher.match` with five references, against the paper's network and against tuned DTW in C."""

from functools import partial
from itertools import cycle

import numpy as np
import torch
from dtaidistance import dtw_ndim
from inputs import duration, joined, takes, writers
from timing import race

from airsig_sdk import Matcher
from airsig_sdk.matching import TunedDtw
from airsig_sdk.matching.alignment import BAND_SHARE, MAX_BAND_FRAMES
from airsig_sdk.preprocessing import preprocess
from airsig_sdk.simulation import Signer
from airsig_sdk.training.paper.slit_cnn import POINTS, SlitCnn

matcher = Matcher()
forward = partial(SlitCnn(classes=45).eval(), torch.randn(1, POINTS, 6))


def plain(sample):
    """The rival shares our compiled features, and carries none that the sensor leaves at zero."""
    rows = TunedDtw().encode(preprocess(sample))
    return np.ascontiguousarray(rows[rows.any(axis=1)].T, np.float64)


def window(probe, reference):
    """As wide as our band, once dtaidistance has added the difference in length."""
    reach = min(int(BAND_SHARE * len(reference)), MAX_BAND_FRAMES)
    return max(reach - abs(len(probe) - len(reference)) // 2, 1)


def dtw(references, sample):
    probe = plain(sample)
    distances = [dtw_ndim.distance_fast(probe, one, window=window(probe, one)) for one in references]
    return min(distances) + sum(distances) / len(distances)


def in_turn(match, template, group):
    cases = cycle([(template(samples[:-1]), samples[-1]) for samples in group])
    return lambda: match(*next(cases))


def against_both(name, group, paper_target=0.2):
    label = f"match, {name}, {duration([samples[-1] for samples in group]):.1f} s"
    ours = in_turn(matcher.match, matcher.template, group)
    rival = in_turn(dtw, lambda samples: [*map(plain, samples)], group)
    race(f"{label} / the paper's forward pass", ours, forward, paper_target, calls=max(len(group), 10))
    race(f"{label} / DTW", ours, rival, 0.5, rounds=11, calls=len(group))


with torch.inference_mode():
    for name, group in writers().items():
        against_both(name, group)
        if name.startswith("real"):
            against_both(f"{name}, the longest 5", sorted(group, key=duration)[-5:])
    # The paper squeezes any signature into 512 rows, so at this length its pass is another job.
    signer = Signer(500)
    against_both("ten signatures in one", [[joined(takes(signer, 10)) for _ in range(6)]], None)
