"""Compare dates, numbers and places by the gap between them."""

import numpy as np
import polars as pl

from linkavenger.arrays import Floats, Ints, crossed, matrix, sizes
from linkavenger.assignment import leader
from linkavenger.matching.cells import IMPOSSIBLE, LEVELS, UNNOTICED, Cells, Conflict
from linkavenger.profiles.lexicon import UNSEEN
from linkavenger.profiles.profile import Profile
from linkavenger.values.calendar import YEAR
from linkavenger.values.kinds import Kind
from linkavenger.values.places import KM, km_between
from linkavenger.values.roles import DECISIVE

VALUES_CROSSED = 8  # values a side that are compared one by one
SPARSE = 0.03  # the fewest strangers presumed near a place: links by position alone against neighbours
# The widest gap at each level but the last, from far to near: in days, as a share, and in kilometres.
GAPS = {
    Kind.DATE: np.array([10 * YEAR, 3 * YEAR, YEAR, 0]),
    Kind.NUMBER: np.array([0.5, 0.15, 0.03, 0]),
    Kind.POINT: np.array([100, 15, 2, 0.2]),
}


class Quantity:
    """A date covers an interval, so 1961 agrees with 1961-10-02, though it says less."""

    def __init__(self, kind: Kind, *columns: tuple[Profile, int]) -> None:
        self.kind, self.gaps = kind, GAPS[kind]
        self.is_decisive = any(side.fields["role"][field] in DECISIVE for side, field in columns)
        once = columns[: 2 - (columns[0][0] is columns[1][0] and columns[0][1] == columns[1][1])]
        # Zero often stands for "unknown", so it is no value.
        values = [
            pl.concat([side.values.select(side.alternatives.columns), side.alternatives]).filter(
                pl.col("field") == field, pl.col("low") != 0, side.fields["kind"][field] == kind
            )
            for side, field in once
        ]
        self.low, self.high = (np.concatenate([v[end].to_numpy() for v in values]) for end in ("low", "high"))
        self.holders = [
            matrix(v["entity"], start + np.arange(len(v)), (len(side), len(self.low)))
            for (side, _), v, start in zip(once, values, (0, len(values[0])), strict=False)
        ]
        weights = np.concatenate(
            [
                np.ones(len(v)) if side.stands_for is None else side.stands_for[v["entity"]]
                for (side, _), v in zip(once, values, strict=True)
            ]
        )
        self.total = float(weights.sum())
        crowds = (self._crowd(gap, weights=weights) for gap in self.gaps.tolist())
        self.near = np.array([np.full(len(self.low), self.total), *crowds], np.float32)
        # A sample cannot show a crowd that is smaller than what one of its entities stands for.
        coarseness = float(weights.max(initial=1))
        self.unseen = np.full(LEVELS, (1 + coarseness) / 2)
        """For each level, the strangers presumed so near a value, beyond those that were seen."""
        if kind == Kind.POINT:  # there is far more room than places, unless a side's own lie together
            own = np.split(np.arange(len(self.low)), [len(values[0])])
            crowded = [sum(int((self._crowd(gap, at) > 1).sum()) for at in own) for gap in self.gaps.tolist()]
            self.unseen[1:] = np.clip(
                coarseness * (np.array(crowded) + 2) / (len(self.low) + 2), SPARSE, 1 + (coarseness - 1) / 2
            )

    def compare(self, i: Ints, j: Ints, within: int | None = None) -> Cells:
        """The cells of pairs across the sides, or `within` one of them."""
        a, b = (0, -1) if within is None else (-within, -within)
        x, y = self.holders[a][i], self.holders[b][j]
        pair, u, v = crossed(x, y, VALUES_CROSSED)
        s, t = x.indices[u], y.indices[v]
        gap = self._gap(s, t)
        level = (gap[:, None] <= self.gaps).sum(1)
        # Strangers agree with a year or a span as often as they fall in it, which a wider level counts.
        ours, theirs = self.high[s] - self.low[s], self.high[t] - self.low[t]
        width = np.maximum(ours, theirs) * (self.kind == Kind.DATE)
        counted = np.minimum(level, (width[:, None] <= 2 * self.gaps).sum(1))
        others = np.maximum(self.near[counted, s], self.near[counted, t]).clip(2) - 2
        chance = np.where(
            level, (others / (1 + (counted < level)) + self.unseen[level]) / (self.total + UNSEEN), 1
        )
        best = leader(pair, level - chance / 2, np.ones(len(pair), bool))
        pair, level, rarity = pair[best], level[best], -np.log(chance[best])
        cells = Cells.empty(1, len(i))
        cells.same[:, 0, pair] = np.where(np.arange(LEVELS)[:, None] == level, rarity, IMPOSSIBLE)
        cells.changed[:, 0, pair] = rarity + np.log(np.where(level < LEVELS - 1, 1 / (LEVELS - 1), UNNOTICED))
        cells.compared[0, pair], cells.equal[0, pair] = True, level == LEVELS - 1
        cells.agreement[0, pair] = (level / (LEVELS - 1)) ** 2
        cells.conflict[0, pair] = np.clip(
            LEVELS - 1 - level - (self.kind == Kind.POINT), 0, Conflict.UNRELATED
        )
        if self.is_decisive:  # so far apart, they are two generations or two places
            cells.conflict[0, pair[level == 0]] = Conflict.DENIAL
        return cells

    def years(self, k: int, entities: Ints) -> Floats:
        """The year of each entity's first date on a side, or NaN."""
        held = self.holders[-k]
        first = np.append(self.low[held.indices], np.nan)[held.indptr[entities]] // YEAR
        return np.asarray(np.where(sizes(held)[entities] > 0, first, np.nan))

    def _crowd(self, gap: float, among: Ints | slice = slice(None), weights: Floats | None = None) -> Floats:
        """For each value, about how many lie within the gap of it."""
        if self.kind == Kind.POINT:
            north, east = (np.floor(degrees * KM / (2 * gap)) for degrees in (self.low, self.high))
            key = north * 1e7 + east
        else:
            key = self.low if self.kind == Kind.DATE else np.arcsinh(self.low * 1e6)
            key = np.floor(key / (2 * gap)) if gap else key
        which = np.unique(key[among], return_inverse=True)[1]
        return np.asarray(np.bincount(which, weights)[which])

    def _gap(self, s: Ints, t: Ints) -> Floats:
        low, high = self.low, self.high
        if self.kind == Kind.DATE:
            # One within the other agrees. The lives of a father and his son only overlap.
            starts, ends = low[s] - low[t], high[s] - high[t]
            return np.asarray(np.minimum(np.abs(starts), np.abs(ends)) * (starts * ends > 0))
        if self.kind == Kind.NUMBER:
            larger = np.maximum(abs(low[s]), abs(low[t]))
            return np.asarray(abs(low[s] - low[t]) / larger)
        return km_between((low[s], high[s]), (low[t], high[t]))
