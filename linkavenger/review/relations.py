"""The relations that wait for a reviewer."""

import polars as pl

from linkavenger.resolution.linkset import Linkset
from linkavenger.resolution.relations import DISMISSED, KEY
from linkavenger.resolution.verdicts import VERDICT


def waiting(linkset: Linkset) -> pl.DataFrame:
    """The proposed and doubtful relations without a verdict, the likeliest first, each with a key."""
    rows = linkset.relation_table.filter(pl.col("outcome") != DISMISSED, VERDICT.is_null())
    key = pl.concat_str("source", "relation", "target", separator=" ")
    return rows.sort(-pl.col("probability"), *KEY).with_columns(key=key)
