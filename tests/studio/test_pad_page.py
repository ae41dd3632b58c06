"""The page with the pad as its input, in Chromium."""

import re
import time

import numpy as np
import pytest
from playwright.sync_api import expect

from airsig_sdk import Sample
from airsig_sdk.simulation import Signer
from airsig_sdk.studio.takes import Input, Purpose, Take, Task

TURN = np.linspace(0, 2 * np.pi, 30)
RING = [{"points": [{"x": 150 + 60 * np.cos(a), "y": 100 + 60 * np.sin(a), "time": 100 * a} for a in TURN]}]


@pytest.fixture
def store(bench):
    return bench.store(Input.PAD)


def samples(sign, count):
    return [Sample.from_signature_pad(sign()) for _ in range(count)]


def hand_in(bench, task, name, takes):
    """As another tab would."""
    for take in takes:
        bench.queue.add(Take(Input.PAD, Purpose(task, name), "another tab"), take).result()


def choose(page, task, name):
    page.locator(".segments").get_by_text(task, exact=True).click()
    page.get_by_label("Name").fill(name)


def test_a_take_keeps_its_name_task_and_label(page, draw, store):
    choose(page, "Collect", "")
    page.get_by_label("A forgery").check()
    page.get_by_label("Name").press_sequentially("李雷 ")
    draw(page, RING)
    page.get_by_label("Name").fill("Grace")
    expect(page.get_by_label("A forgery")).not_to_be_checked()
    choose(page, "Verify", "Grace")
    expect(page.locator("#bound")).to_contain_text("This stays a forgery of 李雷.")
    page.get_by_role("button", name="Save forgery of 李雷").click()
    expect(page.locator("#headline")).to_have_text("Saved a forgery of 李雷")
    choose(page, "Collect", "")
    expect(page.locator("#writers li")).to_have_text(["李雷0 genuine1 forged"])
    assert store.audit() == []


def test_an_enrolment_outlives_a_keystroke_another_task_a_reload_and_a_tab(open_tab, draw, bench, mouse):
    sign, page = mouse(6), open_tab()
    pad = page.locator("#pad").bounding_box()
    hand_in(bench, Task.ENROL, "ada", samples(sign, 4))
    choose(page, "Enrol", "ada")
    draw(page, RING)
    page.keyboard.press("Enter")
    expect(page.locator("#headline")).to_have_text("Too simple for a signature")
    expect(page.locator("#start-over")).to_be_visible()
    assert page.locator("#pad").bounding_box() == pad
    choose(page, "Enrol", "adam")
    expect(page.locator("#headline")).to_have_text("No signature yet")
    expect(page.locator("#progress")).to_have_text("0 of 5 takes")
    choose(page, "Verify", "ada")
    choose(page, "Enrol", "ada")
    page.reload()
    expect(page.locator("#progress")).to_have_text("4 of 5 takes")

    other = open_tab()
    other.get_by_role("button", name="Continue ada").click()
    draw(other, sign())
    other.get_by_role("button", name="Add take 5 for ada").click()
    expect(other.locator("#headline")).to_have_text("Enrolled ada")
    expect(page.get_by_label("Replace the signature enrolled with a mouse or finger")).to_be_visible()

    draw(other, RING)
    expect(other.locator("#headline")).to_have_text("Signing…")
    other.keyboard.press("Escape")
    expect(other.locator("#submit")).to_be_disabled()


def test_a_removed_take_is_named_and_can_be_put_back_and_the_report_opens(page, bench, signatures):
    for seed, name in enumerate(("Grace", "ada")):
        hand_in(bench, Task.COLLECT, name, signatures(seed, "pad")[:3])
    choose(page, "Collect", "")
    files = sorted(bench.collection(Input.PAD).folder.rglob("*.csv"))
    before = [file.read_bytes() for file in files]
    page.get_by_role("button", name=re.compile("Remove ada.*003")).dblclick(delay=150)
    expect(page.locator("#headline")).to_have_text("Removed a genuine take by ada")
    assert [file.name for file in files if not file.exists()] == ["003.csv"]
    page.get_by_role("button", name="Put back").click()
    expect(page.locator("#saved .removed")).to_have_count(0)
    assert [file.read_bytes() for file in files] == before

    page.get_by_role("button", name="Measure accuracy").click()
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Open the report").click()
    expect(opened.value.get_by_text("2 people, 6 genuine takes")).to_be_visible()
    opened.value.wait_for_load_state()
    assert (
        opened.value.locator("img").evaluate_all("all => all.map(one => one.naturalWidth > 0)") == [True] * 3
    )


