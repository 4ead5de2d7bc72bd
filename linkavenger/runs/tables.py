"""Verdicts typed into a table, as spreadsheets save it."""

import csv
from io import StringIO
from pathlib import Path

import polars as pl

from linkavenger.errors import SourceError
from linkavenger.relations.proposals import Kind
from linkavenger.resolution.verdicts import ANSWERS, SIDES, Verdict
from linkavenger.sources.archives import reading

WORDS = {"yes": Verdict.ACCEPT, "no": Verdict.REJECT} | {word.value: word for word in ANSWERS}
HEADINGS = *SIDES, "verdict"
SPREADSHEET_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_table(file: Path) -> pl.DataFrame | None:
    """The rows that have a verdict: line, source, target, verdict, and relation, which is null for a link.

    None if the table lacks the `HEADINGS`.
    """
    from charset_normalizer import from_bytes

    with reading(file):
        text = str(
            from_bytes(file.read_bytes(), cp_isolation=SPREADSHEET_ENCODINGS, threshold=1).best() or ""
        )
    for separator in ",;\t|":  # the headings tell which it is
        table = enumerate(
            csv.reader(StringIO(text, newline=""), delimiter=separator, skipinitialspace=True), 1
        )
        try:
            names = ([cell.strip().lower() for cell in row] for _, row in table)
            if headings := next((row for row in names if set(HEADINGS) <= set(row)), None):
                cells = [
                    (line, dict(zip(headings, map(str.strip, row), strict=False))) for line, row in table
                ]
                rows = [_row(file, line, row) for line, row in cells if row.get("verdict")]
                columns = {"line": int, **dict.fromkeys((*HEADINGS, "relation"), str)}
                return pl.DataFrame(rows, columns, orient="row")
        except csv.Error as error:
            raise SourceError(f"{file} is not valid CSV: {error}. Save it as CSV.") from error
    return None


def _row(file: Path, line: int, row: dict[str, str]) -> tuple[int, str, str, Verdict, str | None]:
    if row["verdict"].lower() not in WORDS:
        raise SourceError(
            f"Row {line} of {file} has the verdict {row['verdict']!r}. "
            "Write accept, reject, yes, no or unsure, or leave it empty. Nothing was imported."
        )
    try:
        # An empty cell is refused too: as a link, the row would say something else.
        relation = Kind.named(row["relation"]).value if "relation" in row else None
    except ValueError as error:
        raise SourceError(f"In row {line} of {file}, {error}. Nothing was imported.") from None
    return (
        line,
        row.get("source", "").strip("<>"),
        row.get("target", "").strip("<>"),
        WORDS[row["verdict"].lower()],
        relation,
    )
