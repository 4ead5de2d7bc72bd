"""Join new scores to an earlier run's, and decide again only where something has changed."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from linkavenger.arrays import Mask
from linkavenger.assignment import compete, displaced
from linkavenger.resolution.fit import fit
from linkavenger.resolution.groups import groups_of
from linkavenger.resolution.pairs import COPIES, VOTED, Rules
from linkavenger.resolution.verdicts import IDS
from linkavenger.settings import Cardinality

RIVAL = -4  # the log odds from which a pair that comes, goes or changes has its rivals decided again
FITTED = "fitted_probability", "fitted_link"


@dataclass(frozen=True)
class Kept:
    """An earlier run's pairs under today's ids. An end that is gone has none."""

    table: pl.DataFrame
    changed: tuple[Mask, Mask]
    """The entities of each side that are new or have changed."""
    cardinality: Cardinality

    def widened(self, rules: Rules) -> Rules:
        """The new pairs may show copies. They cannot show that the old ones have none."""
        single = set(self.cardinality.single) & set(rules.cardinality.single)
        return replace(rules, cardinality=next(c for c in Cardinality if set(c.single) == single))

    def fit(self, scored: pl.DataFrame, verdicts: pl.DataFrame, rules: Rules) -> pl.DataFrame:
        """As `fit`. Of the `scored` pairs, only those with a changed end count."""
        is_changed = self._has_end(self.changed)
        fresh, stale = scored.filter(is_changed), is_changed | pl.any_horizontal(pl.col(IDS).is_null())
        stirring = pl.concat(
            rows.filter(rivalling).select(IDS)
            for rows, rivalling in (
                (fresh, (pl.col("model_odds") > RIVAL) | pl.col("won")),
                (self.table.filter(stale), (pl.col("model_odds") > RIVAL) | pl.col("fitted_link")),
            )
        )
        touched = [mask.copy() for mask in self.changed]
        for mask, end in zip(touched, IDS, strict=True):
            mask[stirring[end].drop_nulls()] = True
        old = self.table.filter(~stale).select(*scored.columns, *FITTED)
        table = pl.concat([old, fresh], how="diagonal").sort(IDS)
        if rules.alone:
            return _regrouped(table, touched[0] | touched[1], verdicts, rules)
        # What stands as a copy depends on the rival, so it was measured again beside the new ones.
        at = rules.pairs(table).find(*(scored[end].to_numpy() for end in IDS))
        again = table.select(self._has_end((touched[0], touched[1]))).to_series().to_numpy()
        own = (at >= 0) & again[at]
        table = table.with_columns(
            table[name].clone().scatter(at[own], scored[name].filter(own)) for name in COPIES
        )
        return _relinked(table, again, verdicts, rules)

    @staticmethod
    def _has_end(masks: tuple[Mask, Mask]) -> pl.Expr:
        ends = (pl.lit(pl.Series(mask)).gather(pl.col(end)) for mask, end in zip(masks, IDS, strict=True))
        return pl.any_horizontal(ends).fill_null(False)


def _relinked(table: pl.DataFrame, again: Mask, verdicts: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    pairs = rules.pairs(table)
    competed = compete(pairs, table["model_odds"].to_numpy(), table.select(COPIES).to_numpy().T)
    heard = pl.when(pl.Series(again) & ~VOTED).then(competed).otherwise("model_probability")
    table = table.with_columns(model_probability=heard)
    anew = fit(table, verdicts, rules)
    standing = table["fitted_link"].fill_null(False).to_numpy() & ~again
    return table.with_columns(
        fitted_probability=pl.when(pl.Series(again))
        .then(anew["fitted_probability"])
        .otherwise("fitted_probability"),
        fitted_link=standing | (again & anew["fitted_link"].to_numpy() & ~displaced(pairs, standing)),
    )


def _regrouped(table: pl.DataFrame, touched: Mask, verdicts: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """The groups with a touched member are formed again, from their members alone."""
    group = groups_of(table.filter(pl.col("fitted_link")), rules.shape[0])
    loose = pl.lit(pl.Series(np.isin(group, group[touched])))
    again = pl.all_horizontal(loose.gather(pl.col(end)) for end in IDS)
    rest = table.filter(~again).with_columns(
        pl.col("fitted_probability").fill_null(pl.col("model_probability")),
        pl.col("fitted_link").fill_null(False),
    )
    return pl.concat([rest, fit(table.filter(again, "compared"), verdicts, rules)]).sort(IDS)
