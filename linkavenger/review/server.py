"""The review page, for one person on this machine."""

import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from flask import Flask, Response, abort, redirect, request, url_for
from werkzeug.serving import BaseWSGIServer, make_server
from werkzeug.wrappers import Response as AnyResponse

from linkavenger.errors import LinkavengerError, SettingsError
from linkavenger.publishing.report import pages
from linkavenger.publishing.results import current
from linkavenger.resolution.verdicts import Verdict, latest
from linkavenger.review.desk import Desk
from linkavenger.review.queue import FILTERS
from linkavenger.review.relations import RelationDesk
from linkavenger.runs.folder import REPORT
from linkavenger.runs.stored import StoredRun

LOOPBACK = "127.0.0.1"
REFIT_PAUSE = 0.5  # seconds between looks for new verdicts
RELATIONS_SHOWN = 25
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src data:; form-action 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
PAST = {Verdict.ACCEPT: "accepted", Verdict.REJECT: "rejected", Verdict.UNSURE: "marked unsure"}


class View(NamedTuple):
    """Where a tab is. It lives in the address, so tabs are independent and outlast a restart."""

    show: str
    search: str
    skip: int

    @classmethod
    def asked(cls) -> View:
        show, skip = request.values.get("show", ""), request.values.get("skip", 0, int)
        return cls(
            show if show in FILTERS else "open", request.values.get("search", "").strip(), max(skip, 0)
        )

    def address(self, **more: str | None) -> str:
        return url_for("page", **{name: value for name, value in (self._asdict() | more).items() if value})  # type: ignore[arg-type]


@contextmanager
def serving(desk: Desk, port: int) -> Iterator[BaseWSGIServer]:
    """A server that is ready to serve, with refits in the background."""
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise SettingsError(
            f"Cannot use the port {port}: {error.strerror}. Choose another with --port."
        ) from None
    over = threading.Event()

    def refit() -> None:
        while not over.wait(REFIT_PAUSE):
            try:
                if desk.is_stale():
                    _refit_aside(desk)
                desk.trouble = None
            except Exception as error:  # nothing is lost, so it is shown and tried again
                desk.trouble = str(error)

    with (
        listener,
        make_server(LOOPBACK, port, application(desk), threaded=True, fd=listener.fileno()) as server,
    ):
        (worker := threading.Thread(target=refit, daemon=True)).start()
        try:
            yield server
        finally:
            over.set()
            worker.join()


def _refit_aside(desk: Desk) -> None:
    """In a process of its own, since Polars would make the page's queries wait for the refit's."""
    (process := multiprocessing.get_context("spawn").Process(target=_revise, args=[desk.folder])).start()
    process.join()
    desk.take_up(current(desk.folder) if process.exitcode else StoredRun.load(desk.folder))


def _revise(folder: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(10)
    try:
        current(folder)
    except LinkavengerError:
        sys.exit(1)


def application(desk: Desk) -> Flask:
    """The routes."""
    app = Flask(__name__, static_folder=None)
    app.config |= {"TRUSTED_HOSTS": [LOOPBACK, "localhost"], "MAX_CONTENT_LENGTH": 2**20}

    @app.before_request
    def own_pages_only() -> None:
        origin = request.headers.get("Origin") or request.referrer or request.host_url
        foreign = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
        if foreign or not f"{origin}/".startswith(request.host_url):
            abort(403, "Only this review's own pages may use it. Type its address into the browser.")

    @app.after_request
    def guarded(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    @app.errorhandler(LinkavengerError)
    def refused(error: LinkavengerError) -> Response:
        status = 400 if isinstance(error, SettingsError) else 500
        return Response(f"{error}\nGo back to continue.", status, mimetype="text/plain")

    @app.get("/")
    def page() -> str:
        return _page(desk, View.asked(), request.args.get("entity"), request.args.get("saved", ""))

    @app.post("/verdict")
    def verdict() -> AnyResponse:
        view, iri, audit = View.asked(), request.form["source"], request.form.get("audit")
        time = desk.decide(iri, _verdicts(), audit)
        if not audit and desk.waiting(iri):
            return redirect(view.address(entity=iri, saved=time), 303)
        # Only the open list closes up by itself.
        onward = not audit and (view.show in ("decided", "linked") or bool(view.search))
        return redirect(view._replace(skip=view.skip + onward).address(saved=time), 303)

    @app.post("/undo")
    def undo() -> AnyResponse:
        return redirect(View.asked().address(entity=desk.undo(request.form["time"])), 303)

    @app.get("/relations")
    def relations() -> str:
        own = RelationDesk(desk)
        waiting = own.waiting()
        rows = own.described(waiting.head(RELATIONS_SHOWN))
        template = pages().get_template("relations.html")
        return template.render(desk=desk, rows=rows, remaining=len(waiting), last=own.last(), past=PAST)

    @app.post("/relations")
    def relation_verdict() -> AnyResponse:
        RelationDesk(desk).decide(
            *(request.form[name] for name in ("source", "relation", "target", "verdict"))
        )
        return redirect(url_for("relations"), 303)

    @app.post("/relations/undo")
    def relation_undo() -> AnyResponse:
        RelationDesk(desk).undo(request.form["time"])
        return redirect(url_for("relations"), 303)

    @app.get("/report")
    def report() -> bytes:
        return (desk.folder / REPORT).read_bytes()

    @app.get("/<any('style.css', 'keys.js'):name>")
    def asset(name: str) -> Response:
        kind = "text/css" if name.endswith("css") else "text/javascript"
        return Response((files("linkavenger") / "templates" / name).read_bytes(), mimetype=kind)

    return app


def _verdicts() -> dict[str, Verdict]:
    form = request.form
    for verdict in (Verdict.ACCEPT, Verdict.REJECT):
        if verdict in form:
            return {form[verdict].strip().strip("<>"): verdict}
    if form.get("all") not in (Verdict.REJECT, Verdict.UNSURE):
        abort(400)
    return dict.fromkeys(form.getlist("shown"), Verdict(form["all"]))


def _page(desk: Desk, view: View, iri: str | None, saved: str) -> str:
    snapshot, verdicts, audit, case = desk.snapshot, desk.verdicts(), None, None
    if view.show == "audit":
        sample = snapshot.sample
        verdicts = snapshot.run.linkset.located(verdicts)
        listed, audit = sample.links[len(sample.checked(verdicts)) :], sample.measure(verdicts)
        case = desk.case(*listed.row(0)) if len(listed) else None
        remaining = len(listed)
    else:
        iris = desk.listed(view.show, view.search)
        iri, remaining = iri or next(iter(iris[view.skip :]), None), len(iris)
        case = desk.case(iri) if iri else None
    said = desk.said(case.iri) if case else {}
    order = [candidate.iri for candidate in case.candidates] if case else []
    return (
        pages()
        .get_template("review.html")
        .render(
            desk=desk,
            record=snapshot.run.record,
            linkset=snapshot.run.linkset,
            view=view,
            filters=FILTERS,
            case=case,
            focus=min(order, key=lambda other: said.get(other) == Verdict.REJECT, default=None),
            said={other: PAST[verdict] for other, verdict in said.items()},
            remaining=remaining,
            decided=len(latest(verdicts)),
            audit=audit,
            fingerprint=snapshot.sample.fingerprint if view.show == "audit" else "",
            last=desk.last(saved),
            step=lambda by: view._replace(skip=max(view.skip + by, 0)).address(),
        )
    )