def test_refusals_are_explained_in_the_users_words(page, draw, store, mouse, signatures):
    store.enrol("Grace", signatures(2, "pad")[:5])
    choose(page, "Verify", "Grace")
    draw(page, RING)
    page.keyboard.press("Enter")
    expect(page.locator("#detail")).to_contain_text(
        re.compile("Grace enrolled with a .*stylus.*a mouse or finger")
    )

    sign = mouse(6)
    takes = samples(sign, 5)
    for name in ("ada", "Ada L."):
        store.enrol(name, takes)
    page.get_by_text("Identify", exact=True).click()
    draw(page, sign())
    page.keyboard.press("Enter")
    expect(page.locator("#detail")).to_contain_text("It is a tie")

    store.delete("ada"), store.delete("Ada L.")
    page.get_by_label("Find a user").fill("a")
    expect(page.locator("#headline")).to_contain_text("is no longer enrolled")
    expect(page.locator("#key-reference")).to_be_hidden()


def test_a_lock_counts_down_and_an_error_comes_into_view(open_tab, store, ada, monkeypatch):
    monkeypatch.setattr(time, "time", lambda now=time.time(): now)  # noqa: B008
    store.enrol("ada", ada[:5])
    stranger = Signer(2)
    for _ in range(5):
        store.verify(stranger.sign(), "ada")
    page = open_tab(360, 420)
    timer = page.get_by_role("timer")
    expect(timer).to_have_text(re.compile(r"locked for \d+ s"))
    expect(timer).not_to_have_text(timer.inner_text())
    # Deleted elsewhere at the last moment, or the list could notice first.
    monkeypatch.setattr(
        store, "unlock", lambda name, unlock=store.unlock: store.delete(name) and unlock(name)
    )
    page.evaluate(
        "() => document.body.append(Object.assign(document.createElement('p'), {style: 'height: 300px'}))"
    )
    page.mouse.wheel(0, 5000)
    page.get_by_role("button", name="Unlock ada").click()
    expect(page.locator("#toast")).to_contain_text("ada is no longer enrolled")
    expect(page.locator("#toast")).to_be_in_viewport(ratio=1)


def test_a_tap_follows_a_quick_stroke_and_a_palm_yields_to_the_stylus(open_tab, draw, bench):
    page = open_tab(420, 800, has_touch=True, is_mobile=True)
    choose(page, "Collect", "ada")
    devtools, pad = page.context.new_cdp_session(page), page.locator("#pad").bounding_box()

    def touch(step, *at, **when):
        points = [{"x": pad["x"] + at[0], "y": pad["y"] + at[1]}] if at else []
        devtools.send("Input.dispatchTouchEvent", {"type": f"touch{step}", "touchPoints": points} | when)

    page.evaluate("() => addEventListener('touchmove', (move) => (window.stopped = move.defaultPrevented))")
    touch("Start", 20, 50)
    for step in range(1, 6):
        touch("Move", 20 + 60 * step, 50)
    touch("End")
    assert page.evaluate("() => window.stopped")
    page.get_by_role("button", name="Clear").tap()
    expect(page.locator("#pad-hint")).to_be_visible()

    touch("Start", 330, 200)
    draw(page, RING, pointerType="pen", force=0.4)
    touch("End")
    touch("Start", 340, 210)
    touch("End")
    page.keyboard.press("Enter")
    expect(page.locator("#headline")).to_have_text("Saved a genuine take by ada")
    [file] = bench.collection(Input.PAD).folder.rglob("*.csv")
    assert np.ptp(Sample.read(file).tip, axis=0) == pytest.approx([120, 120], abs=2)
