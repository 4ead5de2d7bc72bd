"""What people have decided about pairs and entities. It outranks every model."""

from collections.abc import Sequence
from enum import StrEnum

import polars as pl

SIDES = "source", "target"
IDS = "source_id", "target_id"
COLUMNS = dict.fromkeys((*SIDES, "verdict", "reviewer", "time", "via", "of"), pl.String)
"""A log of verdicts. `of` is the time of the verdict undone, or the fingerprint of the links audited.

A row with one end is about all pairs of that entity: to reject it is to say that it has no match.
"""


class Verdict(StrEnum):
    """What was said of a pair."""

    ACCEPT = "accept"
    REJECT = "reject"
    UNSURE = "unsure"
    UNDO = "undo"


class Via(StrEnum):
    """How a verdict came, which tells what a model may learn from it."""

    PAGE = "page"
    TABLE = "table"
    LIST = "list"
    """An import with one kind of verdict. It cannot show how often a doubtful pair is a match."""
    KNOWN = "known"
    """A file named in the settings. Likewise."""
    AUDIT = "audit"
    """It measures the model, so the model never sees it."""


ANSWERS = Verdict.ACCEPT, Verdict.REJECT, Verdict.UNSURE
VERDICT, VIA, TIME = pl.col("verdict"), pl.col("via"), pl.col("time")
DECIDED = VERDICT.is_in([Verdict.ACCEPT, Verdict.REJECT])
PAIR = pl.min_horizontal(SIDES).alias("lesser"), pl.max_horizontal(SIDES).alias("greater")
ON_ENTITY = pl.any_horizontal(pl.col(SIDES).is_null())
NO_VERDICTS = pl.DataFrame(schema=COLUMNS)


def in_force(log: pl.DataFrame) -> pl.DataFrame:
    """The verdicts that were not undone, oldest first."""
    about = pl.struct(
        *PAIR, pl.col("^relation$"), when=pl.when(VERDICT == Verdict.UNDO).then("of").otherwise(TIME)
    )
    rows = log.filter(~(VERDICT == Verdict.UNDO).any().over(about))
    return rows.sort(TIME, nulls_last=False, maintain_order=True)


def undoing(verdicts: pl.DataFrame, reviewer: str, time: str) -> pl.DataFrame:
    """The lines that take these verdicts back."""
    return verdicts.with_columns(
        of=TIME, verdict=pl.lit(Verdict.UNDO.value), reviewer=pl.lit(reviewer), time=pl.lit(time)
    )


def latest(verdicts: pl.DataFrame) -> pl.DataFrame:
    """The last word on each pair, in either direction. "Unsure" takes back no decision."""
    return verdicts.filter(DECIDED | ~DECIDED.any().over(PAIR)).filter(pl.struct(PAIR).is_last_distinct())


def located(verdicts: pl.DataFrame, iris: Sequence[pl.Series], alone: bool = False) -> pl.DataFrame:
    """The rows whose ends are entities of the two sides, turned source to target, with their ids."""
    rows = verdicts.drop(IDS, strict=False).with_row_index("row")
    both = pl.concat([rows, rows.with_columns(source="target", target="source")])
    for side, names in zip(SIDES, iris, strict=True):
        ids = (
            names.to_frame(side).with_row_index(f"{side}_id").filter(pl.col(side).is_in(both[side].implode()))
        )
        both = both.join(ids, on=side, how="left").filter(
            pl.col(side).is_null() == pl.col(f"{side}_id").is_null()
        )
    in_order = (pl.col("source_id") < pl.col("target_id")) | pl.col("target").is_null()
    return (
        both.filter(in_order if alone else True, pl.any_horizontal(pl.col(IDS).is_not_null()))
        .sort("row")
        .drop("row")
    )


def spelled_out(verdicts: pl.DataFrame, pairs: pl.DataFrame, alone: bool = False) -> pl.DataFrame:
    """Located verdicts by their ids alone. One on an entity becomes one on each of its `pairs`."""
    rows = verdicts.drop(SIDES).with_row_index("row")
    direct, whole = rows.drop_nulls(IDS), rows.filter(pl.any_horizontal(pl.col(IDS).is_null()))
    parts, ids = [direct], pl.concat([pairs.select(IDS), direct.select(IDS)])
    for end in IDS if len(whole) else ():
        entities = whole.with_columns(pl.col("source_id" if alone else end).alias(end))
        found = ids.filter(pl.col(end).is_in(entities[end].implode())).unique()
        parts.append(entities.drop(set(IDS) - {end}).join(found, on=end).select(direct.columns))
    return pl.concat(parts).sort("row", *IDS).drop("row")


def on_pairs(verdicts: pl.DataFrame, pairs: pl.DataFrame, alone: bool = False) -> pl.DataFrame:
    """As `spelled_out`, but only the last word on each pair."""
    rows = spelled_out(verdicts, pairs, alone)
    return rows.filter(DECIDED | ~DECIDED.any().over(IDS)).unique(IDS, keep="last", maintain_order=True)


def known_pairs(verdicts: pl.DataFrame, alone: bool) -> pl.DataFrame:
    """Of located verdicts, what the matcher may learn from: source_id, target_id, same, asked.

    A row that lacks one id is an entity without a match, but for those that other rows give it.
    """
    taught = verdicts.filter(VIA != Via.AUDIT, DECIDED)
    rows = pl.concat([on_pairs(taught, taught.clear(), alone), taught.filter(ON_ENTITY).drop(SIDES)])
    # One look at a group gives many verdicts that are all alike, so only one of each kind counts as asked.
    repeated = ~pl.struct(TIME, VERDICT).is_first_distinct() & (VIA == Via.PAGE) & alone
    return rows.select(
        *IDS, same=VERDICT == Verdict.ACCEPT, asked=VIA.is_in([Via.PAGE, Via.TABLE]) & ~repeated
    )
