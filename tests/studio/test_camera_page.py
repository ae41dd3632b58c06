"""The page with a camera as its input, in Chromium."""

import base64
import re

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from airsig_sdk import Sample
from airsig_sdk.capture.configuration import CameraKind, Setup
from airsig_sdk.simulation.compositing import Compositor
from airsig_sdk.simulation.performance import hands_free_stream
from airsig_sdk.simulation.scene import Scene
from airsig_sdk.studio import simulated_users
from airsig_sdk.studio.feeds import open_feeds
from airsig_sdk.studio.takes import Input, Role

from ..hand_footage import background, cutout


@pytest.fixture(autouse=True)
def slower_camera(monkeypatch):
    monkeypatch.setattr(simulated_users, "RATE_HZ", 25.0)


def choose(page, *labels):
    for label in labels:
        page.locator(".segments").get_by_text(label, exact=True).click()


def act(page, role):
    button = page.get_by_role("button", name=f"{role} signs")
    expect(button).to_have_attribute("aria-disabled", "false")
    button.press("Enter")


def is_idle(feed):
    return feed.status().get("busy") is False


def is_recording(feed):
    return feed.status()["state"] == "recording"


def test_a_take_outlives_a_new_name_a_new_task_and_a_second_tab(open_tab, bench, playback):
    playback.pause = lambda feed: is_idle(feed) or is_recording(feed)
    page, other = open_tab(), open_tab(400, 600)
    for tab in (page, other):  # as in the background, where no pictures are fetched
        tab.evaluate("() => Object.defineProperty(document, 'hidden', {value: true}) && 0")
    choose(page, "Simulated camera", "Collect")
    page.get_by_label("Name").fill("ada")
    act(page, "Owner")
    expect(page.locator("#gate")).to_have_text("recording")
    page.keyboard.press("Escape")
    expect(page.locator("#detail")).to_contain_text(
        "Nothing was kept of a genuine take by ada. It was cancelled"
    )

    act(page, "Owner")
    expect(page.locator("#gate")).to_have_text("recording")
    page.get_by_label("Name").fill("Grace")
    choose(page, "Verify")
    expect(page.locator("#bound")).to_contain_text("This stays a genuine take by ada")
    choose(other, "Simulated camera")
    expect(other.get_by_text("Another tab has this camera")).to_be_visible()
    playback.pause = is_idle
    expect(page.locator("#headline")).to_have_text("Saved a genuine take by ada")
    writers = bench.collection(Input.SIMULATED).summary()["writers"]
    assert writers == [{"name": "ada", "genuine": 1, "forgeries": 0}]
    other.get_by_role("button", name="Use it in this tab").click()
    expect(page.get_by_text("Another tab has this camera")).to_be_visible()


def test_an_accepted_forger_is_an_error_and_no_verdict_stays_for_the_next_signer(
    page, bench, playback, monkeypatch, ada
):
    bench.store(Input.SIMULATED).enrol("ada", ada[:5])
    monkeypatch.setattr(simulated_users.SimulatedUsers, "signature", lambda *_: ada[5])  # a perfect forger
    page.keyboard.type("ada")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("ArrowRight")
    choose(page, "Verify")
    page.get_by_label("Fast").press("Space")
    act(page, "Forger")
    expect(page.locator("#headline")).to_have_text("Error: a forger was accepted as ada")
    expect(page.locator("#outcome")).to_have_class("bad")
    expect(page.locator("#fps")).to_have_text(re.compile(r"[1-9]\d* fps"))
    assert bench.store(Input.CAMERA).audit() == []

    viewer = page.locator("#viewer")
    facing = viewer.evaluate("canvas => canvas.toDataURL()")
    viewer.press("ArrowRight")
    assert viewer.evaluate("canvas => canvas.toDataURL()") != facing
    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("() => document.documentElement.scrollWidth") == 320

    playback.pause = lambda feed: is_idle(feed) or is_recording(feed)
    act(page, "Stranger")
    expect(page.locator("#headline")).to_have_text("Signing…")
    expect(page.locator("#scores")).to_be_hidden()
    page.get_by_role("button", name="Cancel the take").click()
    expect(page.locator("#headline")).to_have_text("No signature")


