"""Tell from the compared pairs whether a side holds duplicates."""

import numpy as np

from linkavenger.arrays import Floats, Ints, Mask
from linkavenger.assignment import best, leader, rival, total
from linkavenger.matching.alignment import beyond_the_best
from linkavenger.matching.matcher import Scores
from linkavenger.settings import Cardinality

MORE_THAN_A_NAME = 0.4  # agreement beyond the best field, in fields of distinct values
COPY = 0.7  # the share of the best candidate's similarity that a copy of it reaches
STANDS_OUT = 1.3  # how many times more alike a pair is than its other end's next candidate
COMMON = 0.25  # the share of matched entities with a second match from which a side has duplicates
AT_LEAST = 5


def infer_cardinality(scores: Scores) -> Cardinality:
    """One to one, unless many entities have a second candidate that agrees on more than a name."""
    if not len(scores.pairs):
        return Cardinality.ONE_TO_ONE
    i, j, similarity = scores.pairs.source, scores.pairs.target, scores.similarity
    supported = scores.plausible & (beyond_the_best(scores.aligned, scores.agreement) >= MORE_THAN_A_NAME)
    if _copied(
        i, scores.plausible, supported & (similarity >= STANDS_OUT * rival(j, similarity)), similarity
    ):
        return Cardinality.ONE_TO_MANY
    if _copied(
        j, scores.plausible, supported & (similarity >= STANDS_OUT * rival(i, similarity)), similarity
    ):
        return Cardinality.MANY_TO_ONE
    # With copies on both sides no pair stands out, but whole blocks of pairs do.
    apart = [best(g, similarity, similarity < COPY * best(g, similarity), 0) for g in (i, j)]
    supported &= similarity >= 2 * np.maximum(*apart)
    both = all(_copied(group, scores.plausible, supported, similarity) for group in (i, j))
    return Cardinality.MANY_TO_MANY if both else Cardinality.ONE_TO_ONE


def _copied(group: Ints, plausible: Mask, supported: Mask, similarity: Floats) -> bool:
    matched = leader(group, similarity, np.ones(len(group), bool)) & plausible
    twice = matched & (total(group, supported & (similarity >= COPY * best(group, similarity))) >= 2)
    return bool(twice.sum() >= max(AT_LEAST, COMMON * matched.sum()))
