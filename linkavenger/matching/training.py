"""Learn what a match looks like from the two sources alone, by expectation maximisation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from linkavenger.arrays import Floats, Ints, Mask, logsumexp
from linkavenger.assignment import NEGLIGIBLE, Pairs, best, compete, leader, settle, total
from linkavenger.matching.bags import Bag
from linkavenger.matching.cells import RATES, Cells, Conflict
from linkavenger.matching.copies import evident_copies
from linkavenger.matching.evidence import Comparer, Evidence
from linkavenger.matching.model import Model, SideModel
from linkavenger.matching.runners_up import against_runners_up
from linkavenger.matching.siblings import ClosePairs
from linkavenger.matching.taught import taught
from linkavenger.matching.untrained import MATCHED
from linkavenger.matching.weights import Weights, prior_odds, shares_of, weigh
from linkavenger.profiles.lexicon import UNSEEN

ROUNDS = 6
PRESUMED = 12  # the matches that the untrained model is worth: steadiness against learning
EXPECTED = 3.0  # matches presumed of any class or set of fields, on top of those seen and expected
SHAPES = 8  # the most usual sets of filled fields that are told apart
UNTIDY = 0.35  # the conflicts of each kind presumed for every match that is spelled a little differently
SIBLINGS = 0.12  # a conflict that more than this share of the likely pairs has is not all due to siblings
# Untidy matches would never get to teach the model, so while runners-up are studied siblings are doubted by
# these log odds: at first, and to the end. With so many matches it is half of that, and with few, nothing.
BOLD, STILL, MANY = 7.0, 1.0, 400
TRANSLATED = 3.5  # in place of the second, across languages, where no match is tidy


@dataclass(frozen=True)
class Sample:
    """The pairs of some entities of the side that asks."""

    evidence: Evidence
    known: Ints
    asked: int
    others: int
    """How many entities the other side has, or about how many if it was only searched."""

    def belief(self, model: Model, weights: Weights) -> Floats:
        """Each pair's probability."""
        pairs = self.evidence.pairs
        log_odds = weights.log_odds(prior_odds(model, pairs.asking))
        copies = shares_of(log_odds, weights.as_copy(model))
        return compete(pairs, settle(pairs, log_odds, self.known), copies, ROUNDS)


def train(first: Model, comparer: Comparer, sample: Sample, close: Sequence[ClosePairs]) -> Model:
    """Improve the untrained model on the sample, and on each side's own close pairs."""
    at = np.flatnonzero((weigh(first, comparer, sample.evidence).stranger > NEGLIGIBLE) | (sample.known != 0))
    model, sample = first, replace(sample, evidence=sample.evidence[at], known=sample.known[at])
    for turn in range(ROUNDS):
        model = model.with_sides(
            own.with_siblings(side) for own, side in zip(close, model.sides, strict=True)
        )
        model = _improved(
            model, first, comparer, sample, BOLD if turn < 2 else TRANSLATED if comparer.meaning else STILL
        )
    pairs = sample.evidence.pairs
    ours, theirs = model.sides[pairs.asking], model.sides[1 - pairs.asking]
    if sample.asked < pairs.shape[pairs.asking]:  # the entities outside the sample take their matches too
        theirs = replace(
            theirs, matched=min(theirs.matched * pairs.shape[pairs.asking] / sample.asked, ours.matched)
        )
    model = model.with_sides((ours, theirs)[:: 1 - 2 * pairs.asking])
    return (
        taught(model, weigh(model, comparer, sample.evidence), pairs, sample.known)
        if sample.known.any()
        else model
    )


def _improved(model: Model, first: Model, comparer: Comparer, sample: Sample, bold: float) -> Model:
    evidence, pairs = sample.evidence, sample.evidence.pairs
    ends, asking, weights = (pairs.source, pairs.target), pairs.asking, weigh(model, comparer, evidence)
    sizes = [sample.asked if k == asking else sample.others for k in (0, 1)]
    copies = evident_copies(comparer, evidence, weights, sample.belief(model, weights))
    # Runners-up of the side that asks are taught as non-matches, so their own odds cannot count its copies.
    proof = [copies if k == asking and pairs.exclusive else None for k in (0, 1)]
    for _ in range(2):
        belief = sample.belief(model, weights)
        model = model.with_sides(
            _counted(model.sides[k], first.sides[k], ends[k], belief, sizes[k], proof[k]) for k in (0, 1)
        )
    if comparer.sides[0] is comparer.sides[1]:
        model = model.with_sides([replace(side, copies=model.sides[asking].copies) for side in model.sides])
    side = model.sides[asking]

    bold *= 1 - MANY / (side.matched * sample.asked + MANY)
    lenient = replace(weights, sibling=weights.sibling + bold, contradiction=weights.contradiction + STILL)
    alike = sample.belief(
        model,
        replace(weights, contradiction=np.full(len(pairs), np.inf)),
    )
    free = np.prod([np.maximum(1 - total(end, belief), 0) for end in ends], axis=0)
    unmatched = sample.asked * np.prod([1 - s.matched for s in model.sides]) + EXPECTED
    decisive = evidence.cells[asking].conflict[np.flatnonzero(comparer.views[asking].bag.is_decisive)]
    refuted = free * (decisive >= Conflict.UNRELATED).any(axis=0) / unmatched
    trusted = ~(copies & bool(side.copies)) / (1 + side.copies) ** 2
    model = against_runners_up(model, weights, pairs, sample.belief(model, lenient), trusted)
    return replace(
        model, classes=_classes(comparer, pairs, belief, weights.stranger > weights.kinds[0])
    ).with_sides(
        replace(
            side,
            # Squared, so that doubtful pairs cannot talk one another up.
            rates=_rates(side, first.sides[k], evidence.cells[k], belief**2),
            conflicts=_conflicts(first.sides[k], evidence.cells[k], belief**2, alike, comparer.views[k].bag),
            namesakes=_namesakes(
                comparer.views[k].naming, evidence.cells[k], refuted, sum(pairs.populations)
            ),
            shapes=_shapes(comparer.views[k].bag.filled, ends[k], belief, side.matched),
        )
        for k, side in enumerate(model.sides)
    )


