"""Links as N-Triples, and doubtful pairs as a spreadsheet."""

from pathlib import Path

import polars as pl

from linkavenger.namespaces import SAME_AS
from linkavenger.resolution.linkset import Linkset

LABEL_LIMIT = 300


def write_lines(lines: pl.Series, path: Path) -> None:
    """Append text to a file as it is, a line for each row."""
    with path.open("ab") as file:
        lines.to_frame().write_csv(file, include_header=False, quote_style="never")


def write_links(linkset: Linkset, path: Path) -> None:
    """The accepted links, bare and sorted, from source to target."""
    line = pl.format(f"<{{}}> <{SAME_AS}> <{{}}> .", "source", "target")
    write_lines(linkset.to_polars().select(line.sort()).to_series(), path)


def write_review(linkset: Linkset, path: Path) -> None:
    """The doubtful pairs, likeliest entity first and its rivals together."""
    probability = pl.col("probability")
    rows = linkset.to_polars("doubtful").sort(
        -probability.max().over("source"), "source", -probability, "target"
    )
    rows.select(
        _as_text(pl.col("source_label", "target_label").str.head(LABEL_LIMIT)),
        probability,
        pl.lit(None, pl.String).alias("verdict"),
        "source",
        "target",
        _as_text(pl.col("agreed").list.join("; ")),
    ).write_csv(path, include_bom=True)  # without the mark, Excel garbles every accent


def _as_text(cell: pl.Expr) -> pl.Expr:
    """Keep a spreadsheet from taking the cell for a formula."""
    return cell.str.replace_all(r"\s+", " ").str.replace(r"^ ?[=+@-]", "'$0")
