"""`AirSig`, which wires the matcher, the policies and the store together."""

from collections.abc import Iterable, Sequence
from itertools import islice
from os import PathLike
from typing import Self

from airsig_sdk.capture.lazy_source import LazySource, Source
from airsig_sdk.errors import AlreadyEnrolledError, UsageError
from airsig_sdk.gestures.capture_session import TIMEOUT_S, CaptureSession
from airsig_sdk.gestures.commands import Detector
from airsig_sdk.gestures.events import Listener
from airsig_sdk.gestures.segmentation import CANCEL_COMMAND, START_COMMAND
from airsig_sdk.matching import MAX_REFERENCES, Matcher, Template
from airsig_sdk.matching.matcher import Model, Security
from airsig_sdk.modality import AIR
from airsig_sdk.policy import check_agreement, checked_takes, judge
from airsig_sdk.preprocessing import preprocess
from airsig_sdk.registry.audit import entry, read_trail
from airsig_sdk.registry.authenticator import Authenticator
from airsig_sdk.registry.export import export_user
from airsig_sdk.registry.gallery import Gallery
from airsig_sdk.registry.names import normal_name
from airsig_sdk.registry.storage import open_store, require_path, store_errors
from airsig_sdk.results import Action, AuditEntry, Enrolment, Identification, Quality, Verification
from airsig_sdk.sample import Sample, require_sample
from enrolment_db import Backup, Database, Key


class AirSig:
    """Enrols, verifies and identifies signers. Threads may share one, and processes may share its store.

    `database` is the path of an SQLite file or a SQLAlchemy URL. `key` is 32 bytes, their 64 hexadecimal
    digits, or the `Path` of a key file. Each defaults to a file in `AIRSIG_HOME`, else in the user's data
    folder; `AIRSIG_KEY` comes before the default key file, which a server never uses.

    `source` is a camera or any iterable of `(t, tip, tail or None)`; by default, the camera that
    `airsig setup` saved. `start`, `cancel`, `detector` and `on_event` are those of `Gate`, and `timeout` is
    how many seconds a capture waits for a signer. The other options are those of `Matcher`.
    """

    def __init__(
        self,
        database: Database | None = None,
        key: Key | None = None,
        source: Source | None = None,
        *,
        model: Model = "default",
        security: Security = "standard",
        calibration: str | PathLike[str] | None = None,
        start: str | None = START_COMMAND,
        cancel: str | None = CANCEL_COMMAND,
        detector: Detector | None = None,
        on_event: Listener | None = None,
        timeout: float = TIMEOUT_S,
    ) -> None:
        self._source = LazySource(source)
        self._flow = CaptureSession(
            self._source.points,
            start=start,
            cancel=cancel,
            detector=detector,
            on_event=on_event,
            timeout=timeout,
        )
        self._matcher = Matcher(model=model, security=security, calibration=calibration)
        self._store = open_store(database, key)
        self._gallery = Gallery(self._store, self._matcher)
        self._guard = Authenticator(self._store, self._gallery, self._matcher)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._flow.close()
        self._source.close()
        self._store.close()

    def capture(self, user: str | None = None) -> Sample:
        """Wait for the start command, and give the signature that follows, with `user` as its claim."""
        return self._flow.capture(None if user is None else normal_name(user))

    def cancel(self) -> None:
        """Stop the capture or live enrolment that is under way. Any thread may call it."""
        self._flow.cancel()

    @store_errors()
    def enrol(
        self, user: str, samples: Iterable[Sample] | None = None, *, replace: bool = False
    ) -> Enrolment:
        """Store a template made from three or more takes, or from five that it captures if given none."""
        name = normal_name(user)
        if replace not in (True, False):
            raise UsageError("replace must be True or False")
        if samples is None:
            if not replace and self._gallery.get(name, AIR) is not None:
                raise AlreadyEnrolledError
            samples = self._flow.takes(self.check, self._vetted)
        if not isinstance(samples, Iterable):
            raise UsageError("samples must be a list with a Sample for each take, or None to capture them")
        takes = [require_sample(take) for take in islice(samples, MAX_REFERENCES + 1)]
        template, scores = self._vetted(takes)
        if replace:
            self._guard.retire(name, template.layout.modality)
        self._gallery.add(name, template, replace=replace, audit=entry(Action.ENROL))
        return Enrolment(name, template.layout, tuple(scores))

    @store_errors()
    def verify(self, sample: Sample, user: str | None = None) -> Verification:
        """Check the claim in `user`, or else in `sample.user`."""
        claim = require_sample(sample).user if user is None else user
        if claim is None:
            raise UsageError("verify needs a claim: pass user=, or a sample that has one; or call identify")
        return self._guard.verify(require_sample(sample), normal_name(claim))

    @store_errors()
    def identify(self, sample: Sample) -> Identification:
        """Find who signed, if anyone enrolled did. A claim in the sample is ignored."""
        return self._guard.identify(require_sample(sample))

    @store_errors()
    def unlock(self, user: str) -> bool:
        """For an operator: end a user's lockout, and say whether there is such a user."""
        return self._guard.unlock(normal_name(user))

    @store_errors()
    def audit(self, user: str | None = None, *, limit: int | None = None) -> list[AuditEntry]:
        """The audit trail, or one user's part of it, oldest first. `limit` keeps only the newest."""
        return read_trail(self._store, None if user is None else normal_name(user), limit)

    def check(self, sample: Sample) -> Quality:
        """Judge one take's quality. Nothing is stored."""
        return judge(preprocess(sample))

    @store_errors()
    def delete(self, user: str) -> bool:
        """Remove a user's name, takes and templates, and say whether there was such a user."""
        return self._store.delete(normal_name(user), audit=entry(Action.DELETE))

    @store_errors()
    def users(self) -> list[str]:
        """The enrolled names, sorted."""
        return self._store.users()

    @store_errors()
    def export(self, user: str, folder: str | PathLike[str]) -> None:
        """Write a user's takes as CSV, and all else about them as JSON, to a new folder. Unencrypted."""
        export_user(self._store, normal_name(user), require_path(folder))

    @store_errors()
    def backup(self, path: str | PathLike[str], key: Key | None = None) -> Backup:
        """Write the store to a new file, encrypted with `key` or else the store's own."""
        return self._store.backup(require_path(path), key)

    @store_errors()
    def restore(self, path: str | PathLike[str], key: Key | None = None) -> int:
        """Fill a store that has no users from a backup, and count the users."""
        return self._store.restore(require_path(path), key)

    @store_errors()
    def rotate_key(self, key: Key) -> bool:
        """Encrypt the store anew under `key`; False if it already was. If cut off, call it again."""
        return self._store.rotate_key(key)

    def _vetted(self, takes: Sequence[Sample]) -> tuple[Template, list[float]]:
        template = self._matcher.template_of(checked_takes(takes))
        scores = self._matcher.agreement(template)
        check_agreement(scores)
        return template, scores
