import gzip
import json
import re
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import parse_qs

import pytest
import rdflib
from SPARQLWrapper import SPARQLWrapper

from linkavenger import Settings, SettingsError, SourceError, link, update
from linkavenger.sources import Fetching, Reading, read
from linkavenger.sources.endpoint import Endpoint
from tests.servers import KINDS, Proxy, oxigraph, store_of, wait_until
from tests.support import CONCERTS, LIBRARY, people, records, turtle, words

GRAPH = "http://graph.example/"


def works(side):
    """Works with blank nodes, lists, shared places and events that point back at them."""
    return turtle(
        "".join(
            f'''{side}:w{k} a {side}:Work; {side}:title "{p["name"].split()[0]}"@en;
        {side}:lost true; {side}:price 1.50;
        {side}:by [ {side}:name [ {side}:family "{p["name"].split()[1]}" ] ]; {side}:at {side}:{p["town"]};
        {side}:parts ("a" "b" "c" "d" "{part}") . {side}:{p["town"]} rdfs:label "{p["town"]}" .
        {side}:e{k} {side}:made {side}:w{k}; {side}:on "{p["born"]}"^^xsd:date . '''
            for k, (p, part) in enumerate(zip(people(150, 1), words(150, 2), strict=True))
        )
    )


@pytest.fixture(scope="module")
def data(tmp_path_factory, shared):
    """Each task's source as a file, which is also loaded into a graph, with its target and settings."""
    folder, flat = tmp_path_factory.mktemp("data"), shared / "tasks" / "abt-buy"
    (folder / "flat.nt").write_bytes(gzip.decompress((flat / "source.nt.gz").read_bytes()))
    works("a").serialize(folder / "works.nt", "nt", encoding="utf-8")
    names = words(25_000, 3)
    lines = (
        f'<http://a.example/{"é北"[k % 2] * (k % 4 < 2)}{k}> <http://a.example/name> "{n}" .\n'
        for k, n in enumerate(names)
    )
    (folder / "many.nt").write_text("".join(lines), encoding="utf-8")
    (folder / "alike.nt").write_text(
        "".join(
            f'<http://a.example/0> <http://a.example/size> "{n}"^^<{rdflib.XSD.double}> .\n'
            for n in ("1.00000001", "1.00000002")
        )
    )
    classes = {"source_class": "http://a.example/Work", "target_class": "http://b.example/Work"}
    return {
        "flat": (folder / "flat.nt", flat / "target.nt.gz", {}),
        "works": (folder / "works.nt", works("b"), {}),
        "works by class": (folder / "works.nt", works("b"), classes),
        "alike": (folder / "alike.nt", None, {}),
        "many": (folder / "many.nt", records("b", names[::5]), {}),
    }


@pytest.fixture(scope="module", params=KINDS)
def store(request, data, tmp_path_factory):
    graphs = {GRAPH + file.stem: file for file, _, _ in data.values()}
    with store_of(request.param, tmp_path_factory.mktemp("store"), graphs, 1000) as url:
        yield url


@pytest.mark.parametrize("task", ["flat", "works", "works by class", "many"])
def test_an_endpoint_gives_the_links_that_its_dump_gives(store, data, tmp_path, task):
    file, target, settings = data[task]
    dump = link(file, target, Settings(**settings), output=tmp_path / "dump")
    live = link(store, target, Settings(source_graph=GRAPH + file.stem, **settings), output=tmp_path / "live")
    assert len(dump.links) >= 150
    assert (tmp_path / "live/links.nt").read_bytes() == (tmp_path / "dump/links.nt").read_bytes()
    assert (live.source_entities, live.aligned) == (dump.source_entities, dump.aligned)


def test_two_numbers_that_a_server_prints_alike_are_no_cut(store):
    found = read(store, Reading(graph=GRAPH + "alike")).frame["object"]
    assert found.cast(float).round(3).unique().to_list() == [1]


def test_a_limit_takes_that_many_entities_past_a_row_cap(store):
    assert len(read(store, Reading(graph=GRAPH + "many", limit=2500)).frame["subject"].unique()) == 2500


def test_a_pattern_chooses_entities_in_any_named_graph(store):
    where = '?entity <http://a.example/at> ?town . ?town rdfs:label "{}"'.format(people(1, 1)[0]["town"])
    expected = sum(p["town"] == people(1, 1)[0]["town"] for p in people(150, 1))
    assert link(store, works("b"), Settings(source_where=where)).source_entities == expected


