"""`airsig studio` as a process of its own, driven through Chromium."""

import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from airsig_sdk import AirSig

NAME = '<img src=x onerror="alert(1)"> Zoë'


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    home, scratch = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("scratch")
    environment = {name: value for name, value in os.environ.items() if name != "AIRSIG_KEY"}
    with subprocess.Popen(
        [Path(sys.executable).with_name("airsig"), "studio", "--no-browser", "--tenant", "north"],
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


@pytest.fixture
def link(studio):
    return studio.link


def stored(studio):
    with AirSig(studio.home / "airsig.db", studio.home / "airsig.key", tenant="north") as sdk:
        return sdk.users()


def test_a_mouse_enrols_verifies_and_deletes(page, studio, mouse, draw):
    headline, sign = page.locator("#headline"), mouse(6)
    draw(page, [{"points": [{"x": 40 + 9 * step, "y": 90, "time": 16 * step} for step in range(15)]}])
    page.get_by_role("button", name="Add take 1").click()
    expect(headline).to_have_text("Who signed this?")
    page.get_by_label("Name").fill(f"{NAME} ")
    page.get_by_role("button", name="Use it").click()
    expect(page.locator("#detail")).to_contain_text("straight line")

    for said in [*(f"Take {n} of 5 accepted" for n in range(1, 5)), f"Enrolled {NAME}", f"Accepted: {NAME}"]:
        draw(page, sign())
        page.keyboard.press("Enter")
        expect(headline).to_have_text(said)
    expect(page.locator("#key-departure")).to_be_visible()
    expect(page.locator("#detail")).to_contain_text("follow their hand")
    expect(page.locator("#users")).to_contain_text("enrolled with a mouse or finger, and 1 later take")
    assert stored(studio) == [NAME]

    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("() => document.documentElement.scrollWidth") == 320
    for choice, left in (("Keep", [NAME]), ("Delete", [])):
        page.get_by_role("button", name=f"Delete {NAME}").press("Enter")
        page.get_by_role("dialog").get_by_role("button", name=choice).press("Enter")
        expect(page.locator("#users bdi")).to_have_text(left)
        assert stored(studio) == left
    expect(page.locator("#key-departure")).to_be_hidden()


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
