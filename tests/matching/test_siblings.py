import pytest

from linkavenger import dedupe, link
from tests.support import diagonal, ends, people, records, words

PEOPLE = people(300, 1)
TITLES = words(1000, "titles")
BOOKS = [
    {"title": " ".join(TITLES[3 * k : 3 * k + 3]), "author": p["name"], "year": p["born"][:4]}
    for k, p in enumerate(PEOPLE)
]


def linked(ours, theirs):
    return ends(link(records("a", ours), records("b", theirs)).links)


def titled(books, ending):
    return [book | {"title": book["title"] + ending} for book in books]


@pytest.mark.parametrize(
    "endings",
    [
        (", Part I", ", Part II"),
        (" no. 3", " no. 4"),
        (", erster Band", ", zweiter Band"),
        (" the Elder", " the Younger"),
        ("", " 2"),
        (" encoded", " decoded"),
        (" standard", " non-standard"),
    ],
)
def test_words_that_contradict_keep_a_pair_apart(endings):
    ours, theirs = (BOOKS[:280] + titled(BOOKS[280:], ending) for ending in endings)
    assert linked(ours, theirs) == diagonal(280)


@pytest.mark.parametrize("endings", [(" II", " 2"), (" Jr.", " Junior"), (" third", " III")])
def test_one_number_in_two_spellings_is_no_contradiction(endings):
    ours, theirs = (BOOKS[:280] + titled(BOOKS[280:], ending) for ending in endings)
    assert linked(ours, theirs) == diagonal(300)


def test_twins_differ_only_in_the_given_name():
    given = words(15, "twins")
    twins = [p | {"name": f"{g} {p['name'].split()[1]}"} for p, g in zip(PEOPLE[285:], given, strict=True)]
    assert linked(PEOPLE, PEOPLE[:285] + twins) == diagonal(285)


def test_identical_files_of_numbered_works_are_linked():
    works = [{"title": f"Symphony No. {n}", "composer": p["name"]} for p in PEOPLE[:40] for n in range(1, 8)]
    assert linked(works, works) == diagonal(280)
    assert not dedupe(records("a", works)).links


def test_a_word_that_alone_tells_records_apart_is_learned_in_any_language():
    towns = [{"name": name, "region": p["town"]} for name, p in zip(words(120, 5), PEOPLE, strict=False)]
    stations = [town | {"name": town["name"] + " rautatieasema"} for town in towns[80:]]
    assert linked(towns, towns[:110] + stations) == diagonal(110)


@pytest.mark.parametrize("field", ["born", "nationality"])
def test_one_weak_conflict_does_not_outweigh_a_rare_name_and_an_equal_date(field):
    lands = words(12, "lands")
    ours = [
        {"name": p["name"], "born": p["born"][:4], "died": str(1900 + k % 120), "nationality": lands[k % 12]}
        for k, p in enumerate(PEOPLE)
    ]
    changed = {"born": lambda p: str(int(p["born"]) + 1), "nationality": lambda _: "Elsewhere"}[field]
    assert linked(ours, ours[:295] + [p | {field: changed(p)} for p in ours[295:]]) == diagonal(300)


def test_identifiers_under_different_authorities_are_no_conflict():
    ours, theirs = (
        [p | {field: str(start + 7919 * k)} for k, p in enumerate(PEOPLE)]
        for field, start in (("viaf", 10**7), ("isni", 10**9))
    )
    assert linked(ours, theirs) == diagonal(300)
