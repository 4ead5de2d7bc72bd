"""Write small made-up cases that a linker easily gets wrong, in the form that `check` reads.

python benchmarks/traps.py OUT_DIR [SEED]
"""

import json
import random
import sys
from pathlib import Path

SYLLABLES = [c + v for c in "bdklmnrstvz" for v in "aeiou"]
GIVEN = [
    "John",
    "William",
    "James",
    "George",
    "Charles",
    "Thomas",
    "Henry",
    "Robert",
    "Mary",
    "Anna",
    "Emma",
    "Alice",
    "Sarah",
    "Clara",
    "Ida",
    "Laura",
]
SAME_AS = "http://www.w3.org/2002/07/owl#sameAs"


class Maker:
    def __init__(self, out, seed):
        self.out, self.random = Path(out), random.Random(seed)
        self.places = [self.word() for _ in range(60)]

    def word(self, syllables=3):
        return "".join(self.random.choices(SYLLABLES, k=syllables)).title()

    def place(self):
        return self.random.choice(self.places)

    def name(self):
        return f"{self.random.choice(GIVEN)} {self.word()}"

    def date(self, year=None):
        draw = self.random.randint
        return f"{year or draw(1800, 1960)}-{draw(1, 12):02}-{draw(1, 28):02}"

    def people(self, n):
        return [{"name": self.name(), "birthDate": self.date(), "birthPlace": self.place()} for _ in range(n)]

    def books(self, n):
        title = lambda: " ".join(self.word(2) for _ in range(4))
        return [
            {"title": title(), "author": self.name(), "year": self.random.randint(1900, 2020)}
            for _ in range(n)
        ]

    def case(self, name, kind, pairs, only_source=(), only_target=(), least_linked=0.97, most_wrong=0):
        """`pairs` are the true matches, and nothing else matches."""
        folder, iri = (
            self.out / name,
            lambda side: f"http://{side}.example/e/{self.random.getrandbits(48):012x}",
        )
        folder.mkdir(parents=True, exist_ok=True)
        true = [(iri("a"), iri("b")) for _ in pairs]
        for k, (file, side, alone) in enumerate([("source", "a", only_source), ("target", "b", only_target)]):
            records = {iri(side): record for record in alone} | {
                ends[k]: pair[k] for ends, pair in zip(true, pairs, strict=True)
            }
            with (folder / f"{file}.nt").open("w", encoding="utf-8") as writer:
                for subject, record in sorted(records.items()):
                    for field, value in record.items():
                        predicate = field if ":" in field else f"http://{side}.example/v/{field}"
                        term = value if str(value).startswith("<") else f'"{value}"'
                        writer.write(f"<{subject}> <{predicate}> {term} .\n")
        expected = {"kind": kind, "must_link": true, "must_not_link": [], "flags": []}
        expected |= {"least_linked": least_linked, "most_wrong": most_wrong}
        (folder / "expected.json").write_text(json.dumps(expected), encoding="utf-8")


def same(records):
    return [(record, record) for record in records]


def extended(records, field, ending):
    return [{**record, field: record[field] + ending} for record in records]


def families(m):
    kind = "The same records on both sides, in families that differ by one word"
    works = [
        {"title": f"Symphony No. {n}", "composer": who}
        for who in [m.name() for _ in range(60)]
        for n in range(1, 8)
    ]
    m.case("family-symphonies", kind, same(works))
    streets = [(m.word(), m.place()) for _ in range(60)]
    m.case(
        "family-houses",
        kind,
        same([{"address": f"{n} {s} Street", "city": c} for s, c in streets for n in range(1, 6)]),
    )
    shirts = [(m.place(), m.word()) for _ in range(100)]
    m.case(
        "family-sizes",
        kind,
        same(
            [{"name": f"{b} {x} T-shirt {s}", "brand": b} for b, x in shirts for s in ("S", "M", "L", "XL")]
        ),
    )
    sets = [{**book, "publisher": m.place()} for book in m.books(150)]
    m.case(
        "family-volumes", kind, same([v for n in (1, 2, 3) for v in extended(sets, "title", f", Vol. {n}")])
    )


def siblings(m):
    kind = "Thirty look-alikes whose own match is absent"
    books, base = m.books(30), same(m.books(300))
    m.case(
        "sibling-parts",
        kind,
        base,
        extended(books, "title", ", Part I"),
        extended(books, "title", ", Part II"),
    )
    m.case(
        "sibling-numbers", kind, base, extended(books, "title", " No. 3"), extended(books, "title", " No. 4")
    )
    m.case(
        "sibling-sequels",
        kind,
        base,
        books,
        [{**b, "year": b["year"] + 1} for b in extended(books, "title", " 2")],
    )
    undated = [{"name": m.name(), "birthPlace": m.place()} for _ in range(30)]
    m.case(
        "sibling-generations",
        kind,
        same(m.people(300)),
        extended(undated, "name", " Sr."),
        extended(undated, "name", " Jr."),
    )


