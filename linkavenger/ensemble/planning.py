"""Choose what to ask: the least sure entities, and controls whose answers are known."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from linkavenger.ensemble.ballots import NONE, Question

SURE = 0.95  # the probability at which the local model's view serves as a label
SETTLED = 0.005  # the doubt under which no vote could change an outcome
CONTROL_SHARE, CONTROLS = 0.3, 80  # of the budget, and at most: knowing the voters against using them
HARDEST = 2  # controls are drawn from so many times their number; the very hardest are often duplicates

ENTITY, OPTION, PROBABILITY, SIMILARITY = map(pl.col, ("entity", "option", "probability", "similarity"))
PARTNER = pl.col("partner")


@dataclass(frozen=True)
class Agenda:
    """The local model's pairs (entity, option, probability, similarity), and those that may be shown."""

    pairs: pl.DataFrame
    listed: pl.DataFrame
    can_withhold: bool = True
    """Whether a control may be made by taking a sure match off its list."""

    def least_sure(self, count: int | None) -> list[Question]:
        """The entities whose likeliest outcome is least likely. With None, every entity."""
        views = self._views()
        if count is not None:
            views = views.filter(pl.col("doubt") > SETTLED).sort(-pl.col("doubt"), ENTITY).head(count)
        return [
            Question(entity, tuple(options))
            for entity, options in views.select(ENTITY, "options").iter_rows()
        ]

    def controls(self, count: int) -> list[Question]:
        """Half with the match listed and half without. Easy ones would flatter a voter."""
        views = self._views().filter(pl.col("doubt") <= 1 - SURE)
        with_match = views.filter(pl.col("options").list.contains(PARTNER))
        hits = _draw(with_match, pl.col("rival") - pl.col("own"), count // 2)
        without = views if self.can_withhold else views.join(with_match, on="entity", how="anti")
        without = without.join(hits, on="entity", how="anti").filter(pl.col("rival").is_not_null())
        misses = _draw(without, pl.col("rival"), count - count // 2)
        return [
            Question(
                entity, tuple(o for o in options if listing or o != partner), partner if listing else NONE
            )
            for drawn, listing in ((hits, True), (misses, False))
            for entity, options, partner in drawn.select(ENTITY, "options", PARTNER).iter_rows()
        ]

    def _views(self) -> pl.DataFrame:
        """For each entity with a list: its options, its likely partner, and how much that is in doubt."""
        best, none = PROBABILITY.max(), 1 - PROBABILITY.sort().sum()
        partner = pl.when(best > none).then(OPTION.sort_by(PROBABILITY, OPTION).last()).otherwise(NONE)
        views = self.pairs.group_by("entity").agg(
            partner=partner, doubt=(1 - pl.max_horizontal(best, none)).round(9)
        )
        return (
            self.listed.join(views, on="entity")
            .group_by("entity", "partner", "doubt")
            .agg(
                options=OPTION.sort(),
                own=SIMILARITY.filter(OPTION == PARTNER).max(),
                rival=SIMILARITY.filter(OPTION != PARTNER).max(),
            )
            .sort("entity")
        )


def _draw(views: pl.DataFrame, hardness: pl.Expr, count: int) -> pl.DataFrame:
    hardest = views.sort(-hardness, ENTITY, nulls_last=True).head(HARDEST * count)
    return hardest[np.random.default_rng(0).permutation(len(hardest))[:count]]
