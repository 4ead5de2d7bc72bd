"""The presets' own queries on made-up data in each target's form. Their search services are imitated."""

import json
import shutil
from urllib.parse import parse_qs

import pytest
import rdflib

from linkavenger import Settings, SettingsError, SourceError, link, update
from linkavenger.runs.stored import DESCRIPTIONS, StoredRun
from tests.servers import Answering, oxigraph, virtuoso
from tests.support import diagonal, ends, people, records

PREFIXES = """
@prefix crm: <http://www.cidoc-crm.org/cidoc-crm/> . @prefix la: <https://linked.art/ns/terms/> .
@prefix ulan: <http://vocab.getty.edu/ulan/> . @prefix tgn: <http://vocab.getty.edu/tgn/> .
@prefix gnd: <https://d-nb.info/gnd/> . @prefix gndo: <https://d-nb.info/standards/elementset/gnd#> .
@prefix dbr: <http://dbpedia.org/resource/> . @prefix dbo: <http://dbpedia.org/ontology/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
PEOPLE = people(40, 1)
SHAPES = {
    "gnd": """gnd:{k} a gndo:DifferentiatedPerson ; gndo:preferredNameForThePerson "{name}" ;
        gndo:preferredNameEntityForThePerson [ gndo:surname "Unwanted" ] ;
        gndo:oldAuthorityNumber "Unwanted" ;
        gndo:dateOfBirth "{born}"^^xsd:date ; gndo:placeOfBirth gnd:{town} ; owl:sameAs <{viaf}> .
        gnd:{town} gndo:preferredNameForThePlaceOrGeographicName "{town}" .""",
    "ulan": """ulan:{k} a crm:E21_Person ; rdfs:label "{name}" ; la:equivalent <{viaf}> ;
        crm:P1_is_identified_by [ crm:P190_has_symbolic_content "{name}" ],
          [ a crm:E42_Identifier ; crm:P190_has_symbolic_content "Unwanted" ] ;
        crm:P98i_was_born [ crm:P7_took_place_at tgn:{town} ;
          crm:P4_has_time-span [ crm:P82a_begin_of_the_begin "{born:.4}-01-01T00:00:00"^^xsd:dateTime ] ] .
        tgn:{town} rdfs:label "{town}" .""",
    "dbpedia": """dbr:{k} a dbo:Person ; rdfs:label "{name}"@en, "Unwanted"@zh ; dbo:abstract "Unwanted"@en ;
        dbo:birthDate "{born}"^^xsd:date ; dbo:birthPlace dbr:{town} ; owl:sameAs <{viaf}> .
        dbr:{town} rdfs:label "{town}"@en .
        dbr:old{k} rdfs:label "{name}"@en ; dbo:wikiPageRedirects dbr:{k} .
        dbr:list{k} rdfs:label "{name}"@en ; dbo:wikiPageDisambiguates dbr:{k} .""",
}
# The first is known only by its identifier.
OURS = [{"name": "Anonymous", "viaf": rdflib.URIRef("http://viaf.org/viaf/77000")}, *PEOPLE[1:]]


def target(folder, preset):
    rows = (
        SHAPES[preset].format(k=k, viaf=f"http://viaf.org/viaf/7700{k}", **person)
        for k, person in enumerate(PEOPLE)
    )
    rdflib.Graph().parse(data=PREFIXES + "".join(rows)).serialize(folder / "all.nt", "nt", encoding="utf-8")
    return folder / "all.nt"


def candidates(text, start=""):
    return [{"id": f"{start}{k}", "name": p["name"]} for k, p in enumerate(PEOPLE) if text == p["name"]]


def check(linkset, run):
    assert ends(linkset.links) == diagonal(40)
    described = StoredRun.load(run, *DESCRIPTIONS).records("target")
    texts = set(described.values["text"])
    assert (len(described), "Unwanted" in texts, PEOPLE[0]["town"] in texts) == (40, False, True)
    assert PEOPLE[1]["born"][:4] + "-01-01" not in texts


@pytest.mark.parametrize(("preset", "start", "kind"), [("gnd", "", None), ("ulan", "ulan/", "/ulan")])
def test_a_preset_that_searches_through_a_reconciliation_service(tmp_path, preset, start, kind):
    def answer(_, body):
        if not body:
            return {"identifierSpace": "https://d-nb.info/gnd/"}
        queries = json.loads(parse_qs(body.decode())["queries"][0])
        return {
            key: {"result": candidates(query["query"], start) if query.get("type") == kind else []}
            for key, query in queries.items()
        }

    with oxigraph(tmp_path, target(tmp_path, preset)) as endpoint, Answering(answer) as service:
        (tmp_path / "local.toml").write_text(f'extends = "{preset}"\nreconciliation = "{service.url}"')
        settings = Settings(lookup=tmp_path / "local.toml")
        check(link(records("a", OURS), endpoint, settings, output=tmp_path / "run"), tmp_path / "run")


@pytest.mark.skipif(not shutil.which("virtuoso-t"), reason="needs Virtuoso")
def test_the_preset_for_dbpedia(tmp_path):
    with virtuoso(tmp_path, {"http://dbpedia.org": target(tmp_path, "dbpedia")}, 10_000, True) as endpoint:
        linkset = link(records("a", OURS), endpoint, Settings(lookup="dbpedia"), output=tmp_path / "run")
    check(linkset, tmp_path / "run")


@pytest.mark.parametrize("lost", [0, 1])
def test_a_service_of_version_one(tmp_path, monkeypatch, lost):
    def answer(path, body):
        if path != "/reconcile/match":
            return {"versions": ["1.0-draft"], "name": "Names", "view": {"url": "https://d-nb.info/gnd/{id}"}}
        names = [query["conditions"][0]["propertyValue"] for query in json.loads(body)["queries"]]
        return {"results": [{"candidates": candidates(name)} for name in names[lost:]]}

    monkeypatch.setattr("linkavenger.sources.asking.PAUSE", 0.001)
    with oxigraph(tmp_path, target(tmp_path, "gnd")) as endpoint, Answering(answer) as service:
        settings = Settings(lookup=service.url + "/reconcile")
        if lost:  # the other answers would pass to the wrong names
            with pytest.raises(SourceError, match="broken reply"):
                link(records("a", PEOPLE), endpoint, settings)
        else:
            assert ends(link(records("a", PEOPLE), endpoint, settings).links) == diagonal(40)


@pytest.fixture(scope="module")
def gnd(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gnd")
    with oxigraph(folder, target(folder, "gnd")) as endpoint:
        yield endpoint


def by_name(_, body):
    if not body:
        return {"identifierSpace": "https://d-nb.info/gnd/", "batchSize": "50"}
    queries = json.loads(parse_qs(body.decode())["queries"][0])
    return {key: {"result": candidates(query["query"])} for key, query in queries.items()}


def test_a_mended_preset_is_not_answered_from_the_cache(gnd, tmp_path):
    def linked(text):
        (tmp_path / "local.toml").write_text(
            text + '\ndescribe = "VALUES ?s { {{values}} } ?s ?p ?o FILTER(?p = g:dateOfBirth)"'
        )
        return link(
            records("a", PEOPLE), gnd, Settings(lookup=tmp_path / "local.toml"), output=tmp_path / "run"
        )

    def elsewhere(path, body):
        return by_name(path, body) if body else {"identifierSpace": "http://wrong.example/"}

    right = 'prefixes = "PREFIX g: <https://d-nb.info/standards/elementset/gnd#> "'
    with Answering(by_name) as service, Answering(elsewhere) as wrong:
        for url, prefixes in (wrong.url, right), (service.url, right.replace("gnd#", "dng#")):
            with pytest.raises(SourceError, match="knows nothing"):
                linked(f'reconciliation = "{url}"\n{prefixes}')
        assert linked(f'reconciliation = "{service.url}"\n{right}').target_entities == 40


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('reconciliation = "http://me:sesame@127.0.0.1:9/"', "may hold no password"),
        ('extends = "dbpedia"\ndescribe = "VALUES ?s { {{values}} } ?s a ?o"', "a pattern needs"),
    ],
)
def test_a_slip_in_a_preset_is_named(gnd, tmp_path, text, cause):
    (tmp_path / "local.toml").write_text(text)
    with pytest.raises(SettingsError, match=cause):
        link(records("a", PEOPLE), gnd, Settings(lookup=tmp_path / "local.toml"))


@pytest.mark.parametrize("manifest", [{"identifierSpace": None}, {"versions": ["1.0"], "view": {}}, []])
def test_an_odd_manifest_is_refused(gnd, manifest):
    with Answering(lambda *_: manifest) as service, pytest.raises(SourceError, match="not a reconciliation"):
        link(records("a", PEOPLE), gnd, Settings(lookup=service.url))


def test_an_update_does_not_search_without_the_query_of_the_address(gnd, tmp_path):
    with Answering(by_name) as service:
        link(records("a", PEOPLE), gnd, Settings(lookup=service.url + "/?vocabulary=people"), output=tmp_path)
        with pytest.raises(SettingsError, match="had a query"):
            update(tmp_path, records("a", PEOPLE))
