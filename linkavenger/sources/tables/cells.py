"""A column's cells as the text that a clean table would have."""

import re
from collections.abc import Mapping
from datetime import date

import polars as pl

from linkavenger.sources.tables.sheet import Sheet

SAMPLE = 2000  # cells that show what a column holds
MOST = 0.8
ERRORS = ["", "#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", r"\N"]
SPACE = "\u00a0\u202f'’ "
# With a decimal point, and with a decimal comma. "1,234" and "1.234" fit both.
STYLES = {
    mark: rf"^[+-]?(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{group}{SPACE}][0-9]{{3}})+)(?:[{mark}][0-9]+)?$"
    for mark, group in (".,", ",.")
}
YEARS = "^(?:1[0-9]|20)[0-9]{2},(?:1[0-9]|20)[0-9]{2}$"  # two of them, and no fraction
POINTED = r"^[+-]?[0-9]+\.[0-9]+$"
DATED = (
    r"(?i)(?<!candi)(?<!man)(?<!vali)date|datum|fecha"
    r"|(born|birth(day)?|died|death|geboren|gestorben|naissance|acquired|accessioned|created|modified)$"
)
UNDATED = r"(?i)(id|no|code|place|count).{0,3}$|carbon|(\b|_)(b\.?c\.?e?|b\.?p|years?)(\b|_)"
DAY = "^(?:2[1-9][0-9]{2}|[3-9][0-9]{3}|[1-6][0-9]{4})$"  # since 1905: a lower number may be a year
UNKNOWN = "9999"  # stands for an open end, and not for a day in 1927
FULL_WIDTH = "^[０-９][０-９．，]*$"
EXCEL_DAY_ZERO = date(1899, 12, 30)


def as_text(column: pl.Series) -> pl.Series:
    """Text, or lists of text, whatever the column's type. What has no text, such as an image, is missing."""
    return column.to_frame("cell").select(_text(pl.col("cell"), column.dtype).alias(column.name)).to_series()


def _text(cell: pl.Expr, kind: pl.DataType) -> pl.Expr:
    if isinstance(kind, pl.List | pl.Array):
        items = cell.cast(pl.List(kind.inner)).list.eval(_text(pl.element(), kind.inner))  # type: ignore[arg-type]
        return (
            items.list.eval(pl.element().explode()) if isinstance(kind.inner, pl.List | pl.Array) else items
        )
    if isinstance(kind, pl.Struct):
        parts = [(_text(cell.struct.field(f.name), f.dtype), f.dtype) for f in kind.fields]  # type: ignore[arg-type]
        words = (part.list.join(" ") if isinstance(of, pl.List | pl.Array) else part for part, of in parts)
        return pl.concat_str(words, separator=" ", ignore_nulls=True)
    if kind in (pl.Binary, pl.Object):
        return pl.repeat(None, cell.len(), dtype=pl.String)
    if kind.is_float():
        return cell.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if kind.is_temporal():
        return cell.dt.to_string().str.replace(r"(\.0+)?([+-]\d\d:\d\d)?$", "").str.strip_suffix(" 00:00:00")
    return cell.cast(pl.String)


def trimmed(column: pl.Series) -> pl.Series:
    """Less the spaces around each value. An empty one, or a formula's error, is missing."""
    if (
        column.dtype == pl.String
        and not column.str.contains(r"^(?:[\s#\\]|$)").any()
        and not column.str.contains(r"\s$").any()
    ):
        return column  # and no copy of it
    text = pl.element().str.strip_chars() if column.dtype == pl.List else pl.first().str.strip_chars()
    text = pl.when(~text.is_in(ERRORS)).then(text)
    return (
        column.list.eval(text)
        if column.dtype == pl.List
        else column.to_frame("cell").select(text).to_series().alias(column.name)
    )


def without_fraction(column: pl.Series) -> pl.Series:
    """Whole numbers as such. A program that keeps them beside gaps may write 1908.0."""
    sample = _sample(column)
    return (
        column.str.strip_suffix(".0")
        if len(sample) and sample.str.contains(r"^-?[0-9]+\.0$").all()
        else column
    )


