import hashlib
import re
from pathlib import Path

import httpx
import pyoxigraph as ox
import pytest
import rdflib
from rdflib import OWL, SH, VOID, Graph, URIRef
from rdflib.compare import isomorphic

from linkavenger import PublishError, Settings, SettingsError, ShapesError, ViolationError, link, publish
from linkavenger.evaluation.measures import evaluate
from tests.publishing.support import CC0, PEOPLE, WEB, contents, published
from tests.publishing.test_shapes import HEAD
from tests.support import CONCERTS, LIBRARY, ROOT, records, turtle


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    link(CONCERTS, LIBRARY, output=folder)
    return folder


@pytest.fixture(scope="module")
def site(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    publish(run, folder, **WEB)
    return folder


@pytest.fixture
def linked(tmp_path):
    """Link 60 people to themselves, with more statements on either side."""

    def make(ours="", theirs="", rows=PEOPLE, name="run", **settings):
        link(
            records("a", PEOPLE) + turtle(ours),
            records("b", rows) + turtle(theirs),
            Settings(**settings),
            output=tmp_path / name,
        )
        return tmp_path / name

    return make


@pytest.mark.parametrize(
    "name",
    [
        "links.ttl",
        "links.nq",
        "links.jsonld",
        "provenance.ttl",
        "void.ttl",
        "vocabulary.ttl",
        "alignment.rdf",
    ],
)
def test_two_parsers_read_the_same_triples(run, site, name):
    theirs = Graph().parse(
        data=ox.serialize((q.triple for q in ox.parse(path=site / name)), format=ox.RdfFormat.N_TRIPLES),
        format="nt",
    )
    ours = Graph()
    ours += (quad[:3] for quad in rdflib.Dataset().parse(site / name).quads())
    assert len(ours) == len(theirs) > 10
    assert isomorphic(ours, theirs)
    if name.startswith("links"):
        assert set(ours) == set(published(site)) == set(Graph().parse(run / "links.nt"))


@pytest.mark.parametrize("name", ["alignment.rdf", "links.sssom.tsv", "links.csv", "links.nt.gz"])
def test_evaluate_reads_each_format_back(run, site, name):
    assert evaluate(site / name, run / "links.nt").strict.f1 == 1


def test_void_and_checksums(site):
    void, linkset = Graph().parse(site / "void.ttl"), URIRef("https://data.example/links/void.ttl#linkset")
    assert void.value(linkset, VOID.triples).value == len(published(site))
    assert str(void.value(linkset, VOID.dataDump)) == "https://data.example/links/links.nt.gz"
    assert (
        str(next(void.objects(linkset, VOID.objectsTarget / VOID.uriSpace)))
        == "https://library.example/authority/"
    )
    sums = dict(line.split()[::-1] for line in (site / "SHA256SUMS").read_text().splitlines())
    assert sums == {
        n: hashlib.sha256(data).hexdigest() for n, data in contents(site).items() if n != "SHA256SUMS"
    }


def test_every_prov_and_void_term_is_official(shared, site):
    official = {
        s
        for name in ("prov-o.ttl", "void.ttl")
        for s in Graph().parse(shared / "standards" / "vocabularies" / name).subjects()
    }
    used = {
        term
        for name in ("provenance.ttl", "void.ttl", "vocabulary.ttl")
        for triple in Graph().parse(site / name)
        for term in triple
    }
    used = {term for term in used if str(term).startswith((str(rdflib.PROV), str(VOID)))}
    assert len(used) > 15
    assert used <= official


def test_nothing_private_is_published(tmp_path, server):
    server.reply = lambda *_: '{"answer": [0], "reason": "private thoughts"}'
    rows = [
        {"label": "=1+1 Ann", "code": "hiddenone"},
        {"label": "Bo Ek", "code": "hiddentwo"},
        {"code": "hiddensix"},
    ]
    records("a", rows).serialize(tmp_path / "a.ttl")
    link(
        tmp_path / "a.ttl",
        records("b", rows),
        Settings(llm="a", llm_url=server.url, llm_budget=1, prompt="explain"),
        output=tmp_path / "run",
    )
    assert publish(tmp_path / "run", tmp_path / "site", license=CC0).links == 3
    everything = b"".join(contents(tmp_path / "site").values()).decode(errors="ignore")
    assert not re.search(f"hidden|private thoughts|127.0.0.1|{re.escape(str(tmp_path))}", everything)
    assert everything.count("'=1+1 Ann") == everything.count("=1+1 Ann") == 4


SAME_SIZE = """x:Size a sh:PropertyShape; sh:targetSubjectsOf owl:sameAs;
    sh:path (owl:sameAs b:size b:is); sh:equals a:size;
    sh:message "Sizes must agree." ."""


def test_the_users_shapes_see_both_ends(linked, tmp_path, command):
    run = linked("a:1 a:size 5 . a:2 a:size 6 .", "b:1 b:size [b:is 5] . b:2 b:size [b:is 7] .")
    Path("s.ttl").write_text(HEAD + SAME_SIZE)
    call = "publish", run, "-o", "site", "--license", CC0, "--shapes", "s.ttl"
    refused = command(*call)
    assert (refused.exit_code, Path("site").exists()) == (1, False)
    assert re.search(
        r"60 +2 +0 +http://x.example/Size\n +<http://a.example/2> Sizes must agree", refused.stdout
    )
    report = Graph().parse(run / "validation" / "report.ttl")
    assert set(report.objects(None, SH.focusNode)) == {URIRef("http://a.example/2")}
    assert "59 links" in command(*call, "--drop-invalid").stdout
    assert (URIRef("http://a.example/2"), None, None) not in published(Path("site"))
    assert "a.example/2>" not in Path("site/provenance.ttl").read_text()
    assert "http://a.example/2,http://b.example/2" in (run / "validation" / "held-back.csv").read_text(
        encoding="utf-8"
    )


def test_a_warning_does_not_stop_publication(linked, tmp_path):
    (tmp_path / "s.ttl").write_text(HEAD + SAME_SIZE + "x:Size sh:severity sh:Warning .")
    assert (
        publish(linked("a:2 a:size 6 ."), tmp_path / "site", license=CC0, shapes=tmp_path / "s.ttl").links
        == 60
    )


def test_shapes_that_select_nothing_are_an_error(run, tmp_path):
    (tmp_path / "s.ttl").write_text(HEAD + "x:S sh:targetClass x:Typo; sh:nodeKind sh:IRI .")
    with pytest.raises(ShapesError, match="select no node"):
        publish(run, tmp_path / "site", license=CC0, shapes=[tmp_path / "s.ttl"])


@pytest.mark.parametrize(
    ("ours", "theirs", "held"),
    [
        ("a:1 owl:sameAs x:Q .", "b:2 owl:sameAs x:Q .", 2),
        ("a:1 owl:sameAs x:P . x:P owl:differentFrom x:Q .", "b:1 owl:sameAs x:Q .", 1),
        ("a:1 owl:sameAs x:Q .", "b:1 owl:sameAs x:Q .", 0),
    ],
)
def test_the_closure_with_the_sources_own_links(linked, tmp_path, ours, theirs, held):
    run = linked(ours, theirs, ignore="owl:sameAs")
    assert publish(run, tmp_path / "site", license=CC0, drop_invalid=True).held_back == held
    assert publish(run, tmp_path / "close", license=CC0, predicate="skos:closeMatch").held_back == 0
    assert set(published(tmp_path / "close").predicates()) == {rdflib.SKOS.closeMatch}


def test_an_inferred_cardinality_must_be_stated(linked, tmp_path):
    run = linked(rows=PEOPLE * 2)
    with pytest.raises(SettingsError, match="--cardinality 1:n"):
        publish(run, tmp_path / "site", license=CC0)
    with pytest.raises(ViolationError):
        publish(run, tmp_path / "site", license=CC0, cardinality="1:1")
    assert publish(run, tmp_path / "site", license=CC0, cardinality="1:n").links == 120


def test_the_update_turns_the_old_links_into_the_new(linked, tmp_path):
    site = tmp_path / "site"
    publish(linked(rows=PEOPLE[:50]), site, license=CC0)
    old = published(site)
    assert publish(
        linked(rows=["Nobody", *PEOPLE[1:]], name="later"), site, license=CC0, since=site
    ).changes == (10, 1)
    old.update((site / "update.ru").read_text())
    assert set(old) == set(published(site))


@pytest.mark.parametrize("fault", ["linkavenger.publishing.formats.write_csv", "pathlib.Path.rename"])
def test_a_failure_leaves_the_earlier_publication_whole(run, tmp_path, monkeypatch, fault):
    def fail(*arguments, rename=Path.rename):
        if fault.endswith("rename") and not arguments[0].name.endswith("new"):
            return rename(*arguments)
        raise OSError(28, "No space left on device")

    publish(run, tmp_path / "site", **WEB)
    before = contents(tmp_path / "site")
    monkeypatch.setattr(fault, fail)
    with pytest.raises(PublishError, match="No space left"):
        publish(run, tmp_path / "site", license=CC0)
    assert (contents(tmp_path / "site"), len(list(tmp_path.iterdir()))) == (before, 1)


def test_what_is_refused(run, ask, server, command):
    def refusal(*words):
        result = command("publish", *words)
        assert result.exit_code
        return result.stderr

    assert "--license" in refusal(run, "-o", "site")
    assert "whole http" in refusal(run, "-o", "site", "--license", "CC0")
    assert "not a publication" in refusal(run, "-o", run, "--license", CC0)
    server.reply = lambda *_: ""
    ask("--llm", "a", "--voting", "majority", status=1)
    assert "unfinished" in refusal("run", "-o", "site", "--license", CC0)


def test_an_upload_to_oxigraph_answers_the_documented_query(run, tmp_path, oxigraph):
    options = WEB | {"to": f"{oxigraph}/store", "graph": "https://data.example/links"}
    for _ in range(2):  # the second replaces the first
        done = publish(run, tmp_path / "site", **options)
    (query,) = re.findall(
        r"(?s)```sparql\n(.*?)```", (ROOT / "docs" / "publishing.md").read_text(encoding="utf-8")
    )
    rows = httpx.post(f"{oxigraph}/query", data={"query": query}).json()["results"]["bindings"]
    assert len(rows) == done.links
    update = f"INSERT DATA {{ GRAPH <{options['graph']}> {{ <a:1> <{OWL.sameAs}> <b:1> }} }}"
    httpx.post(f"{oxigraph}/update", data={"update": update}).raise_for_status()
    with pytest.raises(PublishError, match="holds 1 statements that are not from this linkset"):
        publish(run, tmp_path / "site", **options)
