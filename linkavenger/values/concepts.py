"""The names of concepts and classes, less what one vocabulary writes and another leaves out."""

import polars as pl

from linkavenger.values.headings import plain
from linkavenger.values.predicates import SHORTENED
from linkavenger.values.table import CANONICAL, TEXT, Table

QUALIFIER = r" +[(\[][^()]*[)\]]$"
FUNCTION_WORDS = r"(?i)(?: (?:of|the|de|du|des|la|le|del|della|di|der|van|von))+ "


def in_any_order(table: Table, other: Table) -> Table:
    """The concept "phalanx of the foot" is "foot phalanx".

    Where the same words have another head, as "philosophy of history" has, the head becomes a word too.
    """
    names, theirs = map(_headed, (table, other))
    both = pl.concat([names, theirs]).filter(pl.col("head").n_unique().over("words") > 1)
    marked = pl.when(pl.col("words").is_in(both["words"].implode())).then(
        CANONICAL + " " + pl.col("head") + pl.col("head")
    )
    return table.updated(names.with_columns(canonical=pl.coalesce(marked, CANONICAL)), "canonical")


def _headed(table: Table) -> pl.DataFrame:
    """The names without function words, each with its `words` in order and the `head` among them."""
    spaced = CANONICAL.str.replace_all("_", " ")
    shorter, main = (
        spaced.str.replace_all(FUNCTION_WORDS, " "),
        spaced.str.replace(f"(?:{FUNCTION_WORDS}|[,(\\[]).*", ""),
    )
    return table.rows(table.naming).with_columns(
        shorter,
        words=shorter.str.to_lowercase().str.extract_all(r"\w+").list.sort().list.join(" "),
        head=main.str.to_lowercase().str.extract(r"(\p{L}{3,})\P{L}*$").fill_null(""),
    )


def with_short_names(table: Table, other: Table) -> Table:
    """ "Tumba (dance)" is also called "Tumba", if only the other side has that name."""
    names = table.rows(table.naming)
    found = names.filter(CANONICAL.str.contains(QUALIFIER)).with_columns(
        text=CANONICAL.str.replace(QUALIFIER, "")
    )
    ours, theirs = (
        side.rows(side.naming).select(plain(CANONICAL)).to_series().implode() for side in (table, other)
    )
    return table.extended(found.filter(plain(TEXT).is_in(theirs), ~plain(TEXT).is_in(ours)), SHORTENED)
