import threading
import time
from contextlib import closing
from hashlib import sha256

import cv2
import numpy as np
import pytest

from airsig_sdk import Sample
from airsig_sdk.capture import StereoCalibration
from airsig_sdk.capture.cameras.video import VideoFile
from airsig_sdk.capture.colours import BallColours
from airsig_sdk.capture.configuration import CameraKind, Setup
from airsig_sdk.evaluation.datasets import read_writers
from airsig_sdk.simulation import Performance
from airsig_sdk.simulation.camera import SimulatedCamera
from airsig_sdk.simulation.scene import DEFAULT_RIG, Scene
from airsig_sdk.studio.feeds import preview, watchers
from airsig_sdk.studio.main_thread import MainThread
from airsig_sdk.studio.server import MAX_REQUEST_BYTES, create_app
from airsig_sdk.studio.takes import Input, Purpose, Role, Take, Task
from airsig_sdk.studio.workbench import Workbench

FORM = {"page": "one", "input": "camera", "task": "collect", "name": "ada", "role": "owner", "replace": False}


@pytest.fixture
def client(bench, access):
    client = create_app(bench, access).test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {access.token}"
    return client


@pytest.fixture
def call(client):
    def call(path, status=200, **body):
        response = client.post(f"/api/{path}", json=FORM | body)
        assert response.status_code == status, response.text
        return response.json

    return call


@pytest.fixture
def use(bench):
    """Hands in each sample as a take, and gives the last outcome."""

    def use(task, name, samples, made_on=Input.CAMERA, **purpose):
        for sample in samples:
            bench.queue.add(Take(made_on, Purpose(Task(task), name, **purpose), "one"), sample).result()
        return bench.queue.news("one", made_on, 0)["outcomes"][-1]

    return use


def film(tmp_path, pen, scene=None):
    SimulatedCamera(list(pen), scene or Scene()).write(tmp_path / "pen.avi", fps=30)
    Setup(CameraKind.VIDEO, (str(tmp_path / "pen.avi"),), StereoCalibration([DEFAULT_RIG])).save()


def until(call, condition, **form):
    """`condition` gets the camera's status, with the outcomes and held takes added."""
    for _ in range(9000):
        status = call("status", seen=0, **form)
        if condition(status := status | status["camera"]):
            return status
        time.sleep(0.02)
    pytest.fail(f"the feed never got there: {status}")


def is_open(status):
    return status["state"] != "opening"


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
    assert "needs name" in call("pad/begin", 400, name=7)["message"]
    assert "too long" in call("pad/begin", 400, name="a" * 300)["message"]
    assert "already used" in call("held/discard", 400, take=0)["message"]
    assert "one of pad" in call("users", 400, input="door")["message"]
    assert "nothing was drawn" in call("pad/finish", 400, strokes=[])["message"]
    assert "not saved by this run" in call("collection/remove", 400, file="../../real.db")["message"]
    assert call("feed/open", 400, webcam=False)["error"] == "NoCameraError"
    call("pad/finish", 413, strokes="x" * MAX_REQUEST_BYTES)
    for body in ("{", "[]", "[" * 100_000):
        assert client.post("/api/pad/finish", data=body, content_type="application/json").status_code == 400
    assert client.get("/report/guess").status_code == 404


def test_a_pad_take_is_used_once_for_what_it_began_with(call, mouse):
    take, strokes = call("pad/begin", name=" ada ", role="forger")["take"], mouse(1)()
    call("pad/finish", take=take, strokes=strokes, name="Grace", task="verify")
    assert "is over" in call("pad/finish", 400, take=take, strokes=strokes)["message"]
    assert call("collection", input="pad")["writers"] == [{"name": "ada", "genuine": 0, "forgeries": 1}]


def test_enrolment_names_and_shows_the_take_that_disagrees(use, bench, call, ada, grace):
    poor = use("enrol", "ada", [ada[0], Sample(np.linspace([0, 0, 0], [1, 0, 0], 50))])
    assert poor["takes"] == 1 and "straight line" in poor["message"]
    odd = use("enrol", "ada", grace[:1])["figure"]
    mixed = use("enrol", "ada", ada[1:4])
    assert (mixed["takes"], mixed["flaw"], mixed["odd"], mixed["figure"]) == (4, "disagrees", 2, odd)
    assert bench.store(Input.CAMERA).users() == []
    assert "quality" in use("enrol", "ada", ada[4:5])

    held = use("enrol", "ada", grace[:1])
    assert held["held"] == "enrolled"
    call("held/use", take=held["take"]["number"], name="someone else", replace=True)
    assert "quality" in use("enrol", "ada", grace[1:5])
    assert use("verify", "ada", grace[5:])["user"] == "ada"


