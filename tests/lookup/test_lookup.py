"""Against a real reconciliation server, and Virtuoso's text index."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qs, unquote_plus

import pytest
import rdflib

from linkavenger import Settings, SettingsError, SourceError, link, update
from tests.servers import Proxy, reconciliation, virtuoso, wait_until
from tests.support import ends, people, records, words

pytestmark = pytest.mark.skipif(not shutil.which("virtuoso-t"), reason="needs Virtuoso")
QUERY = """# people only
PREFIX b: <http://b.example/>
SELECT ?entity ?name FROM <http://b.example/>
WHERE { ?entity b:name ?name . ?name bif:contains "{{name}}" } LIMIT 50"""
AWKWARD = ['O\'Brien "Bob" Smith', "Fish {and} Chips \\u0022", "NOT Alpha* OR (Beta) }", "Žofia Müller"]
THEIRS = people(400, 1)
for k, name in enumerate(AWKWARD):
    THEIRS[k] |= {"name": name}
THEIRS[5] |= {"viaf": "7700112233"}
THEIRS[6] |= {"name": "Dick Lee", "born": "1956-08-24"}
# Namesakes of absent people: 400 to 419 with other dates, 420 to 424 with none.
ABSENT = people(25, 2)
THEIRS += [p | {"born": f"17{p['born'][2:]}", "town": "Elsewhere"} for p in ABSENT[:20]]
THEIRS += [{"name": person["name"]} for person in ABSENT[20:]]
OURS = [person | {"secret": "Classified"} for person in THEIRS[:60]] + ABSENT
OURS[5] = {"name": "A Pseudonym", "viaf": rdflib.URIRef("http://viaf.org/viaf/7700112233")}
OURS[6] |= {"name": "Lee, Dick, 1956-"}
OURS[7] |= {"name": OURS[7]["name"][:-1] + "x"}
EXPECTED = {(k, k) for k in range(60)}


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    folder, names = tmp_path_factory.mktemp("big"), tmp_path_factory.mktemp("names")
    records("b", THEIRS).serialize(folder / "b.nt", "nt", encoding="utf-8")
    records("a", OURS).serialize(folder / "a.nt", "nt", encoding="utf-8")
    (folder / "query.rq").write_text(QUERY)
    with (
        virtuoso(folder, {"http://b.example/": folder / "b.nt"}, 10_000, text_index=True) as endpoint,
        reconciliation(names, [(k, p["name"]) for k, p in enumerate(THEIRS)], "http://b.example/") as service,
    ):
        yield folder, endpoint, service


@pytest.fixture(params=["reconciliation", "text index"])
def big(request, services, monkeypatch):
    """The source, the endpoint's proxy, the lookup, and the proxy that sees the searches."""
    monkeypatch.setattr("linkavenger.sources.asking.PAUSE", 0.001)
    folder, endpoint, service = services
    with Proxy(endpoint) as described, Proxy(service) as searched:
        if request.param == "reconciliation":
            yield folder / "a.nt", described, searched.url, searched
        else:
            yield folder / "a.nt", described, folder / "query.rq", described


def sent(*proxies):
    return [unquote_plus(call.decode()) for proxy in dict.fromkeys(proxies) for call in proxy.calls]


def test_matches_are_found_and_namesakes_are_not_linked(big, command):
    source, endpoint, lookup, searched = big
    result = command(
        "link", source, endpoint.url, "--lookup", lookup, "-o", "run", "--ignore", "http://a.example/secret"
    )
    assert f"Names were sent to 127.0.0.1:{searched.server_port}" in result.stdout
    assert "Looking up 85 entities" in result.stderr
    requests = sent(endpoint, searched)
    linkset = link(
        source, endpoint.url, Settings(lookup=lookup, ignore="http://a.example/secret"), output="run"
    )
    assert ends(linkset.links) == EXPECTED
    assert ends(linkset.doubtful) >= {(80 + k, 420 + k) for k in range(5)}
    assert linkset.target_entities < 200
    assert sent(endpoint, searched) == requests
    assert not any(word in request for request in requests for word in ("Classified", "Pseudonym"))


def test_identifiers_are_asked_for_without_a_pass_through_the_store(big):
    source, endpoint, lookup, _ = big
    link(source, endpoint.url, Settings(lookup=lookup))
    query = next(query for query in sent(endpoint) if "viaf.org" in query)
    assert len(re.findall(r"VALUES \?o {[^}]*} \?s \?p \?o", query)) == query.count("?s ?p ?o .") - 1 > 0