def plain(sheet: Sheet, columns: Mapping[str, pl.Series]) -> tuple[dict[str, pl.Series], list[str]]:
    """Numbers with a decimal point and no grouping, and dates in place of Excel's day numbers; and notes."""
    columns = {name: _narrow(column) for name, column in columns.items()}
    samples = {name: _sample(column) for name, column in columns.items() if column.dtype == pl.String}
    shown = {name: _marks(sample) for name, sample in samples.items()}
    # A column may leave its style open, but a table is saved in one.
    usual = {marks[0] for marks in shown.values() if len(marks) == 1}
    found, notes = dict(columns), []
    for name, sample in samples.items():
        marks = list(usual) if len(shown[name]) > 1 and len(usual) == 1 else shown[name]
        if marks == [","] or (marks == ["."] and sample.str.contains(f"[,{SPACE}]").any()):
            found[name], remarks = _numbers(sheet, found[name], marks[0], len(shown[name]) > 1)
            notes += remarks
        elif len(marks) > 1 and len(at := found[name].str.contains(",", literal=True).arg_true()):
            notes.append(
                f"{sheet.at(at[0])} has {found[name][at[0]]!r} in the column {name}, and nothing shows "
                "whether that comma is a decimal one. Such values are compared as text."
            )
        found[name] = without_fraction(found[name])
        if (
            re.search(DATED, name)
            and not re.search(UNDATED, name)
            and 3 * len(serials := sample.filter(sample.str.contains(DAY) & (sample != UNKNOWN)))
            > len(sample)
            and (serials.str.len_bytes() == 5).any()  # four digits alone may be years of another calendar
        ):
            days = (
                pl.when(found[name].str.contains(DAY), found[name] != UNKNOWN)
                .then(found[name])
                .cast(pl.Int32)
            )
            dates = pl.select((EXCEL_DAY_ZERO + pl.duration(days=days)).cast(pl.String)).to_series()
            at = dates.is_not_null().arg_true()
            notes.append(
                f"{sheet.at(at[0])} has {found[name][at[0]]} in the column {name}. Such numbers were read as "
                f"Excel's days, so that is {dates[at[0]]}. If they are no dates, rename the column."
            )
            found[name] = dates.fill_null(found[name])
    return found, notes


def _numbers(sheet: Sheet, column: pl.Series, mark: str, is_open: bool) -> tuple[pl.Series, list[str]]:
    """With this decimal mark. A note is due where only other columns show what a point means."""
    fits = column.str.contains(STYLES[mark])
    if not sheet.separator:  # a cell that is typed as a number has a decimal point in every country
        fits &= ~column.str.contains(POINTED)
    digits = column.str.replace_all(f"[^0-9+{mark}-]", "").str.replace(",", ".", literal=True)
    numbers = digits.zip_with(fits, column)
    return numbers, [
        f"{sheet.at(at)} has {column[at]!r} in the column {column.name}, and other columns have decimal "
        f"commas. It was read as {numbers[at]}."
        for at in (column.str.contains(POINTED).arg_true()[:1] if is_open and mark == "," else ())
    ]


def _narrow(column: pl.Series) -> pl.Series:
    """Numbers that were typed in East Asian digits, in the usual ones."""
    if column.dtype != pl.String or not _sample(column).str.contains(FULL_WIDTH).any():
        return column
    return column.str.normalize("NFKC").zip_with(column.str.contains(FULL_WIDTH), column)


def _marks(sample: pl.Series) -> list[str]:
    """The decimal marks under which a column is numbers. There are none if it is not, or has only digits."""
    fits = {mark: sample.str.contains(pattern) for mark, pattern in STYLES.items()}
    if (
        not _most(fits["."] | fits[","])
        or _most(sample.filter(sample.str.contains(",")).str.contains(YEARS))
        or not sample.filter(fits["."] | fits[","]).str.contains("[^0-9+-]").any()
    ):
        return []
    return [mark for mark, other in (".,", ",.") if not (fits[other] & ~fits[mark]).any()]


def _sample(column: pl.Series) -> pl.Series:
    filled = column.drop_nulls()
    return filled.gather_every(len(filled) // SAMPLE + 1)


def _most(passed: pl.Series) -> bool:
    return passed.sum() >= MOST * len(passed) > 0
