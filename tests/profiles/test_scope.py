import pytest

from linkavenger import Settings, SettingsError, SourceError
from linkavenger.profiles.scope import choose
from linkavenger.sources import read
from tests.support import records, turtle

SOURCE = read(
    turtle("""
    a:Person a owl:Class; rdfs:label "Person" . a:Poet rdfs:subClassOf a:Person . a:name rdfs:label "name" .
    a:Town rdfs:label "Town" . a: a owl:Ontology .
    a:1 a a:Person; a:name "Ann" . a:2 a a:Poet; a:name "Bo" . a:3 a a:Town; a:name "Cork" .
    a:4 <http://www.w3.org/2008/05/skos-xl#literalForm> "Ann" .
    [] a a:Person; a:name "Di" .
    """)
)
TARGET = read(turtle('b:1 a a:Robot; b:name "Ann" .'))


def chosen(**settings):
    return [iri[-1] for iri in choose(SOURCE, TARGET, Settings(**settings)).source.iris]


def test_blank_nodes_and_schema_terms_are_not_entities():
    assert chosen() == ["1", "2", "3"]


def test_a_class_takes_in_its_subclasses():
    assert chosen(source_class="a:Person") == ["1", "2"]


def test_classes_add_up_however_they_are_written():
    assert chosen(source_class=["<http://a.example/Poet>", "http://a.example/Town", "a:Robot"]) == ["2", "3"]


@pytest.mark.parametrize("classes", [["a:person"], ["a:Town", "a:person"]])
def test_a_class_with_no_members_lists_those_that_exist(classes):
    with pytest.raises(
        SettingsError,
        match=r"a:person\. .* a:Person \(1\), a:Poet \(1\), a:Town \(1\), "
        r"owl:Class \(1\)\. Did you mean a:Person",
    ):
        chosen(source_class=classes)


def test_ignoring_types_does_not_undo_the_classes():
    scope = choose(SOURCE, TARGET, Settings(source_class="a:Town", ignore="rdf:type"))
    assert len(scope.source.iris) == 1
    assert not scope.source.triples.frame["predicate"].str.ends_with("#type").any()


def test_a_mistyped_predicate_is_refused_rather_than_kept():
    with pytest.raises(SettingsError, match="Nearest: a:name"):
        chosen(ignore="a:nam")


def test_an_entity_with_an_invalid_iri_is_reported(tmp_path):
    (tmp_path / "a.nt").write_text('<http://a.example/a b> <a:p> "x" .\n<http://a.example/é> <a:p> "x" .')
    scope = choose(read(tmp_path / "a.nt"), TARGET, Settings())
    assert scope.source.iris.to_list() == ["http://a.example/é"]
    assert "http://a.example/a b" in scope.notes[0]


def test_relative_iris_need_a_base(tmp_path):
    (tmp_path / "a.ttl").write_text('<#1> <http://a.example/name> "Ann" .')
    with pytest.raises(SourceError, match="base"):
        choose(read(tmp_path / "a.ttl"), read(records("b", ["Ann"])), Settings())