def test_an_update_searches_only_for_what_is_new_or_renamed(big, tmp_path):
    _, endpoint, lookup, searched = big
    link(records("a", OURS), endpoint.url, Settings(lookup=lookup), output=tmp_path)
    endpoint.calls.clear()
    searched.calls.clear()
    done = update(tmp_path, records("a", [*OURS[:10], THEIRS[100], *OURS[11:], THEIRS[101]]))
    assert ends(done.linkset.links) == EXPECTED - {(10, 10)} | {(10, 100), (85, 101)}
    asked = "".join(sent(searched)).lower()
    named = {k for k, row in enumerate(THEIRS[:102]) if all(w in asked for w in row["name"].lower().split())}
    assert named == {100, 101}


def test_nobody_is_linked_when_only_namesakes_exist(big):
    _, endpoint, lookup, _ = big
    assert link(records("a", ABSENT), endpoint.url, Settings(lookup=lookup)).links == ()


def test_finding_nothing_is_no_match(big, tmp_path):
    _, endpoint, lookup, _ = big
    linkset = link(
        records("a", words(5, "strangers")), endpoint.url, Settings(lookup=lookup), output=tmp_path
    )
    assert linkset.counts["no match"] == 5


def test_a_failed_search_is_an_error_for_that_entity_and_is_asked_again(big, command):
    source, endpoint, lookup, searched = big
    family = OURS[20]["name"].split()[1]
    searched.fault = lambda *_: (500, {}, b"") if family.encode() in b"".join(searched.calls[-1:]) else None
    call = "link", source, endpoint.url, "--lookup", lookup, "-o", "run"
    result = command(*call)
    assert (result.exit_code, "1 error" in result.stdout) == (1, True), result.output
    assert "error. The search for it failed" in command("explain", "run", "http://a.example/20").stdout
    searched.fault, before = lambda *_: None, set(sent(endpoint, searched))
    endpoint.calls.clear()
    searched.calls.clear()
    assert command(*call).exit_code == 0
    assert "<http://a.example/20>" in Path("run/links.nt").read_text()
    assert all(family in request for request in before.intersection(sent(endpoint, searched)))


def test_a_service_that_is_down_ends_the_run(big):
    source, endpoint, lookup, searched = big
    searched.fault = lambda *_: (
        (503, {}, b"")
        if searched.calls and b"contains" in searched.calls[-1] + b"contains" * (searched is not endpoint)
        else None
    )
    with pytest.raises(SourceError, match="Run again to resume"):
        link(source, endpoint.url, Settings(lookup=lookup))


@pytest.mark.parametrize("after", [4, 9])
def test_a_killed_run_repeats_no_request(big, command, after):
    source, endpoint, lookup, searched = big
    call, held = ["link", source, endpoint.url, "--lookup", lookup, "-o", "run"], []

    def hold(number, _):
        if number == after:
            held.append(searched.calls.pop())
            wait_until(lambda: process.poll() is not None)

    searched.fault = hold
    with subprocess.Popen([sys.executable, "-m", "linkavenger", *call]) as process:
        wait_until(lambda: held or process.poll() is not None)
        searched.fault = lambda *_: None
        process.kill()
    assert command(*call).exit_code == 0
    requests = sent(endpoint, searched)
    assert len(requests) == len(set(requests))
    if searched is not endpoint:
        queries = [
            q["query"]
            for c in searched.calls
            for q in json.loads(parse_qs(c.decode())["queries"][0]).values()
        ]
        assert (len(queries), searched.gets) == (len(set(queries)), 1)


def test_a_misspelt_ignore_is_refused_before_a_name_is_sent(big):
    source, endpoint, lookup, searched = big
    with pytest.raises(SettingsError, match="Nearest"):
        link(source, endpoint.url, Settings(lookup=lookup, ignore="http://a.example/nmae"))
    assert not any("Lee" in request for request in sent(endpoint, searched))


def test_slips_in_the_settings_name_their_cause(services, tmp_path):
    folder, endpoint, service = services
    (tmp_path / "q.rq").write_text("SELECT ?s WHERE { ?s ?p ?o }")
    (tmp_path / "part.rq").write_text('SELECT ?entity WHERE { ?entity ?p "label:{{name}} AND more" }')
    for target, settings, message in [
        (endpoint, {"lookup": tmp_path / "part.rq"}, "whole literal"),
        (folder / "b.nt", {"lookup": service}, "must be a SPARQL endpoint"),
        (endpoint, {"lookup": "wikdata"}, "Cannot read the lookup"),
        (endpoint, {"lookup": tmp_path / "q.rq"}, r"SELECT query for \?entity"),
        (endpoint, {"lookup": service, "lookup_prefix": "http://c.example/"}, "--lookup-prefix"),
    ]:
        with pytest.raises((SettingsError, SourceError), match=message):
            link(folder / "a.nt", target, Settings(**settings))
