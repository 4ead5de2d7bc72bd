"""Made-up records, and the folder that a case is written to.

A record is a dict from field to a value or a list of values. Its first field is its name.
"""

import json
import random
from collections.abc import Sequence
from dataclasses import dataclass

PREFIXES = {
    "bibo": "http://purl.org/ontology/bibo/",
    "dct": "http://purl.org/dc/terms/",
    "geo": "http://www.opengis.net/ont/geosparql#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "schema": "http://schema.org/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "wgs": "http://www.w3.org/2003/01/geo/wgs84_pos#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}
# The predicates of source and target. Any other field is a CURIE or a term of the side's own vocabulary.
PREDICATES = {
    "name": ("schema:name", "rdfs:label"),
    "term": ("skos:prefLabel", "skos:prefLabel"),
    "title": ("dct:title", "schema:name"),
    "author": ("dct:creator", "schema:author"),
    "year": ("dct:issued", "schema:datePublished"),
    "isbn": ("bibo:isbn", "schema:isbn"),
    "born": ("schema:birthDate", "dateOfBirth"),
    "died": ("schema:deathDate", "dateOfDeath"),
    "birthPlace": ("schema:birthPlace", "placeOfBirth"),
    "founded": ("schema:foundingDate", "established"),
}
SIDES = "source", "target"
ONSETS = "b br d f g gr h k l m n p r s st t tr v z"
GIVEN = "Agnes Bruno Carmen Dirk Elsa Fabio Greta Hugo Ines Jonas Katrin Lorenz Marta Nils Olga Pavel"


class Term(str):
    """A value that is already written as in N-Triples."""


def expand(curie):
    prefix, _, rest = curie.partition(":")
    return PREFIXES[prefix] + rest if prefix in PREFIXES else curie


def iri(curie):
    return Term(f"<{expand(curie)}>")


def typed(value, datatype):
    return Term(f'"{value}"^^{iri(datatype)}')


def tagged(text, language):
    return Term(f'"{text}"@{language}')


def same(records):
    return [(record, record) for record in records]


@dataclass
class Case:
    """`pairs` are all the true matches. `traps` are pairs of look-alikes that match nothing."""

    kind: str
    pairs: Sequence
    traps: Sequence = ()
    only_source: Sequence = ()
    only_target: Sequence = ()
    least_linked: float = 0.95
    most_wrong: int = 1


class Maker(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.used = set()
        self.towns = [self.word() for _ in range(40)]

    def pick(self, words):
        return self.choice(words.split())

    def new(self, draw):
        """Call `draw` until it gives a value that this case has not used."""
        while (value := draw()) in self.used:
            pass
        self.used.add(value)
        return value

    def word(self, syllables=3):
        def draw():
            stem = "".join(self.pick(ONSETS) + self.choice("aeiou") for _ in range(syllables))
            return (stem + self.choice(["", "l", "n", "r"])).title()

        return self.new(draw)

    def digits(self, count):
        return self.new(lambda: str(self.randrange(10 ** (count - 1), 10**count)))

    def town(self, other_than=None):
        return self.choice([town for town in self.towns if town != other_than])

    def name(self):
        return f"{self.pick(GIVEN)} {self.word()}"

    def title(self):
        return " ".join(self.word(self.randint(2, 3)) for _ in range(3)).capitalize()

    def date(self, year=None):
        year = year or self.randint(1800, 1950)
        return self.new(lambda: f"{year}-{self.randint(1, 12):02}-{self.randint(1, 28):02}")

    def isbn(self):
        return with_ean_check("9783" + self.digits(8))

    def people(self, n):
        return [{"name": self.name(), "born": self.date(), "birthPlace": self.town()} for _ in range(n)]

    def books(self, n):
        years = (self.randint(1972, 2006) for _ in range(n))
        return [{"title": self.title(), "author": self.name(), "year": year} for year in years]

    def subject(self, side):
        return f"http://{side}.example/id/{self.getrandbits(48):012x}"

    def write(self, case, folder):
        folder.mkdir(parents=True, exist_ok=True)
        graphs = {side: {} for side in SIDES}

        def add(side, record):
            subject = record.get("@id") or self.subject(side)
            graphs[side][subject] = record
            return subject

        true = [(add("source", a), add("target", b)) for a, b in case.pairs]
        false = [(add("source", a), add("target", b)) for a, b in case.traps]
        names = {a: next(iter(graphs["source"][a].values())) for a, _ in true}
        false += [(a, d) for a, _ in true for c, d in true if a != c and names[a] == names[c]]
        for side, unmatched in zip(SIDES, (case.only_source, case.only_target), strict=True):
            for record in unmatched:
                add(side, record)
            lines = (line for item in sorted(graphs[side].items()) for line in triples(side, *item))
            (folder / f"{side}.nt").write_text("".join(lines), encoding="utf-8")
        expected = {"kind": case.kind, "must_link": true, "must_not_link": false, "flags": []}
        expected |= {"least_linked": case.least_linked, "most_wrong": case.most_wrong}
        (folder / "expected.json").write_text(json.dumps(expected), encoding="utf-8")


def triples(side, subject, record):
    for field, values in record.items():
        if field == "@id":
            continue
        curie = PREDICATES.get(field, (field, field))[SIDES.index(side)]
        predicate = iri(curie if ":" in curie else f"http://{side}.example/terms/{curie}")
        for value in values if isinstance(values, list) else [values]:
            term = value if isinstance(value, Term) else f'"{value}"'
            yield f"<{subject}> {predicate} {term} .\n"


def with_ean_check(digits):
    return digits + str(-sum(int(d) * (3 if k % 2 else 1) for k, d in enumerate(digits)) % 10)
