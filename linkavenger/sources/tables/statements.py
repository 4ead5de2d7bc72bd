"""From tables to statements."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl

from linkavenger.errors import SourceError
from linkavenger.namespaces import column_iri
from linkavenger.sources.reading import Reading
from linkavenger.sources.tables import cells, keys
from linkavenger.sources.tables.sheet import Sheet, same_name
from linkavenger.sources.triples import ADDED, SCHEMA, Origin, Rows, Triples

ROWS = 20_000  # turned into statements at once
SERIAL = "^[0-9]{1,7}$"  # ids that two tables share only by chance
INDEX = r"(column|unnamed:|level) \d+|index|\W*(row|line)?( ?(no|nr|number))?\W*|index level \d+"


def read_tables(sheets: Sequence[Sheet], how: Reading, origin: Origin) -> Triples:
    """Several tables are one source if they are parts of one, with the same columns."""
    _check_alike(sheets, origin.name)
    key = keys.key_of(sheets[0], how)
    ids = [keys.ids_in(sheet, key) for sheet in sheets]
    iris = [keys.iris_of(sheet, key, own, how) for sheet, own in zip(sheets, ids, strict=True)]
    _check_distinct(sheets, key, pl.concat(ids), pl.concat(iris))
    compared = not pl.concat(ids).str.contains(f"{SERIAL}|{keys.IRI}").all()
    parts, notes = (
        [pl.DataFrame(schema=SCHEMA)],
        [*origin.notes, *_on_key(sheets[0], key, ids[0], iris[0], how)],
    )
    for sheet, own, subjects in zip(sheets, ids, iris, strict=True):
        columns, remarks = cells.plain(sheet, _fields(sheet, key, how.split))
        columns |= {key: own} if compared else {}
        parts += [
            _statements(subjects, columns, start) for start in range(0, len(subjects) * bool(columns), ROWS)
        ]
        notes += [*sheet.notes, *remarks]
    frame = pl.concat(parts)
    if frame.is_empty():
        raise SourceError(f"{origin.name} has nothing to compare: no column but {key} has a value.")
    rows = Rows(_stacked(sheets).drop(ADDED, strict=False), pl.concat(iris), sheets[0].separator)
    return Triples(frame, replace(origin, notes=tuple(notes), statements=len(frame)), rows=rows)


def _stacked(sheets: Sequence[Sheet]) -> pl.DataFrame:
    """A column that has lists in one part has them in all."""
    lists = {column.name for sheet in sheets for column in sheet.cells if column.dtype == pl.List}
    parts = (
        sheet.cells.with_columns(
            pl.concat_list(c.name) for c in sheet.cells if c.name in lists and c.dtype != pl.List
        )
        for sheet in sheets
    )
    return pl.concat(parts, how="diagonal_relaxed")


def _fields(sheet: Sheet, key: str, split: str | None) -> dict[str, pl.Series]:
    """Not the row numbers, nor the matches that an earlier run has added."""
    found = {}
    for column in sheet.cells:
        text = cells.as_text(column)
        counts = text.dtype == pl.String and "".join(text[:3].fill_null("?")) in "0123"
        if column.name in (key, *ADDED) or (counts and re.fullmatch(INDEX, same_name(column.name))):
            continue
        if split and text.dtype == pl.String and text.str.contains(split, literal=True).any():
            text = text.str.split(split)
        found[column.name] = cells.trimmed(text)
    return found


def _statements(subjects: pl.Series, columns: Mapping[str, pl.Series], start: int) -> pl.DataFrame:
    """Those of some rows, each row's together. A cell that is a web address is a reference."""
    parts = []
    for k, column in enumerate(columns.values()):
        own = column.slice(start, ROWS).to_frame("object").with_row_index("row", start)
        own = own.explode("object").unique(maintain_order=True) if column.dtype == pl.List else own
        parts.append(own.drop_nulls().with_columns(column=pl.lit(k, pl.UInt32)))
    found = pl.concat(parts, rechunk=True)
    found = found[np.argsort(found["row"].to_numpy(), kind="stable")]
    nothing = _nothing(len(found).bit_length())
    return found.select(
        subject=subjects.gather(found["row"]),
        predicate=pl.Series(map(column_iri, columns)).gather(found["column"]),
        object="object",
        literal=~pl.col("object").str.contains(r'^https?://[^\x00-\x20<>"{}|\\^`]+$'),
        language=nothing[: len(found)],
        datatype=nothing[: len(found)],
    )


@cache
def _nothing(bits: int) -> pl.Series:
    """Missing text, which all batches share. It takes as much room as any other."""
    return pl.Series(dtype=pl.String).clear(2**bits)


def _check_alike(sheets: Sequence[Sheet], name: str) -> None:
    for sheet in sheets:
        if sheet.cells.is_empty():
            raise SourceError(f"{sheet.name} has no rows below its header.")
        if sheet.unit == "row" and set(sheet.cells.columns) != set(sheets[0].cells.columns):
            raise SourceError(
                f"{name} holds tables with different columns, such as {sheets[0].name} and {sheet.name}. "
                "Give the one that you mean."
            )


def _check_distinct(sheets: Sequence[Sheet], key: str, ids: pl.Series, iris: pl.Series) -> None:
    hashes = np.sort(iris.hash().to_numpy())  # in a fraction of the memory that a set of the IRIs takes
    if (hashes[1:] != hashes[:-1]).all() or iris.n_unique() == len(iris):
        return
    second = (~iris.is_first_distinct()).arg_true()[0]
    starts = np.cumsum([0, *(len(sheet.cells) for sheet in sheets)])
    places = [
        (int(starts.searchsorted(row, "right")) - 1, row)
        for row in (iris.index_of(iris[second]) or 0, second)
    ]
    before, again = (sheets[k].at(row - int(starts[k])) for k, row in places)
    raise SourceError(
        f"{again} repeats the id {ids[second][:100]!r}, which {before[0].lower() + before[1:]} has in "
        f"the column {key}. Merge the two rows, or give each an id of its own."
    )


def _on_key(sheet: Sheet, key: str, ids: pl.Series, iris: pl.Series, how: Reading) -> list[str]:
    unusual = iris[0] != ids[0] and (how.base or "")[-1:].isalnum()  # a slash is easily forgotten
    notes = [f"The ids of {sheet.name} are in the column {key}, so its first row is {iris[0]}"]
    counted = len(ids) > 2 and ids[0] in "01" and ids[-1] == str(len(ids) - 1 + int(ids[0]))
    warning = (
        f"The ids of {sheet.name} count its rows. Publish only if a row keeps its id when others come and go."
    )
    return notes * (not how.key or unusual) + [warning] * counted
