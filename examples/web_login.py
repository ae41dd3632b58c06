"""A web log-in by signature, drawn with a mouse, a finger or a stylus.

python examples/web_login.py --enrol ada    # then open http://127.0.0.1:8000

It listens on this machine only. Anywhere else it needs HTTPS, since a signature is a secret. It keeps nothing
in memory, so `create_app` can run in any number of workers.
"""

import argparse
import hashlib
import secrets
import sqlite3
import time
import unicodedata
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import waitress
from flask import Flask, Response, jsonify, render_template, request
from flask.typing import ResponseReturnValue

from airsig_sdk import AirSig, FormatError, Sample, SampleError, StoreError, UsageError

SESSION_S = 3600


class Site:
    """The app's own data: who may enrol, and who is logged in. Yours would be in your own database."""

    def __init__(self, sdk: AirSig, path: Path) -> None:
        self.sdk, self._path = sdk, path
        self._run("CREATE TABLE IF NOT EXISTS invited (user TEXT PRIMARY KEY)")
        self._run("CREATE TABLE IF NOT EXISTS sessions (hash BLOB PRIMARY KEY, user, enrolled, expires)")

    def invite(self, user: str) -> None:
        """Only by invitation: open enrolment would tell anyone which names are taken."""
        if self._enrolled(user) is None:
            self._run("INSERT OR IGNORE INTO invited VALUES (?)", unicodedata.normalize("NFC", user))

    def newcomer(self) -> str | None:
        """Who may enrol now. An invitation ends once it is used, here or elsewhere."""
        for (user,) in self._run("SELECT user FROM invited"):
            if self._enrolled(user) is None:
                return user
            self._run("DELETE FROM invited WHERE user = ?", user)
        return None

    def log_in(self, user: str) -> str:
        token, expires = secrets.token_urlsafe(), time.time() + SESSION_S
        self._run(
            "INSERT INTO sessions VALUES (?, ?, ?, ?)", hashed(token), user, self._enrolled(user), expires
        )
        return token

    def log_out(self, token: str) -> None:
        self._run("DELETE FROM sessions WHERE hash = ? OR expires < ?", hashed(token), time.time())

    def user(self, token: str) -> str | None:
        """A session ends with its enrolment, so it never passes to a later user of the same name."""
        query = "SELECT user, enrolled FROM sessions WHERE hash = ? AND expires > ?"
        rows = self._run(query, hashed(token), time.time())
        return next((user for user, when in rows if when and when == self._enrolled(user)), None)

    def _enrolled(self, user: str) -> str | None:
        """When the user enrolled on a pad, if they did."""
        templates = info.templates if (info := self.sdk.user(user)) else ()
        return next((str(one.takes[0].time) for one in templates if one.layout.kind == "pad"), None)

    def _run(self, statement: str, *values: object) -> list[Any]:
        with closing(sqlite3.connect(self._path)) as connection, connection:
            return connection.execute(statement, values).fetchall()


def create_app(site: Site) -> Flask:
    app, sdk = Flask(__name__, template_folder=Path(__file__).resolve().parent), site.sdk
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=2**20)

    @app.get("/")
    def page() -> str:
        user = site.user(request.cookies.get("session", ""))
        return render_template("web_login.html", user=user, newcomer=site.newcomer())

    @app.post("/enrol")
    def enrol() -> ResponseReturnValue:
        """One take a request. The takes so far are in the store, under the id in the cookie."""
        if (newcomer := site.newcomer()) is None:
            return {"message": "Enrolment is closed."}, 403
        take, enrolment = Sample.from_signature_pad(posted("signature", list)), None
        with suppress(UsageError):  # there is none yet, or it has expired
            enrolment = sdk.resume_enrolment(request.cookies.get("enrolment", ""))
        if enrolment is None or enrolment.user != newcomer:
            enrolment = sdk.begin_enrolment(newcomer)
        progress = enrolment.add(take)
        site.newcomer()  # ends the invitation at once, if this take used it
        return with_cookie(jsonify(progress.to_dict()), "enrolment", enrolment.id)

    @app.post("/login")
    def login() -> ResponseReturnValue:
        sample = Sample.from_signature_pad(posted("signature", list))
        site.log_out(request.cookies.get("session", ""))
        # `to_dict` leaves out the reason and the score, which would tell a forger how near they came.
        if not (result := sdk.verify(sample, posted("user", str).strip())):
            return result.to_dict(), 401
        return with_cookie(jsonify(result.to_dict()), "session", site.log_in(result.user))

    @app.post("/logout")
    def logout() -> ResponseReturnValue:
        site.log_out(request.cookies.get("session", ""))
        return {"message": "Logged out."}

    @app.get("/health")
    def health() -> ResponseReturnValue:
        return ("ok", 200) if sdk.health() else ("unavailable", 503)

    @app.errorhandler(FormatError)
    @app.errorhandler(SampleError)
    @app.errorhandler(UsageError)
    def refuse(error: Exception) -> ResponseReturnValue:
        return {"message": str(error)}, 400

    @app.errorhandler(StoreError)
    def unavailable(error: Exception) -> ResponseReturnValue:
        app.logger.error("%s", error)
        return {"message": "The service is unavailable. Please try again later."}, 503

    return app


def posted(field: str, kind: type) -> Any:
    """Flask takes JSON only under its own content type, which another site's form cannot send."""
    body = request.get_json()
    if not isinstance(body, dict) or not isinstance(body.get(field), kind):
        raise UsageError(f"the request needs {field}")
    return body[field]


def with_cookie(response: Response, name: str, secret: str) -> Response:
    response.set_cookie(name, secret, httponly=True, samesite="Strict", secure=request.is_secure)
    return response


def hashed(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--enrol", metavar="NAME", help="let the page enrol this user, unless they are")
    parser.add_argument("--port", type=int, default=8000)
    options = parser.parse_args()
    with AirSig() as sdk, TemporaryDirectory() as folder:
        site = Site(sdk, Path(folder, "site.db"))
        if options.enrol:
            site.invite(options.enrol.strip())
        sdk.warm_up()
        server = waitress.create_server(create_app(site), host="127.0.0.1", port=options.port)
        print(f"Open http://127.0.0.1:{server.effective_port}", flush=True)
        server.run()
