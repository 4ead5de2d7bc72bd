import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from linkavenger.cli import cli

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("LINKAVENGER_TESTS_MUST_RUN"):
        report.outcome = "failed"
    return report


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
