"""Listing, inspecting and pulling. A real pull needs Ollama's registry, so its replies are imitated."""

import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest

from linkavenger import ModelError
from linkavenger.llm.library import Library
from tests.support import CONCERTS, LIBRARY

PULLED = [
    {"status": "pulling manifest"},
    {"status": "pulling 1", "digest": "1", "total": 900},
    {"status": "pulling 1", "digest": "1", "total": 900, "completed": 450},
    {"status": "pulling 1", "digest": "1", "total": 900, "completed": 900},
    {"status": "pulling 2", "digest": "2", "total": 100, "completed": 100},
    {"status": "success"},
]


class Pulling(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.keys.append(self.headers["Authorization"])
        self.send([{"models": [{"model": f"{name}:latest", "digest": name} for name in self.server.pulled]}])

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/api/pull":
            self.server.pulled.append(body["model"])
        self.send(self.server.reports if self.path == "/api/pull" else [{"message": {"content": "[0]"}}])

    def send(self, lines):
        self.send_response(200)
        self.end_headers()
        self.wfile.write("\n".join(map(json.dumps, lines)).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def empty():
    """An Ollama with no models yet."""
    with HTTPServer(("127.0.0.1", 0), Pulling) as server:
        server.url, server.reports = f"http://127.0.0.1:{server.server_port}", PULLED
        server.pulled, server.keys, server.library = [], [], Library(httpx.URL(server.url), 5)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def call(server, folder):
    flags = ["--llm", "new", "--judge", "wise", "--llm-url", server.url, "-o", folder / "run"]
    return [sys.executable, "-m", "linkavenger", "link", CONCERTS, LIBRARY, *flags]


@pytest.mark.parametrize(("typed", "pulled"), [(b"y\n", ["new", "wise"]), (b"\n", [])])
def test_a_person_is_asked_before_a_pull(empty, tmp_path, typed, pulled):
    ours, theirs = os.openpty()
    shown = b""
    with subprocess.Popen(call(empty, tmp_path), stdin=theirs, stderr=theirs) as process:
        os.close(theirs)
        os.write(ours, typed)
        with suppress(OSError):  # a terminal ends so once its program has
            while more := os.read(ours, 4096):
                shown += more
    os.close(ours)
    assert (empty.pulled, process.returncode) == (pulled, 0 if pulled else 1)
    assert b"has no model wise" in shown
    assert (b"pulling wise" if pulled else b"ollama pull new") in shown


def test_a_script_pulls_nothing_whatever_its_input(empty, tmp_path):
    done = subprocess.run(call(empty, tmp_path), input="y\n", capture_output=True, text=True)
    assert (done.returncode, empty.pulled, "ollama pull new" in done.stderr) == (1, [], True)


def test_a_pull_tells_its_progress(empty):
    shares = []
    empty.library.pull("new", shares.append)
    assert shares == [0, 0.5, 1, 1]


@pytest.mark.parametrize(
    ("reports", "cause"),
    [(PULLED[:3], "stopped before it was done"), ([{"error": "file does not exist"}], "does not exist")],
)
def test_a_failed_pull_gives_the_reason(empty, reports, cause):
    empty.reports = reports
    with pytest.raises(ModelError, match=f"Cannot pull new .*{cause}"):
        empty.library.pull("new", lambda _: None)


def test_the_client_sends_our_key_and_not_its_own(empty, monkeypatch):
    monkeypatch.setenv("OLLAMA_API_KEY", "not-ours")
    empty.library.digest("new")
    monkeypatch.setenv("LINKAVENGER_LLM_KEY", "sesame")
    empty.library.digest("new")
    assert empty.keys == [None, "Bearer sesame"]


def test_an_embedder_is_refused_as_a_voter(ask, server):
    server.shown = {"capabilities": ["embedding"]}
    ask("--llm", "a", status=1)
    assert (server.calls, "cannot answer prompts" in ask.result.stderr) == ([], True)
