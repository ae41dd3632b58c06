"""Every score of a protocol. A take is encoded once for each model, and a pair is aligned once."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from airsig_sdk.arrays import Floats
from airsig_sdk.evaluation.comparisons import Comparisons
from airsig_sdk.evaluation.protocol import Draws, Protocol
from airsig_sdk.evaluation.writers import Writer
from airsig_sdk.layout import Layout
from airsig_sdk.matching import Scorer
from airsig_sdk.matching.alignment import Frames
from airsig_sdk.preprocessing import preprocess
from airsig_sdk.sample import Sample

# A writer and the number of a genuine take that is tried against everyone else.
ImpostorTake = tuple[Writer, int]


@dataclass(frozen=True)
class Trials:
    """The scores against one writer's templates of one size, with a row for each draw."""

    writer: Writer
    draws: Draws
    genuine: Floats
    skilled: Floats
    impostors: Floats  # a column for each of `Scores.impostor_takes`; minus infinity for the writer's own
    by_stranger: NDArray[np.bool_]

    @property
    def random(self) -> Floats:
        return self.impostors[:, self.by_stranger]


@dataclass(frozen=True)
class Scores:
    """`trials[references]` has an entry for each writer with enough takes."""

    trials: dict[int, list[Trials]]
    impostor_takes: list[ImpostorTake]


def score(
    writers: Sequence[Writer],
    scorers: Sequence[Scorer],
    layout: Layout,
    protocol: Protocol,
    progress: Callable[[float], None],
) -> Scores:
    """`scorers` has one for each writer. `progress` is told the share that is done."""
    counts = sorted(set(protocol.references))
    plans = [{n: draws for n in counts if (draws := protocol.draw(writer, n))} for writer in writers]
    references = sum(len(_drawn(plan)) for plan in plans if plan)
    impostor_takes = _impostor_takes(writers, protocol.max_pairs // max(references, 1), protocol.seed)
    probe, found = cache(protocol.probe), {}
    # Alignment and the network both release the interpreter's lock.
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for scorer in dict.fromkeys(scorers):
            numbers = [number for number, plan in enumerate(plans) if plan and scorers[number] is scorer]
            encode = cache(partial(encoded, scorer, layout))
            impostor_features = list(
                pool.map(encode, [probe(writer.genuine[take]) for writer, take in impostor_takes])
            )
            job = _Job(scorer, layout, encode, probe, impostor_takes, impostor_features)
            done = pool.map(job.trials, [writers[n] for n in numbers], [plans[n] for n in numbers])
            for number, trials in zip(numbers, done, strict=True):
                found[number] = trials
                progress(len(found) / sum(map(bool, plans)))
    by_count = {n: [found[number][n] for number in sorted(found) if n in found[number]] for n in counts}
    return Scores(by_count, impostor_takes)


def encoded(scorer: Scorer, layout: Layout, sample: Sample) -> Frames:
    return scorer.encode(preprocess(sample, layout))


@dataclass(frozen=True)
class _Job:
    scorer: Scorer
    layout: Layout
    encode: Callable[[Sample], Frames]
    probe: Callable[[Sample], Sample]
    impostor_takes: list[ImpostorTake]
    impostor_features: list[Frames]

    def trials(self, writer: Writer, plan: dict[int, Draws]) -> dict[int, Trials]:
        drawn = _drawn(plan)
        foreign = np.array([other is not writer for other, _ in self.impostor_takes], bool)
        by_stranger = np.array([other.is_stranger_to(writer) for other, _ in self.impostor_takes], bool)
        references = [self.encode(writer.genuine[number]) for number in drawn]
        probes = [self.encode(self.probe(take)) for take in (*writer.genuine, *writer.forgeries)]
        probes += [self.impostor_features[number] for number in np.flatnonzero(foreign)]
        compared = Comparisons(self.scorer, self.layout, references, probes)
        trials = {}
        for count, draws in plan.items():
            chosen = np.searchsorted(drawn, draws.references)
            scores = np.array(
                [self.scorer.scores(compared.template(rows), compared.distances.of(rows)) for rows in chosen]
            )
            own, skilled, others = np.hsplit(scores, np.cumsum([len(writer.genuine), len(writer.forgeries)]))
            impostors = np.full((len(scores), len(foreign)), -np.inf)
            impostors[:, foreign] = others
            genuine = np.take_along_axis(own, draws.tests, axis=1)
            trials[count] = Trials(writer, draws, genuine, skilled.copy(), impostors, by_stranger)
        return trials


def _drawn(plan: dict[int, Draws]) -> NDArray[np.intp]:
    return np.unique(np.hstack([draws.references for draws in plan.values()]))


def _impostor_takes(writers: Sequence[Writer], limit: int, seed: int) -> list[ImpostorTake]:
    """All genuine takes, or `limit` of them spread evenly over the writers."""
    rng = np.random.default_rng(seed)
    impostor_takes = [(writer, take) for writer in writers for take in range(len(writer.genuine))]
    turns = np.concatenate([rng.permutation(len(writer.genuine)) + rng.random() for writer in writers])
    return [impostor_takes[number] for number in np.sort(np.argsort(turns)[:limit])]
