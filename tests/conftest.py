import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from linkavenger.cli import cli
from linkavenger.runs.stored import StoredRun
from tests.servers import ScriptedServer, free_port, wait_until
from tests.support import ROOT, records

CORE = "test_pipeline.py", "test_docs.py"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]

# The hub's client (httpcore2 2.19) overflows on a time-out of 2**31 milliseconds or more.
if int(os.environ.get("HF_HUB_ETAG_TIMEOUT") or 0) > (LONGEST := 2_000_000):
    os.environ["HF_HUB_ETAG_TIMEOUT"] = str(LONGEST)

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("LINKAVENGER_TESTS_MUST_RUN"):
        report.outcome = "failed"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return (yield from pytest_runtest_makereport())


def pytest_addoption(parser):
    parser.addoption("--without-torch", action="store_true", help="leave out the tests that need PyTorch")
    parser.addoption("--torch-and-core", action="store_true", help="run only those, and the pipeline's tests")


def pytest_ignore_collect(collection_path, config):
    return (config.getoption("without_torch") and collection_path.name == "test_finetuning.py") or None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    def needs_torch(item):
        return item.path.name == "test_finetuning.py" or bool({"embedder", "ollama"} & set(item.fixturenames))

    if config.getoption("without_torch"):
        items[:] = [item for item in items if not needs_torch(item)]
    if config.getoption("torch_and_core"):
        items[:] = [item for item in items if needs_torch(item) or item.path.name in CORE]
    for item in items:
        if "shared" in item.fixturenames:
            item.add_marker("shared")


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "tasks").is_dir():
        pytest.skip("needs the benchmark data in ../shared")
    return folder


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Run the command in an empty folder. A traceback fails the test."""
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(cli, [str(word) for word in words], catch_exceptions=False)


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture(scope="session")
def axe():
    """Gives the rules of accessibility that a page breaks, each with the first element that does."""
    if not (script := ROOT / ".venv/axe/node_modules/axe-core/axe.min.js").exists():
        pytest.skip("needs axe-core: npm install --no-save --prefix .venv/axe axe-core")

    def broken(page):
        page.evaluate(script.read_text() + "; null")
        return {rule["id"]: rule["nodes"][0]["html"] for rule in page.evaluate("axe.run()")["violations"]}

    return broken


@pytest.fixture
def server():
    """A scripted model server."""
    with ScriptedServer() as scripted:
        yield scripted


@pytest.fixture(scope="session")
def embedder():
    pytest.importorskip("sentence_transformers", reason="needs the extra `embed`")
    return "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="session")
def ollama(tmp_path_factory):
    """The address of a real Ollama on loopback, which has SmolLM2-135M-Instruct as `smol`."""
    hub = pytest.importorskip("huggingface_hub", reason="needs the extra `embed`")
    if not shutil.which("ollama"):
        pytest.skip("needs Ollama")
    home = tmp_path_factory.mktemp("ollama")
    hub.snapshot_download(
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        allow_patterns=["*.json", "model.safetensors"],
        local_dir=home / "smol",
    )
    (home / "Modelfile").write_text(f"FROM {home / 'smol'}")
    address = f"127.0.0.1:{free_port()}"
    environment = os.environ | {
        "OLLAMA_HOST": address,
        "OLLAMA_MODELS": str(home / "models"),
        "OLLAMA_NO_CLOUD": "1",
        "HOME": str(home),
    }
    with (
        (home / "log").open("w") as log,
        subprocess.Popen(["ollama", "serve"], env=environment, stdout=log, stderr=log) as process,
    ):
        try:
            wait_until(lambda: "Listening on" in (home / "log").read_text())
            subprocess.run(
                ["ollama", "create", "smol", "-f", home / "Modelfile"],
                env=environment,
                check=True,
                capture_output=True,
            )
            yield f"http://{address}"
        finally:
            process.terminate()


QUERY = ["Saint Peter Church Hall"]
# From the most like the query to the least.
OPTIONS = ["Saint Peter Church North", "Saint Peter Chapel South", "Saint Paul Abbey East"]


@pytest.fixture
def ask(command, server):
    """Link one entity from the command line, and give the chosen option's last word and probability."""

    def run(*flags, ours=QUERY, theirs=OPTIONS, status=0):
        for name, rows in (("a", ours), ("b", theirs)):
            records(name, rows).serialize(f"{name}.nt", "nt", encoding="utf-8")
        run.result = command(
            "link",
            "a.nt",
            "b.nt",
            "-o",
            "run",
            *["--llm-url", server.url] * ("--llm-url" not in flags),
            "--llm-budget",
            1,
            *flags,
        )
        assert run.result.exit_code == status, run.result.output
        if not Path("run/run.json").exists():
            return None
        run.counts = json.loads(Path("run/run.json").read_text())["counts"]
        linkset = StoredRun.load(Path("run")).linkset
        run.tables = {"pairs": linkset.to_polars(None), "votes": linkset.votes}
        links = run.tables["pairs"].filter(outcome="linked")
        return [
            (str(theirs[int(t.rsplit("/", 1)[1])]).split()[-1], p)
            for t, p in links["target", "probability"].rows()
        ]

    return run
