"""The page's requests. All are POSTs of JSON, so that no name is ever part of a URL."""

from enum import StrEnum
from typing import Any, TypeVar

from flask import Blueprint, Response, request
from werkzeug.exceptions import HTTPException

from airsig_sdk.capture.configuration import Setup
from airsig_sdk.compiled import COMPILING, is_compiling
from airsig_sdk.errors import AirSigError, UsageError
from airsig_sdk.policy.enrolment import WANTED_TAKES
from airsig_sdk.registry.names import normal_name
from airsig_sdk.sample import Sample
from airsig_sdk.studio.feed import CameraFeed
from airsig_sdk.studio.preview import BallName
from airsig_sdk.studio.signature_plots import Json
from airsig_sdk.studio.simulated_users import Role
from airsig_sdk.studio.takes import Input, Take
from airsig_sdk.studio.user_list import user_list
from airsig_sdk.studio.workbench import Workbench

Value = TypeVar("Value")
Choice = TypeVar("Choice", bound=StrEnum)


def routes(bench: Workbench) -> Blueprint:
    api = Blueprint("api", __name__)

    def take() -> Take:
        return bench.takes.get(_field("take", int))

    def feed() -> CameraFeed:
        return bench.feed(_field("feed", int))

    @api.post("/about")
    def about() -> Json:
        return {"camera": Setup.path().is_file(), "takes": WANTED_TAKES, "threshold": bench.threshold}

    @api.post("/warm-up")
    def warm_up() -> Json:
        return {"running": bench.is_warming_up, "notice": COMPILING if is_compiling() else ""}

    @api.post("/pad")
    def pad() -> Json:
        return {"take": bench.takes.add(Sample.from_signature_pad(_field("strokes", list)), Input.PAD)}

    @api.post("/enrol")
    def enrol() -> Json:
        name = _name()
        return bench.enrol(take(), name, _field("enrolment", str), replace=_field("replace", bool))

    @api.post("/verify")
    def verify() -> Json:
        return bench.verify(take(), _name())

    @api.post("/identify")
    def identify() -> Json:
        return bench.identify(take())

    @api.post("/collect")
    def collect() -> Json:
        return bench.collect(take(), _name(), forgery=_field("forgery", bool))

    @api.post("/collection")
    def collection() -> Json:
        return bench.collections[_input()].summary()

    @api.post("/collection/undo")
    def undo() -> Json:
        return {"undone": bench.collections[_input()].undo()}

    @api.post("/users")
    def users() -> Json:
        return user_list(bench.store(_input()), _field("search", str))

    @api.post("/users/unlock")
    def unlock() -> Json:
        return {"found": bench.store(_input()).unlock(_name())}

    @api.post("/users/delete")
    def delete() -> Json:
        return {"found": bench.store(_input()).delete(_name())}

    @api.post("/feed/open")
    def open_feed() -> Json:
        return {"feed": bench.open_feed(_input())}

    @api.post("/feed/close")
    def close_feed() -> Json:
        feed().close()
        return {}

    @api.post("/feed/status")
    def status() -> Json:
        return feed().status(_field("seen", int))

    @api.post("/feed/picture")
    def picture() -> Response:
        number, jpeg = feed().preview.picture()
        return Response(jpeg, mimetype="image/jpeg", headers={"Picture-Number": str(number)})

    @api.post("/feed/arm")
    def arm() -> Json:
        feed().arm()
        return {}

    @api.post("/feed/learn")
    def learn() -> Json:
        at = _field("x", float), _field("y", float)
        feed().learn(_choice("ball", BallName), _field("picture", int), *at)
        return {}

    @api.post("/feed/forget")
    def forget() -> Json:
        feed().forget_colours()
        return {}

    @api.post("/feed/act")
    def act() -> Json:
        feed().act(_name(), _choice("role", Role), hurry=_field("hurry", bool))
        return {}

    @api.app_errorhandler(AirSigError)
    def refused(error: AirSigError) -> tuple[Json, int]:
        return {"error": type(error).__name__, "message": str(error)}, 400

    @api.app_errorhandler(HTTPException)
    def failed(error: HTTPException) -> tuple[Json, int]:
        return {"error": error.name, "message": error.description}, error.code or 500

    return api


def _field(name: str, kind: type[Value]) -> Value:
    try:
        body = request.get_json()
    except RecursionError:
        raise UsageError("the request is nested too deeply") from None
    value: Any = body.get(name) if isinstance(body, dict) else None
    # JavaScript writes a whole float without its point.
    if type(value) is not kind and (kind, type(value)) != (float, int):
        raise UsageError(f"the request needs {name}, of type {kind.__name__}")
    return value


def _choice(name: str, choices: type[Choice]) -> Choice:
    if (value := _field(name, str)) not in list(choices):
        raise UsageError(f"{name} must be one of {', '.join(choices)}")
    return choices(value)


def _name() -> str:
    return normal_name(_field("name", str))


def _input() -> Input:
    return _choice("input", Input)
