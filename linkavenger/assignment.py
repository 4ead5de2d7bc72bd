"""Ranks, competition and assignment among pairs, where an entity has at most one match."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from linkavenger.arrays import Floats, Ints, Mask, group_max

GREEDY_ROUNDS = 8  # longer chains of displaced pairs are rare, and among ties they never end
PROPAGATION_ROUNDS = 20


@dataclass(frozen=True)
class Pairs:
    """Pairs of entity ids, and how many entities each side has."""

    source: Ints
    target: Ints
    shape: tuple[int, int]

    def __len__(self) -> int:
        return len(self.source)

    def __getitem__(self, chosen: Mask | Ints | slice) -> "Pairs":
        return Pairs(self.source[chosen], self.target[chosen], self.shape)

    @property
    def ends(self) -> tuple[Ints, Ints]:
        """The pairs grouped both ways: the ends on the smaller side, then those on the larger."""
        return (self.source, self.target) if self.shape[0] <= self.shape[1] else (self.target, self.source)


def best(group: Ints, score: Floats, among: Mask | slice = slice(None), empty: float = -np.inf) -> Floats:
    """For each pair, the best score in its group, looking only `among` some pairs."""
    return group_max(group[among], score[among], group.max(initial=0) + 1, empty)[group]


def total(group: Ints, amount: Floats | Mask) -> Floats:
    """For each pair, the sum over its group."""
    return np.bincount(group, amount).astype(float)[group]


def leader(group: Ints, score: Floats, among: Mask) -> Mask:
    """One best pair of each group. Ties go to the first, so this serves training and never links."""
    top = np.flatnonzero(among & (score >= best(group, score, among)))
    first = np.full(group.max(initial=0) + 1, len(group))
    np.minimum.at(first, group[top], top)
    return np.asarray(first[group] == np.arange(len(group)))


def place(group: Ints, score: Floats) -> Ints:
    """How many pairs of the same group score higher. Tied pairs share a place."""
    frame = pl.DataFrame({"group": group, "score": score})
    return frame.select(pl.col("score").rank("min", descending=True).over("group") - 1).to_series().to_numpy()


def rival(group: Ints, score: Floats) -> Floats:
    """The best score among the other pairs of the group, or zero."""
    first = leader(group, score, np.ones(len(group), bool))
    return np.where(first, best(group, score, ~first, 0), best(group, score))


def lead(pairs: Pairs, score: Floats) -> Floats:
    """How far each pair is ahead of every pair that shares an end with it."""
    return score - np.maximum(*(rival(group, score) for group in pairs.ends))


def assign(pairs: Pairs, score: Floats) -> Mask:
    """Greedy one-to-one assignment, best pairs first."""
    chosen, left = np.zeros(len(pairs), bool), np.arange(len(pairs))
    for _ in range(GREEDY_ROUNDS):
        ends, everyone = pairs[left].ends, np.ones(len(left), bool)
        mutual = leader(ends[0], score[left], everyone) & leader(ends[1], score[left], everyone)
        chosen[left[mutual]] = True
        left = left[total(ends[0], mutual) + total(ends[1], mutual) == 0]
    return chosen


def compete(pairs: Pairs, log_odds: Floats) -> Floats:
    """Each pair's probability once its rivals are heard: belief propagation over the matching."""
    odds = np.exp(np.clip(log_odds, -25, 25), dtype=float)
    i, j = pairs.ends
    u = v = np.ones(len(odds))
    for _ in range(PROPAGATION_ROUNDS):
        u = 1 / (1 + np.maximum(total(i, odds * v) - odds * v, 0))
        v = 1 / (1 + np.maximum(total(j, odds * u) - odds * u, 0))
    return np.asarray(odds * u * v / (1 + odds * u * v))
