from dataclasses import replace

import polars as pl
import pytest

from linkavenger import Settings, SettingsError, dedupe, link
from linkavenger.relations.containment import HOMONYMS
from tests.relations.support import BROAD, NARROW, relate, stated, thesaurus, typed
from tests.support import CONCERTS, records, words

KINDS, QUALITIES = words(30, "kinds"), words(30, "qualities")


def test_a_word_before_a_name_narrows_it_and_one_after_does_not():
    linkset = relate(["Telescope", "Solar telescopes", "Telescope domes"], ["Telescope"])
    assert stated(linkset) == {("Solar telescopes", BROAD, "Telescope")}


def test_a_general_concept_has_narrower_matches_once_they_are_known_not_to_be_links(tmp_path):
    kinds = ["Lunar craters", "Impact craters"]
    known = typed(tmp_path / "known.csv", *(("Craters", kind, "reject") for kind in kinds))
    linkset = relate(["Craters"], kinds, known=known)
    assert stated(linkset) == {("Craters", NARROW, "Lunar craters"), ("Craters", NARROW, "Impact craters")}


def test_a_negation_is_not_narrower():
    assert not relate(["Fiction", "Non-fiction"], ["Fiction"]).relations


def test_a_linked_entity_gets_no_relation():
    assert not relate(["Telescopes"], ["Telescopes", "Radio telescopes"]).relations


def test_an_unlinked_entity_whose_name_the_target_has_waits_for_a_verdict_on_that(tmp_path):
    theirs = ["Telescopes", "Radio telescopes"]
    linkset = relate(["Telescopes"], theirs)
    missed = linkset.table.with_columns(outcome=pl.lit("no match"), probability=0.0)
    assert not replace(linkset, table=missed).relations
    known = typed(tmp_path / "known.csv", *(("Telescopes", label, "reject") for label in theirs))
    assert stated(relate(["Telescopes"], theirs, known=known)) == {("Telescopes", NARROW, "Radio telescopes")}


def test_the_hierarchy_teaches_that_the_head_comes_first():
    taught = [f"{kind} {quality} < {kind}" for kind, quality in zip(KINDS, QUALITIES, strict=True)]
    taught += [f"{quality} {kind} < Divers" for kind, quality in zip(KINDS, QUALITIES[::-1], strict=True)]
    linkset = relate(["Lunettes", "Lunettes solaires", "Petites lunettes"], ["Lunettes", *taught])
    assert stated(linkset) == {("Lunettes solaires", BROAD, "Lunettes")}


def test_only_the_nearest_broader_concept_is_proposed():
    both = ["Spiral galaxies < Galaxies"]
    linkset = relate([*both, "Barred spiral galaxies"], both)
    assert stated(linkset) == {("Barred spiral galaxies", BROAD, "Spiral galaxies")}


def test_a_linked_parent_or_child_speaks_where_no_word_is_shared():
    linkset = relate(["Sungrazers < Comets", "Comets < Wanderers"], ["Comets"])
    assert stated(linkset) == {("Sungrazers", BROAD, "Comets"), ("Wanderers", NARROW, "Comets")}


def test_a_name_goes_where_the_target_keeps_those_with_its_head():
    linkset = relate(
        ["Neutrino detectors"], [f"{quality} detectors < Instruments" for quality in QUALITIES[:6]]
    )
    assert stated(linkset) == {("Neutrino detectors", BROAD, "Instruments")}


def test_a_cycle_never_gives_a_relation_and_its_inverse():
    linkset = relate(["Sungrazers < Comets", "Comets < Sungrazers"], ["Comets"], min_relation_probability=0.1)
    assert len(linkset.relations) < 2


def test_the_threshold_moves_relations_to_the_doubtful():
    linkset = relate(["Sungrazers < Comets"], ["Comets"], min_relation_probability=0.99)
    assert dict(linkset.relation_counts) == {BROAD: 0, NARROW: 0, "doubtful": 1}


def test_a_name_that_many_entities_bear_relates_none():
    ours = records("a", [f"{quality} stars" for quality in QUALITIES])
    linkset = link(ours, records("b", ["Stars"] * (HOMONYMS + 1)), Settings(relations=True))
    assert linkset.relations_to_polars(None).is_empty()


def test_entities_without_names_have_no_relations():
    sides = (records(side, [{"born": f"19{k}-01-01"} for k in range(10, 30)]) for side in "ab")
    assert link(*sides, Settings(relations=True)).relations == ()


def test_relations_are_proposed_only_when_asked_for_and_change_no_link():
    sides = thesaurus("a", ["Sungrazers < Comets"]), thesaurus("b", ["Comets"])
    plain, related = link(*sides), link(*sides, Settings(relations=True))
    assert (plain.relations, plain.links) == ((), related.links)
    assert len(related.to_graph()) == len(plain.to_graph()) + 1


def test_deduplication_refuses_relations():
    with pytest.raises(SettingsError, match="relations"):
        dedupe(CONCERTS, Settings(relations=True))
