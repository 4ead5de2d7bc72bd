"""One side's own broader and narrower entities."""

import polars as pl

from linkavenger.profiles.edges import BROADER
from linkavenger.profiles.profile import Profile

DEPTH = 16  # levels that are followed upward, which also ends a cycle


def parents_of(side: Profile) -> pl.DataFrame:
    """child, parent."""
    upward = side.edges.filter(
        pl.col("relation").cast(pl.String) == BROADER, pl.col("entity") != pl.col("neighbour")
    )
    return upward.select(child="entity", parent="neighbour").cast(pl.UInt32)


def ancestors_of(entities: pl.Series, parents: pl.DataFrame) -> pl.DataFrame:
    """child, ancestor: for these entities only."""
    level = parents.filter(pl.col("child").is_in(entities.implode())).rename({"parent": "ancestor"})
    found = level
    for _ in range(DEPTH - 1):
        above = level.join(parents, left_on="ancestor", right_on="child").select("child", ancestor="parent")
        level = above.unique().join(found, on=found.columns, how="anti")
        if level.is_empty():
            break
        found = pl.concat([found, level])
    return found.filter(pl.col("child") != pl.col("ancestor"))
