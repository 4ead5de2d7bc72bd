"""Tell which fields hold numbers, dates or places, and read their values.

The kind comes from the lexical forms, not from datatypes: real data leaves those out or gets them
wrong, and stores rewrite them.
"""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum

import numpy as np
import polars as pl

from linkavenger.values.calendar import Order
from linkavenger.values.dates import date_words, may_be_dates, read_dates
from linkavenger.values.places import POINTS, read_points
from linkavenger.values.table import CANONICAL, SPANS, Table

MAJORITY = 0.8  # the share of a field's values that must parse; the rest keep their text
VARIED = 10  # distinct values from which it is enough that most of those parse, however often one recurs
SERIAL = r"\p{L}{2}[0-9]{5}"  # a code, and no date
NUMBER = r"^[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{1,2})?$"


class Kind(StrEnum):
    """What a field's values are."""

    TEXT = "text"
    NUMBER = "number"
    DATE = "date"
    POINT = "point"


def typed(table: Table) -> Table:
    """Give each field its kind, by a sample. Then each distinct text of it is read once."""
    kinds = np.full(len(table.fields), Kind.TEXT, object)
    # Reading has a fixed cost for each field, so one look at all of them first rules out most.
    numeric = CANONICAL.str.contains("[0-9]|^\\W*[IVX]+e?\\b|\\b[IVX]+\\W*$")
    tests = {
        Kind.DATE: numeric & ~CANONICAL.str.contains(SERIAL),
        Kind.NUMBER: CANONICAL.str.strip_chars().str.contains(NUMBER),
        Kind.POINT: CANONICAL.str.strip_chars().str.contains("|".join(f"(?:{p})" for p in POINTS)),
    }
    possible = {kind: table.share(test) > MAJORITY / 4 for kind, test in tests.items()}
    worth = pl.Series(np.any(list(possible.values()), axis=0))
    samples = table.sample.filter(pl.lit(worth).gather("field")).select("field", CANONICAL)
    for (field,), sample in samples.partition_by("field", as_dict=True).items():
        tried = [kind for kind in possible if possible[kind][field]]
        kinds[field] = _kind(_counted(sample), table.fields["words"][field], tried)
    table = replace(
        table, fields=table.fields.with_columns(kind=pl.Series(kinds.tolist(), dtype=pl.Enum(Kind)))
    )
    found = []
    for (field,), rows in sorted(table.rows(kinds != Kind.TEXT).partition_by("field", as_dict=True).items()):
        readings = _read(kinds[field], _counted(rows), table.fields["words"][field])
        found.append(
            rows.select("index", "entity", "field", CANONICAL).join(
                readings, on="canonical", maintain_order="left_right"
            )
        )
        if kinds[field] == Kind.DATE:
            table = _with_note(table, field, readings)
    if not found:
        return table
    rows, first = pl.concat(found, how="diagonal"), pl.col("index").is_first_distinct()
    table = replace(table, alternatives=rows.filter(~first).select(SPANS.names()))
    rows = rows.filter(first).with_columns(canonical=pl.coalesce("form", CANONICAL))
    return table.updated(rows, "canonical", "low", "high")


def _counted(values: pl.DataFrame) -> pl.DataFrame:
    return values.group_by(CANONICAL, maintain_order=True).len("uses")


def _kind(texts: pl.DataFrame, words: str, tried: Sequence[Kind]) -> Kind:
    for kind in tried:
        if kind != Kind.DATE or may_be_dates(texts["canonical"], words):
            read = _read(kind, texts, words).unique("canonical")
            varied = kind != Kind.NUMBER and len(read) >= max(VARIED, MAJORITY * len(texts))
            if varied or read["uses"].sum() >= MAJORITY * float(texts["uses"].sum()):
                return kind
    return Kind.TEXT


def _read(kind: Kind, texts: pl.DataFrame, words: str) -> pl.DataFrame:
    """A row for each reading, with the `form` that it has as words."""
    text = CANONICAL.str.strip_chars()
    if kind == Kind.DATE:
        found = read_dates(texts, words).with_columns(form=date_words())
        if found["canonical"].is_duplicated().any():
            forms = pl.col("form").drop_nulls().str.join(" ").replace("", None)
            found = found.with_columns(forms.over(CANONICAL))
        return found.with_columns(pl.col("low", "high").cast(float))
    if kind == Kind.POINT:
        return texts.with_columns(read_points(text), form=text).drop_nulls()
    number = (
        pl.when(text.str.contains(NUMBER) & (text.str.len_bytes() < 100))
        .then(text)
        .cast(pl.Float64, strict=False)
    )
    word = pl.when(number.abs() < 1e15).then(number.cast(pl.String).str.strip_suffix(".0"))
    return texts.with_columns(low=number, high=number, form=word).drop_nulls("low")


def _with_note(table: Table, field: int, readings: pl.DataFrame) -> Table:
    open_ones = readings.filter(CANONICAL.is_duplicated()).sort(CANONICAL)
    if open_ones.is_empty():
        return table
    orders = open_ones.filter(pl.col("order") != Order.PLAIN)["order"].n_unique()
    doubt = "whether the day or the month comes first" if orders > 1 else "the century"
    example = open_ones["canonical"][0]
    return table.noting(field, f"nothing shows {doubt} in dates such as {example!r}, so both readings count.")
