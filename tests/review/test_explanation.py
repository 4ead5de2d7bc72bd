import pytest

from linkavenger import Settings, link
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
        ("a.example/3", ["Lost to a rival: http://a.example/4 is linked to http://b.example/3"]),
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
