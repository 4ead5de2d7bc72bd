"""The preset's own queries on made-up data in Wikidata's form, with an imitation of its search box."""

from urllib.parse import parse_qs, urlsplit

import pytest
import rdflib

from linkavenger import Settings, SourceError, link
from linkavenger.runs.stored import DESCRIPTIONS, StoredRun
from tests.servers import KINDS, Answering, store_of
from tests.support import ends, people, records

PREFIXES = """
@prefix wd: <http://www.wikidata.org/entity/> . @prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix p: <http://www.wikidata.org/prop/> . @prefix psv: <http://www.wikidata.org/prop/statement/value/> .
@prefix wikibase: <http://wikiba.se/ontology#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
PROPERTIES = {
    "P569": ("date of birth", "Time"),
    "P19": ("place of birth", "WikibaseItem"),
    "P214": ("VIAF ID", "ExternalId"),
}
PEOPLE = people(40, 1)


def item(k, person):
    """Every third is known by its year only, and every other has only a `mul` label."""
    day, precision = (person["born"][:4] + "-01-01", 9) if k % 3 == 0 else (person["born"], 11)
    time = f'"{day}T00:00:00Z"^^xsd:dateTime'
    return f"""
    wd:Q{k} rdfs:label "{person["name"]}"@{"mul" if k % 2 else "en"}, "其他"@zh ; wdt:P31 wd:Q5000 ;
      wdt:P19 wd:Q{1000 + k}, <http://www.wikidata.org/.well-known/genid/ab12> ;
      wdt:P569 {time} ; wdt:P214 "9900{k}7" ;
      p:P569 [ a wikibase:BestRank ;
          psv:P569 [ wikibase:timeValue {time} ; wikibase:timePrecision {precision} ] ],
        [ psv:P569 [ wikibase:timeValue "1500-01-01T00:00:00Z"^^xsd:dateTime ; wikibase:timePrecision 9 ] ] .
    wd:Q{1000 + k} rdfs:label "{person["town"]}"@en .
    """


def search_box(path, _):
    text = parse_qs(urlsplit(path).query)["search"][0]
    found = (k for k, person in enumerate(PEOPLE) if person["name"].lower().startswith(text.lower()))
    return {
        "search": [
            {"concepturi": f"http://www.wikidata.org/entity/Q{k}", "match": {"text": PEOPLE[k]["name"]}}
            for k in found
        ]
    }


def linked(source, endpoint, answer, folder):
    with Answering(answer) as api:
        (folder / "local.toml").write_text(f'extends = "wikidata"\nwikibase = "{api.url}/w/api.php"')
        return link(source, endpoint, Settings(lookup=folder / "local.toml"), output=folder / "run")


@pytest.fixture(scope="module", params=[kind for kind in KINDS if kind != "virtuoso"])
def endpoint(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wikidata")
    data = PREFIXES + "".join(item(k, person) for k, person in enumerate(PEOPLE))
    data += f'wd:Q900 rdfs:label "{PEOPLE[4]["name"]}"@en ; wdt:P31 wd:Q4167410 . wd:Q901 owl:sameAs wd:Q1 .'
    for key, (label, kind) in PROPERTIES.items():
        data += f"""wd:{key} rdfs:label "{label}"@en ; wikibase:propertyType wikibase:{kind} ;
          wikibase:directClaim wdt:{key} ; wikibase:claim p:{key} ; wikibase:statementValue psv:{key} ."""
    rdflib.Graph().parse(data=data).serialize(folder / "wikidata.nt", "nt", encoding="utf-8")
    with store_of(request.param, folder, {"": folder / "wikidata.nt"}) as url:
        yield url


def test_an_error_of_the_search_box_is_no_empty_result(endpoint, tmp_path, monkeypatch):
    monkeypatch.setattr("linkavenger.sources.asking.PAUSE", 0.001)
    busy = {"error": {"code": "ratelimited", "info": "Too many searches."}}
    with pytest.raises(SourceError, match="Too many searches"):
        linked(records("a", PEOPLE), endpoint, lambda *_: busy, tmp_path)


def test_the_preset(endpoint, tmp_path):
    ours = [dict(person) for person in PEOPLE]
    ours[1] |= {"name": "Anonymous"}
    ours[2] |= {"name": "Unknown", "viaf": "990027"}
    ours[3] |= {"name": ours[3]["name"].lower()}  # only the search box finds it
    source = records("a", ours)
    source.add(
        (
            rdflib.URIRef("http://a.example/1"),
            rdflib.OWL.sameAs,
            rdflib.URIRef("http://www.wikidata.org/entity/Q901"),
        )
    )
    linkset = linked(source, endpoint, search_box, tmp_path)
    assert ends(linkset.links) == {(k, f"Q{k}") for k in range(40)}
    assert "a:born ~ wdt:P569 (date of birth)".removeprefix("a:") in " ".join(f.name for f in linkset.aligned)
    target = StoredRun.load(tmp_path / "run", *DESCRIPTIONS).records("target")
    texts = set(target.values["text"])
    assert len(target) == 40
    assert {PEOPLE[0]["born"][:4], PEOPLE[1]["born"], PEOPLE[0]["town"]} <= texts
    assert texts.isdisjoint({"1500", "其他", "ab12", PEOPLE[0]["born"][:4] + "-01-01"})
