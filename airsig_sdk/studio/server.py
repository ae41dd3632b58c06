"""The studio's web server, which only this machine can reach."""

import logging
import mimetypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import waitress
from flask import Flask, Response, abort

from airsig_sdk.errors import UsageError
from airsig_sdk.studio.access import Access
from airsig_sdk.studio.api import routes
from airsig_sdk.studio.workbench import Workbench

LOOPBACK = "127.0.0.1"
MAX_REQUEST_BYTES = 2_000_000  # over a minute from a stylus at 240 Hz


def create_app(bench: Workbench, access: Access) -> Flask:
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise
    app = Flask(__name__, static_folder="page", static_url_path="")
    app.config.update(MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES, TRUSTED_HOSTS=[LOOPBACK, "localhost"])
    access.guard(app)
    app.register_blueprint(routes(bench), url_prefix="/api")

    @app.get("/")
    def index() -> Response:
        return app.send_static_file("index.html")

    @app.get("/report/<key>")
    def report(key: str) -> bytes:
        return bench.reports.get(key) or abort(404, "that report is no longer held: make it again")

    return app


class Server:
    """Opens its port when created, and serves inside `with server.answering()`. Requests are not logged."""

    def __init__(self, bench: Workbench, port: int) -> None:
        self._access = Access()
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request has to wait
        try:
            self._server = waitress.create_server(
                create_app(bench, self._access),
                host=LOOPBACK,
                port=port,
                threads=8,
                max_request_body_size=MAX_REQUEST_BYTES,
                inbuf_overflow=2 * MAX_REQUEST_BYTES,  # so that no signature is spooled to disk
            )
        except OSError as error:
            raise UsageError(f"cannot listen on port {port} ({error.strerror}): try another --port") from None
        origin = f"http://{LOOPBACK}:{self._server.effective_port}"
        # A browser sends no fragment to any server.
        self.link = f"{origin}/#token={self._access.token}"
        self.link_for_one_use = f"{origin}/#ticket={self._access.ticket}"

    @contextmanager
    def answering(self) -> Iterator[None]:
        """Serve on other threads, which leaves the main one free to open cameras."""
        threading.Thread(target=self._server.run, daemon=True).start()
        try:
            yield
        finally:
            self._server.task_dispatcher.shutdown()
