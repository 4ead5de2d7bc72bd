"""The column that names each row, and the IRIs that it gives. A row's number is never its name."""

import re
from urllib.parse import quote

import polars as pl

from linkavenger.errors import SettingsError, SourceError
from linkavenger.namespaces import is_iri
from linkavenger.sources.reading import Reading
from linkavenger.sources.tables.cells import as_text, trimmed, without_fraction
from linkavenger.sources.tables.sheet import TOP, Sheet, same_name

IRI = r"^(?i:https?://|urn:)"
ADDRESS, BARE = r"@?(iri|uri)|@id", r"id|identifier"
ENDING = r"(?i:.*[ _.-](id|identifier|key|no\.?|nr\.?|number|iri|uri)|.*((?<!pa)(?<!val)id|nummer)|key|url)"
FOREIGN = (
    r"(?i)wikidata|viaf|ulan|gnd|isni|orcid|geonames|image|parent"  # ids of something other than the row
)
ROUNDED = r"^[0-9][.,][0-9]+[Ee]\+[0-9]+$"
DATE = r"^(?:19|20)[0-9]{2}-(?:0[1-9]|1[0-2])-[0-3][0-9]$"
TOTAL = r"(?i)(grand )?(totals?|sum|summe|gesamt|totaal|totale|count)\b.*"
LISTED = 30


def has_key(sheet: Sheet, how: Reading) -> bool:
    """Whether it has the column that was named, or else any that may hold ids."""
    return bool(len(sheet.cells) and (_named(sheet, how.key) if how.key else _likely(sheet, how)))


def key_of(sheet: Sheet, how: Reading) -> str:
    """The column that was named, or the one that evidently holds the ids."""
    found = _named(sheet, how.key) if how.key else _likely(sheet, how)
    if len(found) == 1:
        return found[0]
    columns = sheet.cells.columns
    listed = ", ".join(repr(name[:60]) for name in columns[:LISTED]) + " and more" * (len(columns) > LISTED)
    fault = f"has no column {how.key!r}" if how.key else "has no one column that evidently holds its ids"
    raise SettingsError(
        f"{sheet.name} {fault}. Its columns are {listed}. Name the one that identifies each row for good, "
        f"with --{how.side}-id COLUMN." + " That also finds the header, if this is not it." * (not how.key)
    )


def ids_in(sheet: Sheet, key: str) -> pl.Series:
    """A column's text, which must be there in every row."""
    if key not in sheet.cells:
        raise SourceError(f"{sheet.name} has no column {key}, in which the other files have their ids.")
    ids = _ids(sheet, key)
    if re.match(IRI, key):
        raise SourceError(
            f"{sheet.name} has no header: its first row has {key[:100]}. Add a row of column names."
        )
    for index in ids.is_null().arg_true()[:1]:
        raise SourceError(
            f"{sheet.at(index)} has no id in the column {key}. Give it one, or delete it if it is no record."
        )
    for index in ids.str.contains(ROUNDED).arg_true()[:1]:
        raise SourceError(
            f"{sheet.at(index)} has the id {ids[index]}, which a spreadsheet has rounded. "
            f"Export the table again, with the column {key} as text."
        )
    if sheet.is_workbook and 0 < (dated := ids.str.contains(DATE)).sum() < len(ids) / 2:
        index = dated.arg_true()[0]
        raise SourceError(
            f"{sheet.at(index)} has the id {ids[index]}, which a spreadsheet has made into a date. "
            f"Format the column {key} as text, and type that id again."
        )
    first, *others = [
        text for cell in sheet.cells.row(-1) if cell is not None and (text := str(cell).strip())
    ]
    if len(ids) > 1 and re.fullmatch(TOTAL, first) and len(first.split()) <= 2 and first == ids[-1]:
        raise SourceError(f"{sheet.at(-1)} has {first!r}, so it is a row of totals and no record. Delete it.")
    if not others and re.search(r"\s|^\W+$", first) and not ids[:TOP].head(-1).str.contains(" ").any():
        raise SourceError(
            f"{sheet.at(-1)} has only {first[:100]!r}, so it is a footnote and no record. Delete it."
        )
    return ids


def iris_of(sheet: Sheet, key: str, ids: pl.Series, how: Reading) -> pl.Series:
    """An id that is an IRI stays as it is. Any other is escaped, and follows the base."""
    whole, base = ids.str.contains(IRI), how.base or how.row_base or ""
    for index in [] if base else (~whole).arg_true()[:1]:
        raise SettingsError(
            f"{sheet.at(index)} has the id {ids[index][:100]!r} in the column {key}, and a link needs an "
            f"IRI. Say what comes before each id, as in --{how.side}-base https://example.org/id/"
        )
    for index in (whole & ~ids.str.contains(r"^https?://[A-Za-z0-9.-]+/[\w./~:(),+=?&-]*$")).arg_true():
        if not is_iri(ids[index]):
            raise SourceError(f"{sheet.at(index)} has the id {ids[index][:200]!r}, which is no valid IRI.")
    odd = (~whole & ids.str.contains(r"[^A-Za-z0-9._~-]")).arg_true()
    escaped = pl.Series([quote(text, safe="") for text in ids.gather(odd)], dtype=pl.String)
    parts = (ids.clone().scatter(odd, escaped) if len(odd) else ids).to_frame("id").with_columns(whole=whole)
    iri = pl.concat_str(pl.when("whole").then(pl.lit("")).otherwise(pl.lit(base)), "id").alias("iri")
    return parts.lazy().select(iri).collect(engine="streaming").to_series().rechunk()


def _ids(sheet: Sheet, key: str) -> pl.Series:
    text = as_text(sheet.cells[key])
    if text.dtype == pl.List:
        for index in (text.list.len() > 1).arg_true()[:1]:
            raise SourceError(f"{sheet.at(index)} has several ids in the column {key}.")
        text = text.list.first()
    return without_fraction(trimmed(text))


def _named(sheet: Sheet, key: str) -> list[str]:
    return (
        [key]
        if key in sheet.cells
        else [name for name in sheet.cells.columns if same_name(name) == same_name(key)]
    )


def _likely(sheet: Sheet, how: Reading) -> list[str]:
    """A column that is plainly called the id is taken even if it is faulty, so that its fault is reported."""
    names = [name for name, kind in sheet.cells.schema.items() if not kind.is_nested()]
    for pattern in (BARE, ADDRESS) if how.base else (ADDRESS, BARE):
        if found := [name for name in names if re.fullmatch(pattern, name.casefold())]:
            return found
    # A first 0, 1, 2 is the index of a frame.
    names = [name for name in names if as_text(sheet.cells[name][:3]).to_list() != ["0", "1", "2"]]
    found = [name for name in names if re.fullmatch(ENDING, name) and not re.match("(?i)(row|line)", name)]
    found += [name for name in names[:1] if name not in found and _ids(sheet, name).str.contains(IRI).any()]
    # A few faulty rows rule no column out, or another would be taken for it in silence.
    whole = [name for name in found if (ids := _ids(sheet, name)).drop_nulls().n_unique() > 0.9 * len(ids)]
    if len(whole) == 1 and whole != names[:1] and re.search(FOREIGN + "|^url$" * bool(how.base), whole[0]):
        return []
    return whole or found[:1] * (found[:1] == names[:1])
