"""`airsig studio` as a process of its own, driven through Chromium."""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from airsig_sdk import AirSig

CHROMIUM = shutil.which("chromium")
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
PATIENCE_MS = 90_000  # a new installation compiles first
NAME = '<img src=x onerror="alert(1)"> Zoë'

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH: apt-get install chromium")


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    home, scratch = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("scratch")
    environment = {name: value for name, value in os.environ.items() if name != "AIRSIG_KEY"}
    with subprocess.Popen(
        [Path(sys.executable).with_name("airsig"), "studio", "--no-browser"],
        env=environment | {"AIRSIG_HOME": str(home), "TMPDIR": str(scratch)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            links = (re.search(r"http://127\.0\.0\.1:\S+", line) for line in process.stdout)
            link = next(filter(None, links))[0]  # a new installation first says that it is compiling
            yield SimpleNamespace(link=link, home=home, origin=link.partition("#")[0])
        finally:
            process.terminate()
        log = process.stdout.read()
    assert process.returncode == 0
    assert link.partition("=")[2] not in log and "Zoë" not in log and "Traceback" not in log
    assert not list(scratch.glob("airsig-*"))


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", *OFFLINE])


@pytest.fixture
def page(browser, studio):
    """No test may see a script fail, the security policy broken, or a request leave the studio."""
    page, faults = browser.new_page(viewport={"width": 1200, "height": 800}), []
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda said: "Failed to load" in said.text or faults.append(said.text))
    page.on("request", lambda sent: sent.url.startswith(studio.origin) or faults.append(sent.url))
    page.goto(studio.link)
    expect(page.get_by_label("Name")).to_be_focused()
    yield page
    page.close()
    assert faults == []


def draw(page, strokes):
    """Through the browser's own input, with each event's time stated so that a busy machine changes none."""
    devtools, pad, now = page.context.new_cdp_session(page), page.locator("#pad").bounding_box(), time.time()
    for stroke in strokes:
        first, *rest = points = stroke["points"]
        steps = [("Pressed", first), *(("Moved", point) for point in rest), ("Released", points[-1])]
        for step, point in steps:
            place = {"x": pad["x"] + point["x"], "y": pad["y"] + point["y"]}
            when = {"type": f"mouse{step}", "timestamp": now + point["time"] / 1000}
            devtools.send("Input.dispatchMouseEvent", place | when | {"button": "left"})


def stored(studio):
    with AirSig(studio.home / "airsig.db", studio.home / "airsig.key") as sdk:
        return sdk.users()


def pixels(page, canvas):
    return page.locator(canvas).evaluate("canvas => canvas.toDataURL()")


def test_a_mouse_enrols_verifies_and_deletes(page, studio, mouse):
    headline, sign = page.locator("#headline"), mouse(6)
    draw(page, [{"points": [{"x": 40 + 9 * step, "y": 90, "time": 16 * step} for step in range(15)]}])
    page.get_by_role("button", name="Add take 1").click()
    expect(headline).to_have_text("Who is signing?")
    page.keyboard.type(NAME + "\n")
    expect(page.locator("#detail")).to_contain_text("straight line")

    for said in [*(f"Take {n} of 5 accepted" for n in range(1, 5)), f"Enrolled {NAME}", f"Accepted: {NAME}"]:
        draw(page, sign())
        page.keyboard.press("Enter")
        expect(headline).to_have_text(said)
    expect(page.locator("#key-departure")).to_be_visible()
    assert stored(studio) == [NAME]

    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("() => document.documentElement.scrollWidth") == 320
    for choice, left in (("Keep", [NAME]), ("Delete", [])):
        page.get_by_role("button", name=f"Delete {NAME}").press("Enter")
        page.get_by_role("dialog").get_by_role("button", name=choice).press("Enter")
        expect(page.locator("#users bdi")).to_have_text(left)
        assert stored(studio) == left


def test_the_simulated_camera_works_by_keyboard(page, studio):
    headline = page.locator("#headline")
    page.keyboard.type("Linus")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("ArrowRight")
    page.get_by_label("Fast").press("Space")

    def act(role):
        button = page.get_by_role("button", name=f"{role} signs")
        expect(button).to_have_attribute("aria-disabled", "false")
        headline.evaluate("headline => headline.replaceChildren()")
        button.press("Enter")
        expect(headline).not_to_be_empty()
        return headline.inner_text()

    # The owner's form differs at each start, so now and then a take is refused, as a person's would be.
    assert any(act("Owner") == "Accepted: Linus" for _ in range(12))
    assert act("Stranger") == "Rejected"
    expect(page.locator("#fps")).to_have_text(re.compile(r"[1-9]\d* fps"))
    expect(page.locator("#users bdi")).to_have_text(["Linus"])
    assert "Linus" not in stored(studio)

    facing = pixels(page, "#viewer")
    page.locator("#viewer").press("ArrowRight")
    assert pixels(page, "#viewer") != facing
    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("() => document.documentElement.scrollWidth") == 320


def test_a_click_learns_a_colour(page, studio):
    page.get_by_text("Simulated camera").click()
    expect(page.locator("#view")).to_have_attribute("width", "560")
    page.get_by_role("button", name="Tip").click()
    view = page.locator("#view")
    view.click(position={"x": 100, "y": 150})
    expect(page.locator("#detail")).to_contain_text("too grey")
    box = view.bounding_box()
    view.click(
        position={"x": box["width"] * (336 + 420 * 0.1) / 672, "y": box["height"] / 2}
    )  # the pen at rest
    expect(page.locator("#headline")).to_have_text("Learned the tip\N{RIGHT SINGLE QUOTATION MARK}s colour")
    assert not (studio.home / "camera.json").exists()

    page.get_by_text("Camera", exact=True).click()
    expect(page.locator("#camera-problem")).to_contain_text("airsig setup")


def test_the_token_leaves_the_address_and_stays_with_its_tab(page, browser, studio):
    assert page.url == studio.origin
    page.reload()
    expect(page.locator("#pad")).to_be_visible()
    other = browser.new_page()
    other.goto(studio.origin)
    expect(other.get_by_role("alert")).to_contain_text("not signed in")
    other.goto(studio.link)
    expect(other.locator("#pad")).to_be_visible()
    other.close()
