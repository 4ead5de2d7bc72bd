"""Ranks, competition and assignment among pairs, under a cardinality."""

from dataclasses import dataclass, replace

import numpy as np

from linkavenger.arrays import Floats, Ints, Mask, group_max
from linkavenger.settings import Cardinality

PROPAGATION_ROUNDS = 20
CERTAIN, NEGLIGIBLE = 25, -10  # log odds


@dataclass(frozen=True)
class Pairs:
    """Pairs of entity ids, how many entities each side has, and how many matches each may have."""

    source: Ints
    target: Ints
    shape: tuple[int, int]
    cardinality: Cardinality = Cardinality.ONE_TO_ONE
    asking: int = 0
    """The side that searched the other: 0 for the source, 1 for the target."""
    alone: bool = False
    """Whether both ends are of one source."""
    unlisted: int = 0
    """The target's further entities, which are not in memory."""

    @property
    def populations(self) -> tuple[int, int]:
        """How many entities each side has in all."""
        return self.shape[0], self.shape[1] + self.unlisted

    def __len__(self) -> int:
        return len(self.source)

    def __getitem__(self, chosen: Mask | Ints | slice) -> Pairs:
        return replace(self, source=self.source[chosen], target=self.target[chosen])

    def joined(self, *more: tuple[Ints, Ints]) -> Pairs:
        """With further pairs of source ids and target ids: each once, and sorted."""
        i, j = np.concatenate([(self.source, self.target), *more], axis=1).astype(np.int64)
        keys = np.sort(i * self.shape[1] + j)
        i, j = np.divmod(keys[np.diff(keys, prepend=-1) > 0], max(self.shape[1], 1))
        return replace(self, source=i, target=j)

    def find(self, source: Ints, target: Ints) -> Ints:
        """For sorted pairs: the place among them of each given one, or -1."""
        if not (len(source) and len(self)):
            return np.full(len(source), -1)
        keys, given = (
            i.astype(np.int64) * self.shape[1] + j for i, j in ((self.source, self.target), (source, target))
        )
        at = np.minimum(np.searchsorted(keys, given), len(keys) - 1)
        return np.asarray(np.where(keys[at] == given, at, -1))

    def marks(self, source: Ints, target: Ints, same: Mask) -> Ints:
        """For sorted pairs: 1 for those given as the same, -1 for those given as different, else 0."""
        marks, at = np.zeros(len(self), np.int8), self.find(source, target)
        marks[at[at >= 0]] = np.where(same[at >= 0], 1, -1)
        return marks

    @property
    def ends(self) -> tuple[Ints, Ints]:
        """The pairs grouped both ways: first by the side that searches, then by the other."""
        return (self.target, self.source) if self.asking else (self.source, self.target)

    @property
    def exclusive(self) -> tuple[Ints, ...]:
        """The groupings within which at most one pair is a match."""
        return tuple(getattr(self, side) for side in self.cardinality.single)


def best(group: Ints, score: Floats, among: Mask | slice = slice(None), empty: float = -np.inf) -> Floats:
    """For each pair, the best score in its group, looking only `among` some pairs."""
    return group_max(group[among], score[among], group.max(initial=0) + 1, empty)[group]


def total(group: Ints, amount: Floats | Mask) -> Floats:
    """For each pair, the sum over its group."""
    return np.asarray(np.bincount(group, amount).astype(float)[group])


def leader(group: Ints, score: Floats, among: Mask) -> Mask:
    """One best pair of each group. Ties go to the first, so this serves training and never links."""
    top = np.flatnonzero(among & (score >= best(group, score, among)))
    first = np.full(group.max(initial=0) + 1, len(group))
    np.minimum.at(first, group[top], top)
    return np.asarray(first[group] == np.arange(len(group)))


def place(group: Ints, score: Floats) -> Ints:
    """How many pairs of the same group score higher. Tied pairs share a place."""
    bits = (score.astype(np.float32) + np.float32(0)).view(np.int32).astype(np.int64)
    # One integer that sorts by group, and then by falling score, sorts many times faster than the two.
    key = (group.astype(np.int64) << 32) - np.where(bits < 0, -(bits & 0x7FFFFFFF), bits)
    order, at, ranks = np.argsort(key), np.arange(len(key)), np.empty(len(key), np.int32)
    first, tied = (np.maximum.accumulate(at * (np.diff(x[order], prepend=0) != 0)) for x in (group, key))
    ranks[order] = tied - first
    return ranks


def rival(group: Ints, score: Floats) -> Floats:
    """The best score among the other pairs of the group, or zero."""
    first = leader(group, score, np.ones(len(group), bool))
    return np.where(first, best(group, score, ~first, 0), best(group, score))


def lead(pairs: Pairs, score: Floats) -> Floats:
    """How far each pair is ahead of every pair that it excludes."""
    return np.asarray(
        score - np.max([np.zeros(len(pairs)), *(rival(g, score) for g in pairs.exclusive)], axis=0)
    )


def displaced(pairs: Pairs, chosen: Mask) -> Mask:
    """The other pairs that the chosen ones exclude."""
    taken = np.zeros(len(pairs), bool)
    for group in pairs.exclusive:
        taken |= np.bincount(group[chosen], minlength=max(pairs.shape)).astype(bool)[group]
    return taken & ~chosen


def settle(
    pairs: Pairs, score: Floats, known: Ints, same: float = CERTAIN, other: float = -CERTAIN
) -> Floats:
    """Scores, overruled where `known` marks a pair as the same, as different, or as displaced."""
    if not known.any():
        return score
    return np.select([known > 0, (known < 0) | displaced(pairs, known > 0)], [same, other], score)


def compete(pairs: Pairs, log_odds: Floats, copies: Floats, rounds: int = PROPAGATION_ROUNDS) -> Floats:
    """Each pair's probability once its rivals are heard: belief propagation over the matching.

    `copies` has a row for the source and one for the target: the share of a pair's odds that stands if a
    rival is that end's match. It is 0 where an entity has one match at most, and 1 where any number.
    """
    odds = np.exp(np.clip(log_odds, -CERTAIN, CERTAIN), dtype=float)
    at = np.flatnonzero(log_odds > NEGLIGIBLE)
    own, groups, kept = odds[at], [end[at] for end in pairs.ends], copies[:: 1 - 2 * pairs.asking, at]
    room = np.ones((2, len(at)))
    for _ in range(rounds):
        for k, group in enumerate(groups):
            claim = own * room[1 - k]
            rivals = np.maximum(total(group, claim) - claim, 0)
            room[k] = (1 + kept[k] * rivals) / (1 + rivals)
    # Within one source, two matched ends may have the same match. Across two, each needs a copy.
    share = np.maximum(room[0] * room[1], kept.min(axis=0) * pairs.alone)
    odds[at] *= share
    return np.asarray(odds / (1 + odds))