def test_an_empty_graph_and_a_wrong_class_are_named(store):
    with pytest.raises(SourceError, match="is empty in the graph"):
        read(store, Reading(graph=GRAPH + "none"))
    with pytest.raises(SettingsError, match=r"a.example/Work \(150\)"):
        read(store, Reading(classes=["http://a.example/work"]))


def test_inspect_samples_an_endpoint(store, command):
    shown = command("inspect", store, "--source-graph", GRAPH + "many").stdout
    assert "Entities in the sample: 200" in shown
    assert "[COL] name [VAL] " in shown


@pytest.fixture(scope="module")
def upstream(tmp_path_factory):
    with oxigraph(tmp_path_factory.mktemp("samples"), CONCERTS) as url:
        yield url


@pytest.fixture
def proxy(upstream, monkeypatch):
    monkeypatch.setattr("linkavenger.sources.asking.PAUSE", 0.001)
    with Proxy(upstream) as server:
        yield server


def fewer(body, keep):
    if not body.startswith(b"{"):
        lines = body.splitlines(keepends=True)
        return b"".join(lines[:keep] if len(lines) > keep else lines)
    answer = json.loads(body)
    del answer["results"]["bindings"][keep:]
    return json.dumps(answer).encode()


FAULTS = {
    "row cap": lambda body: (200, {"X-SPARQL-MaxRows": "50"}, fewer(body, 50)),
    "silent row cap": lambda body: (200, {}, fewer(body, 50)),
    "sorted rows refused": lambda body: (500, {}, b"Virtuoso 22023 Error SR353"),
    "anytime": lambda body: (200, {"X-SQL-State": "S1TAT"}, fewer(body, 0)),
    "anytime 206": lambda body: (206, {"X-SPARQL-Anytime": "1"}, fewer(body, 0)),
    "Java trace": lambda body: (200, {}, body[: len(body) // 2] + b"java.util.concurrent.TimeoutException"),
    "QLever error": lambda body: (200, {}, body[:-3] + b"\n !!!!>># An error has occurred"),
    "QLever timeout": lambda body: (429, {}, b'{"exception": "Operation timed out.", "status": "ERROR"}'),
    "429": lambda body: (429, {"Retry-After": "0"}, b"slow down"),
    "502": lambda body: (502, {}, b""),
    "cut body": lambda body: (200, {"Content-Length": str(len(body))}, body[:-9]),
    "hang": lambda body: time.sleep(0.5) or (200, {}, b""),
}


@pytest.mark.parametrize("every", [1, 2, 3])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_server_gives_everything_or_an_error(proxy, fault, every):
    proxy.fault = lambda number, body: FAULTS[fault](body) if number % every == 0 else None
    if every == 1 and "cap" not in fault:
        with pytest.raises(SourceError, match="Run again to resume"):
            read(proxy.url, Reading(timeout=0.2))
    else:
        assert set(read(proxy.url, Reading(timeout=0.2)).frame.rows()) == set(read(CONCERTS).frame.rows())


def test_dropped_entities_are_caught_by_the_count(proxy):
    proxy.fault = lambda number, body: (200, {}, fewer(body, 50 if number < 4 or number == 5 else 0))
    with pytest.raises(SourceError, match="counts 143 entities but listed 50"):
        read(proxy.url)


def test_a_count_that_fails_is_reported(proxy):
    proxy.fault = lambda *_: (500, {}, b"") if b"COUNT%28DISTINCT" in proxy.calls[-1] else None
    assert "could not count" in read(proxy.url).origin.notes[0]


def test_retry_after_is_obeyed(proxy, monkeypatch):
    waits = []
    monkeypatch.setattr("linkavenger.sources.asking.time.sleep", waits.append)
    proxy.fault = lambda number, _: (429, {"Retry-After": "7"}, b"") if number == 1 else None
    read(proxy.url)
    assert waits == [7]


TRACE = b"""SPARQL-QUERY: queryStr=SELECT ?s
java.util.concurrent.ExecutionException: java.lang.RuntimeException: wrapped
\tat java.util.concurrent.FutureTask.report(FutureTask.java:122)
Caused by: org.openrdf.query.MalformedQueryException: Lexical error at line 1
"""
PAGE = b"<html><head><title>403</title><style>p {}</style></head><p>Respect our robot&nbsp;policy.</p>"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((200, {"Content-Type": "text/html"}, b"<html>"), "a web page"),
        ((401, {}, b""), "LINKAVENGER_SOURCE_USER"),
        ((401, {"WWW-Authenticate": 'Digest realm="r"'}, b""), "LINKAVENGER_SOURCE_AUTH=digest"),
        ((401, {"WWW-Authenticate": "Bearer"}, b""), "Set LINKAVENGER_SOURCE_TOKEN"),
        ((403, {"Content-Type": "text/html"}, PAGE), '"Respect our robot policy.".*LINKAVENGER_CONTACT'),
        ((400, {}, TRACE), '"MalformedQueryException: Lexical error at line 1"'),
        ((429, {}, b'{"query": "SELECT", "exception": "Operation timed out."}'), '"Operation timed out."'),
    ],
)
def test_refusals_quote_their_cause_with_advice_that_fits(proxy, reply, cause):
    proxy.fault = lambda *_: reply
    with pytest.raises(SourceError, match=cause):
        read(proxy.url)


