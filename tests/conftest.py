import os
import secrets
import shutil
from pathlib import Path

import pytest

PATIENCE_MS = 180_000  # a new installation compiles first
CHROMIUM_OPTIONS = [
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Each test has a default store of its own, so that none can reach the developer's."""
    folder = tmp_path_factory.mktemp("user") / "airsig"
    monkeypatch.setenv("AIRSIG_HOME", str(folder))
    monkeypatch.delenv("AIRSIG_KEY", raising=False)
    return folder


@pytest.fixture
def key():
    return secrets.token_bytes(32)


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path):
    """Runs a test twice: with the path of a new SQLite file, and with the URL of an empty server store."""
    return tmp_path / "store.db" if request.param == "sqlite" else request.getfixturevalue("postgresql")


@pytest.fixture
def postgresql():
    """The URL of an empty schema on a real server."""
    server = os.environ.get("AIRSIG_TEST_POSTGRES")
    if not server:
        pytest.skip("needs a PostgreSQL server: set AIRSIG_TEST_POSTGRES to its URL, or use .ci/postgres")
    import psycopg

    schema = f"airsig_test_{secrets.token_hex(8)}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {schema}")
        yield f"{server}{'&' if '?' in server else '?'}options=-csearch_path%3D{schema}"
        connection.execute(f"DROP SCHEMA {schema} CASCADE")


@pytest.fixture(scope="module")
def browser():
    """A real Chromium."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH: apt-get install chromium")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_OPTIONS)


@pytest.fixture(scope="module")
def new_page(browser):
    """`new_page(window, **device)` opens a page that waits long enough for a busy machine."""

    def new_page(window=browser, **device):
        page = window.new_page(**device)
        page.set_default_timeout(PATIENCE_MS)
        return page

    return new_page


@pytest.fixture(scope="session")
def real_data():
    """The folder of real recordings."""
    folder = os.environ.get("AIRSIG_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs real recordings: set AIRSIG_DATA to their folder")
    return Path(folder)


@pytest.fixture(scope="session")
def signatures():
    """`signatures(seed)` is six takes of a steady simulated signer: five to enrol and one to try."""
    from airsig_sdk.simulation import Signer

    def takes(seed, kind="air"):
        signer = Signer(seed, kind, variation=0.6)
        return [signer.sign() for _ in range(6)]

    return takes


@pytest.fixture(scope="session")
def ada(signatures):
    return signatures(1)


@pytest.fixture(scope="session")
def grace(signatures):
    return signatures(2)
