"""Weigh the evidence on a pair against each explanation other than a match.

The two may be strangers, siblings of a kind that the data shows, or siblings that contradict each other.
Each explanation has a sum of log likelihood ratios, and the odds of a match are the inverse of the three
explanations' odds together.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linkavenger.arrays import Floats, logsumexp, together
from linkavenger.assignment import Pairs
from linkavenger.matching.cells import IMPOSSIBLE, Cells
from linkavenger.matching.conflicts import Conflicts
from linkavenger.matching.evidence import Comparer, Evidence
from linkavenger.matching.model import Model, SideModel
from linkavenger.profiles.lexicon import UNSEEN

SATURATED = 20  # the weight against a stranger beyond which a field says no more against a sibling


@dataclass(frozen=True)
class Weights:
    """Log likelihood ratios, with a column for each pair. Lists have an array of rows for each side."""

    fields: Sequence[Floats]
    """Against a stranger. The two sides' views of a pair count half each."""
    kinds: Floats
    """Against a stranger: of the classes, and of which fields each end has."""
    features: Floats
    """What the sum against a sibling weighs."""
    conflicts: Conflicts
    stranger: Floats
    sibling: Floats
    """These two are the sums, less the prior."""
    contradiction: Floats
    borrowed: Floats
    """The part of the first sum that is not from an entity's own values, and cannot show a copy."""

    @cached_property
    def ratio(self) -> Floats:
        """How much oftener an entity's match looks like this than any of its other candidates does."""
        return together(self.stranger, self.sibling)

    def log_odds(self, prior: float) -> Floats:
        return together(self.ratio + prior, self.contradiction)

    def as_copy(self, model: Model) -> Floats:
        """For each end, the log odds once that end has another match."""
        own = together(self.stranger - self.borrowed, self.sibling)
        return np.array(
            [together(own + math.log(s.copies + 1e-300), self.contradiction) for s in model.sides]
        )


def prior_odds(model: Model, asking: int) -> float:
    """The log odds that an entity of the side that asks has a match, among those that are not taken."""
    side = model.sides[asking]
    free = [1 - s.matched / (1 + s.copies) for s in model.sides]
    return float(np.log(side.matched * (1 + side.copies) / free[0] / free[1]))


def shares_of(log_odds: Floats, as_copy: Floats) -> Floats:
    """The share of the odds that stands as a copy."""
    return np.asarray(np.exp(np.minimum(as_copy - log_odds, 0)))


def weigh(model: Model, comparer: Comparer, evidence: Evidence) -> Weights:
    """Every term of the three sums."""
    pairs, terms, siblings, features = evidence.pairs, [], [], []
    others = max(pairs.populations[1 - pairs.asking], 1)
    for k, (side, cells) in enumerate(zip(model.sides, evidence.cells, strict=True)):
        same, changed = field_weights(side, cells)
        with np.errstate(divide="ignore"):  # a name proves no more than namesakes are rare
            same = np.minimum(same, np.log(others / side.namesakes, dtype=np.float32)[:, None])
        terms.append(same / 2)
        # The larger side knows more about siblings.
        share = math.log((pairs.populations[k] + 1e-9) / (sum(pairs.populations) + 1e-9))
        siblings.append(_as_sibling(side, changed, sum(pairs.populations) / 2) + share)
        evident = 2 * np.tanh(same / SATURATED)
        features += [evident, cells.equal, cells.agreement, cells.codes, cells.elsewhere, ~cells.compared]
    kinds, identified = _kinds(model, comparer, pairs), _identified(comparer, evidence)
    stranger = sum(side.sum(axis=0) for side in terms) + kinds.sum(axis=0) - math.log(others)

    unlike_siblings = identified + together(-siblings[0], -siblings[1])
    x = np.vstack(
        [np.ones(len(pairs)), evidence.similarity, unlike_siblings, kinds[0], *features], dtype=np.float32
    )
    sibling = np.full(len(pairs), model.isolation, np.float32)
    for weight, row in zip(weight_vector(model), x, strict=True):  # BLAS may round equal pairs differently
        if weight:
            sibling += np.float32(weight) * row

    conflicts = Conflicts.of(model, comparer, evidence, terms, kinds[0], identified, unlike_siblings)
    further = sum(
        side[view.bag.rest + 1 :].sum(axis=0) for side, view in zip(terms, comparer.views, strict=True)
    )
    borrowed = np.maximum(further, 0) + np.maximum(kinds.sum(axis=0), 0)
    return Weights(terms, kinds, x, conflicts, stranger, sibling, conflicts.log_odds(), borrowed)


def weight_vector(model: Model) -> Floats:
    """The weight of each row of `Weights.features`."""
    return np.concatenate([model.overall, *(side.weights.T.ravel() for side in model.sides)])


def field_weights(side: SideModel, cells: Cells) -> tuple[Floats, Floats]:
    """For each cell: a match against a stranger, and a sibling that differs there against a match."""
    rates = (side.rates / side.rates.sum(axis=1)[:, None])[: len(cells.compared)]
    rates = np.log(rates.T[:, :, None], dtype=np.float32)
    same = logsumexp(cells.same + rates)
    return same, logsumexp(cells.changed + rates) - same


def _kinds(model: Model, comparer: Comparer, pairs: Pairs) -> Floats:
    (ours, a), (theirs, b) = comparer.classes
    classes = np.array([[model.classes.get((x, y), 0) for y in theirs] for x in ours], np.float32)
    filled = []
    for side, view, end in zip(model.sides, comparer.views, (pairs.source, pairs.target), strict=True):
        shapes, which = np.unique(view.bag.filled[end], return_inverse=True)
        filled.append(np.array([side.shapes.get(bits, 0) for bits in shapes.tolist()], np.float32)[which])
    # Two entities that lack the same fields are not rare twice over.
    rarity = np.maximum(sum(filled), np.minimum(*filled))
    return np.array([classes[a[pairs.source], b[pairs.target]], rarity])


def _identified(comparer: Comparer, evidence: Evidence) -> Floats:
    """Against any sibling: it has the same identifier only as often as identifiers recur within a side."""
    found = np.zeros(len(evidence.pairs), np.float32)
    for view, cells in zip(comparer.views, evidence.cells, strict=True):
        keys = np.flatnonzero(view.bag.is_key)
        rarity = -np.log(view.coincidence[keys, None] * max(1, *evidence.pairs.populations))
        found += (cells.equal[keys] * rarity).max(axis=0, initial=0) / 2
    return found


def _as_sibling(side: SideModel, changed: Floats, entities: float) -> Floats:
    """The log of how much oftener siblings give these cells than a match. Unseen kinds may exist."""
    unseen = np.log((1 + np.exp(np.minimum(changed, -IMPOSSIBLE))) / 2).sum(axis=0) - np.log(
        entities + UNSEEN
    )
    seen = (
        changed[rows].sum(axis=0) + np.log(share)
        for rows, share in zip(side.patterns, side.siblings, strict=True)
    )
    return logsumexp(np.array([unseen, *seen], np.float32))
