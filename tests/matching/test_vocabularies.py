import pytest

from linkavenger import Settings, link
from tests.support import diagonal, ends, turtle, words

PREFIXES = (
    "@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix "
    "obo: <http://www.geneontology.org/formats/oboInOwl#> ."
)
TERMS = words(60, 1)


def vocabulary(side, more="", kind="skos:Concept", label="skos:prefLabel", under="skos:broader"):
    """Sixty terms, of which the first ten are the parents of the rest."""
    terms = [
        f'{side}:{k} a {kind} ; {label} "{term}" {f"; {under} {side}:{k % 10}" * (k >= 10)} .'
        for k, term in enumerate(TERMS)
    ]
    return turtle(PREFIXES + "\n".join(terms) + more)


def ontology(side, more=""):
    return vocabulary(side, more, "owl:Class", "rdfs:label", "rdfs:subClassOf")


def concept(name, label, more=""):
    return f'{name} a skos:Concept ; skos:prefLabel "{label}" {more} .'


def further(ours, theirs, settings=None):
    return ends(link(ours, theirs, settings).links) - diagonal(60)


@pytest.mark.parametrize("settings", [None, Settings(source_class="owl:Class", target_class="owl:Class")])
def test_classes_are_linked_by_their_synonyms_whose_nodes_are_not(settings):
    ours, theirs = (
        ontology(
            side,
            f'{side}:x a owl:Class ; rdfs:label "{label}" ; obo:hasRelatedSynonym {side}:node . '
            f'{side}:node rdfs:label "{other}" .',
        )
        for side, label, other in (("a", "forebrain", "front brain"), ("b", "Prosencephalon", "Forebrain"))
    )
    assert ends(link(ours, theirs, settings).links) == diagonal(60) | {("x", "x")}


def test_the_classes_of_a_source_that_holds_data_are_not_linked():
    ours, theirs = (
        turtle(
            f'{side}:C a owl:Class ; rdfs:label "Composer" . {side}:1 a {side}:C ; rdfs:label "Ethel Smyth" .'
        )
        for side in "ab"
    )
    assert link(ours, theirs).source_entities == 1


def test_a_linked_parent_tells_homonyms_apart():
    ours, theirs = (
        vocabulary(
            side, "".join(concept(f"{side}:m{k}", "Mercury", f"; skos:broader {side}:{k}") for k in (1, 2))
        )
        for side in "ab"
    )
    assert further(ours, theirs) == {("m1", "m1"), ("m2", "m2")}


def test_a_preferred_name_goes_before_a_synonym():
    theirs = concept("b:x", "Fandango") + concept("b:y", "Folk dances", '; skos:altLabel "Fandango"')
    assert further(
        vocabulary("a", concept("a:x", "fandango")), vocabulary("b", theirs), Settings(min_probability=0.5)
    ) == {("x", "x")}


@pytest.mark.parametrize(
    ("ours", "theirs"), [("foot phalanx", "Phalanx_of_the_Foot"), ("Tumba (dance)", "tumba")]
)
def test_names_that_differ_in_what_a_vocabulary_may_leave_out(ours, theirs):
    assert further(vocabulary("a", concept("a:x", ours)), vocabulary("b", concept("b:x", theirs))) == {
        ("x", "x")
    }


@pytest.mark.parametrize(
    "names",
    [
        ("History of philosophy", "Philosophy of history"),
        ("C++", "C#"),
        ("Solar telescopes", "Telescopes"),
        ("Mercury (planet)", "Mercury (element)"),
    ],
)
def test_names_that_only_look_alike(names):
    ours, theirs = (
        vocabulary(
            side, concept(f"{side}:x", name) + "".join(concept(f"{side}:{w}", w) for w in words(20, side))
        )
        for side, name in zip("ab", names, strict=True)
    )
    assert further(ours, theirs) == set()


def test_a_narrower_concept_is_not_its_parent():
    def periods(side):
        return "".join(
            concept(f"{side}:late{k}", f"Late {TERMS[k]}", f"; skos:broader {side}:{k}") for k in range(6)
        )

    ours = vocabulary("a", periods("a") + concept("a:x", "Late Bronze Age"))
    theirs = vocabulary("b", periods("b") + concept("b:x", "Bronze Age"))
    assert further(ours, theirs) == {(f"late{k}", f"late{k}") for k in range(6)}


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("a:x rdfs:subClassOf a:11 .", "b:11 rdfs:subClassOf b:x ."),
        ("a:x rdfs:subClassOf a:11 .", "b:x rdfs:subClassOf b:12 . b:1 owl:disjointWith b:2 ."),
    ],
    ids=["upside down", "disjoint"],
)
def test_links_that_cannot_both_be_right_count_against_each_other(ours, theirs):
    def probability(*more):
        sides = (
            ontology(s, f'{s}:x a owl:Class ; rdfs:label "Bank" . {m}')
            for s, m in zip("ab", more, strict=True)
        )
        table = link(*sides, Settings(min_probability=0.5, precision=0.5)).to_polars()
        return table.filter(source="http://a.example/x")["probability"].sum()

    assert probability(ours, theirs) < 0.85 < probability(ours, "b:x rdfs:subClassOf b:12 .")
