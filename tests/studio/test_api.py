import threading
import time
from contextlib import closing

import cv2
import numpy as np
import pytest

from airsig_sdk import AirSig, Sample
from airsig_sdk.capture import StereoCalibration
from airsig_sdk.capture.colours import BallColours
from airsig_sdk.capture.configuration import CameraKind, Setup
from airsig_sdk.evaluation.datasets import read_writers
from airsig_sdk.simulation import Performance
from airsig_sdk.simulation.camera import SimulatedCamera
from airsig_sdk.simulation.scene import DEFAULT_RIG, Scene
from airsig_sdk.studio import feed as feeds
from airsig_sdk.studio import preview
from airsig_sdk.studio.access import Access
from airsig_sdk.studio.server import MAX_REQUEST_BYTES, create_app
from airsig_sdk.studio.takes import Input
from airsig_sdk.studio.workbench import Workbench


@pytest.fixture
def bench(tmp_path, key):
    with (
        AirSig(tmp_path / "real.db", key) as real,
        AirSig(tmp_path / "practice.db", key) as practice,
        closing(Workbench(real, practice, tmp_path / "datasets")) as bench,
    ):
        yield bench


@pytest.fixture
def access():
    return Access()


@pytest.fixture
def client(bench, access):
    client = create_app(bench, access).test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {access.token}"
    return client


@pytest.fixture
def call(client):
    def call(path, status=200, **body):
        response = client.post(f"/api/{path}", json=body)
        assert response.status_code == status, response.text
        return response.json

    return call


@pytest.fixture
def enrol(bench, call):
    def enrol(name, samples, made_on=Input.CAMERA, status=200, replace=False):
        answer = {"enrolment": ""}
        for sample in samples:
            take = bench.takes.add(sample, made_on)
            answer = call(
                "enrol", status, name=name, take=take, enrolment=answer["enrolment"], replace=replace
            )
        return answer

    return enrol


def until(call, feed, condition):
    for _ in range(3000):
        if condition(status := call("feed/status", feed=feed, seen=0)):
            return status
        time.sleep(0.02)
    pytest.fail(f"the feed never got there: {status}")


def test_every_call_needs_the_token(client, access):
    paths = [rule.rule for rule in client.application.url_map.iter_rules() if rule.rule.startswith("/api")]
    assert len(paths) > 10
    for header in ("", "Bearer ", "Bearer é", f"Bearer {access.token[:-1]}"):
        assert {client.post(path, headers={"Authorization": header}).status_code for path in paths} == {401}


def test_the_ticket_buys_the_token_once_and_nothing_else(client, access):
    ticket = {"Authorization": f"Bearer {access.ticket}"}
    assert client.post("/api/about", headers=ticket).status_code == 401
    assert client.post("/api/token", headers=ticket).json == {"token": access.token}
    assert client.post("/api/token", headers=ticket).status_code == 401


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "127.0.0.1:8000", "Origin": "http://127.0.0.1:8000"}, 200),
        ({"Host": "other.example", "Origin": "http://other.example"}, 400),
        ({"Host": "localhost.example"}, 400),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://localhost:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_host_and_origin_are_checked(client, headers, status):
    for response in (client.post("/api/about", headers=headers), client.get("/", headers=headers)):
        assert response.status_code == status
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]


def test_bad_requests_are_refused_by_name(client, call):
    assert "needs name" in call("enrol", 400, name=7)["message"]
    assert "must not be empty" in call("enrol", 400, name=" ")["message"]
    assert "no longer held" in call("enrol", 400, name="ada", take=1, enrolment="", replace=False)["message"]
    assert "one of pad" in call("users", 400, input="door", search="")["message"]
    assert "nothing was drawn" in call("pad", 400, strokes=[])["message"]
    assert "airsig setup" in call("feed/open", 400, input="camera")["message"]
    call("pad", 413, strokes="x" * MAX_REQUEST_BYTES)
    for body in ("{", "[]", "[" * 100_000):
        assert client.post("/api/pad", data=body, content_type="application/json").status_code == 400


def test_enrolment_drops_the_take_that_it_refuses(enrol, bench, signatures):
    own, other = signatures(1), signatures(2)
    poor = enrol("ada", [own[0], Sample(np.linspace([0, 0, 0], [1, 0, 0], 50))])
    assert poor["takes"] == 1 and "straight line" in poor["refusal"]
    mixed = enrol("ada", [own[0], other[0], *own[1:4]])
    assert mixed["takes"] == 4 and "do not all agree" in mixed["refusal"]
    assert bench.store(Input.CAMERA).users() == []
    assert enrol("ada", own[:5])["quality"] > 40
    assert enrol("ada", other[:1], status=400)["error"] == "AlreadyEnrolledError"
    assert "quality" in enrol("ada", other[:5], replace=True)


def test_simulated_takes_never_reach_the_real_store(enrol, bench, call, signatures):
    enrol("ada", signatures(1)[:5], Input.SIMULATED)
    assert bench.store(Input.SIMULATED).users() == ["ada"]
    assert bench.store(Input.CAMERA).users() == bench.store(Input.CAMERA).audit() == []
    begun = enrol("eve", signatures(1)[:1], Input.SIMULATED)["enrolment"]
    take = bench.takes.add(signatures(1)[1], Input.CAMERA)
    assert "unknown" in call("enrol", 400, name="eve", take=take, enrolment=begun, replace=False)["message"]


