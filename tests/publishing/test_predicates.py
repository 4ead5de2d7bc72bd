import pytest
import rdflib
from rdflib import OWL, RDFS, SKOS

from linkavenger import Settings, link, publish
from tests.support import turtle, words

NAMES = words(12, "predicates")
CONCEPT, CLASS, THING = f"<{SKOS.Concept}>", "owl:Class", "x:Thing"


def published(tmp_path, ours, theirs, axioms="", **options):
    """The predicate that each link has. Entities take the types in turn."""
    sides = (
        turtle(
            axioms
            + "".join(
                f'{side}:{k} a {types[k % len(types)]} ; rdfs:label "{n}" .' for k, n in enumerate(NAMES)
            )
        )
        for side, types in (("a", ours), ("b", theirs))
    )
    named = [[kind.replace("x:", "http://x.example/") for kind in types] for types in (ours, theirs)]
    link(*sides, Settings(source_class=named[0], target_class=named[1]), output=tmp_path / "run")
    publish(tmp_path / "run", tmp_path / "site", license="https://licence.example/", **options)
    assert set(rdflib.Graph().parse(tmp_path / "run/links.nt").predicates()) == {OWL.sameAs}
    graph = rdflib.Graph().parse(tmp_path / "site/links.ttl")
    return [next(graph.predicates(rdflib.URIRef(f"http://a.example/{k}"))) for k in range(len(NAMES))]


@pytest.mark.parametrize(
    ("ours", "theirs", "predicate"),
    [
        (CONCEPT, CONCEPT, SKOS.exactMatch),
        (CLASS, CLASS, OWL.equivalentClass),
        (CLASS, CONCEPT, SKOS.exactMatch),
        (THING, CONCEPT, OWL.sameAs),
        (THING, THING, OWL.sameAs),
    ],
)
def test_the_default_predicate_suits_the_ends(tmp_path, ours, theirs, predicate):
    assert set(published(tmp_path, [ours], [theirs])) == {predicate}


def test_a_subclass_of_concept_counts(tmp_path):
    axiom = f"x:Heading <{RDFS.subClassOf}> {CONCEPT} ."
    assert set(published(tmp_path, ["x:Heading"], [CONCEPT], axiom)) == {SKOS.exactMatch}


def test_in_a_mixed_run_each_link_has_its_own(tmp_path):
    kinds = [CONCEPT, CLASS, THING]
    assert published(tmp_path, kinds, kinds) == [SKOS.exactMatch, OWL.equivalentClass, OWL.sameAs] * 4


def test_the_users_choice_wins(tmp_path):
    kinds = [CONCEPT, CLASS]
    assert set(published(tmp_path, kinds, kinds, predicate="owl:sameAs")) == {OWL.sameAs}
