"""Entities' names as words in order, since the order tells which word is the head."""

import polars as pl
from anyascii import anyascii

from linkavenger.profiles.profile import Profile, Profiles
from linkavenger.values.contrasts import NEGATIONS
from linkavenger.values.variants import variant_ids

LONGEST = 8  # words in a name: a longer one is a title, and has too many parts to try
QUALIFIER = r"\([^)]*\)|\[[^\]]*\]"  # "Mercury (planet)" is no kind of planet's name
NEGATED = rf"\b({'|'.join(NEGATIONS)})\W+"  # as one word, "non-fiction" is no kind of fiction
WORD = r"\p{Han}|[\p{L}\p{N}\p{M}&&\P{Han}]+"
CONNECTIVE = 5, 0.95  # uses, and the share of them inside a name, from which a word is like "of"


def names_of(profiles: Profiles) -> tuple[pl.DataFrame, pl.DataFrame]:
    """For each side: entity, words, is_synonym. A word is a number that its plural and spellings share."""
    sides = [_spelled(side) for side in (profiles.source, profiles.target)]
    spellings = pl.concat([side["words"].explode() for side in sides]).drop_nulls().unique().sort()
    plain = [word if len(word) == 1 else anyascii(word).lower() for word in spellings]
    ids = pl.Series(variant_ids(pl.Series(plain, dtype=pl.String)), dtype=pl.UInt32)
    numbered = pl.element().replace_strict(spellings, ids, return_dtype=pl.UInt32)
    ours, theirs = (
        side.with_columns(pl.col("words").list.eval(numbered))
        .group_by("entity", "words", maintain_order=True)
        .agg(pl.col("is_synonym").all())
        for side in sides
    )
    return ours, theirs


def connectives(names: pl.DataFrame) -> pl.Series:
    """The words that hardly ever begin or end a name, as prepositions and conjunctions in any language."""
    words = pl.col("words")
    uses = pl.concat(
        names.select(word=part, inside=inside).explode("word").drop_nulls()
        for part, inside in (
            (words.list.head(1), False),
            (words.list.tail(1), False),
            (words.list.slice(1, (words.list.len().cast(int) - 2).clip(0)), True),
        )
    )
    counted = uses.group_by("word").agg(pl.len(), pl.col("inside").mean())
    return counted.filter(pl.col("len") >= CONNECTIVE[0], pl.col("inside") >= CONNECTIVE[1])["word"]


def _spelled(side: Profile) -> pl.DataFrame:
    names = side.values.filter(side.fields["is_name"].gather(side.values["field"]))
    text = pl.col("text")
    return names.select(
        pl.col("entity").cast(pl.UInt32),
        words=text.str.normalize("NFC")
        .str.replace_all(QUALIFIER, " ")
        .str.to_lowercase()
        .str.replace_all(NEGATED, "$1")
        .str.extract_all(WORD),
        is_synonym=text.ne_missing(pl.lit(side.entities["label"].gather(names["entity"]))),
    ).filter(pl.col("words").list.len().is_between(1, LONGEST))
