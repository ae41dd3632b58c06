"""The enrolled templates, as the store has them now and in the current model's terms."""

import logging
import threading
from collections import defaultdict
from collections.abc import Iterator, Set
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from airsig_sdk.arrays import Floats
from airsig_sdk.errors import SampleError
from airsig_sdk.layout import Layout
from airsig_sdk.matching import Matcher, Template
from airsig_sdk.matching.alignment import Frames
from airsig_sdk.matching.sketch import sketch
from airsig_sdk.modality import MODALITIES, Modality
from airsig_sdk.policy import adaptation
from airsig_sdk.preprocessing import Preprocessed
from airsig_sdk.registry.search_index import SearchIndex
from airsig_sdk.registry.stored_template import StoredTemplate, layout_in, layout_of, parts
from airsig_sdk.results import Match
from enrolment_db import Changes, DamagedError, Record, StorageError, Store

_log = logging.getLogger(__name__)

# Templates read and matched in full. Tuned on air-signatures w01-w30 among 100,000 simulated users.
SHORTLIST = 12
# These few do, if one is accepted and leads the rest by this many points. Chosen, and checked on the same.
FIRST_LOOK, _CLEAR_LEAD = 4, 20.0


@dataclass(frozen=True)
class Enrolled:
    stored: StoredTemplate
    record: Record

    @property
    def template(self) -> Template:
        return self.stored.template

    @property
    def next_number(self) -> int:
        """For a take that is added."""
        return (self.record.newest_take or 0) + 1


@dataclass(frozen=True)
class Hit:
    """A probe compared with a user's template."""

    match: Match
    enrolled: Enrolled
    features: Frames = field(repr=False)  # the probe's
    distances: Floats = field(repr=False)  # from the template's references

    @property
    def user(self) -> str:
        return self.enrolled.record.user


@dataclass(frozen=True)
class Search:
    hits: tuple[Hit, ...]  # best first
    size: int  # how many templates the sample could have fitted: at most 1% too many


