import csv
import hashlib

import pytest
import rdflib
from rdflib import OWL, PROV, RDF, RDFS

from linkavenger import link
from linkavenger.publishing.terms import VOCABULARY
from tests.support import CONCERTS, LIBRARY, ROOT, records

LAV = rdflib.Namespace(VOCABULARY)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return folder, link(CONCERTS, LIBRARY, output=folder), rdflib.Graph().parse(folder / "provenance.ttl")


def test_links_are_bare_and_sorted(run):
    folder, linkset, _ = run
    lines = (folder / "links.nt").read_text().splitlines()
    assert lines == sorted(f"<{x.source}> <{OWL.sameAs}> <{x.target}> ." for x in linkset.links)


def test_each_link_has_its_probability_decider_and_reasons(run):
    _, linkset, graph = run
    for x in linkset.links:
        node = graph.value(None, RDF.subject, rdflib.URIRef(x.source))
        assert str(graph.value(node, RDF.object)) == x.target
        assert float(graph.value(node, LAV.probability)) == x.probability
        assert (graph.value(node, PROV.wasAttributedTo), RDF.type, PROV.SoftwareAgent) in graph
        assert (
            {str(label) for label in graph.objects(node, LAV.agreedOn / RDFS.label)} == set(x.agreed) != set()
        )


def test_inputs_are_named_by_hash_and_never_by_path(run):
    folder, _, graph = run
    assert (
        str(next(graph.objects(None, LAV.source / LAV.sha256)))
        == hashlib.sha256(CONCERTS.read_bytes()).hexdigest()
    )
    assert str(CONCERTS.parent) not in (folder / "provenance.ttl").read_text()


def test_every_term_is_defined(run):
    defined = set(rdflib.Graph().parse(ROOT / "vocab" / "linkavenger.ttl").subjects())
    terms = {term for triple in run[2] for term in triple}
    assert {term for term in terms if term.startswith(VOCABULARY)} <= defined
    assert all(term in PROV for term in terms if term.startswith(str(PROV)))


def test_review_lists_doubtful_pairs_with_labels_as_text(tmp_path):
    label = '=HYPERLINK("x"),\nCôngo'
    link(records("a", [label]), records("b", [label, label]), output=tmp_path)
    with (tmp_path / "review.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["source"], row["target"], row["verdict"]) for row in rows] == [
        ("http://a.example/0", f"http://b.example/{k}", "") for k in (0, 1)
    ]
    assert rows[0]["source_label"] == '\'=HYPERLINK("x"), Côngo'
