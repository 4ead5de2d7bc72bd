"""A group of duplicates as a case: its members, and the groups that it might merge with."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from linkavenger.arrays import Ints
from linkavenger.resolution.linkset import Linkset
from linkavenger.resolution.verdicts import IDS
from linkavenger.review.cases import SHOWN
from linkavenger.review.queue import NEGLIGIBLE

MEMBERS = 30  # on one screen: few enough to be read


@dataclass(frozen=True)
class Group:
    """Entities by their ids."""

    centre: int
    """The member that is most like the others. They are all shown against it."""
    members: list[int]
    """Others, the least sure first."""
    neighbours: dict[int, float]
    """A member of each likely other group, and the probability of its likeliest pair with this one."""


def group_of(linkset: Linkset, groups: Ints, entity: int, compared: int | None = None) -> Group:
    """The group of an entity. An entity that is `compared` with it is its first neighbour."""
    members = np.flatnonzero(groups == groups[entity])
    rows = linkset.table.select(*IDS, "probability", "fitted_probability", "outcome")
    rows = rows.filter(pl.any_horizontal(pl.col(IDS).is_in(members)))
    rows = pl.concat([rows, rows.with_columns(source_id="target_id", target_id="source_id")])
    rows = rows.filter(pl.col("source_id").is_in(members))
    within, probability = rows.filter(outcome="linked"), pl.col("probability")
    central = within.group_by("source_id").agg(pl.col("fitted_probability").sum().round(3))
    centre = next(iter(central.sort(-pl.col("fitted_probability"), "source_id")["source_id"]), entity)
    others = within.filter(source_id=centre).sort(probability, "target_id")["target_id"].head(MEMBERS)
    near = rows.filter(pl.col("outcome") != "linked", probability >= NEGLIGIBLE).sort(
        -probability, "target_id"
    )
    near = near.filter(pl.Series(groups[near["target_id"]]).is_first_distinct())
    neighbours = dict(near.select("target_id", probability).head(SHOWN).rows())
    if compared is not None and groups[compared] != groups[entity]:
        neighbours = dict([*({compared: 0.0} | neighbours).items()][:SHOWN])
    return Group(centre, others.to_list(), neighbours)
