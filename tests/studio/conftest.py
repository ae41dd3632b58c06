import threading
import time
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

from airsig_sdk import AirSig
from airsig_sdk.simulation import Signer
from airsig_sdk.studio import simulated_users
from airsig_sdk.studio.access import Access
from airsig_sdk.studio.feeds import camera_feed, pen_feed, watchers
from airsig_sdk.studio.server import create_app
from airsig_sdk.studio.workbench import Workbench


@pytest.fixture(autouse=True)
def nothing_by_chance(monkeypatch):
    """The same simulated people in every run, and no page taken for closed on a busy machine."""
    monkeypatch.setattr(
        simulated_users, "secrets", SimpleNamespace(randbelow=lambda _: 0, randbits=lambda _: 1)
    )
    monkeypatch.setattr(watchers, "UNWATCHED_S", 600)
    monkeypatch.setattr(camera_feed, "CLOSING_S", 120)


@pytest.fixture
def playback(monkeypatch):
    """Feeds play at full speed, but stand still while `playback.pause(feed)` holds and no button is pressed.

    So a test never has to catch a passing moment. At first, only an idle simulated camera stands still.
    """
    playback = SimpleNamespace(pause=lambda feed: feed.status().get("busy") is False)
    play = camera_feed.CameraFeed._play

    def pausing(feed, frames):
        for frame in frames:
            yield frame
            while playback.pause(feed) and not (feed._orders or feed._closing.is_set()):
                time.sleep(0.01)

    monkeypatch.setattr(
        camera_feed.CameraFeed, "_play", lambda feed, frames: play(feed, pausing(feed, frames))
    )
    for feed in (camera_feed.CameraFeed, pen_feed.SimulatedFeed):
        monkeypatch.setattr(feed, "_paced", False)
    return playback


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
def link(bench, access):
    """The studio, served from this process, so that a test can fill and read its stores."""
    server = make_server("127.0.0.1", 0, create_app(bench, access), threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    yield f"http://127.0.0.1:{server.port}/#token={access.token}"
    server.shutdown()
    server.server_close()


@pytest.fixture(scope="module")
def window(browser):
    """Shared, since a window costs more than most tests. The studio keeps nothing beyond a tab."""
    return browser.new_context()


@pytest.fixture
def open_tab(new_page, window, link):
    """No test may see a script fail, the security policy broken, or a request leave the studio."""
    pages, faults, origin = [], [], link.partition("#")[0]

    def watch(page):
        pages.append(page)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: "Failed to load" in said.text or faults.append(said.text))
        page.on("request", lambda sent: sent.url.startswith(origin) or faults.append(sent.url))
        page.on("popup", watch)

    def open_tab(width=1000, height=680, **device):
        watch(page := new_page(**device) if device else new_page(window))
        page.set_viewport_size({"width": width, "height": height})
        page.goto(link)
        expect(page.get_by_label("Name")).to_be_focused()
        return page

    yield open_tab
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture
def page(open_tab):
    return open_tab()


@pytest.fixture(scope="session")
def draw():
    """Through the browser's own input, with each event's time stated so that a busy machine changes none."""

    def draw(page, strokes, **pointer):
        devtools, pad, now = (
            page.context.new_cdp_session(page),
            page.locator("#pad").bounding_box(),
            time.time(),
        )
        for stroke in strokes:
            first, *rest = points = stroke["points"]
            steps = [("Pressed", first), *(("Moved", point) for point in rest), ("Released", points[-1])]
            for step, point in steps:
                place = {"x": pad["x"] + point["x"], "y": pad["y"] + point["y"]}
                when = {"type": f"mouse{step}", "timestamp": now + point["time"] / 1000}
                devtools.send("Input.dispatchMouseEvent", place | when | {"button": "left"} | pointer)

    return draw


@pytest.fixture(scope="session")
def mouse():
    """`mouse(seed)()` is a new take as a mouse gives it: whole pixels, y down, events only on a move."""

    def person(seed):
        signer = Signer(seed, "pad", variation=0.6)

        def strokes():
            take = signer.sign()
            pixels = take.tip * [1, -1]
            pixels -= pixels.min(axis=0)
            pixels = (40 + pixels * min([420, 180] / pixels.max(axis=0))).round()
            drawn = []
            for rows in np.split(np.arange(len(take)), np.flatnonzero(np.diff(take.t) > 0.025) + 1):
                rows = rows[::2]
                rows = rows[np.append(True, np.diff(pixels[rows], axis=0).any(axis=1))]
                points = np.column_stack([pixels[rows], 1000 * take.t[rows]]).tolist()
                drawn.append({"points": [{"x": x, "y": y, "time": t, "pressure": 0.5} for x, y, t in points]})
            return drawn

        return strokes

    return person