def _counted(
    side: SideModel, first: SideModel, end: Ints, belief: Floats, size: int, proof: Mask | None
) -> SideModel:
    """The share that is matched, and their further matches: as believed, or as far as there is proof."""
    matches = np.bincount(end, belief)
    matched = np.minimum(matches, 1)
    further, among = matches - matched, matched
    if proof is not None:
        proven = np.bincount(end, proof)
        further, among = matched * np.maximum(proven - 1, 0), matched * (proven > 0)
    return replace(
        side,
        matched=float(matched.sum() + MATCHED[0]) / (size + MATCHED[1]),
        copies=first.copies and float((further.sum() + first.copies * PRESUMED) / (among.sum() + PRESUMED)),
    )


def _rates(side: SideModel, first: SideModel, cells: Cells, belief: Floats) -> Floats:
    at = np.flatnonzero(belief > 1e-3)
    same = cells.same.take(at, 2)
    weighed = same + np.log(side.rates.T[:, :, None], dtype=np.float32)
    counts = (np.exp(weighed - logsumexp(weighed)) * (same[-1] != 0) @ belief[at]).T + PRESUMED * first.rates
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def _conflicts(first: SideModel, cells: Cells, belief: Floats, alike: Floats, bag: Bag) -> Floats:
    """How often matches have each conflict. `alike` is the belief if conflicts counted for nothing."""

    def counted(weight: Floats) -> Floats:
        at = np.flatnonzero(weight > 1e-3)
        rows = zip(cells.conflict[:, at], cells.compared[:, at] * weight[at], strict=True)
        return np.array([np.bincount(row, amount, len(Conflict)) for row, amount in rows])

    # One is taken off each count, or a lone pair would excuse its own conflict.
    counts, seen = np.maximum(counted(belief) - 1, 0) + PRESUMED * first.conflicts, counted(alike)
    seen[np.flatnonzero(bag.is_decisive)] = 0
    untidy = ((cells.agreement < RATES[-1]) & (cells.conflict <= Conflict.WORDS)) @ belief
    counts[: bag.rest, 1:] += UNTIDY * untidy[: bag.rest, None]
    shares = np.maximum(counts / counts.sum(1)[:, None], seen / (seen.sum(1)[:, None] + PRESUMED) - SIBLINGS)
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))


def _namesakes(naming: Mask, cells: Cells, refuted: Floats, entities: int) -> Floats:
    """The other side may hold namesakes though no name recurs in it, as when it was searched."""
    found, rows = np.zeros(len(cells.compared)), np.flatnonzero(naming)
    unique = cells.same[-1, rows] > np.log(entities + UNSEEN)
    found[rows] = (unique & cells.compared[rows] & (cells.agreement[rows] >= RATES[-1])) @ refuted
    return found


def _shapes(filled: Ints, end: Ints, belief: Floats, matched: float) -> dict[int, float]:
    shapes, counts = np.unique(filled, return_counts=True)
    usual = np.argsort(-counts, kind="stable")[:SHAPES]
    seen = np.bincount(np.searchsorted(shapes, filled[end]), belief, len(shapes))
    lift = _lift(seen, counts)[usual]
    # As odds: where nearly all match, a kind that seldom does has most of the entities without a match.
    lift += np.log((1 - matched) / (1 - matched * np.exp(np.minimum(lift, 0))))
    return dict(zip(shapes[usual].tolist(), lift.tolist(), strict=True))


def _classes(comparer: Comparer, pairs: Pairs, belief: Floats, alike: Mask) -> dict[tuple[str, str], float]:
    (ours, a), (theirs, b) = comparer.classes
    shape, kind = (len(ours), len(theirs)), a[pairs.source].astype(int) * len(theirs) + b[pairs.target]

    def counted(weight: Floats | Mask) -> Floats:
        return np.bincount(kind, weight, shape[0] * shape[1]).reshape(shape)

    seen = counted(belief)
    lift = _lift(seen, np.outer(np.bincount(a, minlength=shape[0]), np.bincount(b, minlength=shape[1])))
    # Stations win where their town is missing. That they lose wherever it is not shows another kind.
    first = leader(pairs.ends[0], belief, belief > 0.5)
    beaten = (
        alike & (best(pairs.ends[0], kind.astype(float), first) != kind) & (total(pairs.ends[0], first) > 0)
    )
    lost, won = counted(beaten), counted(first * (total(pairs.ends[0], beaten) > 0))
    other_kind = (lost > counted(first) + EXPECTED) & np.outer(
        np.arange(shape[0]) > 0, np.arange(shape[1]) > 0
    )
    lift = np.where(other_kind, np.minimum(lift, np.log((won + 1) / (lost + 1))), lift)
    return {(ours[p], theirs[q]): float(lift[p, q]) for p, q in np.argwhere(lift.round() != 0)}


def _lift(matches: Floats, sizes: Ints) -> Floats:
    """The log of how many more matches each group has than its size would give it."""
    return np.asarray(
        np.log((matches + EXPECTED) / (matches.sum() * sizes / max(int(sizes.sum()), 1) + EXPECTED))
    )
