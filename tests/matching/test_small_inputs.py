import pytest

from linkavenger import Settings, link
from tests.support import diagonal, ends, people, records


def linked(ours, theirs):
    return ends(link(records("a", ours), records("b", theirs)).links)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (["Peru"], ["Peru"]),
        (["France", "Japan", "Peru"], ["france", "JAPAN", "Perú"]),
        (
            ["Johann Sebastian Bach", "Clara Schumann", "Erik Satie"],
            ["Bach, J. S.", "Schumann, Clara", "Satie, E."],
        ),
        (
            ["Gioachino Rossini", "Bedrich Smetana", "Jean Sibelius"],
            ["Gioacchino Rosini", "Bedřich Smetana", "Sibelius"],
        ),
        (
            ["Sony KDL-40V", "Sony KDL-52W", "Canon SX100"],
            ["KDL40V by Sony", "Sony KDL 52 W", "Canon SX-100"],
        ),
        (["北京大学", "Москва", "القاهرة"], ["北京大學", "МОСКВА", "القَاهِرَة"]),
    ],
)
def test_spellings_of_one_name_are_linked(ours, theirs):
    assert linked(ours, theirs) == diagonal(len(ours))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (["France", "Japan", "Peru"], ["Chile", "Kenya", "Nepal"]),
        (["John Adams", "Mary Shelley", "New York"], ["John Keats", "Mary Wollstonecraft", "New Delhi"]),
        (
            [{"name": "Bach", "job": "composer", "land": "Germany"}],
            [{"name": "Brahms", "job": "composer", "land": "Germany"}],
        ),
    ],
)
def test_different_things_are_not_linked(ours, theirs):
    assert not linked(ours, theirs)


@pytest.mark.parametrize(
    "pair", [("Henry VII", "Henry VIII"), ("iPhone 13", "iPhone 14"), ("Sony WH-1000XM4", "Sony WH-1000XM5")]
)
def test_another_number_is_another_thing(pair):
    assert linked(["Peru", pair[0]], ["Peru", pair[1]]) == diagonal(1)


def test_each_catalogues_own_numbers_and_stamps_do_not_count_against_a_match():
    names = ["Jane Austen", "Charles Dickens", "Mary Shelley"]
    sides = (
        [{"name": n, "identifier": 7 * year + k, "modified": f"{year}-03-1{k}"} for k, n in enumerate(names)]
        for year in (2011, 2024)
    )
    assert linked(*sides) == diagonal(3)


def test_a_namesake_with_another_birth_year_is_not_linked():
    ours = [
        {"name": n, "born": y}
        for n, y in [
            ("Erik Satie", "1866-05-17"),
            ("Amy Beach", "1867-09-05"),
            ("Johann Strauss", "1804-03-14"),
        ]
    ]
    theirs = [
        {"label": n, "year": y}
        for n, y in [("Satie, Erik", 1866), ("Beach, Amy", 1867), ("Strauss, Johann", 1825)]
    ]
    assert linked(ours, theirs) == diagonal(2)


@pytest.mark.parametrize(("ours", "theirs"), [(1, 2), (2, 1), (2, 2), (1, 12)])
def test_tied_candidates_go_to_review(ours, theirs):
    linkset = link(records("a", ["Congo"] * ours), records("b", ["Congo"] * theirs))
    assert not linkset.links
    assert len(linkset.doubtful) == ours * theirs


def test_ties_go_to_review_when_everything_is_tied():
    linkset = link(
        records("a", people(200, 1)), records("b", people(200, 1) * 2), Settings(cardinality="1:1")
    )
    assert linkset.counts == {"linked": 0, "doubtful": 200, "error": 0, "no match": 0}
