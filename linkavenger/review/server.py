"""The review page's server, for people on this machine."""

import logging
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from importlib.resources import files
from typing import Any, Literal

from flask import Flask, Response, abort, request
from pydantic import BaseModel, ValidationError
from werkzeug.serving import BaseWSGIServer, make_server

from linkavenger.errors import LinkavengerError, SettingsError
from linkavenger.publishing.report import pages
from linkavenger.publishing.results import current
from linkavenger.relations.proposals import Kind
from linkavenger.resolution.verdicts import Verdict
from linkavenger.review.background import following
from linkavenger.review.conflicts import Answer, OverturnError
from linkavenger.review.page import FILTERS, Page
from linkavenger.review.session import Review, Said
from linkavenger.runs.folder import REPORT, RunFolder

LOOPBACK = "127.0.0.1"
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "connect-src 'self'; img-src data:; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
LARGEST = 2**24  # bytes of a request: a tab names every case that it has shown
type Reply = dict[str, Any]


class Wanted(BaseModel):
    """An entity's case, with these candidates or else its likeliest."""

    key: str
    shown: list[str] | None = None


class View(BaseModel):
    """Where a tab is. The server keeps nothing of it, so tabs are independent and outlast a restart."""

    show: str
    visited: list[str] = []
    current: Wanted | None = None


class Action(BaseModel):
    """The verdicts of one key press."""

    said: list[tuple[str, str | None, Literal["accept", "reject", "unsure"], Kind | None]]
    seen: list[str] = []
    answer: Answer | None = None
    audit: str | None = None
    groups: list[str] = []
    again: bool = False
    """Whether it was sent before, and no reply came."""


@contextmanager
def serving(review: Review, port: int) -> Iterator[BaseWSGIServer]:
    """A server that is ready to serve, and that writes the run's files in the background."""
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise SettingsError(
            f"Cannot use the port {port}: {error.strerror}. Choose another with --port."
        ) from None
    with (
        listener,
        following(page := Page(review)),
        make_server(LOOPBACK, port, application(page), threaded=True, fd=listener.fileno()) as server,
    ):
        yield server


def application(page: Page) -> Flask:
    """The routes."""
    app, review = _guarded(), page.review

    @app.get("/")
    def frame() -> str:
        lacking = {
            "relations": not review.stored.linkset.proposals,
            "changed": review.stored.changes.is_empty(),
        }
        filters = {show: name for show, name in FILTERS.items() if not lacking.get(show)}
        return _html("page", review=review, filters=filters, alone=review.stored.linkset.rules.alone)

    @app.get("/version")
    def version() -> Reply:
        return {"version": page.version()}

    @app.post("/cases")
    def cases() -> Reply:
        view, screens = View.model_validate(request.json), page.screens()
        show = view.show if view.show in FILTERS else "open"
        present = (
            view.current
            and view.current.key.partition(" ")[0] in screens.linkset.entities[0]["iri"]
            and view.current
        )
        return {
            "version": page.version(screens.snapshot.log_sha256),
            "status": _html("status", show=show, **page.status(screens, show)),
            "screens": [asdict(screen) for screen in screens.next(show, view.visited)],
            "current": asdict(screens.of(present.key, present.shown)) if present else None,
        }

    @app.post("/case")
    def case() -> Reply:
        wanted = Wanted.model_validate(request.json)
        return asdict(page.screens().of(wanted.key, wanted.shown))

    @app.get("/search")
    def search() -> Reply:
        return {"html": page.screens().found(request.args["for"])}

    @app.post("/verdict")
    def verdict() -> Reply:
        action = Action.model_validate(request.json)
        said = [
            Said(a, b, Verdict(word), relation and relation.value) for a, b, word, relation in action.said
        ]
        time = action.again and review.saved_last(said)
        return {"time": time or review.decide(said, action.seen, action.answer, action.audit, action.groups)}

    @app.errorhandler(OverturnError)
    def asked(found: OverturnError) -> tuple[Reply, int]:
        return {"error": str(found), "both": found.both_can_stand}, 409

    @app.post("/undo/<time>")
    def undo(time: str) -> Reply:
        review.undo(time)
        return {}

    @app.post("/preview/<any(refit, undo):what>")
    def preview(what: str) -> Reply:
        name, found = page.preview(undo=what == "undo")
        return {"html": _html("refit", refit=found, undo=what == "undo"), "name": name}

    @app.post("/apply/<name>")
    def apply(name: str) -> Reply:
        page.apply(name)
        return {}

    @app.get("/report")
    def report() -> bytes:
        with RunFolder(review.folder).reading():
            current(review.folder)
            return (review.folder / REPORT).read_bytes()

    @app.get("/<any('style.css', 'page.css', 'page.js', 'outbox.js', 'cases.js'):name>")
    def asset(name: str) -> Response:
        file = files("linkavenger").joinpath("templates", *["review"] * (name != "style.css"), name)
        return Response(file.read_bytes(), mimetype="text/css" if name.endswith("css") else "text/javascript")

    return app


def _guarded() -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config |= {"TRUSTED_HOSTS": [LOOPBACK, "localhost"], "MAX_CONTENT_LENGTH": LARGEST}

    @app.before_request
    def own_pages_only() -> None:
        origin = request.headers.get("Origin") or request.referrer or request.host_url
        foreign = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
        if foreign or not f"{origin}/".startswith(request.host_url):
            abort(403, "Only this review's own pages may use it. Type its address into the browser.")

    @app.after_request
    def with_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    @app.errorhandler(LinkavengerError)
    @app.errorhandler(ValidationError)
    def refused(error: Exception) -> tuple[Reply, int]:
        return {"error": str(error)}, 400 if isinstance(error, SettingsError | ValidationError) else 500

    return app


def _html(name: str, **about: object) -> str:
    return pages().get_template(f"review/{name}.html").render(**about)