@pytest.mark.parametrize(("status", "advice"), [(401, "did not accept"), (403, "Ask its operator")])
def test_a_refusal_that_repeats_the_credentials_is_quoted_without_them(proxy, monkeypatch, status, advice):
    monkeypatch.setenv("LINKAVENGER_SOURCE_TOKEN", "sesame")
    proxy.fault = lambda *_: (status, {}, b"No rights for sesame with barley")
    with pytest.raises(SourceError, match=rf"No rights for \*\*\* with \*\*\*.*{advice}"):
        read(proxy.url + "?key=barley")


def test_no_query_makes_a_server_go_through_its_store(proxy):
    """Servers join a subquery only after they have matched the pattern beside it, and sort before a limit."""
    read(proxy.url, Reading(limit=20))
    queries = [parse_qs(call.decode())["query"][0] for call in proxy.calls]
    assert not any("ORDER BY" in query or "COUNT(DISTINCT ?entity" in query for query in queries)
    described = [query.partition("WHERE")[2] for query in queries if query.startswith("CONSTRUCT")]
    assert any("HAVING" in query for query in described)
    for query in described:
        assert query.index("COUNT(*)") < query.index("UNION")  # as Blazegraph needs it
        assert len(re.findall(r"VALUES \?\w+ {[^}]*} \?s \?p \?o", query)) == query.count("?s ?p ?o .")