def test_clicks_learn_a_green_tip_and_an_orange_tail(page, monkeypatch):
    plain = Scene()
    monkeypatch.setattr(
        simulated_users, "Scene", lambda wall: Scene(tip=plain.tail, tail=plain.tip, wall=wall)
    )
    choose(page, "Simulated camera")
    view = page.locator("#view")
    expect(view).to_have_attribute("width", "560")
    for ball in ("Tip", "Tail"):
        page.get_by_role("button", name=ball, exact=True).click()
        pixels = view.evaluate("canvas => canvas.toDataURL().split(',')[1]")
        image = cv2.imdecode(np.frombuffer(base64.b64decode(pixels), np.uint8), cv2.IMREAD_COLOR).astype(int)
        greenness = (image[..., 1] - image[..., 2]) * (1 if ball == "Tip" else -1)
        y, x = np.median(np.argwhere(greenness > 50), axis=0) / image.shape[:2]
        box = view.bounding_box()
        view.click(position={"x": x * box["width"], "y": y * box["height"]})
        expect(page.locator("#headline")).to_contain_text(f"Learned the {ball.lower()}")
    expect(page.locator("#tip-seen")).not_to_have_class(re.compile("lost"))
    assert not Setup.path().exists()


def test_with_no_camera_the_webcam_is_offered_and_one_that_fails_is_not_saved(page, monkeypatch, tmp_path):
    monkeypatch.setattr(open_feeds, "FIRST_WEBCAM", Setup(CameraKind.WEBCAM, (str(tmp_path / "none.avi"),)))
    choose(page, "Camera")
    expect(page.locator("#offer")).to_be_visible()
    assert "AirSig(" not in page.locator("main").inner_text()
    page.get_by_role("button", name="webcam").click()
    expect(page.locator("#camera-problem")).to_contain_text("no such video")
    assert not Setup.path().exists()


def test_a_finger_signs_before_a_mirrored_webcam(page, playback, monkeypatch, tmp_path, real_data):
    playback.pause = lambda feed: feed.status()["seen"][0]
    wall = background().copy()
    wall[:, :40] = (255, 0, 0)
    signature = simulated_users.SimulatedUsers().signature("ada", Role.OWNER)
    filming = Compositor(cutout(real_data), wall, fps=15)
    filming.write(video := tmp_path / "hand.avi", filming.pictures(hands_free_stream([signature], "square")))
    monkeypatch.setattr(open_feeds, "FIRST_WEBCAM", Setup(CameraKind.WEBCAM, (str(video),)))
    choose(page, "Collect", "Camera")
    page.get_by_role("button", name="webcam").click()
    expect(page.locator("#prompt")).to_contain_text("Draw a square with your index finger")
    expect(page.locator("#mirror")).to_have_attribute("width", "640")
    right = page.locator("#mirror").evaluate(
        "canvas => [...canvas.getContext('2d').getImageData(630, 9, 1, 1).data]"
    )
    assert right[:3] == pytest.approx([0, 0, 255], abs=25)

    playback.pause = is_recording
    expect(page.locator("#gate")).to_have_text("recording")
    page.get_by_role("button", name="Start without the gesture").dispatch_event("click")
    page.get_by_label("Name").fill("ada")
    playback.pause = lambda _: False
    expect(page.locator("#headline")).to_have_text("Who signed this?")
    page.get_by_role("button", name="Use it", exact=True).click()
    expect(page.locator("#headline")).to_have_text("Saved a genuine take by ada")
    page.locator("#reopen").click()
    expect(page.locator("#detail")).to_contain_text("It is a copy")

    [file] = (tmp_path / "datasets" / "webcam").rglob("*.csv")
    take = Sample.read(file)
    assert take.modality.name == "flat" and np.ptp(take.t) == pytest.approx(np.ptp(signature.t), abs=1)
    assert Setup.load().is_webcam
    kept = [
        path for folder in (tmp_path, Setup.path().parent) for path in folder.rglob("*") if path.is_file()
    ]
    assert [
        path for path in kept if b"JFIF" in (data := path.read_bytes()) or b"\xff\xd8\xff\xfe" in data
    ] == [video]
