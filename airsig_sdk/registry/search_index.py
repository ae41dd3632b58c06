"""One modality's sketches in memory, kept up to date with records that are put, updated and removed."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from airsig_sdk.layout import Layout
from airsig_sdk.matching import Index
from airsig_sdk.matching.index import LEAST_ALIGNED
from airsig_sdk.matching.sketch import Sketch
from enrolment_db import Changes

# Outdated sketches do a search no harm, so erasing them can wait. They are never more than this share of
# the index, nor enough to crowd out the others.
_STALE_SHARE, _MOST_STALE = 0.01, LEAST_ALIGNED // 2
# A sketch's key is its record's id, plus this for each time that the record was updated.
_UPDATE = 2**40


class SearchIndex:
    """An `Index` for each layout. Threads that share one must take turns."""

    def __init__(self) -> None:
        self.changes = Changes()  # the store's, when this last caught up; but `removals` at the last sweep
        self._indexes: defaultdict[Layout, Index] = defaultdict(Index)
        self._keys: dict[int, int] = {}  # of each record's newest sketch

    def sizes(self) -> dict[Layout, int]:
        return {layout: len(index) for layout, index in self._indexes.items() if index}

    def put(self, layout: Layout, sketches: dict[int, bytes]) -> None:
        """Add sketches by record id, in place of any that those records had."""
        keys = {id_: self._keys.get(id_, id_ - _UPDATE) + _UPDATE for id_ in sketches}
        self._indexes[layout].add(list(keys.values()), list(sketches.values()))
        self._keys |= keys
        if self.is_too_stale(sum(self.sizes().values()) - len(self._keys)):
            self._erase_outdated()

    def retain(self, ids: Collection[int]) -> None:
        """Erase the sketches of every other record."""
        self._keys = {id_: key for id_, key in self._keys.items() if id_ in ids}
        self._erase_outdated()

    def is_too_stale(self, outdated: int) -> bool:
        return outdated > min(_STALE_SHARE * len(self._keys), _MOST_STALE) / 2  # updated and removed alike

    def nearest(self, layout: Layout, probe: Sketch) -> Iterator[int]:
        """Record ids, best first. An outdated sketch still leads to its record, which is listed once."""
        ranked = self._indexes[layout].nearest(probe) % _UPDATE
        return iter(dict.fromkeys(ranked.tolist()))

    def _erase_outdated(self) -> None:
        for index in self._indexes.values():
            index.retain(self._keys.values())
