"""A table that was linked, with each row's match in new columns."""

import polars as pl

from linkavenger.resolution.groups import groups_of
from linkavenger.resolution.outcomes import Outcome
from linkavenger.resolution.verdicts import IDS
from linkavenger.sources.triples import ADDED, Rows

LEFT_OUT = "left out"


def matched(
    side: int, rows: Rows, pairs: pl.DataFrame, entities: tuple[pl.DataFrame, pl.DataFrame], alone: bool
) -> pl.DataFrame:
    """Only a link fills in a match. Among duplicates, each member of a group has that group's first."""
    ours, theirs = entities[side].with_row_index("id"), entities[1 - side]
    ends = [IDS, IDS[::-1]] if alone else [IDS[:: 1 - 2 * side]]
    own = pl.concat(pairs.select("outcome", "probability", id=a, other=b) for a, b in ends)
    best = own.group_by("id").agg(pl.col("outcome").min(), pl.col("probability").max())
    links = own.filter(outcome=Outcome.LINKED).sort("id", -pl.col("probability"), "other")
    if alone:
        first = pl.Series(groups_of(pairs.filter(outcome=Outcome.LINKED), len(ours)))
        links = links.unique("id").with_columns(other=pl.lit(first).gather("id"))
    found = links.select(
        "id", match=theirs["iri"].gather(links["other"]), name=theirs["label"].gather(links["other"])
    )
    found = found.group_by("id").agg(pl.col("match", "name").fill_null("").str.join(" | "))
    failed = pl.col("unsearched") if "unsearched" in ours else pl.lit(False)
    otherwise = (
        pl.when(pl.col("id").is_null()).then(pl.lit(LEFT_OUT)).when(failed).then(pl.lit(Outcome.ERROR.value))
    )
    outcome = pl.coalesce(pl.col("outcome").cast(pl.String), otherwise, pl.lit(Outcome.NO_MATCH.value))
    added = rows.iris.to_frame("iri").join(ours, on="iri", how="left", maintain_order="left")
    for part in best, found:
        added = added.join(part, on="id", how="left", maintain_order="left")
    columns = pl.col("match"), pl.col("name"), pl.col("probability"), outcome
    return rows.cells.hstack(
        added.select(column.alias(name) for column, name in zip(columns, ADDED, strict=True))
    )
