"""The sheets of Excel and OpenDocument workbooks, with each cell as text."""

import re
import zipfile
from collections.abc import Iterator
from io import BytesIO
from pathlib import PurePosixPath

import fastexcel
import polars as pl
from lxml import etree

from linkavenger.errors import SettingsError, SourceError
from linkavenger.sources.archives import Allowance

CELLS = 10**8  # from A1 to a sheet's last value: the reader holds them all, filled or not
CHUNK = 2**22
UNSHOWN = r"^(\d{4}-\d\d-\d\d) 00:00:00$|^1899-12-31 (\d\d:\d\d:[\d.]+)$"
FAR_COLUMN, LAST_ROW = rb'<c r="([A-Z]{2,3})\d+"[^>/]*>', rb'(?s).*<c r="[A-Z]+(\d+)"[^>/]*>'


def grids(name: str, content: bytes, wanted: str | None, allowance: Allowance) -> dict[str, pl.DataFrame]:
    """The `wanted` sheet, or every visible one that has values. Row k of a grid is row k + 1 of its sheet."""
    archive = zipfile.ZipFile(BytesIO(content)) if zipfile.is_zipfile(BytesIO(content)) else None
    if archive:
        allowance.spend(sum(entry.file_size for entry in archive.infolist()))
        for entry in archive.namelist():
            _check_extent(name, archive, entry)
    try:
        book = fastexcel.read_excel(content)
        titles = [title for title in book.sheet_names if not wanted or title.casefold() == wanted.casefold()]
        sheets = [book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string") for title in titles]
        found = {
            sheet.name: sheet.to_polars().rename(
                {c.name: str(c.absolute_index) for c in sheet.selected_columns}
            )
            for sheet in sheets
            if wanted or (sheet.visible == "visible" and sheet.width)
        }
        found = {title: grid for title, grid in found.items() if any(map(_has_text, grid))}
        if wanted and not titles:
            raise SettingsError(
                f"{name} has no sheet {wanted}. Its sheets are {', '.join(book.sheet_names)}."
            )
        return {title: _as_shown(grid, archive, title) for title, grid in found.items()}
    except (fastexcel.FastExcelError, etree.XMLSyntaxError) as error:
        cause = str(error).splitlines()[0]
        raise SourceError(f"{name} is no workbook, or is damaged or has a password: {cause}") from error


def _has_text(column: pl.Series) -> bool:
    return column.str.contains(r"\S").any()


def _check_extent(name: str, archive: zipfile.ZipFile, entry: str) -> None:
    """Reading each part to its end also shows that it is no larger than the archive says."""
    width, height = 26, 1
    for chunk in _chunks(archive, entry):
        width = max([width, *(_column(letters) + 1 for letters in set(re.findall(FAR_COLUMN, chunk)))])
        height = max(height, int(last[1])) if (last := re.match(LAST_ROW, chunk)) else height
    if width * height > CELLS:
        raise SourceError(
            f"A sheet of {name} spans {height:,} rows and {width:,} columns, past the limit of "
            f"{CELLS:,} cells. Delete any stray value far from the table, or save it as CSV."
        )


def _as_shown(grid: pl.DataFrame, archive: zipfile.ZipFile | None, title: str) -> pl.DataFrame:
    """A date has no time of day, a time has no date, and a number has the leading zeros of its format."""
    grid = grid.with_columns(pl.all().str.replace_all(UNSHOWN, "${1}${2}"))
    if not archive or "xl/styles.xml" not in archive.namelist():
        return grid
    styles = etree.fromstring(archive.read("xl/styles.xml"))
    formats = {f.get("numFmtId"): f.get("formatCode", "") for f in styles.iterfind("{*}numFmts/{*}numFmt")}
    codes = (formats.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    padded = {b"%d" % k: len(code) for k, code in enumerate(codes) if re.fullmatch("00+", code)}
    if not padded:
        return grid
    pattern = rb'<c r="([A-Z]+)(\d+)" s="(%b)"(?: t="n")?>' % b"|".join(padded)
    found = [cell for chunk in _chunks(archive, _part(archive, title)) for cell in re.findall(pattern, chunk)]
    cells = pl.DataFrame(
        [(str(_column(c)), int(r) - 1, padded[s]) for c, r, s in found],
        ["column", "row", "size"],
        orient="row",
    )
    for (column,), own in cells.partition_by("column", as_dict=True).items():
        if column in grid:
            own = own.filter(pl.col("row") < len(grid))
            zeros = grid[column].gather(own["row"]).str.zfill(own["size"])
            grid = grid.with_columns(grid[column].clone().scatter(own["row"], zeros))
    return grid


def _part(archive: zipfile.ZipFile, title: str) -> str:
    book, parts = (
        etree.fromstring(archive.read(f"xl/{n}")) for n in ("workbook.xml", "_rels/workbook.xml.rels")
    )
    sheet = next(sheet for sheet in book.iterfind(".//{*}sheet") if sheet.get("name") == title)
    key = next(value for attribute, value in sheet.items() if attribute.endswith("}id"))
    return str(PurePosixPath("/xl", next(p.get("Target", "") for p in parts if p.get("Id") == key)))[1:]


def _chunks(archive: zipfile.ZipFile, entry: str) -> Iterator[bytes]:
    """Pieces that overlap, so that each tag is whole in one of them."""
    with archive.open(entry) as part:
        chunk = b""
        while more := part.read(CHUNK):
            yield (chunk := chunk[-200:] + more)


def _column(letters: bytes) -> int:
    """From 0 for A."""
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters))) - 1
