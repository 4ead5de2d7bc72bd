"""Open pairs that agree and differ in the same way, so that a reviewer can decide them together."""

import numpy as np
import polars as pl

from linkavenger.arrays import Ints
from linkavenger.assignment import lead
from linkavenger.resolution.linkset import AlignedFields, Linkset
from linkavenger.resolution.outcomes import MARGIN
from linkavenger.resolution.verdicts import IDS

LEVELS = {"conflicts": 0.0, "differs": 0.3, "nearly equal": 0.9, "equal": 0.995}  # from which agreement
LISTED = 40  # pairs on one screen: few enough to be read


def fields(linkset: Linkset) -> dict[int, AlignedFields]:
    """Each source field with its best partner, by their column in the evidence."""
    paths = [pair.source_path for pair in linkset.aligned]
    return {k: pair for k, pair in enumerate(linkset.aligned, 1) if paths.index(pair.source_path) == k - 1}


def alike(linkset: Linkset, pairs: pl.DataFrame, groups: Ints) -> pl.DataFrame:
    """Those of the open `pairs` that lead their rivals, with a key and the `pattern` of their agreement.

    A pattern has a digit for each of the `fields`: 0 if it is missing, or else its place in `LEVELS`.
    It ends with the outcome.
    """
    if linkset.rules.alone:  # a row would not show the other members that its verdict moves
        sizes = pl.lit(pl.Series(np.bincount(groups)[groups]))
        pairs = pairs.filter(sizes.gather(pl.col(end)) == 1 + (pl.col("outcome") == "linked") for end in IDS)
        pairs = pairs.filter(~pl.any_horizontal(pl.col(IDS).is_in(_shared(pairs))))
    probability = linkset.table["probability"].to_numpy()
    clear = linkset.table.filter(lead(linkset.rules.pairs(linkset.table), probability) > MARGIN)
    pairs = pairs.join(clear.select("source_id", "target_id"), on=["source_id", "target_id"]).filter(
        "compared"
    )
    agreement = pairs["evidence"].to_numpy().reshape(-1, len(linkset.aligned) + 1)[:, list(fields(linkset))]
    levels = np.digitize(np.nan_to_num(agreement, nan=-1), list(LEVELS.values()))
    digits = (pl.lit(pl.Series(column)).cast(pl.String) for column in levels.T)
    pairs = pairs.with_columns(*linkset.ends(pairs), pattern=pl.concat_str(*digits, "outcome"))
    return pairs.with_columns(key=pl.format("{} {}", "source", "target")).filter(pl.len().over("pattern") > 1)


def _shared(pairs: pl.DataFrame) -> pl.Series:
    ends = pl.concat([pairs[end] for end in IDS])
    return ends.filter(ends.is_duplicated()).implode()


def lists(pairs: pl.DataFrame, count: int) -> list[pl.DataFrame]:
    """So many lists of `alike` pairs: first those of the pattern where verdicts would correct most."""
    pairs = pairs.sort(
        -pl.col("wrong").top_k(LISTED).sum().over("pattern"), "pattern", -pl.col("wrong"), "key"
    )
    number = pl.struct("pattern", page=pl.int_range(pl.len()).over("pattern") // LISTED).rle_id()
    return pairs.with_columns(number=number).filter(pl.col("number") < count).partition_by("number")
