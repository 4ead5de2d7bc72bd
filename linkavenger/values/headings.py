"""What catalogues add to a name: life dates, as in "Lee, Dick, 1956-", and its form in another language."""

import numpy as np
import polars as pl

from linkavenger.values.predicates import gives_name
from linkavenger.values.table import CANONICAL, TEXT, Table

BORN, DIED = "birth-year", "death-year"  # the last steps of the fields that are made here
YEAR = r"((?:ca\.? ?|c\. ?|approximately )?[0-9]{3,4}\??)"
# The groups: a birth with any death; a birth alone; a death alone. Years of activity are neither.
DATES = (
    rf"(?i)(?:, *\(?| +\()(?:{YEAR} ?[-–] ?(?:{YEAR}|\.{{3,4}})?|(?:b\.|born|\*) ?{YEAR}|(?:d\.|died"
    rf"|[-–†]) ?{YEAR}"
    r"|(?:active|fl\.) ?[^,]*[0-9][^,]*)( ?B\.? ?C\.?(?:E\.?)?)?\)?[.,]? *$"
)
USUAL = 0.1  # the share of a field's names with dates, from which they are not a title's "War, 1914-1918"
PART = r"(?:[^/=]*\p{L}){4}[^/=]*"  # of parallel names; a shorter one is an abbreviation, as in "AC/DC"


def with_life_dates(table: Table) -> Table:
    """Move the years to fields of their own."""
    dated = TEXT.str.contains(DATES) & TEXT.str.contains("^[^,(]+, *[^0-9 (]|[(]|B\\.? ?C")
    naming = [
        gives_name(path, words.split("/")[-1]) for path, words in table.fields.select("path", "words").rows()
    ]
    names = table.rows((table.share(dated) >= USUAL) & np.array(naming, bool)).filter(dated)
    table = table.updated(names.with_columns(canonical=TEXT.str.replace(DATES, "")), "canonical")
    group = TEXT.str.extract_groups(DATES).struct
    for k, step in enumerate((BORN, DIED)):
        year = pl.coalesce(group[k], group[k + 2]) + group[4].fill_null("")
        table = table.extended(names.with_columns(text=year).drop_nulls("text"), step)
    return table


def with_parallel_names(table: Table, other: Table) -> Table:
    """Each part of "Bozen / Bolzano" is a name too, if the other side has it as one.

    Otherwise it may be the author in "Poems / John Keats", which must not make two titles equal.
    """
    joined = table.rows(table.naming).filter(CANONICAL.str.contains_any(["/", "="]))
    joined = joined.filter(CANONICAL.str.contains(f"^{PART} [/=] |[/=] {PART}$|^[^ ]+$"))
    if joined.is_empty():
        return table
    parts = (
        joined.with_columns(text=CANONICAL.str.extract_all(PART))
        .explode("text")
        .with_columns(TEXT.str.strip_chars())
    )
    theirs = other.rows(other.naming).select(plain(CANONICAL)).to_series()
    return table.extended(parts.filter(plain(TEXT).is_in(theirs.implode())))


def plain(text: pl.Expr) -> pl.Expr:
    """Only the letters and digits, small and without accents."""
    return text.str.normalize("NFKD").str.to_lowercase().str.replace_all(r"[^\p{L}\p{N}]", "")