class Gallery:
    """A user has one template for each modality, in the store's slot of that name. Threads may share one."""

    def __init__(self, store: Store, matcher: Matcher) -> None:
        self._store = store
        self._matcher = matcher
        self._indexes: dict[str, SearchIndex] = {}
        self._turn = threading.Lock()

    def add(self, user: str, template: Template, *, replace: bool = False, audit: bytes | None = None) -> int:
        """Store a template with its takes, and give its record's id."""
        made = parts(self._matcher, template)
        return self._store.put(user, template.layout.modality.name, made, replace=replace, audit=audit)

    def get(self, user: str, modality: Modality) -> Enrolled | None:
        while record := self._store.get(user, modality.name):
            if enrolled := self._enrolled(record):  # else it was replaced or deleted during a rebuild
                return enrolled
        return None

    def fingerprints(self, enrolled: Enrolled) -> bytes:
        """Of the takes in all this user's templates: one from another input can be replayed as this one."""
        record, found = enrolled.record, [enrolled.stored.fingerprints]
        for modality in MODALITIES.values() if record.has_siblings else ():
            with suppress(DamagedError):  # which must not lock the user out of this input too
                if modality.name != record.slot and (other := self.get(record.user, modality)):
                    found.append(other.stored.fingerprints)
        return b"".join(found)

    def compare(self, enrolled: Enrolled, probe: Frames) -> Hit:
        distances = self._matcher.scorer.distances(enrolled.template.references, [probe])
        match = adaptation.decide(self._matcher, enrolled.template, distances, enrolled.stored.unvouched)
        return Hit(match, enrolled, probe, distances.totals[:, 0])

    def usual_layout(self, modality: Modality) -> Layout | None:
        """The layout of the newest template of this modality, or else of another. None if there is none."""
        for slot in dict.fromkeys([modality.name, *MODALITIES]):
            for summary in self._store.summaries(slot, newest_only=True).values():
                return layout_of(summary)
        return None

    def load(self) -> None:
        """Read the search indexes now, and not at the first search."""
        with self._turn:
            for slot in MODALITIES:
                self._caught_up(slot)

    def search(self, take: Preprocessed, among: Set[str] | None = None) -> Search:
        """The nearest users whose templates the take fits, of all or `among` some, with their scores."""
        slot = take.layout.modality.name
        chosen = None if among is None else self._index_of(among, slot)
        with self._turn:
            index = chosen or self._caught_up(slot)
            fitting = {layout: size for layout, size in index.sizes().items() if take.layout.covers(layout)}
        scorer, hits = self._matcher.scorer, []
        for layout in fitting:
            probe = scorer.encode(take.in_layout(layout))
            wanted = sketch(scorer, [probe])
            with self._turn:
                ranked = index.nearest(layout, wanted)
            hits += self._shortlist(ranked, probe)
        # Names are sealed and the rows that lead to them are not, so only the name itself is trusted.
        hits = [hit for hit in hits if among is None or hit.user in among]
        hits.sort(key=lambda hit: -hit.match.score)
        return Search(tuple(hits[:SHORTLIST]), sum(fitting.values()))

    def _shortlist(self, ranked: Iterator[int], probe: Frames) -> list[Hit]:
        hits: list[Hit] = []
        for length in (FIRST_LOOK, SHORTLIST):
            while ids := list(islice(ranked, length - len(hits))):
                hits += [self.compare(one, probe) for one in self._readable(ids)]
            if len(hits) < length or _has_clear_leader(hits):
                break
        return hits

    def _readable(self, ids: list[int]) -> Iterator[Enrolled]:
        """Those that the store still has, undamaged."""
        for record in self._store.fetch(ids):
            try:
                if enrolled := self._enrolled(record):
                    yield enrolled
            except DamagedError as error:
                _log.warning("skipped one user: %s", error)

    def _index_of(self, users: Set[str], slot: str) -> SearchIndex:
        index = SearchIndex()
        for layout, sketches in self._sketches(self._store.summaries_of(users, slot)):
            index.put(layout, sketches)
        return index

    def _caught_up(self, slot: str) -> SearchIndex:
        now = self._store.changes()
        index = self._indexes.pop(slot, None)  # so that one that an interrupt leaves half changed is dropped
        if index is None or now.version < index.changes.version:  # or the database was put back
            index = SearchIndex()
        if now.version != index.changes.version:
            self._update(index, slot, now)
        self._indexes[slot] = index
        return index

    def _update(self, index: SearchIndex, slot: str, now: Changes) -> None:
        version, removals = index.changes
        for layout, sketches in self._sketches(self._store.summaries(slot, after=version)):
            index.put(layout, sketches)
        if not version:
            removals = now.removals
        elif index.is_too_stale(now.removals - removals):
            index.retain(self._store.record_ids(slot))
            removals = now.removals
        index.changes = Changes(now.version, removals)

    def _sketches(self, summaries: dict[int, bytes]) -> list[tuple[Layout, dict[int, bytes]]]:
        """By layout and record id. Another model's are rebuilt, so that their users are still found."""
        groups: dict[bytes, dict[int, bytes]] = defaultdict(dict)
        for record_id, summary in summaries.items():
            line, _, numbers = summary.partition(b"\n")
            groups[line][record_id] = numbers
        found = []
        for line, sketches in groups.items():
            if layout := layout_in(self._matcher, line):
                found.append((layout, sketches))
            else:
                _log.warning("rebuilding %d templates that another model made", len(sketches))
                found += [pair for record_id in sketches for pair in self._resketched(record_id)]
        return found

    def _resketched(self, record_id: int) -> Iterator[tuple[Layout, dict[int, bytes]]]:
        for enrolled in self._readable([record_id]):
            template = enrolled.template
            yield template.layout, {record_id: sketch(self._matcher.scorer, template.references).to_bytes()}

    def _enrolled(self, record: Record) -> Enrolled | None:
        """Rebuilt from the takes if another model made it; None if they are gone by then."""
        if stored := StoredTemplate.from_bytes(self._matcher, record.template, record.added):
            return Enrolled(stored, record)
        if (takes := self._store.takes(record)) is None:
            return None
        try:
            stored = StoredTemplate.rebuilt(self._matcher, *takes)
        except SampleError as error:
            raise DamagedError(f"this user's takes cannot be used, so enrol them again: {error}") from None
        summary, template = stored.summary(self._matcher), stored.enrolled_part(self._matcher)
        added = {number: stored.added_part(self._matcher, number) for number in record.added}
        with suppress(StorageError):  # saving only spares the next rebuild
            self._store.rewrite(record, summary, template, added)
        return Enrolled(stored, record)


def _has_clear_leader(hits: list[Hit]) -> bool:
    best, second, *_ = sorted((hit.match for hit in hits), key=lambda match: -match.score)
    return best.accepted and best.score - second.score >= _CLEAR_LEAD
