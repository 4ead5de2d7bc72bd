"""Group the duplicates within one source."""

import numpy as np
import scipy.sparse as sp

from linkavenger.arrays import Floats, Ints, Mask, Matrix, crossed, entry_rows, matrix, sizes
from linkavenger.assignment import Pairs, leader
from linkavenger.matching.matcher import Scores

LEVELS = 0.999, 0.99, 0.97, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5  # mean probabilities at which clusters merge


def cluster(scores: Scores, precision: float) -> tuple[Scores, Mask, Ints]:
    """Each pair once, with every pair of each cluster among them; which those are; and their old places.

    Two clusters merge on the mean probability of all the pairs between them, where a pair that was
    never compared counts as zero. So one link, however sure, cannot chain two groups.
    """
    pairs, size = scores.pairs, scores.pairs.shape[0]
    low, high = np.minimum(pairs.source, pairs.target), np.maximum(pairs.source, pairs.target)
    keys, first, which = np.unique(low * size + high, return_index=True, return_inverse=True)
    probability = np.bincount(which, scores.probability) / np.bincount(which)
    graph = matrix(low[first], high[first], pairs.shape, probability)
    label: Ints = np.arange(size)
    for level in LEVELS:
        merged = _merged(graph + graph.T.tocsr(), label, level)
        members = np.bincount(merged)
        if probability[merged[low[first]] == merged[high[first]]].sum() < precision * (
            members @ (members - 1) / 2
        ):
            break
        label = merged
    member = matrix(label, np.arange(size), pairs.shape)
    _, u, v = crossed(member, member, size)
    i, j = member.indices[u].astype(np.int64), member.indices[v]
    implied = np.setdiff1d((i * size + j)[i < j], keys)
    everything = Pairs(*np.divmod(np.r_[keys, implied], size), pairs.shape, pairs.cardinality)
    known = np.r_[first, np.full(len(implied), -1)]
    widened = scores.on(everything, known, np.r_[probability, np.full(len(implied), LEVELS[-1])])
    return widened, label[everything.source] == label[everything.target], known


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
