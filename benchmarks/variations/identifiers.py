"""Identifiers that are equal though spelled apart, and that differ though spelled alike."""

from functools import partial

from maker import Case, iri, same, with_ean_check


def oclc(m):
    number = m.digits(m.randint(6, 10))
    prefix = {9: "ocn", 10: "on"}.get(len(number), "ocm")
    address = iri(f"http://www.worldcat.org/oclc/{number}")
    return {"oclcNumber": f"{prefix}{number:0>8}"}, {"schema:sameAs": address}


def lccn(m):
    year, serial = m.pick("78 85 92 97 2002 2005"), m.digits(m.randint(3, 6))
    return {"bibo:lccn": f"{year}-{serial}"}, {"lccn": f"{year}{serial:0>6}"}


def isbn(m):
    body = "3" + m.digits(8)
    check = "0123456789X"[sum(k * int(d) for k, d in enumerate(body, 1)) % 11]
    return {"isbn": f"3-{body[1:4]}-{body[4:]}-{check}"}, {"isbn": with_ean_check("978" + body)}


def doi(m):
    name = f"10.5555/{m.word(2)}.{m.digits(5)}"
    return {"bibo:doi": f"doi:{name.upper()}"}, {"schema:sameAs": iri(f"https://doi.org/{name.lower()}")}


def curie(m):
    prefix, base = m.choice([("wikidata:Q", "www.wikidata.org/entity/Q"), ("viaf:", "viaf.org/viaf/")])
    number = m.digits(8)
    return {"dct:identifier": prefix + number}, {"owl:sameAs": iri(f"http://{base}{number}")}


def bare_number(m):
    number = m.digits(8)
    return {"viafId": number}, {"skos:exactMatch": iri(f"https://viaf.org/viaf/{number}/")}


def respelled(m, spell, people=False):
    things = [
        {"name": m.name(), "birthPlace": m.town()} if people else {"title": m.title(), "author": m.name()}
        for _ in range(110)
    ]
    pairs = [tuple(thing | identifier for identifier in spell(m)) for thing in things + things[:25]]
    return Case("Only an identifier, which the sides spell differently, tells namesakes apart", pairs)


def schemes(m):
    def village(authority, number):
        return {"name": m.word(), "district": m.town(), "skos:exactMatch": iri(authority + number)}

    authorities = "https://www.openstreetmap.org/relation/", "http://vocab.getty.edu/tgn/"
    pairs = same(village(m.choice(authorities), m.digits(7)) for _ in range(150))
    traps = [[village(a, number) for a in authorities] for number in [m.digits(7) for _ in range(15)]]
    return Case("One number under two gazetteers is no identity", pairs, traps)


def punctuation(m):
    def article(volume, page):
        return m.books(1)[0] | {"bibo:doi": f"10.5555/annalen-{volume}-{page}"}

    pairs = same(article(m.randint(1, 60), m.digits(4)) for _ in range(150))
    numbers = [m.digits(3) + str(m.randint(1, 9)) + str(m.randint(0, 9)) for _ in range(15)]
    traps = [(article(n[:2], n[2:]), article(n[:3], n[3:])) for n in numbers]
    return Case("DOIs that differ only in where a hyphen stands", pairs, traps)


def check_digits(m):
    books = [book | {"isbn": m.isbn()} for book in m.books(190)]

    def mistyped(book):
        number, k = book["isbn"], m.randint(5, 11)
        return book | {"isbn": f"{number[:k]}{(int(number[k]) + m.randint(1, 9)) % 10}{number[k + 1 :]}"}

    pairs = same(books[:140]) + [(book, mistyped(book)) for book in books[140:170]]
    traps = [(book, book | {"isbn": m.isbn(), "year": book["year"] + 9}) for book in books[170:]]
    return Case("An ISBN that fails its check is a slip; another valid one is another edition", pairs, traps)


def containers(m):
    def album(tracks):
        shared = {"year": m.randint(1990, 2024), "schema:gtin13": with_ean_check("40" + m.digits(10))}
        return [{"title": m.title(), "performer": m.name()} | shared for _ in range(tracks)]

    pairs = same(track for _ in range(90) for track in album(m.choice([1, 1, 1, 2, 3])))
    kind = "Tracks carry their compilation's barcode; for twelve, each side has a different track"
    return Case(kind, pairs, [album(2) for _ in range(12)], least_linked=0.8)


CASES = {
    "control-numbers": partial(respelled, spell=oclc),
    "identifier-lccn": partial(respelled, spell=lccn),
    "identifier-isbn-10": partial(respelled, spell=isbn),
    "identifier-doi-forms": partial(respelled, spell=doi),
    "identifier-curies": partial(respelled, spell=curie, people=True),
    "identifier-bare-numbers": partial(respelled, spell=bare_number, people=True),
    "identifier-schemes": schemes,
    "identifier-punctuation": punctuation,
    "identifier-check-digits": check_digits,
    "container-ids": containers,
}
