import csv
import datetime
import io
import json
import uuid
import zipfile

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from linkavenger import Settings, SettingsError, SourceError, dedupe, import_verdicts, link, publish
from linkavenger.sources import Reading, read
from tests.support import LIBRARY, ROOT, people, records

BASE = "http://a.example/"
CLEAN = (
    'id,name,born,height,code\n007,"Dvořák, Antonín",1941-09-08,1.75,0012\n21,Fauré,1945-05-12,1234.5,0345\n'
)
FACTS = {
    ("007", "name", "Dvořák, Antonín"),
    ("007", "born", "1941-09-08"),
    ("007", "height", "1.75"),
    ("007", "code", "0012"),
    ("21", "name", "Fauré"),
    ("21", "born", "1945-05-12"),
    ("21", "height", "1234.5"),
    ("21", "code", "0345"),
}
EUROPEAN = CLEAN.replace(",", ";").replace("; ", ", ").replace("1.75", "1,75").replace("1234.5", "1.234,5")


def facts(source, **how):
    frame = read(source, Reading(**{"base": BASE} | how)).frame
    return {(s.removeprefix(BASE), p.removeprefix("urn:x-column:"), o) for s, p, o, *_ in frame.rows()}


def saved(tmp_path, text, name="t.csv", encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return tmp_path / name


def workbook(path, **sheets):
    """A cell may be a value with its number format."""
    with xlsxwriter.Workbook(path) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for r, row in enumerate(rows):
                for c, cell in enumerate(row):
                    value, code = cell if isinstance(cell, tuple) else (cell, "General")
                    sheet.write(r, c, value, book.add_format({"num_format": code}))
    return path


SAVED = {
    "clean": CLEAN,
    "marked": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "marked and quoted": '\ufeff"id"' + CLEAN[2:].replace("Fauré", '"Fauré"'),
    "old Mac": CLEAN.replace("\n", "\r").rstrip(),
    "European": "sep=;\n" + EUROPEAN,
    "titled": "Our composers,,,,\nExported by:,the library\n\n"
    + CLEAN.replace("\n21", "\n,,,,\n \n21")
    + ",,,,\n",
    "spaced": CLEAN.replace(",", ", ").replace(",  ", ", "),
    "tabs": EUROPEAN.replace(";", "\t").replace('"', ""),
    "grouped": CLEAN.replace("1234.5", '"1,234.5"'),
    "indexed": "," + CLEAN.replace("\n007", "\n0,007").replace("\n21", "\n1,21"),
    "days": CLEAN.replace("1941-09-08", "15227").replace("1945-05-12", "16569"),
    "wide digits": CLEAN.replace("1.75", "１．７５"),
    "joined": CLEAN.replace("\n21", "\nid,name,born,height,code\n21"),
    "errors": CLEAN.replace("code\n", "code,x\n").replace("0012", "0012,#N/A"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_as_people_save_it_gives_the_same_facts(tmp_path, way):
    assert facts(saved(tmp_path, SAVED[way])) == FACTS


def test_other_encodings_are_read_and_a_doubtful_one_is_noted(tmp_path):
    assert facts(saved(tmp_path, SAVED["tabs"], "t.TSV", "utf-16")) == FACTS
    file = saved(tmp_path, "id;name\n1;Gabriel Fauré\n", encoding="cp1252")
    assert facts(file) == {("1", "name", "Gabriel Fauré")}
    assert "Windows-1252" in "".join(read(file, Reading(base=BASE)).origin.notes)


def test_a_workbook_gives_what_its_cells_show(tmp_path):
    rows = [
        ["Our composers"],
        [],
        [None, "id", "name", "born", "height", "code"],
        [None, (7, "000"), "Dvořák, Antonín", (datetime.date(1941, 9, 8), "dd.mm.yy"), 1.75, "0012"],
        [None, 21, "Fauré", "1945-05-12", (1234.5, "#,##0"), (345, "0000")],
    ]
    file = workbook(tmp_path / "t.xlsx", Notes=[["Ask at the desk"]], Blank=[[" "]], People=rows)
    assert facts(file) == FACTS
    assert "the sheet People was read, and not Notes" in "".join(read(file, Reading(base=BASE)).origin.notes)
    file = workbook(tmp_path / "t.xlsx", Works=[["id", "title"], [1, "Requiem"]], People=rows)
    assert facts(file, sheet="people") == FACTS
    for sheet, message in (None, "Works, People. Name one with --source-sheet"), ("x", "has no sheet x"):
        with pytest.raises(SettingsError, match=message):
            facts(file, sheet=sheet)


def test_frames_and_parquet_keep_their_types_meaning(tmp_path):
    frame = pl.read_csv(CLEAN.encode(), schema_overrides={"id": str, "code": str}, try_parse_dates=True)
    frame.with_columns(pl.col("born").cast(pl.Datetime), image=b"x").write_parquet(tmp_path / "t.parquet")
    indexed = pd.read_csv(io.StringIO(CLEAN), dtype={"id": str, "code": str}, parse_dates=["born"]).set_index(
        "id"
    )
    assert [facts(source) for source in (frame, frame.lazy(), indexed, tmp_path / "t.parquet")] == [FACTS] * 4
    nested = pl.DataFrame({"id": [4.0, 9.0], "names": [["a", "b"], []], "at": [{"town": "Ulm"}, None]})
    assert facts(nested) == {("4", "names", "a"), ("4", "names", "b"), ("4", "at_town", "Ulm")}
    with pytest.raises(SourceError, match="a part of at has the name of another column"):
        facts(nested.with_columns(pl.lit("Bonn").alias("at town")))
    assert facts(pd.DataFrame({"id": [4, 9], "year": [1908, None], "x": [1, "a"]})) == {
        ("4", "year", "1908"),
        ("4", "x", "1"),
        ("9", "x", "a"),
    }


def test_ids_are_escaped_and_a_column_of_iris_needs_no_base(tmp_path):
    file = saved(tmp_path, "Inv. no.,names\nA 1/ü,x | y|x\n")
    assert facts(file, split="|") == {
        ("A%201%2F%C3%BC", *fact) for fact in [("names", "x"), ("names", "y"), ("Inv._no.", "A 1/ü")]
    }
    file = saved(tmp_path, f"thing,owl:sameAs\n{BASE}1,http://b.example/2\n")
    assert read(file).frame.rows() == [
        (BASE + "1", "http://www.w3.org/2002/07/owl#sameAs", "http://b.example/2", False, None, None)
    ]


def test_a_comma_that_may_be_decimal_is_not_guessed(tmp_path):
    file = saved(tmp_path, "id;size\n5;1,234\n9;17\n")
    assert ("5", "size", "1,234") in facts(file)
    assert "Row 2 of t.csv has '1,234'" in "".join(read(file, Reading(base=BASE)).origin.notes)


FAULTY = {
    "id,name\n5,a\n\n6,b\n5,c\n": "Row 5 of t.csv repeats the id '5', which row 2",
    "id,name\n5,a\n ,b\n": "Row 3 of t.csv has no id in the column id",
    "id,name\n1.23457E+11,a\n": "Row 2 .* a spreadsheet has rounded",
    "id,size\n5,1\nTotal,1\n": "Row 3 .* totals",
    "id,name,town\n5,a,b\n6,Fauré, Gabriel,Paris\n7,a,b\n": "Row 3 of t.csv has 4 cells, and the header",
    'id,name\n5,"a\n6,b\n': "Row 2 .* quote that is not closed",
    "id,name,town\n5,a,b\n6,Fa": "Row 3 .* cut short",
    "id,name\n5,a\n(1 row)\n": "Row 3 .* footnote",
    "id,name,town\n5,a\nb,c\n" + "7,a,b\n" * 40: "Row 2 .* the next has the rest",
    "Inv. no.,title,key\n5,a,C\n": "no one column that evidently",
    "object,Wikidata ID\na,Q5\n": "no one column that evidently",
    "name,paid\na,5\n": "no one column that evidently",
    "ref,url\n5,http://b.example/5.jpg\n": "no one column that evidently",
    "name,town\na,b\n": "Its columns are 'name', 'town'. .* --source-id COLUMN",
    ",name\n0,a\n1,b\n2,c\n": "no one column that evidently",
    "row number,name\n1,a\n2,b\n": "no one column that evidently",
    "artist id,viaf id,name\n5,88,a\n": "no one column that evidently",
    "http://a.example/1,a\nhttp://a.example/2,b\n": "has no header",
    "uri,name\nhttp://a.example/a b,a\n": "Row 2 .* no valid IRI",
    "id,name\n": "no rows",
    "id\n5\n": "nothing to compare",
}


@pytest.mark.parametrize("text", FAULTY)
def test_a_fault_names_its_row_and_cause(tmp_path, text):
    with pytest.raises((SourceError, SettingsError), match=FAULTY[text]):
        facts(saved(tmp_path, text))


def test_ids_need_a_base_and_rdf_takes_no_id(tmp_path):
    with pytest.raises(SettingsError, match=r"Row 2 .* --source-base"):
        read(saved(tmp_path, CLEAN))
    with pytest.raises(SettingsError, match="no table"):
        facts(LIBRARY, key="id")


def test_workbooks_past_a_limit_are_refused(tmp_path):
    with xlsxwriter.Workbook(file := tmp_path / "t.xlsx") as book:
        (sheet := book.add_worksheet()).write(0, 0, "id")
        sheet.write(1_000_000, 16_000, "stray")
    with pytest.raises(SourceError, match="1,000,001 rows and 16,001 columns"):
        facts(file)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_BZIP2) as archive, archive.open("xl/x.xml", "w") as part:
        for _ in range(260):
            part.write(bytes(2**20))
    with pytest.raises(SourceError, match="expands"):
        facts(file)
    with pytest.raises(SourceError, match="no workbook"):
        facts(saved(tmp_path, CLEAN, "t.xlsx"))


def test_features_have_their_properties_and_a_point_on_them(tmp_path):
    horseshoe = [[[0, 0], [3, 0], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3], [0, 0]]]
    features = [
        {
            "type": "Feature",
            "id": 5,
            "properties": {"names": ["a", "b"], "in": {"land": "c"}},
            "geometry": None,
        },
        {
            "type": "Feature",
            "id": 8,
            "properties": None,
            "geometry": {"type": "Point", "coordinates": [9.5, 48.25]},
        },
        {
            "type": "Feature",
            "id": 9,
            "properties": {},
            "geometry": {"type": "Polygon", "coordinates": horseshoe},
        },
    ]
    whole = {"type": "FeatureCollection", "features": features}
    for name, text in (
        ("t.json", json.dumps(whole, indent=1)),
        ("t.geojsonl", "\n".join(map(json.dumps, features))),
    ):
        assert facts(saved(tmp_path, text, name)) == {
            ("5", "names", "a"),
            ("5", "names", "b"),
            ("5", "in_land", "c"),
            ("8", "geometry", "POINT(9.5 48.25)"),
            ("9", "geometry", "POINT(0.5 2.0)"),
        }
    features[1]["geometry"]["coordinates"] = [513000, 5400000]
    with pytest.raises(SourceError, match=r"Feature 2 .* WGS 84"):
        facts(saved(tmp_path, json.dumps(whole), "t.geojson"))


def test_the_table_comes_back_with_its_matches_and_follows_verdicts(tmp_path):
    rows, run = people(40, 1), tmp_path / "run"
    ours = [{"id": f"{k:02}"} | row for k, row in enumerate([*rows, {"name": "=1+1", "town": "-5"}, {}])]
    pl.DataFrame(ours).write_csv(tmp_path / "t.csv", separator=";")
    settings = Settings(source_base=BASE)
    found = link(tmp_path / "t.csv", records("b", rows), settings, output=run)

    def table():
        return list(csv.DictReader(io.StringIO((run / "matched.csv").read_text("utf-8-sig")), delimiter=";"))

    first, *_, formula, empty = table()
    assert (first["id"], first["match_iri"], first["match_label"]) == (
        "00",
        "http://b.example/0",
        rows[0]["name"],
    )
    assert (formula["name"], formula["town"], formula["match_iri"]) == ("'=1+1", "-5", "")
    assert [row["match_outcome"] for row in (first, formula, empty)] == ["linked", "no match", "left out"]
    assert found.to_table()["name"][40] == "=1+1"

    again = link(run / "matched.csv", records("b", rows), settings)  # its new columns are no evidence
    assert (again.links, again.to_table().columns) == (found.links, found.to_table().columns)
    import_verdicts(run, saved(tmp_path, f"source,target,verdict\n{BASE}00,http://b.example/0,no", "v.csv"))
    assert (table()[0]["match_iri"], table()[0]["match_outcome"]) == ("", "no match")
    assert publish(run, tmp_path / "site", license="https://licence.example/").links == 39


def test_duplicates_come_back_with_the_first_of_their_group_and_a_target_with_its_sources():
    rows = people(40, 1)
    frame = pl.DataFrame([*rows, *rows[:10]]).with_row_index("id", 100)
    table = dedupe(frame, Settings(source_base=BASE)).to_table()
    assert table["match_iri"].gather([0, 20, 40]).to_list() == [BASE + "100", None, BASE + "100"]
    table = link(records("b", rows), frame[:40], Settings(target_base=BASE)).to_table()
    assert table["match_iri"].to_list() == [f"http://b.example/{k}" for k in range(40)]


@pytest.mark.parametrize("number", ["c{}", "M {}/a", "{}000017"])
def test_a_records_own_numbers_keep_no_duplicates_apart(number):
    rows = people(60, 1)
    own = [
        {"id": number.format(k**3 + 1), "shelf": str(k**3 + 9)} | row for k, row in enumerate(rows + rows[:8])
    ]
    assert len(dedupe(pl.DataFrame(own), Settings(source_base=BASE)).links) == 8


def test_columns_are_named_by_their_headings():
    settings = Settings(source_base=BASE, ignore="Place of birth", must_agree="Date of birth")
    aligned = [fields.name for fields in link(ROOT / "samples/concerts.csv", LIBRARY, settings).aligned]
    assert ("Date_of_birth ~ lib:born" in aligned, "Place" in "".join(aligned)) == (True, False)


def test_a_list_of_features_keeps_the_members_beside_their_properties(tmp_path):
    point = {"type": "Point", "coordinates": [0.00001, 50]}
    feature = {"type": "Feature", "@id": BASE + "5", "names": [{"toponym": "a"}], "geometry": point}
    assert facts(saved(tmp_path, json.dumps([feature]), "t.geojson")) == {
        ("5", "names_toponym", "a"),
        ("5", "geometry", "POINT(0.00001 50.0)"),
    }


def test_a_point_groups_digits_only_in_a_text_file_with_decimal_commas(tmp_path):
    rows = [["id", "size", "weight"], [5, 1.234, 2.125], [6, "1,5", 3]]
    assert facts(workbook(tmp_path / "t.xlsx", Works=rows)) >= {
        ("5", "size", "1.234"),
        ("5", "weight", "2.125"),
    }
    file = saved(tmp_path, "id;size;weight\n5;1,5;2.125\n")
    assert ("5", "weight", "2125") in facts(file)
    assert "It was read as 2125." in "".join(read(file, Reading(base=BASE)).origin.notes)


def test_only_day_numbers_become_dates(tmp_path):
    kept = {"Radiocarbon date": 12000, "Date BCE": 10000, "Hebrew date": 5750, "End date": 9999}
    frame = pl.DataFrame([{"id": 5, "Acquired": 15227} | kept])
    assert {value for *_, value in facts(frame)} == {"1941-09-08", *map(str, kept.values())}
    rows = [["id", "length", "text"], [5, (datetime.time(3, 4), "hh:mm"), "a\r\nb"]]
    assert {value for *_, value in facts(workbook(tmp_path / "t.xlsx", Works=rows))} == {"03:04:00", "a\r\nb"}


def test_the_id_is_found_though_it_starts_at_zero_or_its_header_has_gaps(tmp_path):
    assert ("0", "viaf_id", "55") in facts(saved(tmp_path, "id,viaf id\n0,55\n1,66\n2,77\n"))
    assert ("5", "name", "a") in facts(saved(tmp_path, "id,name,,,\n5,a,,,\n6,b,x,y,z\n"), key="id")


def test_tabs_from_a_database_leave_commas_and_quotes_in_their_cells(tmp_path):
    file = saved(tmp_path, 'id\ttitle, key, year\n5\t"Eroica", E flat, 1805\n', "t.tsv")
    assert facts(file) == {("5", "title_key_year", '"Eroica", E flat, 1805')}


def test_no_value_of_pandas_is_lost_for_its_type():
    key = uuid.UUID(int=5)
    frame = pd.DataFrame(
        {"id": [key, 6], "made": pd.period_range("1900", periods=2, freq="Y"), "x": [["a"], "b"]}
    )
    assert facts(frame.set_index("id", drop=False)) >= {
        (str(key), "made", "1900"),
        (str(key), "x", "a"),
        ("6", "x", "b"),
    }


def test_files_of_features_may_differ_in_all_but_having_ids(tmp_path):
    for name, feature in ("a", {"id": 5, "x": "a"}), ("b", {"id": 6, "x": ["b", "c"]}):
        saved(tmp_path, json.dumps({"type": "Feature", "properties": feature}), f"{name}.geojson")
    assert facts(tmp_path) == {("5", "x", "a"), ("6", "x", "b"), ("6", "x", "c")}
    saved(tmp_path, '{"type": "Feature", "properties": {"x": "d"}}', "c.geojson")
    with pytest.raises(SourceError, match=r"c\.geojson has no column id"):
        facts(tmp_path)


def test_two_years_are_no_fraction_and_a_date_is_no_id(tmp_path):
    assert facts(saved(tmp_path, 'id,shown\n5,"1901,1902"\n')) == {("5", "shown", "1901,1902")}
    rows = [["id", "title"], ["1-40", "a"], ["1-41", "b"], [(datetime.date(2024, 1, 3), "d-mmm"), "c"]]
    with pytest.raises(SourceError, match=r"Row 4 .* made into a date"):
        facts(workbook(tmp_path / "t.xlsx", Works=rows))
