import json

import pytest
import rdflib
from rdflib import RDF, SKOS, VOID

from linkavenger import ViolationError, import_verdicts, publish
from linkavenger.evaluation.measures import evaluate
from linkavenger.evaluation.relations import evaluate_relations
from linkavenger.publishing.results import current
from linkavenger.publishing.terms import VOCABULARY
from tests.relations.support import BROAD, NARROW, iri, typed

LAV = rdflib.Namespace(VOCABULARY)


def published(run, name="site", **options):
    return publish(run, run.parent / name, license="https://licence.example/", **options), run.parent / name


def test_every_format_gives_back_the_relations_and_the_links_apart(run):
    done, site = published(run)
    assert (done.links, done.relations) == (43, 4)
    for name in ("nt.gz", "ttl", "nq", "jsonld", "sssom.tsv", "csv", "../alignment.rdf"):
        file = site / (name[3:] if name.startswith("../") else f"links.{name}")
        assert evaluate_relations(file, run / "relations.nt").strict.f1 == 1, name
        assert evaluate(file, run / "links.nt").strict.f1 == 1, name


def test_the_alignment_format_writes_the_narrower_source_as_less(run):
    cells = (published(run)[1] / "alignment.rdf").read_text().splitlines()
    assert ["<relation>&lt;<" in cell for cell in cells if "Sungrazers" in cell] == [True]


def test_relations_have_provenance_and_a_linkset_of_their_own(run, tmp_path):
    import_verdicts(run, typed(tmp_path / "t.csv", ("Sungrazers", BROAD, "Comets", "accept")), "Ada")
    site = published(run)[1]
    graph, void = (rdflib.Graph().parse(site / name) for name in ("provenance.ttl", "void.ttl"))
    relations = list(graph.subjects(RDF.type, LAV.Relation))
    assert [bool(graph.value(r, LAV.probability) and graph.value(r, LAV.evidence)) for r in relations] == [
        True
    ] * 4
    assert (list(graph.objects(None, LAV.relation)), "Ada" in graph.serialize()) == ([SKOS.broadMatch], False)
    sizes = {p: int(void.value(s, VOID.triples)) for s, p in void.subject_objects(VOID.linkPredicate)}
    assert sizes == {SKOS.exactMatch: 43, SKOS.broadMatch: 2, SKOS.narrowMatch: 2}


def test_a_relation_between_a_linked_pair_is_a_violation_and_alone_is_held_back(run, tmp_path):
    import_verdicts(run, typed(tmp_path / "t.csv", ("Comets", NARROW, "Comets", "accept")))
    with pytest.raises(ViolationError) as caught:
        published(run)
    assert "cannot also be broader" in caught.value.summary
    done = published(run, drop_invalid=True)[0]
    assert (done.links, done.relations, done.held_back) == (43, 4, 1)


def test_the_users_shapes_see_relations(run, tmp_path):
    (tmp_path / "s.ttl").write_text(
        "@prefix sh: <http://www.w3.org/ns/shacl#> . <urn:x:One> a sh:PropertyShape ; "
        f"sh:targetSubjectsOf <{SKOS.narrowMatch}> ; sh:path <{SKOS.narrowMatch}> ; sh:maxCount 1 ."
    )
    assert published(run, shapes=tmp_path / "s.ttl", drop_invalid=True)[0].relations == 2


def test_relations_can_be_left_out_and_are_then_withdrawn(run):
    done = published(run, "later", relations=False, since=published(run)[1])[0]
    assert (done.relations, done.changes) == (0, (0, 4))


def test_a_run_with_relations_and_no_link_can_be_published(run, tmp_path):
    rejected = [(link.source_label, link.target_label, "reject") for link in current(run).linkset.links]
    import_verdicts(run, typed(tmp_path / "links.csv", *rejected))
    import_verdicts(run, typed(tmp_path / "relations.csv", ("Sungrazers", BROAD, "Comets", "accept")))
    done, site = published(run)
    assert (done.links, done.predicates[str(SKOS.broadMatch)]) == (0, 1)
    assert "predicate" in (site / "links.csv").read_text()


def test_evaluation_judges_the_sources_that_the_reference_knows(command, run, tmp_path):
    (tmp_path / "truth.nt").write_text(
        f"<{iri('b', 'Comets')}> <{SKOS.narrowMatch}> <{iri('a', 'Sungrazers')}> .\n"
        f"<{iri('a', 'Craters')}> <{SKOS.broadMatch}> <{iri('b', 'Maars')}> .\n"
    )
    result = json.loads(command("evaluate", run, "truth.nt", "--relations", "--json").stdout)
    assert (result["strict"]["precision"], result["strict"]["recall"]) == (0.25, 0.5)
    assert result["judged"]["precision"] == pytest.approx(1 / 3)
    assert "evaluate --relations" in command("evaluate", run, "truth.nt").output
    assert "holds no skos:broadMatch" in command("evaluate", run, run / "links.nt", "--relations").output
