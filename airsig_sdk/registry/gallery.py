"""The enrolled templates, as the store has them now and in the current model's terms."""

import dataclasses
import logging
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from airsig_sdk.errors import SampleError
from airsig_sdk.matching import Index, Matcher, Template
from airsig_sdk.matching.alignment import Frames
from airsig_sdk.matching.index import LEAST_ALIGNED, Ids
from airsig_sdk.matching.sketch import sketch
from airsig_sdk.modality import MODALITIES, Modality
from airsig_sdk.preprocessing import Preprocessed
from airsig_sdk.registry.record import decode_takes, decode_template, layout_in, parts, traces_in
from airsig_sdk.results import Match
from airsig_sdk.sample import Layout
from enrolment_db import DamagedError, Record, Store, StoreError

_log = logging.getLogger(__name__)

# Templates read and matched in full. Tuned on air-signatures w01-w30 among 100,000 simulated users.
SHORTLIST = 12
# These few do, if one is accepted and leads the rest by this many points. Chosen, and checked on the same.
FIRST_LOOK, _CLEAR_LEAD = 4, 20.0
# A search passes over replaced and deleted users, so their sketches may wait for a sweep, which lists all
# who remain. They are never more than this share of the index, nor enough to crowd out the living.
_STALE_SHARE, _MOST_STALE = 0.01, LEAST_ALIGNED // 2


@dataclass(frozen=True)
class Enrolled:
    template: Template  # without its takes
    revision: int
    state: bytes = field(repr=False)  # of the user's attempts, when the template was read
    traces: bytes = field(repr=False)  # of the takes, to know their copies by


@dataclass(frozen=True)
class Hit:
    user: str = field(repr=False)
    match: Match
    enrolled: Enrolled

    @property
    def revision(self) -> int:
        return self.enrolled.revision


@dataclass(frozen=True)
class Search:
    hits: tuple[Hit, ...]  # best first
    size: int  # how many templates the sample could have fitted: at most 1% too many


@dataclass
class _Shelf:
    """The indexes of one modality, and the store's revisions when they were last extended and last swept."""

    indexes: defaultdict[Layout, Index] = field(default_factory=lambda: defaultdict(Index))
    extended: int = 0
    swept: int = 0


class Gallery:
    """A user has one template for each modality, in the store's slot of that name. Threads may share one."""

    def __init__(self, store: Store, matcher: Matcher) -> None:
        self._store = store
        self._matcher = matcher
        self._shelves = {name: _Shelf() for name in MODALITIES}
        self._turn = threading.Lock()

    def add(self, user: str, template: Template, *, replace: bool = False, audit: bytes | None = None) -> int:
        """Store a template with its takes, and give its revision."""
        made = parts(self._matcher, template)
        return self._store.put(user, template.layout.modality.name, made, replace=replace, audit=audit)

    def get(self, user: str, modality: Modality) -> Enrolled | None:
        while record := self._store.get(user, modality.name):
            if enrolled := self._enrolled(record):  # else it was replaced or deleted during a rebuild
                return enrolled
        return None

    def search(self, take: Preprocessed) -> Search:
        """The nearest users whose templates the sample fits, with the scores of `Matcher.match`."""
        with self._turn:
            indexes = self._caught_up(take.layout.modality.name).indexes
            fitting = {
                layout: index for layout, index in indexes.items() if index and take.layout.covers(layout)
            }
        scorer, hits = self._matcher.scorer, []
        for layout, index in fitting.items():
            probe = scorer.encode(take.in_layout(layout))
            wanted = sketch(scorer, [probe])
            with self._turn:
                ranked = index.nearest(wanted)
            hits += self._shortlist(ranked, probe)
        hits.sort(key=lambda hit: -hit.match.score)
        return Search(tuple(hits[:SHORTLIST]), sum(map(len, fitting.values())))

    def _shortlist(self, ranked: Ids, probe: Frames) -> list[Hit]:
        hits: list[Hit] = []
        for length in (FIRST_LOOK, SHORTLIST):
            while (lacking := length - len(hits)) and len(ranked):
                for record, enrolled in self._readable(ranked[:lacking].tolist()):
                    hits.append(Hit(record.user, self._matcher.compare(enrolled.template, probe), enrolled))
                ranked = ranked[lacking:]
            if len(ranked) and _has_clear_leader(hits):
                break
        return hits

    def _readable(self, revisions: list[int]) -> Iterator[tuple[Record, Enrolled]]:
        """Those that the store still has, undamaged."""
        for record in self._store.fetch(revisions):
            try:
                if enrolled := self._enrolled(record):
                    yield record, enrolled
            except DamagedError as error:
                _log.warning("skipped one user: %s", error)

    def _caught_up(self, slot: str) -> _Shelf:
        shelf, revision = self._shelves[slot], self._store.revision()
        if revision < shelf.extended:  # the database was put back to an earlier state
            shelf = self._shelves[slot] = _Shelf()
        if revision == shelf.extended:
            return shelf
        summaries = self._store.summaries(slot, after=shelf.extended)
        for layout, sketches in self._sketches(summaries):
            shelf.indexes[layout].add(list(sketches), list(sketches.values()))
        if not shelf.extended:
            shelf.swept = revision
        shelf.extended = max(revision, max(summaries, default=0))
        size = sum(map(len, shelf.indexes.values()))
        if shelf.extended - shelf.swept > min(_STALE_SHARE * size, _MOST_STALE):
            live = self._store.revisions(slot)
            for index in shelf.indexes.values():
                index.retain(live)
            shelf.swept = shelf.extended
        return shelf

    def _sketches(self, summaries: dict[int, bytes]) -> list[tuple[Layout, dict[int, bytes]]]:
        """By layout and revision. Those of another model are rebuilt, so that their users are still found."""
        groups: dict[bytes, dict[int, bytes]] = defaultdict(dict)
        for revision, summary in summaries.items():
            line, _, numbers = summary.partition(b"\n")
            groups[line][revision] = numbers
        found = []
        for line, sketches in groups.items():
            if layout := layout_in(self._matcher, line):
                found.append((layout, sketches))
            else:
                _log.warning("rebuilding %d templates that another model made", len(sketches))
                found += [pair for revision in sketches for pair in self._resketched(revision)]
        return found

    def _resketched(self, revision: int) -> Iterator[tuple[Layout, dict[int, bytes]]]:
        for _, enrolled in self._readable([revision]):
            template = enrolled.template
            yield template.layout, {revision: sketch(self._matcher.scorer, template.references).to_bytes()}

    def _enrolled(self, record: Record) -> Enrolled | None:
        """Rebuilt from the takes if another model made it; None if they are gone by then."""
        if template := decode_template(self._matcher, record.template):
            return Enrolled(template, record.revision, record.state, traces_in(record.template, template))
        if (source := self._store.source(record)) is None:
            return None
        try:
            made = parts(self._matcher, self._matcher.template(decode_takes(source)))
        except SampleError as error:
            raise DamagedError(f"this user's takes cannot be used, so enrol them again: {error}") from None
        with suppress(StoreError):  # saving only spares the next rebuild, so a read-only store still answers
            self._store.rewrite(record, made.summary, made.template)
        return self._enrolled(dataclasses.replace(record, template=made.template))


def _has_clear_leader(hits: list[Hit]) -> bool:
    best, second, *_ = sorted((hit.match for hit in hits), key=lambda match: -match.score)
    return best.accepted and best.score - second.score >= _CLEAR_LEAD