def placeholders(m):
    kind = "A value that stands for 'unknown' neither agrees nor conflicts"
    numbered = lambda books, isbn=None: [
        {**b, "isbn": isbn or f"978{m.random.randrange(10**9, 10**10)}"} for b in books
    ]
    for name, count, isbn in ("placeholder-na", 1, "n/a"), ("placeholder-isbn", 40, "9780000000002"):
        alone = (numbered(m.books(100)) + numbered(m.books(count), isbn) for _ in "ab")
        m.case(name, kind, same(numbered(m.books(300))), *alone)
    known = lambda people, iri=None: [
        {**p, SAME_AS: iri or f"<http://viaf.org/viaf/{m.random.randrange(10**8)}>"} for p in people
    ]
    alone = (known(m.people(100)) + known(m.people(30), "<http://viaf.org/viaf/>") for _ in "ab")
    m.case("placeholder-empty-iri", kind, same(known(m.people(300))), *alone)
    alone = ([{**b, "title": "Untitled", "author": "Unknown"} for b in m.books(40)] for _ in "ab")
    m.case("placeholder-untitled", kind, same(m.books(300)), *alone)
    blank = [(p, {**p, "birthDate": "0000-00-00"}) for p in m.people(60)]
    m.case("placeholder-date", kind, same(m.people(300)) + blank, m.people(100), m.people(100), 0.95)


def spelled_dates(m, name, spell):
    respelled = lambda person, date: {**person, "birthDate": spell(*date.split("-"))}
    fathers = m.people(30)
    sons = [respelled(p, m.date(int(p["birthDate"][:4]) + 28)) for p in fathers]
    pairs = [(p, respelled(p, p["birthDate"])) for p in m.people(300)]
    m.case(
        name,
        "Father and son differ only in a date, which one side spells otherwise",
        pairs,
        m.people(100) + fathers,
        sons,
    )


def identifiers(m):
    base, numbers = same(m.people(200)), m.random.sample(range(10**6, 10**7), 10)
    under = lambda pattern: [
        {**p, SAME_AS: pattern.format(n)} for p, n in zip(m.people(10), numbers, strict=True)
    ]
    alone = under("<http://viaf.org/viaf/{}>"), under("<https://sws.geonames.org/{}/>")
    m.case("identifier-schemes", "One number under two authorities is no identity", base, *alone)
    cited = lambda pattern: [{**b, "doi": pattern.format(n)} for n, b in enumerate(m.books(10))]
    base = same([{**b, "doi": f"10.5555/x.{m.random.randrange(10**8)}"} for b in m.books(200)])
    m.case(
        "identifier-punctuation",
        "DOIs that differ in their dots",
        base,
        cited("10.5555/Rev.1.23{}"),
        cited("10.5555/Rev.12.3{}"),
    )


def field_names(m):
    pairs = [tuple({**p, "studiedSince": m.date()} for _ in "ab") for p in m.people(20)]
    m.case(
        "field-name",
        "A field that never agrees is no conflict, whatever its name holds",
        pairs,
        least_linked=0.9,
    )


def bare_names(m):
    surnames = [m.word() for _ in range(3000)]
    weights = [1 / (k + 5) for k in range(len(surnames))]
    common = lambda n: [
        {**p, "name": f"{m.random.choice(GIVEN)} {m.random.choices(surnames, weights)[0]}"}
        for p in m.people(n)
    ]
    strangers = [{"name": p["name"]} for p in common(500)]
    m.case(
        "bare-names",
        "Records with a common name and nothing else have namesakes",
        same(common(1500)),
        strangers,
        common(1500),
        most_wrong=10,
    )


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    maker = Maker(sys.argv[1], sys.argv[2] if len(sys.argv) > 2 else "0")
    for write in families, siblings, placeholders, identifiers, field_names, bare_names:
        write(maker)
    spelled_dates(maker, "date-day-first", lambda y, m, d: f"{d}/{m}/{y}")
    spelled_dates(maker, "date-month-first", lambda y, m, d: f"{m}/{d}/{y}")
    spelled_dates(maker, "date-digits", lambda y, m, d: y + m + d)
