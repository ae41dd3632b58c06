"""Dynamic time warping that may jump, to find each segment of a copy that was cut or changed in speed."""

import numpy as np
from numpy.typing import NDArray

from airsig_sdk.arrays import Floats
from airsig_sdk.compiled import compiled
from airsig_sdk.replay.coarse_search import Candidates
from airsig_sdk.replay.fingerprint import SEGMENTS
from airsig_sdk.replay.fit_steps import COLUMNS, ONE, TARGET, read_probe

_REACH = 24  # half segments, either way from where an even speed would put a segment
_HALF_SEGMENTS = np.arange(-_REACH, 2 * SEGMENTS + _REACH) / 2
# Costs are integers, which leaves their low six bits free to say which offset is the cheapest.
_UNIT = 2**16  # a squared radius
_SLIDE_COST, _JUMP_COST, _WORST_COST = (round(cost * _UNIT) for cost in (0.03, 0.4, 0.15))
_CLOSED = 2**24


def warped_places(sums: Floats, found: Candidates, poses: Floats, segments: Floats) -> Floats:
    """Where the target in each of `segments` lies on the posed probe, to half a segment."""
    starts, widths = found.starts[:, None], found.widths[:, None]
    probes = np.empty((len(poses), len(_HALF_SEGMENTS), COLUMNS))
    read_probe(sums, found.measures, starts + widths * _HALF_SEGMENTS, found.widths, probes)
    probes[..., ONE] = 1
    posed = poses[..., TARGET:].transpose(0, 2, 1) @ probes[..., :TARGET].transpose(0, 2, 1)
    # The first and last columns stay closed, which keeps the path within reach.
    costs = np.full((SEGMENTS + 1, 2 * _REACH + 2), _CLOSED, np.int32)
    costs[0, 1:-1] = 0
    paths = np.empty((len(poses), SEGMENTS))
    _warp(posed, segments, costs, np.full(SEGMENTS + 1, _REACH + 1, np.int32), paths)
    return starts + widths * paths


@compiled
def _warp(
    probes: Floats, segments: Floats, costs: NDArray[np.int32], cheapest: NDArray[np.int32], out: Floats
) -> None:
    """Fill in the cheapest cost of each segment at each offset, then walk back along the cheapest path."""
    count = out.shape[1]
    for n in range(len(out)):
        for k in range(count):
            x, y, z = segments[n, k, TARGET], segments[n, k, TARGET + 1], segments[n, k, TARGET + 2]
            jump, least = costs[k, cheapest[k]] + _JUMP_COST, _CLOSED << 6
            for offset in range(costs.shape[1] - 2):
                at = np.uint64(2 * k + offset)
                dx, dy, dz = probes[n, 0, at] - x, probes[n, 1, at] - y, probes[n, 2, at] - z
                square = (dx * dx + dy * dy + dz * dz) * _UNIT
                slide = min(costs[k, offset], costs[k, offset + 2]) + _SLIDE_COST
                cost = min(min(costs[k, offset + 1], jump), slide)
                cost += np.int32(square if square < _WORST_COST else _WORST_COST)
                costs[k + 1, offset + 1], least = cost, min(least, cost << 6 | offset + 1)
            cheapest[k + 1] = least & 63
        here = int(cheapest[count])
        for back in range(count):
            k = count - 1 - back
            out[n, k] = k + (here - 1 - _REACH) / 2
            side = here - 1 if costs[k, here - 1] < costs[k, here + 1] else here + 1
            stay, slide = costs[k, here], costs[k, side] + _SLIDE_COST
            if costs[k, cheapest[k]] + _JUMP_COST < min(stay, slide):
                here = cheapest[k]
            elif slide < stay:
                here = side
