"""A model server on loopback whose replies a test writes: to inject faults, and to know the votes."""

import json
import re
import socket
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODELS = ("a", "b", "c", "judge")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def options(prompt):
    """The candidates of the question that ends the prompt."""
    return re.findall(r"(?m)^\[\d+\] (.*)$", prompt.rsplit("Query: ", 1)[1])


def pick(prompt, word):
    """The answer that chooses the candidate with a word, or none."""
    return f"[{next((k for k, text in enumerate(options(prompt), 1) if word in text), 0)}]"


class ScriptedServer(ThreadingHTTPServer):
    """`reply(model, prompt, body)` gives text, a whole JSON body, or a status with its text."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.calls, self.headers = f"http://127.0.0.1:{self.server_port}", [], []
        self.reply = lambda model, prompt, body: "[0]"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def prompts(self, model=None):
        return [call["messages"][0]["content"] for call in self.calls if model in (None, call["model"])]

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        listing = [{"name": name, "id": name, "digest": name * 2} for name in MODELS]
        self._send(200, {"models": listing, "data": listing})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.calls.append(body)
        self.server.headers.append(self.headers)
        reply = self.server.reply(body["model"], body["messages"][0]["content"], body)
        if isinstance(reply, str):
            reply = {"message": {"content": reply}, "choices": [{"message": {"content": reply}}]}
        self._send(*(reply if isinstance(reply, tuple) else (200, reply)))

    def _send(self, status, content):
        with suppress(OSError):  # the client may have given up
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass
