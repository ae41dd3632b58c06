"""A service for two tenants under a real pre-forking server, whose workers die."""

import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pytest

from airsig_sdk import AirSig

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

SERVICE = """
import json, os, signal
from airsig_sdk import AirSig, Sample

tenants = {name: AirSig(os.environ["DATABASE"], tenant=name) for name in ("north", "south")}
tenants["north"].warm_up()

def app(request, respond):
    _, tenant, action, subject = request["PATH_INFO"].split("/")
    sdk, body = tenants[tenant], request["wsgi.input"].read()
    if action == "begin":
        result = sdk.begin_enrolment(subject)
    elif action == "add":
        result = sdk.resume_enrolment(subject).add(Sample.from_json(body))
    else:
        result = sdk.verify(Sample.from_json(body), subject)
    if request["QUERY_STRING"] == "die":  # after the work, and before the answer
        os.kill(os.getpid(), signal.SIGKILL)
    respond("200 OK", [])
    return [json.dumps(result.to_dict()).encode()]
"""
SETTINGS = """
import pathlib
timeout = graceful_timeout = 600

def post_worker_init(worker):
    pathlib.Path(f"{worker.pid}.ready").touch()
"""
WORKERS = 3


@pytest.fixture
def post(database, key, tmp_path):
    def post(path, sample=None):
        paths.append(path)
        with closing(HTTPConnection(*address, timeout=600)) as connection:
            connection.request("POST", path, "" if sample is None else sample.to_json())
            return json.load(connection.getresponse())

    paths = []
    (tmp_path / "gunicorn.conf.py").write_text(SETTINGS)
    (tmp_path / "service.py").write_text(SERVICE)
    settings = os.environ | {"DATABASE": str(database), "AIRSIG_KEY": key.hex()}
    del settings["ORT_DISABLE_TELEMETRY"]  # the service must see to that itself
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        options = ["--preload", f"--workers={WORKERS}", f"--bind=fd://{listener.fileno()}"]
        server = subprocess.Popen(
            [sys.executable, "-m", "gunicorn", *options, "--no-control-socket", "service:app"],
            cwd=tmp_path,
            env=settings,
            pass_fds=[listener.fileno()],
        )
    yield post
    # A worker that is still starting would miss the signal to stop.
    started, deadline = WORKERS + sum(path.endswith("?die") for path in paths), time.monotonic() + 120
    while len(list(tmp_path.glob("*.ready"))) < started and time.monotonic() < deadline:
        time.sleep(0.01)
    server.terminate()
    server.wait(120)  # fails if a worker hangs as it exits


def test_enrolments_and_attempts_outlive_their_workers(post, database, key, ada, grace):
    def retried(path, sample):
        with pytest.raises(ConnectionError):
            post(f"{path}?die", sample)
        return post(path, sample)

    north, south = (f"/{site}/add/{post(f'/{site}/begin/ada')['id']}" for site in ("north", "south"))
    answers = [post(north, ada[0]), post(north, ada[1])]
    again = retried(north, ada[2])
    assert again["flaw"] == "duplicate"
    answers += [again, post(north, ada[3]), retried(north, ada[4])]
    assert [(one["takes"], one["done"]) for one in answers] == [(n, n == 5) for n in range(1, 6)]
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(post, [south] * 5, grace[:5]))
        assert sorted(one["takes"] for one in answers) == [1, 2, 3, 4, 5]
        assert not post("/south/verify/ada", ada[5])["accepted"]
        answers += pool.map(post, ["/north/verify/ada"] * 8, [ada[5]] * 8)
    assert sum(one["accepted"] for one in answers[5:]) == 1
    assert not retried("/south/verify/ada", grace[5])["accepted"]  # it was spent, though nobody heard
    for site in ("north", "south"):
        with AirSig(database, key, tenant=site) as operator:
            assert (len(operator.takes("ada")), operator.user("ada").failures) == (6, 0)
            assert [entry.action for entry in operator.audit()].count("enrol") == 1
