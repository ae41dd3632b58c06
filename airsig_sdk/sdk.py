"""`AirSig`, which joins the registry of users to a source of points."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from os import PathLike
from typing import Self

from airsig_sdk.capture.lazy_source import LazySource, Source
from airsig_sdk.errors import StoreError
from airsig_sdk.gestures.capture_session import TIMEOUT_S, CaptureSession, warm_up_gate
from airsig_sdk.gestures.commands import Detector
from airsig_sdk.gestures.events import Listener
from airsig_sdk.gestures.segmentation import CANCEL_COMMAND, START_COMMAND
from airsig_sdk.matching import Matcher
from airsig_sdk.matching.matcher import Model, Security
from airsig_sdk.policy import judge
from airsig_sdk.preprocessing import preprocess
from airsig_sdk.registry.administrator import Administrator
from airsig_sdk.registry.authenticator import Authenticator
from airsig_sdk.registry.enroller import Enroller
from airsig_sdk.registry.enrolment_session import EnrolmentSession
from airsig_sdk.registry.gallery import Gallery
from airsig_sdk.registry.names import normal_name
from airsig_sdk.registry.shared_model import shared_scorer
from airsig_sdk.registry.storage import open_store
from airsig_sdk.registry.template_updater import TemplateUpdater
from airsig_sdk.registry.warm_up import warm_up
from airsig_sdk.reports import AuditEntry, Health, UserInfo
from airsig_sdk.results import Enrolment, Identification, Quality, Verification
from airsig_sdk.sample import Sample
from enrolment_db import Backup, Database, Key


class AirSig:
    """Enrols, verifies and identifies signers. Threads may share one, and processes may share its store.

    `database` is the path of an SQLite file or a SQLAlchemy URL. `key` is 32 bytes, their 64 hexadecimal
    digits, or the `Path` of a key file. Each defaults to a file in `AIRSIG_HOME`, else in the user's data
    folder; `AIRSIG_KEY` comes before the default key file, which a server never uses. Unless `create` is
    False, a store is made where there is none. Unless `adapt` is False, an accepted signature can join its
    user's template.

    Each `tenant` has its own users, searches and audit trail in the store. None is one more tenant, and never
    all of them. A process keeps one model and one pool of connections, however many tenants it opens.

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
        tenant: str | None = None,
        create: bool = True,
        adapt: bool = True,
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
        self._capture = CaptureSession(
            self._source.points,
            start=start,
            cancel=cancel,
            detector=detector,
            on_event=on_event,
            timeout=timeout,
        )
        self.matcher = Matcher(model=shared_scorer(model), security=security, calibration=calibration)
        self._store = open_store(database, key, create=create, tenant=tenant)
        self._gallery = Gallery(self._store, self.matcher)
        self._enroller = Enroller(self._store, self._gallery, self.matcher)
        self._authenticator = Authenticator(self._store, self._gallery, self.matcher, adapt=adapt)
        self._updater = TemplateUpdater(self._store, self._gallery, self.matcher)
        self._administrator = Administrator(self._store)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._capture.close()
        self._source.close()
        self._store.close()

    def capture(self, user: str | None = None) -> Sample:
        """Wait for the start command, and give the signature that follows, with `user` as its claim."""
        return self._capture.capture(None if user is None else normal_name(user))

    def cancel(self) -> None:
        """Stop the capture or live enrolment that is under way. Any thread may call it."""
        self._capture.cancel()

    def warm_up(self) -> None:
        """Compile and load now, so that the first signer does not wait. It stores nothing."""
        warm_up(self.matcher, self._gallery)
        warm_up_gate()
        self._source.warm_up()

    def enrol(
        self, user: str, samples: Iterable[Sample] | None = None, *, replace: bool = False
    ) -> Enrolment:
        """Store a template made from three or more takes, or from five that it captures if given none."""
        if samples is not None:
            return self._enroller.enrol(user, samples, replace=replace)
        self._enroller.require_free(user, self._source.modality, replace=replace)
        session = self.begin_enrolment(user, replace=replace)
        try:
            return self._capture.enrol(session.add)
        finally:
            with suppress(StoreError):  # closed or out of reach: the takes then expire
                session.discard()

    def begin_enrolment(self, user: str, *, replace: bool = False) -> EnrolmentSession:
        """Start to enrol take by take. Any process can carry on, given the result's `id`."""
        return EnrolmentSession.begin(self._store, self._enroller, user, replace=replace)

    def resume_enrolment(self, id: str) -> EnrolmentSession:
        """The enrolment that `begin_enrolment` gave this id, unless it has expired."""
        return EnrolmentSession.resume(self._store, self._enroller, id)

    def add_takes(self, user: str, samples: Iterable[Sample]) -> None:
        """Add takes that the app vouches for, as after a log-in by another factor, to a user's template.

        They need not match it, so whoever wrote them can sign in afterwards. A template keeps only its
        newest few added takes, so more than that at once are refused.
        """
        self._updater.add_takes(user, samples)

    def verify(
        self, sample: Sample, user: str | None = None, *, security: Security | None = None
    ) -> Verification:
        """Check the claim in `user`, or else in `sample.user`. `security` holds for this call alone."""
        return self._authenticator.verify(sample, user, security)

    def identify(
        self, sample: Sample, *, among: Iterable[str] | None = None, security: Security | None = None
    ) -> Identification:
        """Find who signed, of everyone or only `among` these names. A claim in the sample is ignored."""
        return self._authenticator.identify(sample, among, security)

    def check(self, sample: Sample) -> Quality:
        """Judge one take's quality. Nothing is stored."""
        return judge(preprocess(sample))

    def health(self) -> Health:
        """Whether the store answers, opens with the key and can be written. A fault is not raised."""
        return self._administrator.health()

    def tenants(self) -> list[str]:
        """For an operator: the names of the store's tenants that have users, sorted."""
        return self._administrator.tenants()

    def users(
        self, *, since: datetime | None = None, after: str | None = None, limit: int | None = None
    ) -> list[str]:
        """The names enrolled `since`, sorted. For the next `limit` of them, give the last one as `after`."""
        return self._administrator.users(since, after, limit)

    def user(self, name: str) -> UserInfo | None:
        """A user's templates, lock state and recent scores; None if nobody has the name."""
        return self._administrator.user(name)

    def takes(self, user: str) -> list[Sample]:
        """For an operator: the signatures in a user's templates. Never show them to a signer."""
        return self._administrator.takes(user)

    def reset(self, user: str) -> bool:
        """For an operator: return a user to the enrolled takes, and say whether there is such a user."""
        return self._updater.reset(user)

    def unlock(self, user: str) -> bool:
        """For an operator: end a user's lockout, and say whether there is such a user."""
        return self._administrator.unlock(user)

    def audit(
        self,
        user: str | None = None,
        *,
        since: datetime | None = None,
        before: int | None = None,
        limit: int | None = None,
    ) -> list[AuditEntry]:
        """The audit trail, or one user's part of it, oldest first.

        `limit` keeps only the newest. For the page before, give the first entry's `number` as `before`.
        """
        return self._administrator.audit(user, since, before, limit)

    def rename(self, user: str, new_name: str) -> bool:
        """Give a user a name that nobody has, and say whether there was such a user."""
        return self._administrator.rename(user, new_name)

    def delete(self, user: str) -> bool:
        """Remove a user's name, takes and templates, and say whether there was such a user."""
        return self._administrator.delete(user)

    def export(self, user: str, folder: str | PathLike[str]) -> None:
        """Write a user's takes as CSV, and all else about them as JSON, to a new folder. Unencrypted."""
        self._administrator.export(user, folder)

    def backup(self, path: str | PathLike[str], key: Key | None = None) -> Backup:
        """Write the store, with every tenant, to a new file, encrypted with `key` or else the store's own."""
        return self._administrator.backup(path, key)

    def restore(self, path: str | PathLike[str], key: Key | None = None) -> int:
        """Fill a store that has no users from a backup, and count the users."""
        return self._administrator.restore(path, key)

    def rotate_key(self, key: Key) -> bool:
        """Encrypt the store anew under `key`; False if it already was. If cut off, call it again."""
        return self._administrator.rotate_key(key)
