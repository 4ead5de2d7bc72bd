"""CSV and its kin, as spreadsheets and databases save them."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO, TextIOWrapper
from itertools import chain, islice

import polars as pl
from charset_normalizer import from_bytes

from linkavenger.errors import SourceError
from linkavenger.sources.lines import LONGEST_LINE
from linkavenger.sources.tables.sheet import TOP, Sheet, under_header

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
SEPARATORS = ",;\t|"
ROWS = 2000  # held as Python objects at once
REGULAR = 200  # columns up to which one regular expression can check a line
RARE = 0.05  # the share of short rows up to which they are faults, and no way of writing
WIDEST = 16_384  # columns, as in Excel
QUOTATION = rb'\t"[^"\t\n\0]+"[^"\t\r\n]'  # a cell that goes on after its closing quote
type Rows = Iterator[list[str]]


def read_delimited(name: str, content: bytes, key: str | None, is_tsv: bool) -> Sheet:
    """The separator is the one that gives most of the first rows the same number of cells."""
    found = from_bytes(content, cp_isolation=ENCODINGS, threshold=1).best()
    if not found:
        raise SourceError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV in UTF-8.")
    encoding = "utf-8-sig" if found.encoding == "utf_8" else found.encoding
    del found
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))

    def rows(separator: str, strict: bool, quoting: int = csv.QUOTE_MINIMAL) -> Rows:
        text = TextIOWrapper(BytesIO(content), encoding, newline="")
        return csv.reader(text, delimiter=separator, skipinitialspace=True, strict=strict, quoting=quoting)  # type: ignore[arg-type]

    def regularity(separator: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in islice(rows(separator, False), TOP) if len(row) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 1))

    try:
        separator = "\t" if is_tsv and regularity("\t")[0] else max(SEPARATORS, key=regularity)
        # Databases write tabs and no quotes. Only a spreadsheet doubles a quote, or ends a cell with one.
        plain = separator == "\t" and (
            not any(mark in content for mark in (b'""', b'\t"', b"\0")) or re.search(QUOTATION, content)
        )
        quoting, width = csv.QUOTE_NONE if plain else csv.QUOTE_MINIMAL, regularity(separator)[1]
        if encoding == "utf-8-sig" and _is_canonical(content, separator, width):
            grid = pl.read_csv(content, has_header=False, separator=separator, infer_schema=False)
            widths = pl.repeat(width, len(grid), eager=True)
        else:
            grid, widths = _grid(name, rows(separator, True, quoting))
    except csv.Error as error:
        raise SourceError(f"{name} is not valid CSV: {error}. Save it as CSV again.") from error
    sheet = under_header(name, grid, key)
    _check_widths(sheet, grid, widths, separator, content.endswith((b"\n", b"\r", b"\0")))
    note = f"{name} is not UTF-8, and was read as Windows-1252. If its letters look wrong, save it as UTF-8."
    return replace(sheet, separator=separator, notes=[note] * (encoding == "cp1252"))


def _is_canonical(content: bytes, separator: str, width: int) -> bool:
    """Whether each line is a whole row as a program writes it. Polars reads those six times as fast."""
    cell = rf'(?:[^"\r{separator}]*|"(?:[^"]|"")*")'
    fits = pl.first().str.contains(rf"^\x{{feff}}?{cell}(?:[{separator}]{cell}){{{width - 1}}}$").all()
    return 1 < width <= REGULAR and bool(
        pl.scan_lines(content).select(fits).collect(engine="streaming").item()
    )


def _grid(name: str, rows: Rows) -> tuple[pl.DataFrame, pl.Series]:
    """All cells as text, and how many each row has."""
    parts, widths = list[pl.DataFrame](), list[int]()
    while True:
        batch: list[list[str]] = []
        try:
            batch.extend(islice(rows, ROWS))
        except csv.Error as error:
            raise SourceError(
                f"Row {len(widths) + len(batch) + 1:,} of {name} has a quote that is not closed, or text "
                f'after a closing one ({error}). Within a quoted cell, write a quote as "".'
            ) from error
        if not batch:
            return pl.concat(parts or [pl.DataFrame()], how="diagonal", rechunk=True), pl.Series(
                widths, dtype=pl.UInt32
            )
        widths += (own := list(map(len, batch)))
        if (width := max(*own, 1)) > WIDEST:
            raise SourceError(f"{name} has more than the limit of {WIDEST:,} columns.")
        batch = batch if min(own) == width else [row + [""] * (width - len(row)) for row in batch]
        flat = pl.Series(list(chain.from_iterable(batch)), dtype=pl.String)
        parts.append(pl.DataFrame({str(k): flat.gather_every(width, k) for k in range(width)}))


def _check_widths(
    sheet: Sheet, grid: pl.DataFrame, widths: pl.Series, separator: str, is_ended: bool
) -> None:
    """A row that is too long has its cells in the wrong columns, and a last one that is too short was cut."""
    if sheet.cells.is_empty():
        return
    above = widths[: sheet.numbers[0] - 1]
    own, expected = widths.gather(sheet.numbers - 1), int(above.to_numpy().max())
    if grid.width > expected:
        beyond = grid.select(
            pl.any_horizontal(pl.col(grid.columns[expected:]).str.contains(r"\S"))
        ).to_series()
        for index in beyond.gather(sheet.numbers - 1).arg_true()[:1]:
            raise SourceError(
                f"{sheet.at(index)} has {own[index]} cells, and the header has {expected}. "
                f"Put quotes around any value with {separator!r} in it."
            )
    # Some programs leave out a row's last empty cells, but then short rows are common.
    if 0 < (short := own < expected).sum() <= RARE * len(own):
        for index in (short & short.shift(-1) & (own + own.shift(-1) == expected + 1)).arg_true()[:1]:
            raise SourceError(
                f"{sheet.at(index)} has {own[index]} of {expected} cells, and the next has the rest. "
                "Put quotes around any value with a line break in it."
            )
    if not is_ended and own[-1] < expected and (own[:-1] >= expected).all():
        raise SourceError(
            f"{sheet.at(-1)}, the last, has {own[-1]} of {expected} cells. The file is cut short."
        )
