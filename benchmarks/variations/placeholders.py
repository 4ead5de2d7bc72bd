"""Values that stand for 'unknown', and a very common value that does not."""

from functools import partial

from maker import Case, iri, same


def dummy_isbn(m, dummy, count):
    def books(n, isbn=None):
        return [book | {"isbn": isbn or m.isbn()} for book in m.books(n)]

    pairs = same(books(200)) + [(book, book | {"isbn": dummy}) for book in books(count - 1)]
    traps = [books(2, dummy) for _ in range(count)]
    return Case(f"'{dummy}' for an ISBN neither agrees nor conflicts", pairs, traps, books(60), books(60))


def empty_iri(m):
    def people(n, number=None):
        numbers = (f"Q{m.digits(8)}" if number is None else number for _ in range(n))
        return [m.people(1)[0] | {"schema:sameAs": iri(base + number)} for number in numbers]

    base = "https://www.wikidata.org/wiki/"
    pairs = same(people(180)) + [(p | {"schema:sameAs": iri(base)}, p) for p in people(20)]
    traps = [people(2, "") for _ in range(20)]
    return Case("An authority's address without a number names nobody", pairs, traps, people(50), people(50))


def vat_number(m):
    digits, product = m.digits(8), 10
    for digit in digits:
        product = 2 * ((int(digit) + product) % 10 or 10) % 11
    return f"DE{digits}{(11 - product) % 10}"


def dummy_numbers(m):
    def firm(number=None):
        name = f"{m.word()} {m.pick('Bau Druck Logistik Technik')}"
        return {"name": name, "city": m.town(), "schema:vatID": number or vat_number(m)}

    dummies = "DE000000000", "DE111111111", "DE999999999", "DE123456789"
    pairs = same(firm() for _ in range(110))
    pairs += [(f, f | {"schema:vatID": m.choice(dummies)}) for f in [firm() for _ in range(14)]]
    traps = [(firm(dummy), firm(dummy)) for dummy in dummies * 3]
    return Case("Dummy VAT numbers, shared by strangers and standing against real ones", pairs, traps)


def untitled(m):
    def work():
        return m.books(1)[0] | {"technique": m.pick("olieverf aquarel ets litho houtskool gouache")}

    nameless = {"title": "Zonder titel", "author": "Onbekend"}
    alone = ([work() | nameless for _ in range(40)] for _ in range(2))
    kind = "Dutch works without a title or a known maker are not all one work"
    return Case(kind, same(work() for _ in range(220)), (), *alone, least_linked=0.97, most_wrong=0)


def dummy_date(m, dummy):
    def people(n):
        trades = "baker weaver teacher printer nurse clerk joiner tailor farmer chemist"
        return [person | {"occupation": m.pick(trades)} for person in m.people(n)]

    pairs = same(people(200)) + [(p, p | {"born": dummy}) for p in people(45)]
    undated = [p | {"born": dummy} for p in people(20)]
    traps = [(p, p | {"birthPlace": m.town(p["birthPlace"]), "occupation": "sailor"}) for p in undated]
    kind = f"The birth date {dummy} is no conflict, and does not join namesakes who differ in all else"
    return Case(kind, pairs, traps, people(50), people(50))


def prolific_author(m):
    author, books = m.name(), m.books(200)
    own = [book | {"author": author} for book in books]
    pairs = same(own[:90] + books[70:180])
    traps = list(zip(own[180:], books[180:], strict=True))
    return Case("One real author wrote half the books, and others used the same titles", pairs, traps)


CASES = {
    "placeholder-na": partial(dummy_isbn, dummy="k. A.", count=1),
    "placeholder-phrase": partial(dummy_isbn, dummy="ei tiedossa", count=20),
    "placeholder-isbn": partial(dummy_isbn, dummy="9781234567897", count=25),
    "placeholder-empty-iri": empty_iri,
    "placeholder-ids": dummy_numbers,
    "placeholder-untitled": untitled,
    "placeholder-date": partial(dummy_date, dummy="9999-99-99"),
    "placeholder-default-date": partial(dummy_date, dummy="1899-12-30"),
    "counter-prolific-author": prolific_author,
}
