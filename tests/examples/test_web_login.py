import runpy
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from airsig_sdk import AirSig, Sample

EXAMPLE = Path(__file__).parents[2] / "examples/web_login.py"
NAME = "<b>ada</b>"
DOT = [[{"x": 50, "y": 50, "time": 10 * step} for step in range(40)]]


def drawn(sample):
    """As the page gives it, in one stroke at 50 Hz."""
    pixels = (sample.tip - sample.tip.min(axis=0)) / np.ptp(sample.tip, axis=0).max() * [230, -230] + [
        10,
        240,
    ]
    points = zip(pixels.tolist(), sample.t.tolist(), strict=True)
    return [[{"x": x, "y": y, "time": 1000 * t} for (x, y), t in points][::2]]


@pytest.fixture
def site(tmp_path):
    example = runpy.run_path(str(EXAMPLE))
    with AirSig() as sdk:
        site = example["Site"](sdk, tmp_path / "site.db")
        site.invite(NAME)
        site.client = example["create_app"](site).test_client()
        yield site


def test_enrolment_happens_once_and_a_session_ends_with_its_user(site, signatures):
    client, takes = site.client, [drawn(take) for take in signatures(1, "pad")]
    stranger = drawn(signatures(2, "pad")[0])

    def enrol(signature):
        return client.post("/enrol", json={"signature": signature})

    def log_in(user, signature):
        answer = client.post("/login", json={"user": user, "signature": signature})
        return answer.status_code, answer.json["message"], is_in()

    def is_in():
        return "Welcome, &lt;b&gt;ada" in client.get("/").text

    assert "Enrol &lt;b&gt;ada" in client.get("/").text and client.get("/health").status_code == 200
    assert [enrol(take).json["flaw"] for take in (DOT, takes[0], takes[0])] == ["dot", None, "duplicate"]
    assert [enrol(take).json["done"] for take in takes[1:5]] == [False, False, False, True]
    assert log_in(NAME, stranger) == log_in("nobody", stranger) == (401, "Signature not recognised.", False)
    assert log_in(f" {NAME} ", takes[5]) == (200, "Signature accepted.", True)
    stolen = client.get_cookie("session").value
    client.post("/logout")
    client.set_cookie("session", stolen)
    assert not is_in() and log_in(NAME, takes[5])[0] == 401

    client.set_cookie("session", site.log_in(NAME))
    assert is_in() and site.sdk.delete(NAME) and not is_in()
    assert enrol(stranger).status_code == 403
    site.sdk.enrol(NAME, map(Sample.from_signature_pad, takes[:5]))
    assert not is_in()


@pytest.mark.parametrize(
    "body", [[], {"user": "ada"}, {"user": "ada", "signature": []}, {"user": 1, "signature": [[{"x": 1}]]}]
)
def test_a_malformed_request_gets_a_message(site, body):
    answer = site.client.post("/login", json=body)
    assert answer.status_code == 400 and answer.json["message"]


@contextmanager
def running():
    command = [sys.executable, EXAMPLE, "--enrol", NAME, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()


def sign(page, strokes):
    """By finger, with each event's time stated so that a busy machine changes none. Then tap the button."""
    devtools, pad, now = (
        page.context.new_cdp_session(page),
        page.locator("canvas").bounding_box(),
        time.time(),
    )
    for first, *rest in strokes:
        for step, point in [("Start", first), *(("Move", point) for point in rest), ("End", rest[-1])]:
            touches = [] if step == "End" else [{"x": pad["x"] + point["x"], "y": pad["y"] + point["y"]}]
            when = now + point["time"] / 1000
            devtools.send(
                "Input.dispatchTouchEvent",
                {"type": f"touch{step}", "touchPoints": touches, "timestamp": when},
            )
    page.locator("[name=send]").tap()


@pytest.fixture(scope="module")
def page(new_page):
    return new_page(has_touch=True)


def test_a_finger_enrols_and_logs_in_and_the_command_can_be_run_again(page, signatures):
    *takes, attempt = map(drawn, signatures(1, "pad"))
    flick = [[{"x": 20 + 40 * step, "y": 100, "time": 8 * step} for step in range(8)]]
    status = page.get_by_role("status")
    with running() as address:
        page.goto(address)
        sign(page, flick)
        expect(status).to_contain_text("refused")
        for number, take in enumerate(takes, 1):
            sign(page, take)
            expect(status).to_contain_text(f"Take {number} of 5" if number < 5 else "Enrolled. Now log in.")
    with running() as address:
        page.goto(address)
        page.get_by_label("Name").fill(f"{NAME} ")
        sign(page, attempt)
        expect(page.get_by_role("heading")).to_have_text(f"Welcome, {NAME}")
        page.get_by_role("button", name="Log out").tap()
        expect(page.get_by_label("Name")).to_be_visible()


def test_a_stylus_sends_its_pressure_and_a_resting_palm_nothing(page, site):
    page.route(
        "http://localhost/",
        lambda route: route.fulfill(body=site.client.get("/").text, content_type="text/html"),
    )
    page.route("http://localhost/enrol", lambda route: route.fulfill(json={"message": ""}))
    page.goto("http://localhost/")
    devtools, pad = page.context.new_cdp_session(page), page.locator("canvas").bounding_box()
    palm = {"x": pad["x"] + 400, "y": pad["y"] + 200}
    devtools.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [palm]})
    for step, x, force in [("Pressed", 20, 0.25), ("Moved", 60, 0.75), ("Released", 60, 0)]:
        pen = {"x": pad["x"] + x, "y": pad["y"] + 50, "pointerType": "pen", "force": force, "button": "left"}
        devtools.send("Input.dispatchMouseEvent", {"type": f"mouse{step}"} | pen)
    devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    with page.expect_request("**/enrol") as sent:
        page.locator("[name=send]").press("Enter")
    sample = Sample.from_signature_pad(sent.value.post_data_json["signature"])
    assert sample.tip[:, 0] == pytest.approx([20, 60], abs=1)
    assert sample.pressure.tolist() == [0.25, 0.75]
