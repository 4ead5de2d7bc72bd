"""Tell which fields hold numbers or dates, and read their values.

The kind comes from the lexical forms, not from datatypes: real data leaves those out or gets them
wrong, and stores rewrite them.
"""

from enum import StrEnum

import polars as pl

MAJORITY = 0.8  # the share of a field's values that must parse; the rest count as missing
NUMBER = r"^[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,2})?$"
DATE = r"^(?<year>-?\d{4})(?:-(?<month>\d\d)(?:-(?<day>\d\d)(?:[T ]\d\d:.*)?)?)?(?:Z|[+-]\d\d:\d\d)?$"
MONTH, DAY = 31, 1
YEAR = 12 * MONTH  # dates become days on a calendar of equal months, which suits any year


class Kind(StrEnum):
    """What a field's values are."""

    TEXT = "text"
    NUMBER = "number"
    DATE = "date"


def typed(values: pl.DataFrame) -> pl.DataFrame:
    """Add kind, low and high (the interval that a number or date covers), and canonical text."""
    text, number = pl.col("text"), pl.col("number")
    year, month, day = pl.col("year"), pl.col("month"), pl.col("day")
    short = pl.when(text.str.len_bytes() <= 40).then(text.str.strip_chars())
    numeric = pl.when(short.str.contains(r"^[+-]?[\d.]")).then(short)
    parsed = (
        values.lazy()
        .with_columns(numeric=numeric)
        .with_columns(
            pl.col("numeric").str.extract_groups(DATE).struct.unnest().cast(pl.Int32, strict=False),
            number=pl.when(pl.col("numeric").str.contains(NUMBER))
            .then("numeric")
            .cast(pl.Float64, strict=False),
        )
    )
    # A field in which nearly every date is 1 January holds years, padded to fit xsd:date.
    padded = ((month == 1) & (day == 1)).mean().over("field") >= MAJORITY
    dated = year.is_not_null() & (month.is_not_null() | (year <= 2100))
    kind = (
        pl.when(dated.mean().over("field") >= MAJORITY)
        .then(pl.lit(Kind.DATE.value))
        .when(number.is_not_null().mean().over("field") >= MAJORITY)
        .then(pl.lit(Kind.NUMBER.value))
        .otherwise(pl.lit(Kind.TEXT.value))
    )
    is_date, is_number = pl.col("kind") == Kind.DATE, pl.col("kind") == Kind.NUMBER
    start = year * YEAR + (month.fill_null(1) - 1) * MONTH + day.fill_null(1) - 1
    length = pl.when(day.is_not_null()).then(DAY).when(month.is_not_null()).then(MONTH).otherwise(YEAR)
    full_date = pl.when(day.is_not_null()).then(year * 10_000 + month * 100 + day)
    return (
        parsed.with_columns(
            pl.when(~(padded & (month == 1) & (day == 1))).then(pl.col("month", "day")),
            kind=kind.cast(pl.Enum(Kind)),
        )
        .select(
            *values.columns,
            "kind",
            low=pl.when(is_date).then(start).when(is_number).then(number),
            high=pl.when(is_date).then(start + length - 1).when(is_number).then(number),
            canonical=pl.when(is_date & year.is_not_null())
            .then(pl.concat_str(year, full_date, separator=" ", ignore_nulls=True))
            .when(is_number & (number.abs() < 1e15))
            .then(number.cast(pl.String).str.strip_suffix(".0"))
            .otherwise(text),
        )
        .collect()
    )
