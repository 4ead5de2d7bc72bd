import pytest

from linkavenger import Settings, link
from linkavenger.resolution.verdicts import Verdict
from linkavenger.review.conflicts import Answer
from linkavenger.review.page import Page
from linkavenger.review.server import application
from linkavenger.review.session import Review, Said
from tests.support import people, records

COMMON = people(60, 1)
HOSTILE = "<img src=x onerror=alert(1)> Côngo"


@pytest.fixture
def relink(tmp_path):
    """Links into `run`. Entities 0, 1 and 2 are each tied between two; from 3 on, k is k + 3."""

    def run(*more, folder="run"):
        ours = records("a", ["Georgia", "Guinea", HOSTILE, *COMMON, *more])
        theirs = records("b", [*(n for n in ("Georgia", "Guinea", HOSTILE) for _ in "12"), *COMMON, *more])
        for name, graph in (("a.nt", ours), ("b.nt", theirs)):
            graph.serialize(tmp_path / name, "nt", encoding="utf-8")
        return link(
            tmp_path / "a.nt", tmp_path / "b.nt", Settings(cardinality="1:1"), output=tmp_path / folder
        )

    return run


@pytest.fixture
def run(relink, tmp_path):
    relink()
    return tmp_path / "run"


def linked(run):
    lines = (run / "links.nt").read_text().splitlines()
    return {tuple(int(end.strip(">").rsplit("/", 1)[1]) for end in line.split()[0:3:2]) for line in lines}


def say(run, source, target, verdict, reviewer="first"):
    """Give one verdict as the page does, whatever stands. Gives its time."""
    return Review(run, reviewer).decide([Said(source, target, Verdict(verdict))], answer=Answer.OVERRULE)


def client_of(run):
    return application(Page(Review(run, "first"))).test_client()


def a(number):
    return f"http://a.example/{number}"


def b(number):
    return f"http://b.example/{number}"
