"""An `AirSig` that also shows what only an operator may see."""

import math
import time
from contextlib import suppress

from airsig_sdk.errors import StoreError
from airsig_sdk.modality import MODALITIES
from airsig_sdk.policy import Failures
from airsig_sdk.preprocessing import preprocess
from airsig_sdk.registry.record import decode_takes
from airsig_sdk.registry.storage import store_errors
from airsig_sdk.sample import Kind, Sample
from airsig_sdk.sdk import AirSig
from airsig_sdk.studio.signature_plots import Json, comparison

LISTED = 50


class OperatorStore(AirSig):
    @property
    def threshold(self) -> float:
        return self._matcher.threshold

    @store_errors()
    def has(self, user: str, kind: Kind) -> bool:
        return self._gallery.get(user, MODALITIES[kind]) is not None

    def roster(self, search: str) -> Json:
        """The first users whose names contain `search`, and how many there are."""
        wanted = search.casefold()
        names = [name for name in self.users() if wanted in name.casefold()]
        return {"users": [self._row(name) for name in names[:LISTED]], "count": len(names)}

    @store_errors()
    def compare(self, sample: Sample, user: str) -> Json | None:
        """The sample beside the user's nearest reference, if they can be compared."""
        record = self._store.get(user, sample.kind.value)
        if record is None or (source := self._store.source(record)) is None:
            return None
        template = self._matcher.template(decode_takes(source))
        if not sample.layout.covers(template.layout):
            return None
        return comparison(sample, template, self._matcher.scorer.encode(preprocess(sample, template.layout)))

    def warm_up(self) -> None:
        """A new installation compiles its inner loops at first use: let that pass while someone draws."""
        from airsig_sdk.simulation import Signer

        signer = Signer(0, Kind.PAD, variation=0.6)
        self._vetted([signer.sign() for _ in range(3)])

    def _row(self, name: str) -> Json:
        kinds, wait, now = [], 0.0, time.time()
        for kind in Kind:
            with suppress(StoreError), store_errors():  # a damaged user can still be listed and deleted
                if enrolled := self._gallery.get(name, MODALITIES[kind]):
                    kinds.append(kind)
                    wait = Failures.read(enrolled.state, now).wait(now)
        return {"name": name, "kinds": kinds, "wait": seconds(wait)}


def seconds(wait: float) -> int | None:
    """None for a lock that only an operator can end: JSON has no infinity."""
    return None if math.isinf(wait) else math.ceil(wait)
