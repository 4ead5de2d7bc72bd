import pytest

from tests.relations.support import relate, thesaurus

HOSTILE = "=1+1 <img src=x onerror=alert(1)>"
OURS = ["Sungrazers < Comets", f"{HOSTILE} < Comets", "Calderas < Craters", "Maars < Craters"]
THEIRS = ["Comets", "Calderas", "Maars", "Hollows"]


@pytest.fixture
def run(tmp_path):
    """Two relations from the linked parent Comets, and two from the linked children of Craters."""
    relate(OURS, THEIRS, tmp_path / "run")
    return tmp_path / "run"


@pytest.fixture
def files(tmp_path):
    for side, lines in (("a", OURS), ("b", THEIRS)):
        thesaurus(side, lines).serialize(tmp_path / f"{side}.ttl")
    return tmp_path / "a.ttl", tmp_path / "b.ttl"