def test_a_sparqlwrapper_brings_its_graphs_and_credentials(tmp_path):
    lines = rdflib.Graph().parse(CONCERTS).serialize(format="nt").splitlines()
    (tmp_path / "concerts.nt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    records("c", people(30, 1)).serialize(tmp_path / "others.nt", "nt", encoding="utf-8")
    graphs = {GRAPH + name: tmp_path / f"{name}.nt" for name in ("concerts", "others")}
    with store_of("oxigraph", tmp_path, graphs) as url, Proxy(url) as proxy:
        wrapper = SPARQLWrapper(proxy.url, defaultGraph=GRAPH + "concerts")
        wrapper.setCredentials("me", "sesame")
        live, dump = link(wrapper, LIBRARY, output=tmp_path / "run"), link(CONCERTS, LIBRARY)
    assert (live.links, live.source_entities) == (dump.links, dump.source_entities)
    assert {headers["Authorization"] for headers in proxy.headers} == {"Basic bWU6c2VzYW1l"}
    assert not any(b"sesame" in file.read_bytes() for file in (tmp_path / "run").rglob("*.*"))
    with pytest.raises(SettingsError, match="cannot be read again"):
        update(tmp_path / "run")


def test_a_sparqlwrappers_key_stays_with_its_server_and_out_of_messages(proxy, upstream, monkeypatch):
    monkeypatch.setenv("LINKAVENGER_SOURCE_TOKEN", "barley")
    wrapper = SPARQLWrapper(proxy.url)
    wrapper.addParameter("apikey", "sesame")
    wrapper.addCustomHttpHeader("From", "me")
    with Proxy(upstream) as elsewhere:
        proxy.fault = lambda *_: (307, {"Location": elsewhere.url}, b"")
        elsewhere.fault = lambda *_: (401, {}, b"No sesame")
        with pytest.raises(SourceError, match=r"No \*\*\*"):
            read(wrapper)
    assert b"sesame" not in elsewhere.calls[0]
    assert (proxy.headers[0]["From"], proxy.headers[0]["Authorization"]) == ("me", "Bearer barley")


def test_entities_under_the_address_of_the_w3c_are_read(tmp_path):
    (file := tmp_path / "words.nt").write_text(
        '<http://www.w3.org/2006/03/wn/bank> <http://a.example/p> "x" .\n'
    )
    with oxigraph(tmp_path, file) as url:
        assert read(url).frame.rows() == read(file).frame.rows()


def test_an_address_with_a_slip_is_named():
    with pytest.raises(SettingsError, match="host and port"):
        read("http://127.0.0.1:PORT/sparql")


def test_an_iri_from_the_data_cannot_alter_a_query(proxy):
    proxy.fault = lambda _, body: (200, {}, body.replace(b"composer/c1118", b"x> } INJECTED { <y"))
    assert "cannot be put in a query" in read(proxy.url).origin.notes[0]
    assert not any(b"INJECTED" in call for call in proxy.calls)


@pytest.mark.parametrize("scheme", ["Basic", "Bearer", "Digest"])
def test_credentials_go_to_their_own_side_and_follow_no_redirect(proxy, upstream, monkeypatch, scheme):
    values = (
        {"TOKEN": "sesame"} if scheme == "Bearer" else {"USER": "me", "PASSWORD": "sesame", "AUTH": scheme}
    )
    for name, value in values.items():
        monkeypatch.setenv(f"LINKAVENGER_SOURCE_{name}", value)
    challenge = 401, {"WWW-Authenticate": 'Digest realm="r", nonce="n", qop="auth"'}, b""
    with Proxy(upstream) as elsewhere:
        proxy.fault = lambda *_: (
            (302, {"Location": elsewhere.url}, b"") if "Authorization" in proxy.headers[-1] else challenge
        )
        assert len(read(proxy.url).frame) == len(read(elsewhere.url, Reading(side="target")).frame) > 500
        assert not any("Authorization" in headers for headers in elsewhere.headers)
    assert proxy.headers[-1]["Authorization"].startswith(scheme)
    assert proxy.headers[-1]["User-Agent"].startswith("linkavenger/")


def test_a_killed_load_resumes_and_a_rerun_needs_no_network(proxy, command):
    call = ["link", proxy.url, str(LIBRARY), "-o", "run"]
    proxy.fault = lambda number, _: wait_until(lambda: process.poll() is not None) if number == 4 else None
    with subprocess.Popen([sys.executable, "-m", "linkavenger", *call]) as process:
        wait_until(lambda: len(proxy.calls) == 4)
        process.kill()
    assert command(*call).exit_code == 0
    assert len(proxy.calls) == len(set(proxy.calls)) + 1  # only the one in flight was asked twice
    assert set(rdflib.Graph().parse("run/links.nt")) == set(link(CONCERTS, LIBRARY).to_graph())
    proxy.calls.clear()
    assert "an hour old" in command(*call, "--precision", "0.99").stderr
    assert not proxy.calls
    command(*call, "--refresh")
    assert proxy.calls


def test_a_dump_is_downloaded_once(proxy, command):
    proxy.fault = lambda *_: (200, {}, gzip.compress(CONCERTS.read_bytes()))
    for _ in range(2):
        result = command("link", f"{proxy.url}/all.TTL.gz?key=sesame", LIBRARY, "-o", "run")
    assert (len(proxy.headers), "an hour old" in result.stderr, "66 linked" in result.stdout) == (
        1,
        True,
        True,
    )
    assert "sesame" not in Path("run/run.json").read_text() + result.output


def test_listing_by_key_loses_no_iri_outside_ascii(store, data):
    file = data["many"][0]
    found = Endpoint(store, Reading(graph=GRAPH + file.stem), Fetching())._by_key(
        f"SELECT DISTINCT (?entity AS ?s) WHERE {{ GRAPH <{GRAPH}{file.stem}> {{ ?entity ?p ?o }} "
    )
    assert set(found) == set(read(file).frame["subject"])
