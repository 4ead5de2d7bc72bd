"""`matched.csv`: the user's own table with its matches, for a spreadsheet."""

from pathlib import Path

import polars as pl

from linkavenger.sources.tables.cells import as_text
from linkavenger.sources.tables.sheet import headed

NUMBER = r"^[+-][0-9]+([.,][0-9]+)?$"


def write_matched(path: Path, table: pl.DataFrame, separator: str) -> None:
    """With the separator that the table came with, which is the one that its owner's spreadsheet expects."""
    columns = [as_text(column).alias(str(k)) for k, column in enumerate(table)]
    cells = pl.DataFrame([c.list.join(" | ") if c.dtype == pl.List else c for c in columns])
    if separator == ";":  # where a semicolon separates, a comma is the decimal mark
        cells = cells.with_columns(pl.nth(-2).str.replace(".", ",", literal=True))
    headings = pl.DataFrame({"name": table.columns}).select(_no_formula(pl.col("name")))["name"].to_list()
    cells = headed(cells.select(_no_formula(pl.col(name)) for name in cells.columns), headings)
    cells.write_csv(path, include_bom=True, separator=";" if separator == ";" else ",")


def _no_formula(cell: pl.Expr) -> pl.Expr:
    return (
        pl.when(cell.str.contains(NUMBER))
        .then(cell)
        .when(cell != "")
        .then(cell.str.replace(r"^\s*[=+@-]", "'$0"))
    )
