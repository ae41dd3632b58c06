import numpy as np

from airsig_sdk import Matcher, Sample
from airsig_sdk.matching import Index
from airsig_sdk.matching.index import _BAND, LEAST_ALIGNED
from airsig_sdk.matching.sketch import FEATURES, MOMENTS, Sketch, _quantised, sketch
from airsig_sdk.preprocessing import preprocess


def random_sketches(count):
    rng = np.random.default_rng(0)
    shapes = (count, 96), (count, MOMENTS, FEATURES)
    return list(map(Sketch, *(_quantised(rng.normal(size=shape)) for shape in shapes)))


def filled(sketches, batch):
    index = Index()
    for start in range(0, len(sketches), batch):
        some = sketches[start : start + batch]
        index.add(range(start, start + len(some)), [one.to_bytes() for one in some])
    return index


def warping_cost(probe, other):
    local = np.sqrt(1 - (probe.outline / 127) @ (other.outline / 127).T)
    total = {(-1, -1): 0}
    for (i, j), cost in np.ndenumerate(local):
        if abs(i - j) <= _BAND:
            steps = ((i - 1, j - 1), 2), ((i - 1, j), 1), ((i, j - 1), 1)
            total[i, j] = min(total.get(cell, np.inf) + weight * cost for cell, weight in steps)
    return total[MOMENTS - 1, MOMENTS - 1]


def test_outlines_are_ranked_as_plain_dynamic_time_warping_ranks_them():
    probe, *sketches = random_sketches(71)
    sketches = [other._replace(embedding=probe.embedding) for other in sketches]
    expected = np.argsort([warping_cost(probe, other) for other in sketches])
    assert filled(sketches, 70).nearest(probe).tolist() == expected.tolist()


def test_an_index_that_grew_and_shrank_equals_one_made_at_once():
    sketches = random_sketches(3 * LEAST_ALIGNED)
    kept = [number for number in range(len(sketches)) if number % 3]
    index, fresh = filled(sketches, 7), Index()
    index.retain(set(kept))
    fresh.add(kept, [sketches[number].to_bytes() for number in kept])
    for number in kept[::99]:
        ranked = index.nearest(sketches[number])
        assert ranked[0] == number and LEAST_ALIGNED <= len(ranked) < len(index) == len(kept)
        assert len(set(ranked) - set(fresh.nearest(sketches[number]))) <= 2  # a tie for the last place
    index.retain(set())
    assert len(index.nearest(sketches[0])) == 0


def test_a_motionless_probe_still_gives_a_bounded_search():
    scorer, still = Matcher().scorer, Sample(np.zeros((20, 3)))
    probe = sketch(scorer, [scorer.encode(preprocess(still))])
    assert len(filled(random_sketches(1) * 2 * LEAST_ALIGNED, 300).nearest(probe)) == LEAST_ALIGNED
