import hashlib

import httpx
import pytest
from rdflib import PROV, RDF, VOID, Graph, Namespace

from linkavenger import Settings, SettingsError, ViolationError, WithdrawalError, dedupe, link, publish
from linkavenger.publishing.causes import Cause
from tests.publishing.support import CC0, PEOPLE, WEB, contents, first_dates, published, run_of
from tests.publishing.test_shapes import HEAD
from tests.review.conftest import say
from tests.support import people, records

HERE = Namespace("https://data.example/links/void.ttl#")


def names(done):
    return [linkset.name for linkset in done.linksets]


def test_each_target_has_a_linkset_under_one_description(whole, other, tmp_path):
    site = tmp_path / "site"
    done = publish([other, whole], site, **WEB, target_dataset=["urn:x:x", "urn:x:b"])
    assert (done.links, names(done)) == (80, ["x-example", "b-example"])
    void = Graph().parse(site / "void.ttl")
    assert set(void.objects(HERE.linksets, VOID.subset)) == set(void.subjects(RDF.type, VOID.Linkset))
    assert set(void.objects(None, VOID.subjectsTarget)) == {HERE["source-dataset"]}
    for name, size in (("b", 60), ("x", 20)):
        node, folder = HERE[f"{name}-example-linkset"], site / f"{name}-example"
        assert void.value(node, VOID.triples).value == len(published(folder)) == size
        assert str(void.value(node, VOID.objectsTarget)) == f"urn:x:{name}"
        assert str(void.value(node, VOID.dataDump)) == f"{WEB['base']}/{name}-example/links.nt.gz"
        assert (void.value(node, PROV.wasGeneratedBy), None, None) in Graph().parse(folder / "provenance.ttl")
    assert set(published(site)) == {*published(site / "b-example"), *published(site / "x-example")}
    files = contents(site)
    sums = dict(line.split()[::-1] for line in files.pop("SHA256SUMS").decode().splitlines())
    assert sums == {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    assert not any(str(tmp_path.parent).encode() in data for data in files.values())


def test_names_outlast_the_order_and_a_second_run_to_the_same_target(whole, other, tmp_path):
    early, late = (
        run_of(tmp_path / name, ours=ours)
        for name, ours in (("e", PEOPLE[:30]), ("l", [{}] * 30 + PEOPLE[30:]))
    )
    assert names(publish([late, early], tmp_path / "one", license=CC0)) == ["b-example-2", "b-example"]
    assert names(publish([early, late], tmp_path / "two", license=CC0)) == ["b-example", "b-example-2"]
    publish([late, other], tmp_path / "site", license=CC0)
    grown = publish([early, other, late], tmp_path / "site", license=CC0)
    assert names(grown) == ["b-example-2", "x-example", "b-example"]


def test_a_run_that_is_left_off_stops_the_publication(whole, other, tmp_path, command):
    assert command("publish", whole, other, "-o", "site", "--license", CC0).exit_code == 0
    with pytest.raises(WithdrawalError) as caught:
        publish(whole, "site", license=CC0)
    assert caught.value.causes == {Cause.NO_RUN: 20}
    assert "The linkset x-example in site would lose 20 of its 20" in caught.value.summary


def test_each_linkset_has_its_own_limit(other, tmp_path):
    big = run_of(tmp_path / "big", ours=(many := [*PEOPLE, *people(140, 2)]), theirs=many)
    publish([big, other], tmp_path / "site", license=CC0)
    with pytest.raises(WithdrawalError) as caught:  # 3 are 1.4% of the site
        publish([big, run_of(tmp_path / "x", "x", theirs=PEOPLE[:17])], tmp_path / "site", license=CC0)
    assert caught.value.causes == {Cause.TARGET_GONE: 3}


def test_a_merge_that_only_two_runs_together_make(whole, tmp_path):
    crossed = run_of(tmp_path / "x", "x", more="x:1 owl:sameAs b:2 .", ignore="owl:sameAs")
    assert publish(crossed, tmp_path / "alone", license=CC0).links == 60
    with pytest.raises(ViolationError) as caught:
        publish([whole, crossed], tmp_path / "site", license=CC0)
    assert "It would merge" in caught.value.summary
    done = publish([whole, crossed], tmp_path / "site", license=CC0, drop_invalid=True)
    assert [(linkset.links, linkset.held_back) for linkset in done.linksets] == [(58, 2), (58, 2)]
    predicates = ["owl:sameAs", "skos:closeMatch"]
    assert publish([whole, crossed], tmp_path / "close", license=CC0, predicate=predicates).links == 120


def test_duplicates_that_one_run_publishes_are_no_fault_of_another(tmp_path):
    source = records("a", PEOPLE + PEOPLE[:15])
    assert len(dedupe(source, output=tmp_path / "own").links) == 15
    link(source, records("b", PEOPLE), Settings(cardinality="1:1"), output=tmp_path / "b")
    say(tmp_path / "b", "http://a.example/0", "http://b.example/0", "accept")
    done = publish([tmp_path / "own", tmp_path / "b"], tmp_path / "site", license=CC0)
    assert [linkset.links for linkset in done.linksets] == [15, 46]


def test_shapes_may_concern_one_run_only(whole, other, tmp_path):
    (tmp_path / "s.ttl").write_text(HEAD + "x:S sh:targetSubjectsOf x:name; sh:not [ sh:hasValue x:3 ] .")
    done = publish(
        [whole, other], tmp_path / "site", license=CC0, shapes=tmp_path / "s.ttl", drop_invalid=True
    )
    assert [linkset.held_back for linkset in done.linksets] == [0, 1]


@pytest.mark.parametrize("base", [WEB["base"], None])
def test_a_graph_goes_from_one_run_to_two_and_back(whole, other, tmp_path, oxigraph, on, base):
    graph = f"urn:x:several-{bool(base)}"
    options = {"license": CC0, "base": base, "to": f"{oxigraph}/store", "graph": graph}
    on("2030-01-01")
    publish(whole, tmp_path / "1", **options)
    on("2030-02-01")
    assert publish([other, whole], tmp_path / "2", **options, since=tmp_path / "1").changes == (20, 0)
    on("2030-03-01")
    publish([whole, other], tmp_path / "3", **options)
    for name, day in (("b-example", "2030-01-01"), ("x-example", "2030-02-01")):
        assert set(first_dates(Graph().parse(tmp_path / "3" / name / "provenance.ttl")).values()) == {day}
    held = Graph().parse(data=httpx.get(options["to"], params={"graph": graph}).text, format="turtle")
    assert set(published(tmp_path / "3")) < set(held)
    assert len(set(held.subjects(RDF.subject))) == 80
    with pytest.raises(WithdrawalError) as caught:
        publish(whole, tmp_path / "4", **options)
    assert "x-example in the graph" in caught.value.summary
    assert publish(whole, tmp_path / "4", **options, allow_withdrawals=True).withdrawn == {Cause.NO_RUN: 20}


def test_wrong_calls(whole, other, tmp_path):
    for runs, options, cause in (
        ([], {}, "at least one run"),
        ([whole, whole / "state/.."], {}, "given twice"),
        ([whole, other], {"cardinality": ["1:1"] * 3}, "once for each run"),
        ([whole, other], {"target_dataset": "urn:x:b"}, "different targets"),
    ):
        with pytest.raises(SettingsError, match=cause):
            publish(runs, tmp_path / "site", license=CC0, **options)
