"""Group the duplicates within one source."""

from dataclasses import replace

import numpy as np
import polars as pl
import scipy.sparse as sp

from linkavenger.arrays import Floats, Ints, Mask, Matrix, crossed, entry_rows, matrix, sizes
from linkavenger.assignment import Pairs, leader

LEVELS = 0.999, 0.99, 0.97, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5  # mean probabilities at which clusters merge
CONFLICT = -3  # what a pair with a decisive conflict counts as, so that a vague record cannot join the two
KEPT_APART = -1e8  # in place of a probability, so that a declared difference outweighs all other pairs


def cluster(
    pairs: Pairs,
    probability: Floats,
    refuted: Mask,
    apart: pl.DataFrame,
    least: tuple[float, float],
) -> tuple[Pairs, Floats]:
    """Every pair within a cluster, and the mean probability at which its two ends were joined.

    Two clusters merge on the mean probability of all the pairs between them, where a pair that was
    never compared counts as zero. So one link, however sure, cannot chain two groups. No cluster holds a
    pair that is declared to be `apart`. `least` has the probability that a merge must have, and the mean
    that all pairs in clusters must have.
    """
    size, floor = pairs.shape[0], max(least[0], LEVELS[-1])
    weights = np.where(refuted, CONFLICT, probability)
    graph = matrix(pairs.source, pairs.target, pairs.shape, weights)
    graph = graph + matrix(apart["source"], apart["target"], pairs.shape, KEPT_APART)
    label: Ints = np.arange(size)
    history = []
    for level in (*(level for level in LEVELS if level > floor), floor):
        merged = _merged(graph + graph.T.tocsr(), label, level)
        members, inside = np.bincount(merged), merged[pairs.source] == merged[pairs.target]
        if probability[inside].sum() < least[1] * (members @ (members - 1) / 2):
            break
        history.append((level, label := merged))
    i, j = pairs_within(label)
    joined = np.max([np.zeros(len(i)), *(level * (then[i] == then[j]) for level, then in history)], axis=0)
    return replace(pairs, source=i, target=j), joined


def pairs_within(label: Ints) -> tuple[Ints, Ints]:
    """Every two entities with one label, the lower id first."""
    member = matrix(label, np.arange(len(label)), (len(label), len(label)))
    _, u, v = crossed(member, member, len(label))
    i, j = member.indices[u], member.indices[v]
    return i[i < j], j[i < j]


def _merged(graph: Matrix, label: Ints, level: float) -> Ints:
    """Merge clusters that are each other's likeliest, until none reach the level."""
    while True:
        member = matrix(label, np.arange(len(label)), graph.shape)
        between = sp.csr_array(member @ graph @ member.T)
        a, b, count = entry_rows(between), between.indices, sizes(member).astype(float)
        mean: Floats = between.data / (count[a] * count[b])
        # Equal means are ordered alike from both ends, so that many copies merge in few rounds.
        chosen = leader(a, mean.round(5) - 1e-6 * (a ^ b) / len(label), (a != b) & (mean > level))
        wish = np.arange(len(label))
        wish[a[chosen]] = b[chosen]
        into = np.where(
            wish[wish] == np.arange(len(label)), np.minimum(wish, wish[wish]), np.arange(len(label))
        )
        if (into[label] == label).all():
            return label
        label = into[label]
