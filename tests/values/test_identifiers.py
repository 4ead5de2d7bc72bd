import pytest
from rdflib import URIRef

from linkavenger import link
from tests.support import ends, people, records
from tests.values.support import column, read


@pytest.mark.parametrize(
    ("key", "field", "texts"),
    [
        (
            "viaf 80417",
            "identifier",
            [
                "<http://viaf.org/viaf/80417>",
                "https://viaf.org/en/viaf/80417/",
                "viaf:80417",
                "VIAF 80417",
                "(VIAF)80417",
            ],
        ),
        ("viaf 80417", "viafId", ["80417"]),
        ("viaf 80417", "P214", ["80417"]),
        (
            "geonames 80417",
            "identifier",
            ["<https://sws.geonames.org/80417/>", "https://www.geonames.org/80417/ulm.html"],
        ),
        ("gnd 4022345-6", "identifier", ["(DE-588)4022345-6", "https://d-nb.info/gnd/4022345-6"]),
        (
            "oclc 5719385",
            "identifier",
            ["(OCoLC)ocm05719385", "ocm05719385", "http://www.worldcat.org/oclc/5719385"],
        ),
        ("oclc 5719385", "oclcnum", ["05719385", "ocn005719385"]),
        (
            "lccn n79021164",
            "lccn",
            [
                "n 79-21164",
                "n  79021164 ",
                "n79-21164//r85",
                "(DLC)n  79021164",
                "http://id.loc.gov/authorities/names/n79021164",
            ],
        ),
        (
            "isbn 978030640615",
            "identifier",
            ["0-306-40615-2", "9780306406157", "urn:isbn:978-0-306-40615-7", "ISBN 0306406152 (pbk.)"],
        ),
        (
            "orcid 0000000218250097",
            "identifier",
            ["https://orcid.org/0000-0002-1825-0097", "ORCID: 0000-0002-1825-0097"],
        ),
        ("isni 0000000121032683", "isni", ["0000 0001 2103 2683", "https://isni.org/isni/0000000121032683"]),
        (
            "doi 10.5555/rev.1-23",
            "identifier",
            ["10.5555/Rev.1-23", "doi:10.5555/REV.1-23", "<https://doi.org/10.5555/rev.1-23>"],
        ),
        (
            "wikidata q4242",
            "identifier",
            ["<http://www.wikidata.org/entity/Q4242>", "wd:Q4242", "https://www.wikidata.org/wiki/Q4242"],
        ),
        (
            "register.example/artists 4711",
            "sameAs",
            ["<https://register.example/en/artists/4711>", "<http://data.register.example/artists/4711/>"],
        ),
    ],
)
def test_an_identifier_has_one_key_in_every_spelling(key, field, texts):
    assert dict(zip(texts, column(read({field: texts}), field, "key"), strict=True)) == dict.fromkeys(
        texts, key
    )


def test_the_punctuation_of_a_doi_counts():
    assert (
        len(set(column(read({"doi": ["10.5555/a.1.23", "10.5555/a.12.3", "10.5555/a-1-23"]}), "doi", "key")))
        == 3
    )


def test_a_bare_number_takes_the_scheme_that_the_other_side_gives_it():
    ours, _ = read({"ref": ["3335627", "4016848"]}, {"identifier": ["(OCoLC)ocm03335627"]})
    assert column(ours, "ref", "key") == ["oclc 3335627", None]


def test_a_wrong_check_digit_among_right_ones_is_set_aside():
    found = read({"issn": ["0028-0836", "0036-8075", "0140-6736", "0027-8424", "0028-0837"]})
    assert found.set_aside.rows() == [("issn", "0028-0837", 1, "a wrong check digit")]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("viaf.org/viaf", "sws.geonames.org"),
        ("one.host.example/id", "two.host.example/id"),
        ("worldcat.org/oclc", "x.oclc.org/a/b/c/id"),
    ],
)
def test_two_authorities_neither_agree_nor_conflict(ours, theirs):
    def cited(rows, authority, start):
        return [p | {"sameAs": URIRef(f"http://{authority}/{start + 7919 * k}")} for k, p in enumerate(rows)]

    known, apart = cited(people(60, 1), ours, 10**6), people(3, 2)
    source = known + cited(apart, ours, 10**7) + cited(people(5, 3), ours, 10**8)
    target = known + cited(apart, theirs, 2 * 10**7) + cited(people(5, 4), theirs, 10**8)
    assert ends(link(records("a", source), records("b", target)).links) == {(k, k) for k in range(63)}
