import json
import random

import pytest
from rdflib import OWL, URIRef

from linkavenger import Settings, SettingsError, dedupe, link
from tests.support import CONCERTS, LIBRARY, diagonal, ends, people, records, words

PEOPLE = people(2000, 1)
TARGET = records("b", PEOPLE)


def test_a_source_of_one_entity_is_linked_to_its_match_and_not_to_a_look_alike():
    assert ends(link(records("a", PEOPLE[:1]), TARGET).links) == {(0, 0)}
    for changed in {"born": "1650-01-01"}, {"name": people(1, 2)[0]["name"]}:
        assert not link(records("a", [PEOPLE[0] | changed]), TARGET).links


def test_a_name_proves_less_where_names_recur():
    def probability(names):
        found = link(records("a", ["Ada Okafor"]), records("b", ["Ada Okafor", *names])).to_polars(None)
        return found.filter(target="http://b.example/0")["probability"].item()

    common = [f"{given} {family}" for given in ["Ada", *words(9, 1)] for family in ["Okafor", *words(19, 2)]]
    assert probability(common[1:] * 2) < 0.5 < 0.9 < probability([p["name"] for p in PEOPLE[:400]])


@pytest.mark.parametrize("floor", [0.5, 0.85, 0.999])
def test_every_link_has_the_least_probability(floor):
    linkset = link(CONCERTS, LIBRARY, Settings(min_probability=floor, precision=0.5))
    pairs = linkset.to_polars(None)
    assert min(found.probability for found in linkset.links) >= floor
    assert len(linkset.links) == (pairs["probability"] > floor).sum()


def test_a_saved_model_gives_the_same_pairs_without_training(tmp_path, monkeypatch):
    first = link(CONCERTS, LIBRARY, output=tmp_path / "first")
    monkeypatch.delattr("linkavenger.matching.matcher.train")
    again = link(CONCERTS, LIBRARY, Settings(model=tmp_path / "first/model.json"), output=tmp_path / "again")
    assert again.to_polars(None).equals(first.to_polars(None))
    text = (tmp_path / "first/model.json").read_text("utf-8")
    assert text == (tmp_path / "again/model.json").read_text("utf-8")
    assert len(text.splitlines()) < 200
    assert str(tmp_path) not in (tmp_path / "again/provenance.ttl").read_text("utf-8")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    link(records("a", PEOPLE[:200] + people(100, 2)), TARGET, output=folder)
    return folder / "model.json"


def test_a_saved_model_serves_a_new_source_that_lacks_a_field(model):
    new = [{"name": p["name"], "born": p["born"]} for p in (PEOPLE[500], *people(1, 3))]
    linkset = link(records("a", new), TARGET, Settings(model=model))
    assert ends(linkset.links) == {(0, 500)}
    assert {fields.name for fields in linkset.aligned} == {"name ~ name", "born ~ born"}


def test_a_model_of_other_fields_is_refused(model):
    with pytest.raises(SettingsError, match="swapped"):
        link(TARGET, records("a", PEOPLE[:5]), Settings(model=model))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda _: "{", "Invalid JSON"),
        (lambda content: content | {"linkavenger_model": 2}, "linkavenger_model"),
        (lambda content: content | {"aligned": content["aligned"][1:]}, "not those that are aligned"),
        (lambda content: content | {"source": content["source"] | {"matched": 1}}, "source matched"),
    ],
)
def test_a_spoilt_model_is_refused_with_the_cause(model, tmp_path, spoil, cause):
    spoilt = spoil(json.loads(model.read_text("utf-8")))
    (tmp_path / "m.json").write_text(spoilt if isinstance(spoilt, str) else json.dumps(spoilt))
    with pytest.raises(SettingsError, match=cause):
        link("missing.nt", "missing.nt", Settings(model=tmp_path / "m.json"))


def test_a_field_that_must_agree_parts_a_pair_that_would_be_linked():
    moved = records("a", [p | {"town": "Elsewhere"} for p in PEOPLE[:60]] + PEOPLE[60:200])
    assert ends(link(moved, TARGET).links) == diagonal(200)
    assert ends(link(moved, TARGET, Settings(must_agree="town")).links) == diagonal(200) - diagonal(60)


def test_two_fields_can_be_stated_to_correspond():
    ours, theirs = ([{"name": "Ada Okafor", field: "1901"}] for field in ("p", "q"))
    sides = records("a", ours), records("b", [theirs[0] | {"q": "1950"}])
    assert link(*sides).links
    stated = link(*sides, Settings(align="http://a.example/p=q"))
    assert (stated.links, stated.aligned[0].name) == ((), "p ~ q")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"align": "nme=name"}, "source has the field nme. Nearest: name"),
        ({"align": "name"}, "SOURCE_FIELD=TARGET_FIELD"),
        ({"must_agree": "shoe"}, "Name one with --align"),
        ({"must_agree": "name", "model": "model.json"}, "used as it is"),
    ],
)
def test_a_wrong_statement_names_its_fault(settings, cause):
    ours = records("a", [p | {"shoe": "large"} for p in PEOPLE[:50]])
    with pytest.raises(SettingsError, match=cause):
        link(ours, TARGET, Settings(**settings))


def test_a_few_entities_can_have_copies():
    linkset = link(records("a", PEOPLE[:200]), records("b", PEOPLE[:300] + PEOPLE[:10]))
    assert ends(linkset.links) == diagonal(200) | {(k, 300 + k) for k in range(10)}
    assert linkset.cardinality == "1:n"


def test_volumes_of_a_set_are_no_copies():
    sets = [p | {"title": " ".join(words(3, k))} for k, p in enumerate(PEOPLE[:200])]
    volumes = [work | {"title": f"{work['title']}, vol. {n}"} for work in sets[100:] for n in (1, 2)]
    linkset = link(records("a", sets), records("b", sets[:100] + volumes))
    assert (ends(linkset.links), linkset.cardinality) == (diagonal(100), "1:1")


def test_dedupe_never_joins_what_is_declared_different():
    graph = records("a", [PEOPLE[0], PEOPLE[0], *PEOPLE[:60], *PEOPLE[30:60]])
    assert {(0, 1), (0, 2), (1, 2)} <= ends(dedupe(graph).links)
    graph.add((URIRef("http://a.example/1"), OWL.differentFrom, URIRef("http://a.example/0")))
    found = ends(dedupe(graph).links)
    assert (0, 1) not in found
    assert not {(0, 2), (1, 2)} <= found


def test_swapping_equal_sides_changes_no_probability():
    rng = random.Random(1)
    untidy = [
        {"name": p["name"][: -rng.randrange(3) or None], "born": p["born"][: rng.choice([4, 10])]}
        for p in PEOPLE[150:450]
    ]
    a, b = records("a", PEOPLE[:300]), records("b", untidy)
    there = link(a, b).to_polars(None).select("source", "target", "probability").rows()
    back = link(b, a).to_polars(None).select("target", "source", "probability").rows()
    assert {row[:2]: row[2] for row in there} == pytest.approx({row[:2]: row[2] for row in back}, abs=0.01)
