"""`site-0.1.0.tar.xz` is what version 0.1.0 published of the run `format-1`, with the base of `WEB`."""

import hashlib
import shutil
from pathlib import Path

import httpx
import pytest
from rdflib import DCTERMS, PROV, RDF, Graph, Namespace

from linkavenger import PublishError, publish
from linkavenger.publishing.terms import VOCABULARY
from tests.publishing.support import CC0, WEB, first_dates, published
from tests.support import ROOT

LAV = Namespace(VOCABULARY)


def editions(site):
    """The description, this publication and the one before."""
    void = Graph().parse(site / "void.ttl")
    (own,) = void.subjects(PROV.specializationOf)
    return void, own, void.value(own, PROV.wasRevisionOf)


@pytest.mark.parametrize("way", ["over", "since", "rewritten"])
def test_a_link_keeps_its_first_date_and_a_publication_names_the_last(cut, whole, tmp_path, on, way):
    site, last = None, None
    for day, run in (("2030-01-01", cut), ("2030-02-01", whole), ("2030-03-01", whole)):
        on(day)
        since, site = (site, tmp_path / day) if way == "since" else (None, tmp_path / "site")
        publish(run, site, **WEB, since=since)
        _, own, previous = editions(site)
        assert previous == last != own
        last, provenance = own, Graph().parse(site / "provenance.ttl")
        if way == "rewritten":  # by another RDF tool
            provenance.serialize(site / "provenance.ttl")
    assert first_dates(provenance) == {k: "2030-01-01" if k < 50 else "2030-02-01" for k in range(60)}


@pytest.mark.parametrize("where", ["folder", "graph"])
def test_a_publication_of_the_first_release_is_continued(tmp_path, on, oxigraph, where):
    old, run = tmp_path / "old", shutil.copytree(ROOT / "tests/runs/format-1", tmp_path / "run")
    shutil.unpack_archive(Path(__file__).with_name("site-0.1.0.tar.xz"), old)
    links, checksum = set(published(old)), hashlib.sha256((old / "links.ttl").read_bytes()).hexdigest()
    described = Graph().parse(old / "void.ttl")
    (day,) = described.objects(None, DCTERMS.issued)
    site, options = old, {}
    if where == "graph":
        site, options = tmp_path / "site", {"to": f"{oxigraph}/store", "graph": "urn:x:first-release"}
        content = b"".join((old / name).read_bytes() for name in ("links.ttl", "provenance.ttl", "void.ttl"))
        url = f"{options['to']}?graph={options['graph']}"
        httpx.put(url, content=content, headers={"Content-Type": "text/turtle"}).raise_for_status()
    on("2040-01-01")
    assert publish(run, site, license=CC0, base=WEB["base"], **options).withdrawn == {}
    assert (set(published(site)), len(links)) == (links, 66)
    provenance = Graph().parse(site / "provenance.ttl")
    assert [provenance.value(link, DCTERMS.issued) for link in provenance.subjects(RDF.subject)] == [day] * 66
    void, _, previous = editions(site)
    assert (void.value(previous, DCTERMS.issued), str(void.value(previous, LAV.sha256))) == (day, checksum)
    assert {predicate for _, predicate, _ in described - void} == {DCTERMS.issued}


def test_what_a_file_manager_leaves_is_no_obstacle_but_a_file_of_the_user_is(whole, other, tmp_path):
    site = tmp_path / "site"
    for folders in ([site], [site, site / "b-example"]):
        for folder in folders:
            folder.mkdir(exist_ok=True)
            for name in (".DS_Store", "Thumbs.db", "desktop.ini", "._void.ttl"):
                (folder / name).touch()
        assert publish([whole, other], site, license=CC0).links == 80
    (site / "b-example/notes.txt").touch()
    with pytest.raises(PublishError, match=r"such as b-example/notes\.txt"):
        publish([whole, other], site, license=CC0)