def test_expired_takes_are_not_lost_in_silence(use, call, ada, monkeypatch):
    use("enrol", "ada", ada[:2], Input.SIMULATED)
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 7200)
    assert call("users", input="simulated", search="", shown="")["unfinished"][0]["takes"] is None
    outcome = use("enrol", "ada", ada[2:3], Input.SIMULATED)
    assert (outcome["takes"], outcome["expired"]) == (1, True)


def test_simulated_takes_never_reach_the_real_store(use, bench, ada):
    use("enrol", "ada", ada[:4], Input.SIMULATED)
    assert use("enrol", "ada", ada[4:5], Input.CAMERA)["takes"] == 1
    use("enrol", "ada", ada[4:5], Input.SIMULATED)
    assert bench.store(Input.SIMULATED).users() == ["ada"]
    assert bench.store(Input.CAMERA).users() == bench.store(Input.CAMERA).audit() == []


def test_the_page_is_told_while_the_warm_up_compiles(bench, call, monkeypatch):
    compiled = threading.Event()
    monkeypatch.setattr("airsig_sdk.sdk.warm_up", lambda *_: compiled.wait())
    monkeypatch.setattr("airsig_sdk.sdk.warm_up_gate", lambda: None)
    monkeypatch.setattr("airsig_sdk.studio.api.is_compiling", lambda: not compiled.is_set())
    bench.start_warming_up()
    assert call("status", seen=0)["warming_up"] and "compiling" in call("status", seen=0)["notice"]
    compiled.set()
    while (answer := call("status", seen=0))["warming_up"]:
        time.sleep(0.01)
    assert answer["notice"] == ""


def test_the_departure_is_shown_where_it_is_and_never_from_the_take_itself(use, ada):
    use("enrol", "ada", ada[:5])
    attempt = ada[5]
    tip, half = attempt.tip.copy(), len(attempt) // 2
    tip[half:, 1] = 2 * tip[half, 1] - tip[half:, 1]
    figure = use("verify", "ada", [Sample(tip, tip + attempt.tail - attempt.tip, attempt.t)])["figure"]
    early, _, late = np.array_split(figure["departure"], 3)
    assert late.mean() > 1.5 * early.mean()
    assert len(figure["departure"]) == len(figure["tip"]) == len(figure["tail"])
    accepted = use("identify", "", [attempt])
    assert accepted["learnt"] and accepted["user"] == accepted["candidates"][0]["name"] == "ada"
    assert np.mean(accepted["figure"]["departure"]) > 0.3


def test_a_search_ignores_case_accents_and_spaces(use, call, ada):
    use("enrol", "Zoë Li", ada[:5])
    for search, count in (("zoe\u0308", 1), (" ZOE  li ", 1), ("x", 0)):
        assert call("users", search=search, shown="")["count"] == count


def test_any_name_is_collected_into_a_folder_that_evaluate_reads(use, bench, signatures):
    names = ["../up", "/", "ada", "Ada", "forgeries", "train", ".hidden", "CON", "李雷", "a\nb", "𠀀" * 256]
    for seed, name in enumerate(names):
        use("collect", name, signatures(seed)[:2])
        use("collect", name, signatures(seed)[2:3], role=Role.FORGER)
    assert "line" in use("collect", "ada", [Sample(np.linspace([0, 0, 0], [1, 0, 0], 50))])["message"]
    collection = bench.collection(Input.CAMERA, signatures(0)[0].modality)
    writers = read_writers(collection.folder)
    assert [(len(one.genuine), len(one.forgeries)) for one in writers] == [(2, 1)] * len(names)
    assert len({one.name.casefold() for one in writers}) == len(names)
    assert any(one.name.startswith("李雷_") for one in writers)
    assert {one["name"] for one in collection.summary()["writers"]} == set(names)


