import json

import pytest

from linkavenger import link
from tests.support import people, records, words
from tests.values.support import read

TITLES = words(40, "titles")
REAL = {
    "title": TITLES,
    "author": words(40, "authors"),
    "born": [f"{1900 + k}-03-12" for k in range(40)],
    "isbn": [f"97803064{k:02}152" for k in range(40)],
    "vatId": [f"DE{275749828 + 7919 * k}" for k in range(40)],
    "sameAs": [f"<http://viaf.org/viaf/{10**7 + 7919 * k}>" for k in range(40)],
    "position": [f"POINT({k}.5 48.25)" for k in range(40)],
}


def set_aside(table):
    return {(field, value): count for field, value, count, _ in table.set_aside.rows()}


@pytest.mark.parametrize(
    ("field", "text", "count"),
    [
        *(("title", text, 1) for text in ("Untitled", "[Ohne Titel]", "n/a", "?")),
        *(("author", text, 1) for text in ("unknown", "Onbekend", "Anonyme", "[s.n.]", "NULL")),
        *(("born", text, 1) for text in ("0000-00-00", "1900-01-01", "9999-12-31", "s.d.")),
        *(("isbn", text, 1) for text in ("9780000000002", "0000000000", "1234567890")),
        ("vatId", "DE999999999", 2),
        ("sameAs", "<http://viaf.org/viaf/>", 1),
        ("position", "POINT(0 0)", 1),
        # No list has these: the data shows them.
        ("title", "Pealkirjata", 12),
        ("born", "teadmata", 30),
        ("born", "1888-08-08", 12),
        ("isbn", "puudub", 12),
        ("position", "POINT(10 51)", 12),
    ],
)
def test_a_placeholder_is_a_missing_value(field, text, count):
    found = read({field: REAL[field] + [text] * count})
    assert list(set_aside(found).values()) == [count]
    assert found.set_aside["value"][0] == text.strip("<>")
    assert len(found.values) == 40


@pytest.mark.parametrize(
    ("field", "texts"),
    [
        ("author", ["William Shakespeare"] * 30),
        ("title", ["Unknown"]),
        ("title", ["Hamlet"] * 6),
        ("author", ["Nan", "K. A.", "Null"]),
        ("sameAs", ["<http://www.wikidata.org/entity/Q1234>"]),
        ("title", ["John Smith"] * 12 + ["John Lee", "Ada Smith"]),
        ("born", ["1916"] * 30),
    ],
)
def test_a_real_value_stays_however_common_or_odd(field, texts):
    assert set_aside(read({field: REAL[field] + texts})) == {}


def test_what_one_side_shows_holds_for_the_other():
    ours, _ = read({"title": ["Pealkirjata", "Sügis"]}, {"name": TITLES + ["Pealkirjata"] * 12})
    assert set_aside(ours) == {("title", "Pealkirjata"): 1}


def test_inspect_and_the_report_list_what_was_set_aside(tmp_path, command):
    source = tmp_path / "source.nt"
    records("a", [*people(20, 1), *[{"name": "Ada Lee", "town": "<n/a>"}] * 3]).serialize(
        source, "nt", encoding="utf-8"
    )
    assert "3  '<n/a>' in town: it says that nothing is known" in command("inspect", source).stdout
    link(source, records("b", people(20, 1)), output=tmp_path / "run")
    assert "<td>town</td><td>&lt;n/a&gt;</td><td>3</td>" in (tmp_path / "run/report.html").read_text()
    assert json.loads((tmp_path / "run/run.json").read_text())["inputs"]["target"]["set_aside"] == []
