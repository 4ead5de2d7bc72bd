import math
import re

import pytest

from linkavenger import Settings, link
from linkavenger.publishing.results import current
from tests.support import people, records, turtle


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    common, folder = people(100, 1), tmp_path_factory.mktemp("run")
    father = {"name": "Johann Strauss", "born": "1804-03-14"}
    ours = records("a", ["Congo", "Xyzzy", father, {"name": common[0]["name"]}, *common]) + turtle(
        'a:name rdfs:label "name" .'
    )
    theirs = records("b", ["Congo", "Congo", father | {"born": "1825-10-25"}, *common])
    link(ours, theirs, Settings(), output=folder)
    return folder


@pytest.mark.parametrize(
    ("iri", "parts"),
    [
        ("a.example/0", ["doubtful", "tied with a rival", "b.example/0", "b.example/1"]),
        ("a.example/1", ["no match", "Lost in blocking"]),
        ("a.example/2", ["in conflict", "0% a:born ~ born: 1804-03-14 | 1825-10-25", "100% a:name ~ name"]),
        ("a.example/3", ["Lost to a rival: it is linked to", "(http://a.example/4)"]),
        ("b.example/3", ["A target entity: linked. Linked by the local model.", "100% a:town ~ town"]),
        ("a.example/name", ["left out", "a class, property"]),
    ],
)
def test_explain(command, run, iri, parts):
    shown = command("explain", run, f"http://{iri}").stdout
    assert [part for part in parts if part not in shown] == []


def test_an_unknown_iri_is_an_error(command, run):
    result = command("explain", run, "http://a.example/nobody")
    assert (result.exit_code, "has statements about" in result.stderr) == (2, True)


def sums(shown):
    """For each explanation, the printed terms and their printed total."""
    blocks = re.findall(r"(?m)^Against a \w+:\n((?: +[+-]\d.*\n)+)", shown)
    weights = [[float(line.split()[0]) for line in block.splitlines()] for block in blocks]
    return [(terms[:-1], terms[-1]) for terms in weights]


@pytest.mark.parametrize("pair", [(4, 3), (2, 2), (3, 3), (1, 50)], ids=["linked", "son", "rival", "unseen"])
def test_the_terms_of_any_pair_add_up_to_its_odds(command, run, pair):
    shown = command("explain", run, f"http://b.example/{pair[1]}", f"http://a.example/{pair[0]}").stdout
    found = sums(shown)
    assert len(found) >= 2
    assert [sum(terms) for terms, _ in found] == pytest.approx([total for _, total in found], abs=0.04)
    stated = float(re.search(r"Against all of these: (\S+),", shown)[1])
    assert -math.log(sum(math.exp(-total) for _, total in found)) == pytest.approx(stated, abs=0.02)
    linkset = current(run).linkset
    table = linkset.named(linkset.table)
    stored = table.filter(source=f"http://a.example/{pair[0]}", target=f"http://b.example/{pair[1]}")
    assert stored["model_odds"].to_list() == pytest.approx([stated] * (pair != (1, 50)), abs=0.01)
    assert ("never compared" in shown) == (pair == (1, 50))


def test_what_speaks_against_a_pair_is_named(command, run):
    shown = command("explain", run, "http://a.example/2", "http://b.example/2").stdout
    assert "What speaks against the pair: a:born ~ born" in shown


def test_two_entities_of_one_side_are_no_pair(command, run):
    result = command("explain", run, "http://a.example/2", "http://a.example/3")
    assert (result.exit_code, "are no pair" in result.stderr) == (2, True)
