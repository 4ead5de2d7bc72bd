"""Place an entity where the target keeps the names that have the same head word."""

import polars as pl

UNSEEN = 2  # imagined members that lie elsewhere, so that one or two names make no rule


def usual_parents(
    names: tuple[pl.DataFrame, pl.DataFrame], parents: pl.DataFrame, head_is_last: bool
) -> pl.DataFrame:
    """source_id, target_id, support: the target's commonest parent for that head, and its share of them.

    If "x-ray detectors" and "dust detectors" are under "instruments", "neutrino detectors" may well be.
    """
    ours, theirs = (
        side.filter(pl.col("words").list.len() > 1)
        .select("entity", head=pl.col("words").list.get(-1 if head_is_last else 0))
        .unique()
        for side in names
    )
    members = theirs.with_columns(size=pl.len().over("head")).join(
        parents, left_on="entity", right_on="child"
    )
    shares = members.group_by("head", "parent").agg(support=pl.len() / (pl.col("size").first() + UNSEEN))
    usual = shares.sort("support", "parent").unique("head", keep="last")
    return (
        ours.join(usual, on="head")
        .group_by(source_id="entity", target_id="parent")
        .agg(pl.col("support").max())
    )
