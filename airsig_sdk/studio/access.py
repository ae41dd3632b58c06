"""Admits only requests from the studio's own page that carry the token made at start-up."""

import secrets
import threading

from flask import Flask, Response, abort, request

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
# A report has its style and its plots within it, and runs no script. Its address is a secret of its own.
REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
NO_TOKEN = "this page is not signed in: open the link that airsig studio printed when it last started"


class Access:
    """The page sends `token` with every request.

    Other users can read a browser's command line, so the link that opens one holds a `ticket` instead, which
    can be exchanged for the token once.
    """

    def __init__(self) -> None:
        self.token, self.ticket = secrets.token_urlsafe(32), secrets.token_urlsafe(32)
        self._spent = threading.Lock()

    def guard(self, app: Flask) -> None:
        app.before_request(self._check)
        app.after_request(_with_headers)
        app.add_url_rule("/api/token", "token", self._redeem, methods=["POST"])

    def _check(self) -> None:
        # Reading `host` refuses any that is not among the app's TRUSTED_HOSTS.
        if request.origin not in (None, f"http://{request.host}"):
            abort(403, "the studio answers only its own page")
        if request.endpoint not in ("index", "static", "token", "report") and not _presented(self.token):
            abort(401, NO_TOKEN)

    def _redeem(self) -> dict[str, str]:
        if not (_presented(self.ticket) and self._spent.acquire(blocking=False)):
            abort(401, NO_TOKEN)
        return {"token": self.token}


def _presented(secret: str) -> bool:
    given = request.headers.get("Authorization", "")
    return secrets.compare_digest(given.encode(), f"Bearer {secret}".encode())


def _with_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    if request.endpoint == "report":
        response.headers["Content-Security-Policy"] = REPORT_POLICY
    return response
