import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkavenger import link
from linkavenger.values.calendar import read_date
from tests.support import ends, people, records
from tests.values.support import column, read, spans


def dates(*texts, field="date"):
    return read({field: texts})


@pytest.mark.parametrize(
    "text",
    [
        *("1901-03-12", "1901-03-12T08:00:00Z", "19010312", "1901/3/12", "12.III.1901", "12-Mar-1901"),
        *("12 March 1901", "March 12th, 1901", "Tuesday, 12 March 1901", "12. März 1901", "le 12 mars 1901"),
        *("12 de marzo de 1901", "12 marzo 1901", "12 mrt. 1901", "12 marca 1901 r.", "12 марта 1901 г."),
        *("12. maaliskuuta 1901", "1901. március 12.", "12 Μαρτίου 1901", "1901年3月12日"),
    ],
)
def test_a_day_in_any_spelling(text):
    assert spans(dates(text, "1950-07-30").values)[0] == "1901-03-12 1901-03-12"


@pytest.mark.parametrize(
    ("span", "texts"),
    [
        (
            "1901-01-01 1901-12-31",
            ["1901", "[1901]", "c1901.", "©1901", "1901-00-00", "1901-XX-XX", "1901.0", "1901-22"],
        ),
        ("1901-03-01 1901-03-31", ["1901-03", "03/1901", "March 1901", "mars 1901", "??.03.1901"]),
        (
            "1898-01-01 1904-12-31",
            ["ca. 1901", "c. 1901", "c.1901", "um 1901", "vers 1901", "1901?", "1901~"],
        ),
        (
            "1920-01-01 1925-12-31",
            ["1920-1925", "1920/1925", "1920–25", "[1920..1925]", "between 1920 and 1925", "1920 bis 1925"],
        ),
        ("1920-01-01 1929-12-31", ["1920s", "192X", "192u", "[192-]", "années 1920", "1920er Jahre"]),
        (
            "1800-01-01 1900-12-31",
            [
                "19th century",
                "XIXe siècle",
                "19. Jh.",
                "siglo XIX",
                "19e eeuw",
                "19 c.",
                "2nd half 19th century",
            ],
        ),
        ("1881-01-01 1901-12-31", ["before 1901", "vor 1901", "../1901"]),
        ("1901-01-01 1921-12-31", ["after 1901", "après 1901"]),
        ("1901-03-12 1901-03-15", ["12-15 March 1901", "1901-03-12/1901-03-15"]),
        (
            "-384-01-01 -384-12-31",
            ["-0384", "-384", "384 BC", "384 B.C.E.", "384 v. Chr.", "384 av. J.-C.", "384 a.C."],
        ),
        ("-384-01-01 -322-12-31", ["384-322 BC", "384 BC - 322 BC", "-0384/-0322"]),
        ("-44-03-15 -44-03-15", ["-0044-03-15", "15 March 44 BC"]),
        ("-63-01-01 14-12-31", ["63 BC - AD 14"]),
        ("1899-01-01 1900-12-31", ["1899/00", "1899-00"]),
        ("1902-01-01 1902-12-31", ["1901 [i.e. 1902]"]),
        ("1897-01-01 1912-12-31", ["[190-?]"]),
        ("814-01-01 814-12-31", ["814", "0814", "AD 814", "814 n. Chr."]),
    ],
)
def test_a_date_covers_what_it_states(span, texts):
    assert dict(zip(texts, spans(dates(*texts).values), strict=True)) == dict.fromkeys(texts, span)


@pytest.mark.parametrize(
    "texts",
    [
        ["12", "384"],
        ["12-20", "123-145"],
        ["12.1901", "3.1415"],
        ["12 March Street"],
        ["48211935"],
        ["120 p.", "129 g", "H 100"],
    ],
)
def test_counts_pages_and_codes_are_no_dates(texts):
    assert dates(*texts, field="extent").fields["kind"][0] != "date"


@pytest.mark.parametrize(
    ("deciding", "expected"), [("25/12/1950", "1901-04-03"), ("12/25/1950", "1901-03-04")]
)
@pytest.mark.parametrize("mark", ["/", ".", ""])
def test_one_clear_date_decides_the_order_of_its_field(deciding, expected, mark):
    found = dates("03/04/1901".replace("/", mark), deciding.replace("/", mark))
    assert spans(found.values)[0] == f"{expected} {expected}"
    assert (len(found.alternatives), found.notes) == (0, ())


def test_both_orders_count_where_nothing_decides_and_a_note_says_so():
    ours = [p | {"born": f"{k % 12 + 1:02}/{k % 7 + 1:02}/{1900 + k}"} for k, p in enumerate(people(40, 1))]
    theirs = [p | {"born": "{2}-{0}-{1}".format(*p["born"].split("/"))} for p in ours]
    rivals = [p | {"born": p["born"][:5] + "12-28"} for p in theirs]
    linkset = link(records("a", ours), records("b", theirs + rivals))
    assert ends(linkset.links) == {(k, k) for k in range(40)}
    assert any("both readings count" in note for note in linkset.notes)


def test_an_accession_number_is_no_date():
    assert dates("1975.1.1", "1975.1.2", field="accessionNumber").fields["kind"][0] == "text"


def test_a_season_among_seasons_is_no_month():
    assert spans(dates("1911-12", "1915-16").values)[0] == "1911-01-01 1912-12-31"


def test_years_padded_to_dates_are_years():
    assert column(dates("1961-01-01", "1970-01-01"), "date", "canonical") == ["1961", "1970"]


def test_lives_that_only_overlap_are_not_one_date():
    common = [
        {"name": p["name"], "life": f"{1700 + 3 * k}-{1760 + 3 * k}"} for k, p in enumerate(people(60, 1))
    ]
    father, son = ({"name": "Dick Lee", "life": life} for life in ("1850-1920", "1880-1950"))
    assert (60, 60) not in ends(link(records("a", [*common, father]), records("b", [*common, son])).links)


@settings(max_examples=500, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from([*"0129-/.?xu~ ,[", "1901", "BC", "ca", "March", "IV", "century", "to", "²"]),
        max_size=9,
    )
)
def test_any_text_is_read_as_forward_spans_or_not_at_all(parts):
    assert all(low <= high for _, low, high in read_date("".join(parts)))
