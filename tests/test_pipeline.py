import dataclasses
import gzip
import os
import random
import subprocess
import sys

import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st

from linkavenger import Settings, link
from linkavenger.evaluation.measures import evaluate
from tests.support import CONCERTS, LIBRARY, REFERENCE, diagonal, ends, people, records, turtle


@pytest.mark.parametrize("classes", [(), "schema:Person"])
def test_the_samples_link_with_no_wrong_link(classes):
    found = set(link(CONCERTS, LIBRARY, Settings(source_class=classes)).to_graph())
    reference = set(rdflib.Graph().parse(REFERENCE))
    assert found <= reference
    assert len(found) >= len(reference) - 2


def test_graphs_give_the_links_that_files_give():
    assert (
        link(*(rdflib.Graph().parse(path) for path in (CONCERTS, LIBRARY))).links
        == link(CONCERTS, LIBRARY).links
    )


def test_swapping_the_sides_mirrors_the_links():
    assert ends(link(CONCERTS, LIBRARY).links) == {(b, a) for a, b in ends(link(LIBRARY, CONCERTS).links)}


def test_a_linkset_cannot_be_changed():
    linkset = link(CONCERTS, LIBRARY)
    frame = linkset.to_polars(None)
    frame[0, "source"] = "changed"
    assert linkset.to_polars(None)[0, "source"] != "changed"
    with pytest.raises(dataclasses.FrozenInstanceError):
        linkset.notes = ()


def test_every_source_entity_has_one_outcome():
    linkset = link(records("a", ["Peru", "Congo", "Chad"]), records("b", ["Peru", "Congo", "Congo"]))
    assert linkset.counts == {"linked": 1, "doubtful": 1, "error": 0, "no match": 1}


def test_progress_reaches_the_end_of_every_step():
    last = {}
    link(CONCERTS, LIBRARY, progress=last.__setitem__)
    assert {"reading source", "blocking", "matching"} <= set(last)
    assert set(last.values()) == {1}


def test_links_do_not_depend_on_the_order_of_triples_or_on_threads(shared, tmp_path):
    task = shared / "tasks" / "imdb-tvdb"  # it is full of ties
    results = set()
    for threads in ("1", "5"):
        for side in ("source", "target"):
            lines = gzip.decompress((task / f"{side}.nt.gz").read_bytes()).splitlines(keepends=True)
            random.Random(threads).shuffle(lines)
            (tmp_path / f"{side}.nt").write_bytes(b"".join(lines))
        environment = os.environ | {"POLARS_MAX_THREADS": threads, "OPENBLAS_NUM_THREADS": threads}
        call = [sys.executable, "-m", "linkavenger", "link", "source.nt", "target.nt", "-o", threads]
        subprocess.run(call, cwd=tmp_path, env=environment, check=True)
        results.add((tmp_path / threads / "links.nt").read_bytes())
    assert len(results) == 1
    assert results.pop().count(b"\n") > 850


@pytest.mark.parametrize(
    ("name", "floor"), [("abt-buy", 0.965), ("dblp-acm", 0.985), ("walmart-amazon", 0.76)]
)
def test_quality_on_public_tasks(shared, tmp_path, name, floor):
    task = shared / "tasks" / name
    link(task / "source.nt.gz", task / "target.nt.gz", Settings(min_probability=0.5), output=tmp_path)
    assert evaluate(tmp_path, task / "reference.nt.gz").strict.f1 >= floor


def test_an_iri_on_both_sides_is_evidence_and_never_a_link():
    both = 'x:Q1 rdfs:label "Springfield" . x:Q2 rdfs:label "Springfield" .'
    linkset = link(
        turtle(both + 'a:0 a:name "Town Hall"; a:in x:Q1 . a:1 a:name "Town Hall"; a:in x:Q2 .'),
        turtle(both + 'b:0 b:name "Town Hall"; b:in x:Q2 . b:1 b:name "Town Hall"; b:in x:Q1 .'),
    )
    assert ends(linkset.links) == {(0, 1), (1, 0)}
    assert "same IRI on both sides" in linkset.notes[0]


def test_a_source_linked_to_its_own_iris_gives_no_links(tmp_path):
    (tmp_path / "copy.ttl").write_text(LIBRARY.read_text("utf-8") + "# A copy", "utf-8")
    assert not link(LIBRARY, tmp_path / "copy.ttl", output=tmp_path / "run").links
    assert (tmp_path / "run/links.nt").read_bytes() == b""


def test_unrelated_sources_give_no_links():
    assert not link(records("a", people(400, 1)), records("b", people(400, 2))).links


def test_only_the_overlap_is_linked():
    common = people(150, 0)
    linkset = link(records("a", common + people(200, 1)), records("b", common + people(300, 2)))
    assert ends(linkset.links) == diagonal(150)


value = st.text(max_size=12) | st.sampled_from(
    ["", "0", "1e99", "1999", "1999-13-45", "-0044", "Ann Lee", "北京"]
)
rows = st.lists(
    st.dictionaries(st.sampled_from("pqr"), st.lists(value, min_size=1, max_size=2), min_size=1),
    min_size=1,
    max_size=5,
)


@given(rows, rows)
def test_any_input_gives_links_of_the_cardinality_that_it_states(ours, theirs):
    linkset = link(records("a", ours), records("b", theirs + ours[:1]))
    for side in linkset.rules.cardinality.single:
        assert len({getattr(x, side) for x in linkset.links}) == len(linkset.links)
    assert all(0.85 <= x.probability <= 1 for x in linkset.links)
    assert sum(linkset.counts.values()) == len(ours)
