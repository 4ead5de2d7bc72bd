import csv
import shutil
from pathlib import Path

import httpx
import pytest
from rdflib import DCTERMS

from linkavenger import PublishError, Settings, WithdrawalError, link, publish
from linkavenger.publishing.causes import Cause
from linkavenger.publishing.guard import allowance
from tests.publishing.support import CC0, PEOPLE, WEB, contents, published, run_of
from tests.publishing.test_shapes import HEAD
from tests.review.conftest import say
from tests.support import records, turtle


@pytest.fixture
def site(whole, tmp_path):
    publish(whole, tmp_path / "site", license=CC0)
    return tmp_path / "site"


def listed(run):
    with (run / "validation/withdrawals.csv").open(encoding="utf-8-sig") as file:
        return {int(row["source"].rsplit("/", 1)[1]): row["cause"] for row in csv.DictReader(file)}


def test_a_cut_export_needs_a_person_and_changes_nothing(site, cut, command):
    before, call = contents(site), ("publish", cut, "-o", site, "--license", CC0)
    stopped = command(*call)
    assert (stopped.exit_code, contents(site)) == (3, before)
    assert "would lose 10 of its 60 links (16.7%)" in stopped.stdout
    assert f"<http://a.example/50> and {PEOPLE[50]['name']} <http://b.example/50>" in stopped.stdout
    assert "--allow-withdrawals" in stopped.stderr
    assert listed(cut) == dict.fromkeys(range(50, 60), Cause.SOURCE_GONE)
    assert "Withdrawn: 10" in command(*call, "--allow-withdrawals").stdout
    assert len(published(site)) == 50
    assert (command(*call).exit_code, (cut / "validation/withdrawals.csv").exists()) == (0, False)


def test_the_publication_named_by_since_is_guarded(site, cut, tmp_path):
    with pytest.raises(WithdrawalError) as caught:
        publish(cut, tmp_path / "new", license=CC0, since=site)
    assert (caught.value.causes, (tmp_path / "new").exists()) == ({Cause.SOURCE_GONE: 10}, False)


def test_the_links_in_the_graph_are_guarded(whole, cut, tmp_path, oxigraph):
    options = WEB | {"to": f"{oxigraph}/store", "graph": "urn:x:guarded"}

    def held():
        return sorted(httpx.get(options["to"], params={"graph": options["graph"]}).text.splitlines())

    publish(whole, tmp_path / "first", **options)
    before = held()
    with pytest.raises(WithdrawalError) as caught:
        publish(cut, tmp_path / "second", **options)
    assert "the graph urn:x:guarded would lose 10" in caught.value.summary
    assert (held(), (tmp_path / "second").exists()) == (before, False)
    publish(cut, tmp_path / "second", **options, allow_withdrawals=True)
    assert not any("a.example/55>" in line for line in held())


def test_each_link_gets_its_cause(site, tmp_path):
    theirs = [*PEOPLE[:59], {}, PEOPLE[5], PEOPLE[6], PEOPLE[7]]
    theirs[4] = theirs[6] = {"name": "Nobody", "born": "1700-01-01"}
    more = f"b:1 owl:deprecated true . b:7 <{DCTERMS.isReplacedBy}> b:62 . b:8 a owl:ObjectProperty ."
    run = run_of(tmp_path / "run", ours=[{}, *PEOPLE[1:]], theirs=theirs, more=more, cardinality="1:1")
    say(run, "http://a.example/2", "http://b.example/2", "reject")
    say(run, "http://a.example/9", None, "reject")
    (tmp_path / "s.ttl").write_text(HEAD + "x:S sh:targetSubjectsOf owl:sameAs; sh:not [ sh:hasValue a:3 ] .")
    with pytest.raises(WithdrawalError) as caught:
        publish(run, site, license=CC0, shapes=tmp_path / "s.ttl", drop_invalid=True)
    assert listed(run) == {
        0: Cause.SOURCE_GONE,
        1: Cause.WITHDRAWN,
        2: Cause.REJECTED,
        3: Cause.HELD_BACK,
        4: Cause.NO_MATCH,
        5: Cause.DOUBTFUL,
        6: Cause.RELINKED,
        7: Cause.MOVED,
        8: Cause.EXCLUDED,
        9: Cause.REJECTED,
        59: Cause.TARGET_GONE,
    }
    assert "would lose 10 of its 60" in caught.value.summary


def test_a_correction_or_two_needs_no_flag(whole, site, tmp_path):
    run = shutil.copytree(whole, tmp_path / "run")
    for k in range(2):
        say(run, f"http://a.example/{k}", f"http://b.example/{k}", "reject")
    assert publish(run, tmp_path / "new", license=CC0, since=site).withdrawn == {Cause.REJECTED: 2}
    say(run, "http://a.example/2", "http://b.example/2", "reject")
    with pytest.raises(WithdrawalError):
        publish(run, site, license=CC0)


def test_a_tiny_linkset_may_lose_nothing_and_a_large_one_three_in_a_hundred():
    assert [allowance(size) for size in (1, 2, 9, 10, 20, 99, 100, 1504)] == [0, 0, 0, 1, 2, 2, 3, 45]


def test_links_that_follow_their_records_are_not_counted(site, tmp_path):
    replaced = "".join(f"b:{k} <{DCTERMS.isReplacedBy}> b:{60 + k} ." for k in range(5))
    merged = "".join(f"b:{60 + k} owl:sameAs b:{k} ." for k in range(5, 10))
    theirs = records("b", [{}] * 10 + PEOPLE[10:] + PEOPLE[:10]) + turtle(replaced + merged)
    link(records("a", PEOPLE), theirs, Settings(cardinality="1:1"), output=tmp_path / "run")
    assert publish(tmp_path / "run", site, license=CC0).withdrawn == {Cause.MOVED: 10}


def test_another_predicate_withdraws_every_link(whole, site):
    with pytest.raises(WithdrawalError) as caught:
        publish(whole, site, license=CC0, predicate="skos:exactMatch")
    assert caught.value.causes == {Cause.PREDICATE: 60}
    assert "give --predicate owl:sameAs" in caught.value.summary


def test_a_run_without_links_is_refused_even_with_the_flag(site, tmp_path):
    run = run_of(tmp_path / "run", ours=["Nobody at all"])
    with pytest.raises(PublishError, match="no links to publish"):
        publish(run, site, license=CC0, allow_withdrawals=True)
    assert len(published(site)) == 60


@pytest.mark.parametrize(
    ("file", "kept"), [("links.nt.gz", 0), ("links.nt.gz", 99), ("provenance.ttl", 3000)]
)
def test_a_damaged_publication_is_replaced_only_with_the_flag(site, cut, file, kept):
    Path(site, file).write_bytes(Path(site, file).read_bytes()[:kept])
    with pytest.raises(PublishError, match=f"{file} is cut short.*--allow-withdrawals"):
        publish(cut, site, license=CC0)
    assert publish(cut, site, license=CC0, allow_withdrawals=True).links == 50
