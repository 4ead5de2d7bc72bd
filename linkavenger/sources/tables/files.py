"""The files that hold tables. Their readers are imported when one is needed, since most runs need none."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from io import BytesIO
from pathlib import PurePath
from typing import IO, Any, NamedTuple

import polars as pl

from linkavenger.errors import SettingsError, SourceError
from linkavenger.sources.archives import Allowance
from linkavenger.sources.formats import DELIMITED, JSON_LD, WORKBOOKS
from linkavenger.sources.reading import Reading
from linkavenger.sources.tables.keys import has_key
from linkavenger.sources.tables.sheet import Sheet, under_header

CELLS_A_BYTE = 200


class TableFile(NamedTuple):
    """A table that has not been parsed yet."""

    name: PurePath
    read: Callable[[Reading], Sheet]


def table_file(name: PurePath, kind: str, data: IO[bytes], allowance: Allowance) -> TableFile:
    """A file of one of the `TABLES`."""
    waiting = [data.read()]

    def read(how: Reading) -> Sheet:
        content = waiting.pop()  # so that it is freed once it is parsed
        if how.sheet and kind not in WORKBOOKS:
            raise SettingsError(f"{name.name} is no workbook, so it has no sheet {how.sheet}.")
        if kind in DELIMITED:
            from linkavenger.sources.tables.delimited import read_delimited

            return read_delimited(name.name, content, how.key, kind != ".csv")
        return (
            replace(_workbook(name.name, content, how, allowance), is_workbook=True)
            if kind in WORKBOOKS
            else _parquet(name.name, content)
        )

    return TableFile(name, read)


def is_geojson(document: object, kind: str) -> bool:
    """Features with a context are JSON-LD as well, but lose their geometry as that, so the name decides."""
    top = document[0] if isinstance(document, list) and document else document
    if not isinstance(top, dict) or top.get("type") not in ("FeatureCollection", "Feature"):
        return False
    return "@context" not in top or (kind not in JSON_LD and ("features" in top or "geometry" in top))


def features_file(name: PurePath, documents: Sequence[Any]) -> TableFile:
    """A file of GeoJSON."""
    from linkavenger.sources.tables.geojson import read_features

    return TableFile(name, lambda _: read_features(name.name, documents))


def of_frame(name: str, frame: pl.DataFrame) -> Sheet:
    """A table whose columns have their names and types already."""
    while nested := [column for column, kind in frame.schema.items() if kind == pl.Struct]:
        try:
            frame = frame.unnest(nested, separator=" ")
        except pl.exceptions.DuplicateError as error:
            raise SourceError(
                f"In {name}, a part of {' or '.join(nested)} has the name of another column. Rename one."
            ) from error
    numbers = pl.int_range(1, len(frame) + 1, eager=True)
    filled = pl.any_horizontal(False, *(column.is_not_null() for column in frame))
    return Sheet(
        name, frame.filter(filled), numbers.filter(pl.select(filled).to_series()) if frame.width else numbers
    )


def _parquet(name: str, content: bytes) -> Sheet:
    try:
        table = pl.scan_parquet(BytesIO(content))
        # A run of equal values takes next to no room in the file.
        if table.select(pl.len()).collect().item() * len(table.collect_schema()) > max(
            CELLS_A_BYTE * len(content), 10**7
        ):
            raise SourceError(
                f"{name} has more than the limit of {CELLS_A_BYTE} cells for each of its bytes."
            )
        return of_frame(name, table.collect())
    except pl.exceptions.PolarsError as error:
        raise SourceError(
            f"{name} is not valid Parquet, or is cut short: {str(error).splitlines()[0]}"
        ) from error


def _workbook(name: str, content: bytes, how: Reading, allowance: Allowance) -> Sheet:
    """Of several sheets, the one with ids. The others may hold notes."""
    from linkavenger.sources.tables.workbook import grids

    found = grids(name, content, how.sheet, allowance)
    if len(found) <= 1:
        return under_header(name, next(iter(found.values()), pl.DataFrame()), how.key)
    sheets = {
        title: under_header(f"the sheet {title} of {name}", grid, how.key) for title, grid in found.items()
    }
    keyed = [title for title, sheet in sheets.items() if has_key(sheet, how)]
    if len(keyed) != 1:
        raise SettingsError(f"{name} has the sheets {', '.join(found)}. Name one with --{how.side}-sheet.")
    others = ", ".join(title for title in found if title != keyed[0])
    return replace(sheets[keyed[0]], notes=[f"Of {name}, the sheet {keyed[0]} was read, and not {others}."])
