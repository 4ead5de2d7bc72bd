"""Compare dates, numbers and places by the gap between them."""

import numpy as np

from linkavenger.arrays import Floats, Ints, crossed, matrix
from linkavenger.assignment import leader
from linkavenger.matching.cells import IMPOSSIBLE, LEVELS, UNNOTICED, Cells, Conflict
from linkavenger.profiles.kinds import YEAR, Kind
from linkavenger.profiles.lexicon import UNSEEN
from linkavenger.profiles.profile import Profile
from linkavenger.profiles.roles import Role

VALUES_CROSSED = 8  # values a side that are compared one by one
KM = 111.2  # in a degree of latitude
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
        self.is_life_date = any(
            side.fields["role"][field] in (Role.BIRTH, Role.DEATH) for side, field in columns
        )
        once = columns[: 2 - (columns[0][0] is columns[1][0] and columns[0][1] == columns[1][1])]
        # Zero often stands for "unknown", so it is no value.
        values = [
            side.values.select("entity", "low", "high").filter(
                (side.values["field"] == field)
                & (side.values["low"] != 0)
                & (side.fields["kind"][field] == kind)
            )
            for side, field in once
        ]
        self.low, self.high = (np.concatenate([v[end].to_numpy() for v in values]) for end in ("low", "high"))
        self.holders = [
            matrix(v["entity"], start + np.arange(len(v)), (len(side), len(self.low)))
            for (side, _), v, start in zip(once, values, (0, len(values[0])), strict=False)
        ]
        self.near = np.array(
            [np.full(len(self.low), len(self.low)), *map(self._crowd, self.gaps)], np.float32
        )

    def compare(self, i: Ints, j: Ints, within: int | None = None) -> Cells:
        """The cells of pairs across the sides, or `within` one of them."""
        a, b = (0, -1) if within is None else (-within, -within)
        x, y = self.holders[a][i], self.holders[b][j]
        pair, u, v = crossed(x, y, VALUES_CROSSED)
        s, t = x.indices[u], y.indices[v]
        gap = self._gap(s, t)
        level = (gap[:, None] <= self.gaps).sum(1)
        # Strangers agree with a year as often as they fall in it, which the next level counts.
        vague = (
            (self.kind == Kind.DATE)
            & (level == LEVELS - 1)
            & (self.low[s] + self.low[t] < self.high[s] + self.high[t])
        )
        crowd = np.maximum(self.near[level - vague, s], self.near[level - vague, t]) / (1 + vague)
        chance = np.where(level, (np.maximum(crowd - 2, 0) + 1) / (len(self.low) + UNSEEN), 1)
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
        if self.is_life_date:  # so far apart, they are two generations
            cells.conflict[0, pair[level == 0]] = Conflict.DENIAL
        return cells

    def _crowd(self, gap: float) -> Ints:
        """For each value, about how many lie within the gap of it."""
        if self.kind == Kind.POINT:
            north, east = (np.floor(degrees * KM / (2 * gap)) for degrees in (self.low, self.high))
            key = north * 1e7 + east
        else:
            key = self.low if self.kind == Kind.DATE else np.arcsinh(self.low * 1e6)
            key = np.floor(key / (2 * gap)) if gap else key
        _, which, counts = np.unique(key, return_inverse=True, return_counts=True)
        return np.asarray(counts[which])

    def _gap(self, s: Ints, t: Ints) -> Floats:
        low, high = self.low, self.high
        if self.kind == Kind.DATE:
            return np.asarray(np.maximum(np.maximum(low[s] - high[t], low[t] - high[s]), 0))
        if self.kind == Kind.NUMBER:
            return np.asarray(np.abs(low[s] - low[t]) / np.maximum(np.abs(low[s]), np.abs(low[t])))
        north, south, across = np.radians([low[s], low[t], high[s] - high[t]])
        haversine = np.sin((north - south) / 2) ** 2 + np.cos(north) * np.cos(south) * np.sin(across / 2) ** 2
        return np.asarray(2 * KM * np.degrees(np.arcsin(np.sqrt(np.clip(haversine, 0, 1)))))
