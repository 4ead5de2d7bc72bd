import unicodedata

import polars as pl
import pytest

from linkavenger.values.words import split_words
from tests.values.support import column, read


def words(text):
    return set(split_words(pl.Series([text])).vocabulary)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dvořák, Antonín.", {"dvorak", "antonin"}),
        (unicodedata.normalize("NFD", "Müller STRAUẞ Łódź"), {"muller", "strauss", "lodz"}),
        ("J.S.\u00a0O'Brien", {"j", "s", "obrien"}),
        ("KX-TG820", {"kx", "tg", "820", "kxtg820"}),
        ("Cup (2013–14)", {"cup", "2013", "2014"}),
        ("version 8.0", {"version", "8"}),
        ("Москва", {"moskva"}),
        ("北京市", {"北", "京", "市", "北京", "京市", "beijing", "jingshi"}),
        ("?! ", set()),
    ],
)
def test_words(text, expected):
    assert words(text) == expected


def test_numbers_compare_in_canonical_form():
    found = read({"price": ["39.90", "+039.9", "3.99E1", "7.0"]})
    assert column(found, "price", "canonical") == ["39.9", "39.9", "39.9", "7"]


def test_a_stray_value_in_a_field_of_numbers_keeps_its_text():
    found = read({"count": ["1", "2", "3", "4", "about 5"]})
    assert (found.fields["kind"][0], *found.values.select("low", "canonical").row(4)) == (
        "number",
        None,
        "about 5",
    )
