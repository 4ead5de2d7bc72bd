import random

import pytest
from rdflib import OWL, RDF, URIRef

from linkavenger import link
from tests.support import diagonal, ends, people, records, words

SIZE = 120
STRANGERS = words(SIZE, "x"), words(SIZE, "y")


def isbn10(k):
    digits = f"{306406150 + 7919 * k:09}"
    return digits + "0123456789X"[sum(int(d) * w for w, d in enumerate(digits, 1)) % 11]


def isbn13(k):
    digits = "978" + isbn10(k)[:9]
    return digits + str(-sum(int(d) * (1, 3)[p % 2] for p, d in enumerate(digits)) % 10)


SPELLINGS = {
    "ISBN": (
        lambda k: f"ISBN {isbn10(k)[0]}-{isbn10(k)[1:4]}-{isbn10(k)[4:]} (pbk.)",
        lambda k: URIRef(f"urn:isbn:{isbn13(k)}"),
    ),
    "DOI": (
        lambda k: f"doi:10.1000/ABC.{k * 7919}",
        lambda k: URIRef(f"https://doi.org/10.1000/abc.{k * 7919}"),
    ),
    "VIAF": (
        lambda k: f"(VIAF){10**7 + k * 7919}",
        lambda k: URIRef(f"http://viaf.org/viaf/{10**7 + k * 7919}/"),
    ),
    "ISNI": (
        lambda k: f"0000 0001 {1000 + k * 71} 123X",
        lambda k: f"https://isni.org/isni/00000001{1000 + k * 71}123X",
    ),
}


@pytest.mark.parametrize("scheme", SPELLINGS)
def test_a_shared_identifier_links_however_it_is_spelled(scheme):
    ours, theirs = (
        [{"name": names[k], field: spell(k)} for k in range(SIZE)]
        for names, field, spell in zip(STRANGERS, "pq", SPELLINGS[scheme], strict=True)
    )
    assert ends(link(records("a", ours), records("b", theirs)).links) == diagonal(SIZE)


@pytest.mark.parametrize("direct", [False, True])
def test_same_as_links_a_pseudonym(direct):
    common = people(SIZE, 1)
    ours, theirs = records("a", ["Mark Twain", *common]), records("b", ["Samuel Clemens", *common])
    twain, clemens = URIRef("http://a.example/0"), URIRef("http://b.example/0")
    ours.add((twain, OWL.sameAs, clemens if direct else URIRef("http://x.example/Q7245")))
    if not direct:
        theirs.add((clemens, OWL.sameAs, URIRef("https://x.example/Q7245")))
    assert ends(link(ours, theirs).links) == diagonal(SIZE + 1)


def test_different_from_is_obeyed():
    ours = records("a", ["Peru", "Chad"]).add(
        (URIRef("http://a.example/1"), OWL.differentFrom, URIRef("http://b.example/1"))
    )
    assert ends(link(ours, records("b", ["Peru", "Chad"])).links) == diagonal(1)


@pytest.mark.parametrize("form", ["{}", "row-{:05}", "Row {}", "{}.0", "2020/{}"])
def test_row_numbers_are_not_identifiers(form):
    ours, theirs = ([p | {"id": form.format(k)} for k, p in enumerate(people(400, seed))] for seed in (1, 2))
    assert not link(records("a", ours), records("b", theirs)).links


def test_serial_numbers_count_once_other_fields_confirm_them():
    rows = [{"name": name, "id": k} for k, name in enumerate(words(100, 1) + words(10, 2) * 2)]
    assert ends(link(records("a", rows), records("b", rows)).links) == diagonal(120)


FACTS = {
    "born": lambda rng: f"{rng.randint(1700, 1950)}-05-{rng.randint(2, 28):02}",
    "birthPlace": lambda rng: rng.choice(words(300, "places")),
    "code": lambda rng: str(rng.randrange(10**8, 10**9)),
    "geometry": lambda rng: f"POINT({rng.uniform(-170, 170):.4f} {rng.uniform(-60, 60):.4f})",
}


@pytest.mark.parametrize("field", FACTS)
def test_one_conflict_keeps_namesakes_apart(field):
    rng = random.Random(1)
    ours = [{"name": p["name"], "trade": p["town"][:2], field: FACTS[field](rng)} for p in people(300, 1)]
    sons = [
        father | {field: str(int(father[field][:4]) + 30) if field == "born" else FACTS[field](rng)}
        for father in ours[285:]
    ]
    assert ends(link(records("a", ours), records("b", ours[:285] + sons)).links) == diagonal(285)


def test_coordinates_compare_by_distance_whatever_their_form():
    rng = random.Random(1)
    towns = [(name, rng.uniform(-60, 60), rng.uniform(-170, 170)) for name in words(40, 1) + words(30, 2) * 2]
    ours = [{"name": name, "lat": round(north, 5), "long": round(east, 5)} for name, north, east in towns]
    theirs = [{"name": name, "asWKT": f"Point({east:.2f} {north:.2f})"} for name, north, east in towns]
    assert ends(link(records("a", ours), records("b", theirs)).links) == diagonal(100)


def test_classes_that_never_go_together_keep_namesakes_apart():
    graphs = records("a", words(101, 1)), records("b", words(101, 1))
    for graph, side, kinds in zip(graphs, "ab", (("Person", "Place"), ("Agent", "Town")), strict=True):
        for k in range(101):
            kind = kinds[k % 2 if k < 100 else side == "b"]
            graph.add(
                (URIRef(f"http://{side}.example/{k}"), RDF.type, URIRef(f"http://{side}.example/{kind}"))
            )
    assert ends(link(*graphs).links) == diagonal(100)
