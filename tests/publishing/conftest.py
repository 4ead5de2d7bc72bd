import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest

from tests.publishing.support import PEOPLE, run_of
from tests.servers import free_port, wait_until


@pytest.fixture(scope="package")
def oxigraph(tmp_path_factory):
    """The address of a real server. Each test takes a graph of its own."""
    address, file = f"127.0.0.1:{free_port()}", tmp_path_factory.mktemp("oxigraph") / "log"
    call = [Path(sys.executable).with_name("oxigraph"), "serve", "--bind", address]
    with file.open("w") as log, subprocess.Popen(call, stderr=log) as process:
        try:
            wait_until(lambda: "Listening" in file.read_text())
            yield f"http://{address}"
        finally:
            process.terminate()


@pytest.fixture(scope="package")
def whole(tmp_path_factory):
    """A run with 60 links to b.example."""
    return run_of(tmp_path_factory.mktemp("whole"))


@pytest.fixture(scope="package")
def cut(tmp_path_factory):
    """The same from an export that lacks the last ten people."""
    return run_of(tmp_path_factory.mktemp("cut"), ours=PEOPLE[:50])


@pytest.fixture(scope="package")
def other(tmp_path_factory):
    """A run with 20 links to x.example."""
    return run_of(tmp_path_factory.mktemp("other"), "x", theirs=PEOPLE[:20])


@pytest.fixture
def on(monkeypatch):
    """Set the day on which publications are made."""

    def set_day(day):
        class Clock:
            @staticmethod
            def now(zone):
                return datetime.combine(datetime.fromisoformat(day), datetime.now(zone).timetz())

        monkeypatch.setattr("linkavenger.publishing.editions.datetime", Clock)

    return set_day
