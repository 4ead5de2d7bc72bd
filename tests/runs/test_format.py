"""`format-1` is a run of version 0.1.0 on the samples, with votes and verdicts. It must always open."""

import shutil
from pathlib import Path

import pytest

from linkavenger import Settings, link, publish, select_examples
from linkavenger.publishing.results import current
from linkavenger.review.session import Review
from tests.review.conftest import client_of, say
from tests.support import CONCERTS, LIBRARY, REFERENCE, ROOT

REJECTED = "https://concerts.example/composer/c8062", "https://library.example/authority/n4534"


@pytest.fixture
def run(tmp_path):
    return shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "run")


def test_it_opens_whole(run, command):
    linkset = current(run).linkset
    assert (len(linkset.links), len(linkset.verdicts), len(linkset.votes), linkset.audit.right) == (
        66,
        9,
        9,
        5,
    )
    assert publish(run, run.parent / "site", license="https://licence.example/").audit == linkset.audit
    assert "Rejected by the reviewer" in command("explain", run, REJECTED[0]).stdout
    assert "Boulanger" in client_of(run).post("/cases", json={"show": "decided"}).text


def test_every_command_opens_it(run, command):
    first, last = (current(run).linkset.links[k] for k in (0, -1))
    calls = {
        ("explain", run, first.source, first.target): "This pair: linked",
        ("explain", run, first.source, last.target): "kept no model",
        ("evaluate", run, REFERENCE): "66 links",
        ("review", run, "--import", ROOT / "samples/verdicts.csv"): "Links: ",
        ("publish", run, "-o", "site", "--license", "https://licence.example/"): "site",
    }
    for call, expected in calls.items():
        result = command(*call)
        assert (result.exit_code, expected in result.stdout) == (0, True), result.output
    assert len(select_examples(runs=[run]).training) > 30


def test_a_verdict_and_its_undoing_leave_its_links_as_they_were(run, command):
    before = current(run).linkset.links
    Review(run, "first").undo(say(run, *before[0][:2], "reject"))
    assert current(run).linkset.links == before
    assert "Link again" in command("review", run, "--refit").stderr


def test_it_takes_more_verdicts_and_a_rerun(run):
    first = current(run).linkset.links[0]
    say(run, first.source, first.target, "reject")
    assert (len(current(run).linkset.links), current(run).linkset.audit is None) == (65, False)
    again = link(CONCERTS, LIBRARY, Settings(source_class="schema:Person"), output=run)
    assert (len(again.verdicts), first[:2] in [found[:2] for found in again.links]) == (10, False)