def test_a_folder_of_an_earlier_release_is_added_to_and_never_gets_a_copy(use, tmp_path, ada):
    folder = tmp_path / "datasets" / "camera" / f"writer_{sha256('李雷'.encode()).hexdigest()[:10]}"
    folder.mkdir(parents=True)
    ada[0].write(folder / "001.csv")
    assert use("collect", "李雷", ada[1:2])["file"] == f"{folder.name}/002.csv"
    trimmed = Sample(ada[0].tip[4:], ada[0].tail[4:], ada[0].t[4:])
    assert use("collect", "Grace", [trimmed])["copy_of"] == f"{folder.name}/001.csv"


def test_a_learned_colour_is_saved_and_tracked(bench, call, tmp_path):
    film(tmp_path, Performance(30).rest(0.2).command("circle").command("circle"), Scene(tip=(240, 60, 30)))
    call("feed/open", webcam=False)
    assert not until(call, is_open)["seen"][0]
    bench.feeds.close()
    number, jpeg = bench.feeds.get(Input.CAMERA).picture()
    view, _ = np.vsplit(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR).astype(int), 2)
    spot = {"ball": "tip", "picture": number}

    assert "too grey" in call("feed/learn", 400, x=0, y=0, **spot)["message"]
    assert Setup.load().colours == BallColours()
    y, x = np.argwhere(view[..., 0] - view[..., 2] > 80).mean(axis=0) / view.shape[:2]
    call("feed/learn", x=x, y=y, **spot)
    assert Setup.load().colours.tip.hue == pytest.approx(232, abs=10)
    call("feed/open", webcam=False)
    until(call, lambda status: is_open(status) and status["seen"][0])


def test_the_capture_runs_on_while_a_preview_is_stuck(bench, call, playback, monkeypatch):
    call("feed/open", input="simulated", webcam=False)
    until(call, is_open, input="simulated")
    stuck, released = threading.Event(), threading.Event()
    mask = preview.ball_mask
    monkeypatch.setattr(preview, "ball_mask", lambda *given: (stuck.set(), released.wait(), mask(*given))[2])
    threading.Thread(target=bench.feeds.get(Input.SIMULATED).picture, daemon=True).start()
    assert stuck.wait(180)
    call("feed/begin", input="simulated", hurry=True)
    [outcome] = until(call, lambda status: status["outcomes"], input="simulated")["outcomes"]
    released.set()
    assert outcome["file"].startswith("ada_")


def test_an_unwatched_camera_is_let_go(call, monkeypatch):
    monkeypatch.setattr(watchers, "UNWATCHED_S", 0.005)
    call("feed/open", input="simulated", webcam=False)
    assert "let go" in until(call, lambda status: status["ended"], input="simulated")["ended"]


def test_a_button_begins_one_take_and_the_end_of_the_video_is_told(call, playback, tmp_path):
    playback.pause = lambda _: True
    film(tmp_path, Performance(30).rest(2))
    call("feed/open", webcam=False)
    call("feed/begin", hurry=False)
    assert until(call, lambda status: status["take"], name="Grace")["take"]["purpose"]["name"] == "ada"
    assert "under way" in call("feed/begin", 400, hurry=False)["message"]
    playback.pause = lambda _: False
    assert "ended" in until(call, lambda status: status["outcomes"])["outcomes"][0]["dropped"]


def test_the_main_thread_opens_the_camera(bench, tmp_path, monkeypatch):
    film(tmp_path, Performance(30).rest(0.2))
    main, openers, enter = MainThread(), [], VideoFile.__enter__
    monkeypatch.setattr(
        VideoFile, "__enter__", lambda video: openers.append(threading.current_thread()) or enter(video)
    )

    def interrupt():
        raise KeyboardInterrupt

    def open_then_stop(job):
        first = main.call(job)
        threading.Thread(target=main.call, args=[interrupt], daemon=True).start()
        return first

    sdk = bench.store(Input.CAMERA)
    with closing(Workbench(sdk, sdk, tmp_path, on_main_thread=open_then_stop)) as other:
        other.feeds.open(Input.CAMERA, "one", Purpose(Task.IDENTIFY), webcam=False)
        with pytest.raises(KeyboardInterrupt):
            main.serve()
    assert openers == [threading.current_thread()]
