"""Real servers on loopback, and ones whose replies a test writes: to inject faults, and to know the votes."""

import json
import os
import re
import shlex
import shutil
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.request import Request, urlopen

import pytest

MODELS = ("a", "b", "c", "judge")
OTHER = os.environ.get("LINKAVENGER_TESTS_STORE")
KINDS = ["oxigraph", "virtuoso", "jena", *["other"] * bool(OTHER)]
JAVA = Path("/usr/share/java")
JARS = """jena-arq jena-base jena-core jena-iri slf4j-api slf4j-nop commons-lang3 commons-io commons-codec
commons-csv commons-compress thrift protobuf jsonld-java jackson-core jackson-databind jackson-annotations
httpclient httpcore guava dexx.collection titanium-json-ld jakarta.json-api"""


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
        self.reply, self.shown = lambda model, prompt, body: "[0]", {"capabilities": ["completion"]}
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
        if self.path == "/api/show":
            return self._send(200, {"model_info": {}, **self.server.shown})
        self.server.calls.append(body)
        self.server.headers.append(self.headers)
        reply = self.server.reply(body["model"], body["messages"][0]["content"], body)
        if isinstance(reply, str):
            reply = {"message": {"content": reply}, "choices": [{"message": {"content": reply}}]}
        return self._send(*(reply if isinstance(reply, tuple) else (200, reply)))

    def _send(self, status, content):
        with suppress(OSError):  # the client may have given up
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass


@contextmanager
def oxigraph(folder, data):
    """A real Oxigraph with a file loaded. Gives its endpoint's URL."""
    program, address = Path(sys.executable).with_name("oxigraph"), f"127.0.0.1:{free_port()}"
    subprocess.run(
        [program, "load", "--location", folder / "db", "--file", data], check=True, capture_output=True
    )
    with _running(
        [program, "serve-read-only", "--location", folder / "db", "--bind", address], folder, "Listening"
    ):
        yield f"http://{address}/query"


@contextmanager
def virtuoso(folder, graphs, cap, text_index=False):
    """A real Virtuoso with a file loaded into each graph, which cuts its results at `cap` rows."""
    sql, web = free_port(), free_port()
    (folder / "virtuoso.ini").write_text(
        "[Database]\nDatabaseFile = v.db\nErrorLogFile = v.log\nTransactionFile = v.trx\n"
        "xa_persistent_file = v.pxa\n"
        "[TempDatabase]\nDatabaseFile = t.db\nTransactionFile = t.trx\n"
        f"[Parameters]\nServerPort = 127.0.0.1:{sql}\nDisableUnixSocket = 1\nDirsAllowed = .\n"
        "NumberOfBuffers = 60000\n"
        f"[HTTPServer]\nServerPort = 127.0.0.1:{web}\nServerThreads = 4\n[SPARQL]\nResultSetMaxRows = {cap}\n"
    )
    with _running(["virtuoso-t", "-f", "-c", "virtuoso.ini"], folder, "Server online"):
        for graph, file in graphs.items():
            shutil.copyfile(file, folder / "load.nt")
            into = graph or "urn:x:all"
            load = f"exec=DB.DBA.TTLP_MT(file_to_string_output('load.nt'),'','{into}'); checkpoint;"
            subprocess.run(
                ["isql-vt", f"127.0.0.1:{sql}", "dba", "dba", load], check=True, capture_output=True
            )
        if text_index:
            index = (
                "exec=DB.DBA.RDF_OBJ_FT_RULE_ADD(null, null, 'all'); DB.DBA.VT_INC_INDEX_DB_DBA_RDF_OBJ();"
            )
            subprocess.run(
                ["isql-vt", f"127.0.0.1:{sql}", "dba", "dba", index], check=True, capture_output=True
            )
        yield f"http://127.0.0.1:{web}/sparql"


@contextmanager
def jena(folder, data):
    """Jena's real query engine, from Debian's libraries, with a file loaded."""
    messages = folder / "xerces/impl/xpath/regex/message.properties"  # Debian's build lacks it
    messages.parent.mkdir(parents=True)
    messages.touch()
    path, port = ":".join([str(folder), *(f"{JAVA}/{name}.jar" for name in JARS.split())]), free_port()
    with _running(
        ["java", "-cp", path, Path(__file__).parent / "jena/Serve.java", str(port), data], folder, "Listening"
    ):
        yield f"http://127.0.0.1:{port}/"


