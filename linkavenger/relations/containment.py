"""Find the names that are another name with words added."""

from enum import StrEnum

import polars as pl

from linkavenger.relations.names import LONGEST

HOMONYMS = 10  # entities with one name, above which it is no use; this keeps the pairs linear in number
WORDS = pl.col("words")


class Added(StrEnum):
    """Where the longer name has its further words."""

    BEFORE = "before"
    INSIDE = "inside"
    AFTER = "after"


def shortenings(names: pl.DataFrame, connectives: pl.Series) -> pl.DataFrame:
    """Each name less one stretch of words.

    The columns are long (its entity), long_is_synonym, words (the rest), and of the stretch: place,
    added (its length) and connected (whether it has one of the `connectives`).
    """
    names = names.with_columns(joins=WORDS.list.eval(pl.element().is_in(connectives.implode())))
    length, parts = WORDS.list.len(), []
    for size in range(2, LONGEST + 1):
        rows = names.filter(length == size)
        for start, end in ((a, b) for a in range(size) for b in range(a + 1, size + 1) if b - a < size):
            place = Added.BEFORE if start == 0 else Added.AFTER if end == size else Added.INSIDE
            parts.append(
                rows.select(
                    long="entity",
                    long_is_synonym="is_synonym",
                    words=pl.concat_list(WORDS.list.head(start), WORDS.list.slice(end)),
                    added=pl.lit(end - start, pl.UInt8),
                    connected=pl.col("joins").list.slice(start, end - start).list.any(),
                    place=pl.lit(place.value, pl.Enum(Added)),
                )
            )
    return pl.concat(parts)


def containing(shortened: pl.DataFrame, names: pl.DataFrame) -> pl.DataFrame:
    """The `shortenings` that are one of the `names`, with short (its entity) and short_is_synonym.

    `rivals` counts the entities whose names contain that of the same short one.
    """
    usable = names.filter(pl.len().over("words") <= HOMONYMS)
    return (
        shortened.join(
            usable.select("words", short="entity", short_is_synonym="is_synonym"),
            on="words",
            maintain_order="left_right",
        )
        .drop("words")
        .with_columns(rivals=pl.col("long").n_unique().over("short"))
    )
