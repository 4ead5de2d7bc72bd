"""A table as it was saved, and where its header is."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from linkavenger.errors import SourceError

TOP = 100  # rows that show where the header is, and how cells are separated
FULL = 0.75  # the share of the fullest row's cells that a header has at least, unlike a title


@dataclass(frozen=True)
class Sheet:
    """The rows of a table that are not empty."""

    name: str
    """What messages call it."""
    cells: pl.DataFrame
    """Under their headings, made distinct. They may have any type."""
    numbers: pl.Series
    """Each row's, as a spreadsheet counts them."""
    separator: str = ""
    """Only a text file has one."""
    notes: Sequence[str] = field(default_factory=tuple)
    unit: str = "row"
    is_workbook: bool = False

    def at(self, index: int) -> str:
        """The start of a message about a row."""
        return f"{self.unit.capitalize()} {self.numbers[index]:,} of {self.name}"


def under_header(name: str, grid: pl.DataFrame, key: str | None) -> Sheet:
    """Of a grid of text, the rows below the header. That is the row with the `key`, or the first full one."""
    filled = grid.select(pl.all().str.contains(r"\S").fill_null(False))
    grid = grid.select(column.name for column in filled if column.any())
    if not grid.width:
        raise SourceError(f"{name} is empty.")
    numbers = filled.select(pl.any_horizontal(pl.all())).to_series().arg_true()
    grid = grid if len(numbers) == len(grid) else grid[numbers]
    top = [[" ".join((cell or "").split()) for cell in row] for row in grid.head(TOP).rows()]
    # A first column of row numbers often has no heading.
    counts = [sum(map(bool, row[1:])) + 1 for row in top]
    named = [k for k, row in enumerate(top) if key and same_name(key) in map(same_name, row)]
    full = [k for k, count in enumerate(counts) if count >= FULL * max(counts)]
    at = [*(k for k in named if 2 * counts[k] > max(counts)), *named, *full][0]
    header, cells, numbers = grid.row(at, named=True), grid[at + 1 :], numbers[at + 1 :] + 1
    # Exports that were joined, or laid out in pages, repeat their header.
    again = [pl.col(column) == heading for column, heading in header.items() if heading]
    if cells.select(again[0].any()).item():
        kept = ~cells.select(pl.all_horizontal(again).fill_null(False)).to_series()
        cells, numbers = cells.filter(kept), numbers.filter(kept)
    return Sheet(name, headed(cells, top[at]), numbers)


def headed(cells: pl.DataFrame, headings: Sequence[str]) -> pl.DataFrame:
    """The cells under these headings. One that is missing or repeated gets its column's number."""
    names: dict[str, None] = {}
    for number, heading in enumerate(headings, 1):
        while not heading or heading in names:
            heading = f"{heading or 'column'} {number}"
        names[heading] = None
    return cells.rename(dict(zip(cells.columns, names, strict=True)))


def same_name(heading: str) -> str:
    """A heading, whatever its case and spacing."""
    return " ".join(heading.replace("_", " ").casefold().split())
