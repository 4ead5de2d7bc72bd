"""Let two candidates of one entity both be its match, unless they contradict each other."""

import numpy as np
import polars as pl

from linkavenger.arrays import Floats, Ints, Mask, group_max, together
from linkavenger.assignment import Pairs, best, leader
from linkavenger.matching.cells import Conflict
from linkavenger.matching.conflicts import GRAVEST, against_contradiction, conflict_weights
from linkavenger.matching.evidence import Comparer, Evidence
from linkavenger.matching.model import Model
from linkavenger.matching.weights import Weights, shares_of
from linkavenger.namespaces import EQUATING
from linkavenger.parallel import shards
from linkavenger.profiles.profile import Profile

HOPEFUL = -3  # the log odds as a copy under which a pair is not worth comparing with its rival
FAITHFUL = 0.8  # the agreement of a faithful value, and the share of matches with one in a reliable field
SHARD = 6000


def copy_shares(model: Model, comparer: Comparer, pairs: Pairs, log_odds: Floats, as_copy: Floats) -> Floats:
    """For each end, the share of a pair's odds that stands once a rival is that end's match.

    `as_copy` has each pair's log odds then. The volumes of a set may each fit an entity, but not each other.
    """
    as_copy, ends = as_copy.copy(), (pairs.source, pairs.target)
    for k in () if pairs.alone else (0, 1):  # within one source, clusters keep contradictions apart
        rival = _rivals(ends[k], log_odds)
        hopeful = np.flatnonzero((rival >= 0) & (np.minimum(as_copy[k], as_copy[k, rival]) > HOPEFUL))
        for shard in shards(len(hopeful), SHARD) if len(hopeful) else ():
            at = hopeful[shard]
            i, j = ends[1 - k][at], ends[1 - k][rival[at]]
            cells = comparer.within(1 - k, np.r_[i, j], np.r_[j, i])[0]
            comparer.answer(1 - k, cells, np.roll(cells.conflict, len(at), axis=1))
            denials = conflict_weights(model.sides[1 - k], cells) * (cells.conflict == Conflict.DENIAL)
            kinds = comparer.classes[1 - k][1]
            unlike = (kinds[i] != kinds[j]) & (kinds[i] > 0) & (kinds[j] > 0)
            unlike |= _adjacent(comparer.sides[1 - k], i, j)
            clash = denials.sum(axis=0).reshape(2, -1).sum(axis=0) + GRAVEST * unlike
            compatible = against_contradiction(clash)
            compatible += np.log(model.sides[k].copies)
            as_copy[k, at] = together(as_copy[k, at], compatible)
    return shares_of(log_odds, as_copy)


def evident_copies(comparer: Comparer, evidence: Evidence, weights: Weights, belief: Floats) -> Mask:
    """The pairs that agree on names and wherever matches nearly always do, and beat chance there.

    Their candidates are also of the class of the entity's likeliest one, and not related to it.
    """
    (a, b), pairs, rows = evidence.cells, evidence.pairs, set[tuple[int, int]]()
    winners = belief * leader(pairs.ends[0], belief, belief > 0)
    kind = comparer.classes[1 - pairs.asking][1][pairs.ends[1]].astype(float)
    agrees = kind == best(pairs.ends[0], kind, winners > 0)
    first = best(pairs.ends[0], pairs.ends[1].astype(float), winners > 0, 0).astype(int)
    agrees &= ~_adjacent(comparer.sides[1 - pairs.asking], first, pairs.ends[1])
    for p, q in comparer.places:
        compared = a.compared[p] & b.compared[q]
        equal = (np.minimum(a.agreement[p], b.agreement[q]) >= FAITHFUL) & (
            a.conflict[p] + b.conflict[q] == 0
        )
        names = comparer.views[0].bag.is_name[p] & comparer.views[1].bag.is_name[q]
        agrees &= equal | ~(compared & names)
        if (equal & compared) @ winners > FAITHFUL * (compared @ winners):
            agrees &= equal | ~compared
            rows |= {(0, p), (1, q)}
    return np.asarray(
        agrees & (sum(weights.fields[k][row] for k, row in sorted(rows)) > np.log1p(sum(pairs.populations)))
    )


def _adjacent(side: Profile, i: Ints, j: Ints) -> Mask:
    """Whether the side relates two entities. A work and its performance are alike, but are two things."""
    edges = side.edges.filter(~pl.col("relation").cast(pl.String).str.strip_prefix("^").is_in(EQUATING))
    return np.isin(
        i.astype(np.int64) * len(side) + j, edges["entity"].cast(int) * len(side) + edges["neighbour"]
    )


def _rivals(end: Ints, log_odds: Floats) -> Ints:
    """For each pair, the place of the best other pair with the same end, or -1."""
    first = leader(end, log_odds, np.ones(len(end), bool))
    best, second = (
        group_max(end[chosen], np.flatnonzero(chosen), end.max(initial=0) + 1, -1)[end]
        for chosen in (first, leader(end, log_odds, ~first))
    )
    return np.where(first, second, best).astype(int)