def test_the_page_is_told_while_the_warm_up_compiles(bench, call, monkeypatch):
    compiled = threading.Event()
    monkeypatch.setattr("airsig_sdk.sdk.warm_up", lambda *_: compiled.wait(30))
    monkeypatch.setattr("airsig_sdk.sdk.warm_up_gate", lambda: None)
    monkeypatch.setattr("airsig_sdk.studio.api.is_compiling", lambda: not compiled.is_set())
    bench.start_warming_up()
    assert call("warm-up")["running"] and "compiling" in call("warm-up")["notice"]
    compiled.set()
    while (answer := call("warm-up"))["running"]:
        time.sleep(0.01)
    assert answer["notice"] == ""


def test_the_departure_is_shown_where_it_is(enrol, bench, call, signatures):
    *takes, attempt = signatures(1)
    enrol("ada", takes)
    tip, half = attempt.tip.copy(), len(attempt) // 2
    tip[half:, 1] = 2 * tip[half, 1] - tip[half:, 1]
    flipped = Sample(tip, tip + attempt.tail - attempt.tip, attempt.t)
    figure = call("verify", take=bench.takes.add(flipped, Input.CAMERA), name="ada")["figure"]
    early, _, late = np.array_split(figure["departure"], 3)
    assert late.mean() > 1.5 * early.mean()
    assert len(figure["departure"]) == len(figure["tip"]) == len(figure["tail"])


def test_a_locked_user_is_listed_and_unlocked(enrol, bench, call, signatures):
    enrol("Ada", signatures(1)[:5])
    for take in signatures(2):
        answer = call("verify", take=bench.takes.add(take, Input.CAMERA), name="Ada")
    assert (answer["reason"], answer["score"]) == ("locked", None) and "reference" not in answer["figure"]
    assert call("users", input="camera", search="aD")["users"][0]["wait"] > 0
    assert call("users", input="camera", search="x") == {"users": [], "count": 0}
    call("users/unlock", input="camera", name="Ada")
    found = call("identify", take=bench.takes.add(signatures(1)[5], Input.CAMERA))
    assert found["user"] == found["candidates"][0]["name"] == "Ada"


def test_any_name_is_collected_into_a_folder_that_evaluate_reads(call, mouse, tmp_path):
    names = ["../up", "/", "ada", "Ada", "forgeries", "train", ".hidden", "CON", "李雷", "a\0b", "é" * 256]
    sign = mouse(1)
    for name in names:
        for forgery in (False, True, False):
            call("collect", take=call("pad", strokes=sign())["take"], name=name, forgery=forgery)
    dot = call("pad", strokes=[{"points": [{"x": 1, "y": 1, "time": 0}]}])["take"]
    assert "dot" in call("collect", take=dot, name="ada", forgery=False)["refusal"]
    assert call("collection/undo", input="pad")["undone"]

    writers = read_writers(tmp_path / "datasets" / "pad")
    assert sorted((len(one.genuine), len(one.forgeries)) for one in writers) == [(1, 1)] + [(2, 1)] * 10
    assert len({one.name.casefold() for one in writers}) == len(names)
    assert len(list(tmp_path.rglob("*.csv"))) == 32


def test_a_learned_colour_is_saved_and_tracked(bench, call, tmp_path):
    frames = list(Performance(30).rest(0.2).command("circle").command("circle").command("circle"))
    SimulatedCamera(frames, Scene(tip=(240, 60, 30))).write(tmp_path / "pen.avi", fps=30)
    Setup(CameraKind.VIDEO, (str(tmp_path / "pen.avi"),), StereoCalibration([DEFAULT_RIG])).save()
    feed = call("feed/open", input="camera")["feed"]
    assert not until(call, feed, lambda status: status["pictured"])["balls"][0]
    call("feed/close", feed=feed)
    number, jpeg = bench.feed(feed).preview.picture()
    view, _ = np.vsplit(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR).astype(int), 2)
    spot = {"feed": feed, "ball": "tip", "picture": number}

    assert "too grey" in call("feed/learn", 400, x=0, y=0, **spot)["message"]
    assert Setup.load().colours == BallColours()
    y, x = np.argwhere(view[..., 0] - view[..., 2] > 80).mean(axis=0) / view.shape[:2]
    call("feed/learn", x=x, y=y, **spot)
    assert Setup.load().colours.tip.hue == pytest.approx(232, abs=10)
    until(call, call("feed/open", input="camera")["feed"], lambda status: status["balls"][0])
    assert "another tab" in call("feed/status", 400, feed=feed, seen=0)["message"]


def test_the_capture_runs_on_while_a_preview_is_stuck(bench, call, monkeypatch):
    number = call("feed/open", input="simulated")["feed"]
    until(call, number, lambda status: status["pictured"])
    stuck, released = threading.Event(), threading.Event()
    mask = preview.ball_mask
    monkeypatch.setattr(preview, "ball_mask", lambda *given: (stuck.set(), released.wait(), mask(*given))[2])
    threading.Thread(target=bench.feed(number).preview.picture, daemon=True).start()
    assert stuck.wait(60)
    call("feed/act", feed=number, name="ada", role="owner", hurry=True)
    [event] = until(call, number, lambda status: status["events"])["events"]
    released.set()
    assert bench.store(Input.SIMULATED).check(bench.takes.get(event["take"]).sample)


def test_an_unwatched_camera_is_let_go(call, monkeypatch):
    monkeypatch.setattr(feeds, "UNWATCHED_S", 0.005)
    feed = call("feed/open", input="simulated")["feed"]
    assert "let go" in until(call, feed, lambda status: status["ended"])["ended"]


def test_a_button_arms_the_gate(call):
    feed = call("feed/open", input="simulated")["feed"]
    assert until(call, feed, lambda status: status["pictured"])["state"] == "waiting"
    call("feed/arm", feed=feed)
    until(call, feed, lambda status: status["state"] == "armed")