@contextmanager
def store_of(kind, folder, graphs, cap=10_000):
    """A server of one of the `KINDS` with a file of N-Triples in each graph. "" is the default graph.

    The variable LINKAVENGER_TESTS_STORE adds a kind: a command that takes a port and a file of N-Quads, and
    prints "Listening" once it serves them.
    """
    if kind == "virtuoso":
        if not shutil.which("virtuoso-t"):
            pytest.skip("needs Virtuoso")
        with virtuoso(folder, graphs, cap) as url:
            yield url
        return
    if kind == "jena" and not (shutil.which("javac") and (JAVA / "jena-arq.jar").exists()):
        pytest.skip("needs a Java compiler and Debian's libapache-jena-java")
    with (folder / "all.nq").open("w", encoding="utf-8") as quads:
        for graph, file in graphs.items():
            with file.open(encoding="utf-8", newline="\n") as lines:
                quads.writelines(
                    f"{line.rstrip()[:-1]}<{graph}> .\n" * bool(graph) or line
                    for line in lines
                    if line.strip()
                )
    with {"oxigraph": oxigraph, "jena": jena, "other": _other}[kind](folder, folder / "all.nq") as url:
        yield url


@contextmanager
def _other(folder, data):
    port = free_port()
    with _running([*shlex.split(OTHER), str(port), data], folder, "Listening"):
        yield f"http://127.0.0.1:{port}/sparql"


@contextmanager
def reconciliation(folder, names, space):
    """A real reconciliation server over a full-text index of (id, name) rows. Gives its URL."""
    with closing(sqlite3.connect(folder / "big.db")) as database, database:
        database.execute("CREATE TABLE names (id TEXT, name TEXT)")
        database.executemany("INSERT INTO names VALUES (?, ?)", names)
        database.execute("CREATE VIRTUAL TABLE names_fts USING FTS5 (name, content=[names])")
        database.execute("INSERT INTO names_fts (names_fts) VALUES ('rebuild')")
    plugin = {"id_field": "id", "name_field": "name", "identifierSpace": space, "max_limit": 500}
    tables = {"names": {"plugins": {"datasette-reconcile": plugin}}}
    (folder / "metadata.json").write_text(json.dumps({"databases": {"big": {"tables": tables}}}))
    port = free_port()
    call = [sys.executable, "-m", "datasette", "big.db", "-m", "metadata.json", "-p", str(port)]
    with _running(call, folder, "Uvicorn running"):
        yield f"http://127.0.0.1:{port}/big/names/-/reconcile"


@contextmanager
def _running(call, folder, ready):
    with (
        (folder / "out").open("w") as log,
        subprocess.Popen(call, cwd=folder, stdout=log, stderr=log) as process,
    ):
        try:
            wait_until(lambda: ready in (folder / "out").read_text() or process.poll() is not None, 900)
            assert process.poll() is None, (folder / "out").read_text()
            yield
        finally:
            process.kill()


class Answering(ScriptedServer):
    """A service made from its specification. `answer(path, body)` gives the JSON for a request."""

    def __init__(self, answer):
        super().__init__()
        self.answer, self.RequestHandlerClass = answer, _Answerer


class _Answerer(_Handler):
    def do_GET(self):
        self._send(200, self.server.answer(self.path, None))

    def do_POST(self):
        self._send(200, self.server.answer(self.path, self.rfile.read(int(self.headers["Content-Length"]))))


class Proxy(ScriptedServer):
    """Forwards to an endpoint. `fault(number, body)` may give another (status, headers, body)."""

    def __init__(self, upstream):
        super().__init__()
        self.gets = 0
        self.upstream, self.fault, self.RequestHandlerClass = upstream, lambda number, body: None, _Forwarder


class _Forwarder(_Handler):
    def do_GET(self):
        self.server.gets += 1
        if not self.server.upstream.endswith("reconcile"):
            return self._answer(b"")
        with urlopen(self.server.upstream) as reply:
            return self._answer(reply.read())

    def do_POST(self):
        self.server.calls.append(query := self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name: self.headers[name] for name in ("Accept", "Content-Type")}
        with urlopen(Request(self.server.upstream, query, headers)) as reply:
            self._answer(reply.read())

    def _answer(self, body):
        self.server.headers.append(self.headers)
        status, headers, body = self.server.fault(len(self.server.calls), body) or (200, {}, body)
        with suppress(OSError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)
