"""Small inputs, written where the test that uses them can show them."""

import random
from pathlib import Path

import rdflib

ROOT = Path(__file__).parents[1]
CONCERTS, LIBRARY, REFERENCE = (ROOT / "samples" / n for n in ("concerts.ttl", "library.ttl", "reference.nt"))
PREFIXES = """
@prefix a: <http://a.example/> . @prefix b: <http://b.example/> . @prefix x: <http://x.example/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""


def turtle(text):
    return rdflib.Graph().parse(data=PREFIXES + text, format="turtle")


def records(side, rows):
    """Entities 0, 1, ... from names, or from dictionaries of fields. A list is several values."""
    graph, terms = rdflib.Graph(), rdflib.Namespace(f"http://{side}.example/")
    for number, row in enumerate(rows):
        for field, values in ({"name": row} if isinstance(row, str) else row).items():
            for value in values if isinstance(values, list) else [values]:
                term = value if isinstance(value, rdflib.URIRef) else rdflib.Literal(value)
                graph.add((terms[str(number)], terms[field], term))
    return graph


def ends(links):
    """Pairs by the last part of their IRIs: numbers for `records`."""

    def end(iri):
        last = iri.rsplit("/", 1)[1]
        return int(last) if last.isdigit() else last

    return {(end(link.source), end(link.target)) for link in links}


def diagonal(size):
    return {(k, k) for k in range(size)}


def words(count, seed):
    """Distinct made-up names."""
    rng, found = random.Random(seed), {}
    while len(found) < count:
        found["".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(4)).title()] = None
    return list(found)


def people(count, seed):
    rng, towns = random.Random(seed), words(40, "towns")
    return [
        {
            "name": f"{given} {family}",
            "born": f"{rng.randint(1800, 1999)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}",
            "town": rng.choice(towns),
        }
        for given, family in zip(rng.choices(words(60, "given"), k=count), words(count, seed), strict=True)
    ]
