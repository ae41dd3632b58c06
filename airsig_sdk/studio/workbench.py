"""The studio's parts, and which store or data set each take goes to."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable
from pathlib import Path

from airsig_sdk.capture.configuration import Setup
from airsig_sdk.errors import UsageError
from airsig_sdk.evaluation import Evaluation, evaluate
from airsig_sdk.evaluation.report import render_report
from airsig_sdk.gestures.segmentation import START_COMMAND
from airsig_sdk.modality import AIR, FLAT, PAD, Modality
from airsig_sdk.sample import Sample
from airsig_sdk.sdk import AirSig
from airsig_sdk.studio import attempt_outcomes
from airsig_sdk.studio.collection import Collection
from airsig_sdk.studio.enrolments import Enrolments
from airsig_sdk.studio.feeds.camera_feed import Caller
from airsig_sdk.studio.feeds.open_feeds import OpenFeeds
from airsig_sdk.studio.signature_plots import Json
from airsig_sdk.studio.take_queue import TakeQueue
from airsig_sdk.studio.takes import Input, Role, Take, Task

WEBCAM_FOLDER = "webcam"  # flat takes cannot be measured beside a stereo camera's
KEPT_REPORTS = 10


class Workbench:
    """Simulated people live in the `practice` store, and never reach the `real` one.

    `measure` evaluates a data set's folder.
    """

    def __init__(
        self,
        real: AirSig,
        practice: AirSig,
        datasets: Path,
        start: str = START_COMMAND,
        *,
        measure: Callable[[Path], Evaluation] = evaluate,
        on_main_thread: Caller = lambda job: job(),
    ) -> None:
        self.start, self.threshold = start, real.matcher.threshold
        self.queue = TakeQueue(self._use)
        self.feeds = OpenFeeds(self.queue, start, on_main_thread)
        self.reports: OrderedDict[str, bytes] = OrderedDict()
        self.changes = 0  # rises whenever a page's lists may be out of date
        self._real, self._practice, self._measure = real, practice, measure
        self._enrolments = {sdk: Enrolments(sdk) for sdk in (real, practice)}
        self._collections = {name: Collection(datasets / name) for name in (*Input, WEBCAM_FOLDER)}
        self._reporting = threading.Lock()
        self._warm_up = threading.Thread(target=practice.warm_up, daemon=True)

    def start_warming_up(self) -> None:
        """Compile in the background, so that a new installation is ready by the end of the first take."""
        self._warm_up.start()

    @property
    def is_warming_up(self) -> bool:
        return self._warm_up.is_alive()

    def store(self, used: Input) -> AirSig:
        return self._practice if used is Input.SIMULATED else self._real

    def enrolments(self, used: Input) -> Enrolments:
        return self._enrolments[self.store(used)]

    def collection(self, used: Input, modality: Modality | None = None) -> Collection:
        return self._collections[WEBCAM_FOLDER if (modality or self.modality(used)) is FLAT else used]

    def modality(self, used: Input) -> Modality:
        """The modality of the takes that an input gives now."""
        if feed := self.feeds.get(used):
            return feed.modality
        if used is Input.CAMERA:
            return AIR if (setup := Setup.saved()) and not setup.is_webcam else FLAT
        return PAD if used is Input.PAD else AIR

    def report(self, used: Input) -> str:
        """Measure an input's data set, and give the report's key in `reports`, which nobody can guess."""
        with self._reporting:
            key = secrets.token_urlsafe(32)
            self.reports[key] = render_report(self._measure(self.collection(used).folder))
            if len(self.reports) > KEPT_REPORTS:
                self.reports.popitem(last=False)
        return key

    def close(self) -> None:
        self.feeds.close()
        self.queue.close()

    def _use(self, take: Take, sample: Sample) -> Json:
        sdk, purpose = self.store(take.input), take.purpose
        if purpose.task is Task.ENROL:
            return self.enrolments(take.input).add(purpose.name, sample, replace=purpose.replace)
        if purpose.task is Task.VERIFY:
            return attempt_outcomes.verify(sdk, sample, purpose.name)
        if purpose.task is Task.IDENTIFY:
            return attempt_outcomes.identify(sdk, sample)
        if purpose.role is Role.STRANGER:
            raise UsageError("a stranger's own signature is neither genuine nor a forgery")
        if not (quality := sdk.check(sample)):
            return {"flaw": quality.flaw, "message": quality.message}
        collection = self.collection(take.input, sample.modality)
        return collection.add(sample, purpose.name, forgery=purpose.role is Role.FORGER)
