"""The page's requests. All are POSTs of JSON, so that no name is ever part of a URL."""

from flask import Blueprint, Response
from werkzeug.exceptions import HTTPException

from airsig_sdk.capture.colours import BallColours
from airsig_sdk.capture.configuration import Setup
from airsig_sdk.compiled import COMPILING, is_compiling
from airsig_sdk.errors import AirSigError, UsageError
from airsig_sdk.modality import MODALITIES
from airsig_sdk.policy.enrolment import WANTED_TAKES
from airsig_sdk.sample import Sample
from airsig_sdk.simulation.drawing import draw_command
from airsig_sdk.studio.feeds.camera_feed import CameraFeed
from airsig_sdk.studio.feeds.pen_feed import PenFeed
from airsig_sdk.studio.feeds.preview import BallName
from airsig_sdk.studio.request_fields import choice, field, listed_user, page, purpose, typed_name, used_input
from airsig_sdk.studio.signature_plots import Json
from airsig_sdk.studio.takes import Input, Take
from airsig_sdk.studio.user_list import user_list, user_row
from airsig_sdk.studio.workbench import Workbench


def routes(bench: Workbench) -> Blueprint:
    api = Blueprint("api", __name__)
    for add in (_page_routes, _take_routes, _list_routes, _feed_routes):
        add(api, bench)

    @api.app_errorhandler(AirSigError)
    def refused(error: AirSigError) -> tuple[Json, int]:
        return {"error": type(error).__name__, "message": str(error)}, 400

    @api.app_errorhandler(HTTPException)
    def failed(error: HTTPException) -> tuple[Json, int]:
        return {"error": error.name, "message": error.description}, error.code or 500

    return api


def _page_routes(api: Blueprint, bench: Workbench) -> None:
    @api.post("/about")
    def about() -> Json:
        return {
            "camera": Setup.path().is_file(),
            "takes": WANTED_TAKES,
            "threshold": bench.threshold,
            "start": bench.start,
            "outline": draw_command(bench.start, size=1, rate=40, sloppiness=0)[1][:, :2].round(3).tolist(),
        }

    @api.post("/status")
    def status() -> Json:
        """Polled by each page. The request carries the page's form, which labels the camera's next take."""
        camera = None
        if feed := bench.feeds.get(used_input()):
            camera = {"steering": feed.watchers.watch(page(), purpose())} | feed.status()
        return bench.queue.news(page(), used_input(), field("seen", int)) | {
            "camera": camera,
            "changes": bench.changes,
            "warming_up": bench.is_warming_up,
            "notice": COMPILING if is_compiling() else "",
        }


def _take_routes(api: Blueprint, bench: Workbench) -> None:
    @api.post("/pad/begin")
    def begin() -> Json:
        bench.queue.begin(take := Take(Input.PAD, purpose(), page()))
        return {"take": take.number}

    @api.post("/pad/finish")
    def finish() -> Json:
        sample = Sample.from_signature_pad(field("strokes", list))
        bench.queue.finish(field("take", int), sample, typed_name()).result()
        return {}

    @api.post("/held/use")
    def use_held() -> Json:
        bench.queue.retry(field("take", int), typed_name(), overwrite=field("replace", bool)).result()
        return {}

    @api.post("/held/discard")
    def discard_held() -> Json:
        bench.queue.release(field("take", int))
        return {}


def _list_routes(api: Blueprint, bench: Workbench) -> None:
    def changed(found: bool = True) -> Json:
        bench.changes += 1
        return {"found": found}

    @api.post("/users")
    def users() -> Json:
        """The list of users, the row of the typed name, and whether the user `shown` was deleted."""
        used, name, shown = used_input(), typed_name(), field("shown", str)
        sdk, modality = bench.store(used), bench.modality(used)
        return user_list(sdk, field("search", str)) | {
            "modality": modality.name,
            "unfinished": bench.enrolments(used).unfinished(modality),
            "named": user_row(sdk, name) if name else None,
            "gone": bool(shown) and user_row(sdk, shown) is None,
        }

    @api.post("/users/unlock")
    def unlock() -> Json:
        return changed(bench.store(used_input()).unlock(listed_user()))

    @api.post("/users/reset")
    def reset() -> Json:
        return changed(bench.store(used_input()).reset(listed_user()))

    @api.post("/users/delete")
    def delete() -> Json:
        bench.enrolments(used_input()).discard(listed_user(), *MODALITIES.values())
        return changed(bench.store(used_input()).delete(listed_user()))

    @api.post("/enrolment/discard")
    def start_over() -> Json:
        bench.enrolments(used_input()).discard(listed_user(), bench.modality(used_input()))
        return changed()

    @api.post("/collection")
    def collection() -> Json:
        return bench.collection(used_input()).summary()

    @api.post("/collection/remove")
    def remove() -> Json:
        bench.collection(used_input()).remove(field("file", str))
        return changed()

    @api.post("/collection/restore")
    def restore() -> Json:
        bench.collection(used_input()).restore(field("file", str))
        return changed()

    @api.post("/collection/report")
    def report() -> Json:
        return {"address": f"report/{bench.report(used_input())}"}


def _feed_routes(api: Blueprint, bench: Workbench) -> None:
    def feed() -> CameraFeed:
        if (found := bench.feeds.get(used_input())) is None:
            raise UsageError("the camera is not open")
        return found

    def pen_feed() -> PenFeed:
        if not isinstance(found := feed(), PenFeed):
            raise UsageError("a webcam follows a bare hand, and has no colours to learn")
        return found

    @api.post("/feed/open")
    def open_feed() -> Json:
        bench.feeds.open(used_input(), page(), purpose(), webcam=field("webcam", bool))
        return {}

    @api.post("/feed/leave")
    def leave() -> Json:
        feed().watchers.leave(page())
        return {}

    @api.post("/feed/take-over")
    def take_over() -> Json:
        feed().watchers.watch(page(), purpose(), take_over=True)
        return {}

    @api.post("/feed/picture")
    def picture() -> Response:
        number, jpeg = feed().picture()
        return Response(jpeg, mimetype="image/jpeg", headers={"Picture-Number": str(number)})

    @api.post("/feed/begin")
    def begin_take() -> Json:
        feed().begin(page(), purpose(), hurry=field("hurry", bool))
        return {}

    @api.post("/feed/cancel")
    def cancel_take() -> Json:
        feed().cancel(field("take", int))
        return {}

    @api.post("/feed/learn")
    def learn() -> Json:
        pen_feed().learn(
            choice("ball", BallName), field("picture", int), field("x", float), field("y", float)
        )
        return {}

    @api.post("/feed/forget")
    def forget() -> Json:
        pen_feed().use_colours(BallColours())
        return {}
