"""The sum against a sibling that a conflict gives away: Part II for Part I, the son, the twin.

Runners-up cannot teach this sum, since such a sibling may be there only when the match is not.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linkavenger.arrays import Floats, together
from linkavenger.matching.cells import IMPOSSIBLE, Cells, Conflict
from linkavenger.matching.evidence import Comparer, Evidence
from linkavenger.matching.model import Model, SideModel
from linkavenger.values.roles import Role

CONTRADICTED = 0.03  # the odds that a sibling stands in for a missing match: wrong links against recall
USUAL = 1.0  # the log rarity among matches under which a difference is no conflict
GRAVITY = np.array(
    [0, 0.5, 0.5, 0.75, 1.75]
)  # the share of its rarity that each `Conflict` counts at each end
GRAVEST = 5.0  # the most that one value's conflict counts
CORROBORATION = 0.35  # the share of further texts' weight that counts against a conflict
STEEP = 10  # siblings of a seen kind explain a conflict only once it is clear: untidy matches against them


@dataclass(frozen=True)
class Conflicts:
    """The terms, with a column for each pair."""

    fields: list[Floats]
    """For each side, what the conflict in each row counts against the pair."""
    classes: Floats
    corroboration: Floats
    """What the fields that agree count for it."""
    leniency: float
    """The log of how much likelier than usual a conflicting pair is a match, because matches abound."""

    @classmethod
    def of(
        cls,
        model: Model,
        comparer: Comparer,
        evidence: Evidence,
        terms: Sequence[Floats],
        classes: Floats,
        identified: Floats,
        unlike_siblings: Floats,
    ) -> Conflicts:
        """`terms` and `classes` are weights against a stranger, and the last two against a sibling."""
        fields = [conflict_weights(*side) for side in zip(model.sides, evidence.cells, strict=True)]
        classes = np.clip(2 * GRAVITY[-1] * (-classes - USUAL), 0, 2 * GRAVEST)
        agreed, died, denied = np.zeros((3, len(classes)), np.float32)
        for k, (view, cells) in enumerate(zip(comparer.views, evidence.cells, strict=True)):
            agreeing, measured = np.maximum(terms[k], 0), list(comparer.quantities[k])
            died += agreeing[np.flatnonzero(view.bag.role == Role.DEATH)].sum(axis=0)
            agreed += agreeing[measured].sum(axis=0)
            agreeing[measured] = 0
            # The best text is what a sibling shares by definition.
            agreed += CORROBORATION * (agreeing.sum(axis=0) - agreeing.max(axis=0))
            denied += (fields[k] * (cells.conflict == Conflict.DENIAL)).sum(axis=0)
        # Twins, volumes, and a town and its station share everything else, but not a death.
        most = np.where(denied + classes > GRAVEST / 2, GRAVEST / 2 + died, -IMPOSSIBLE / 2)
        # Agreement proves nothing where the side's own siblings agree in the same way.
        clash = sum(side.sum(axis=0) for side in fields) + classes
        unseen = unlike_siblings + clash + np.log(CONTRADICTED) - STEEP * np.log(1e-9 - np.expm1(-clash))
        corroboration = together(identified + np.minimum(agreed, most), unseen)
        return cls(fields, classes, corroboration, _leniency(model, comparer, evidence.pairs.asking))

    def log_odds(self) -> Floats:
        clash = sum(side.sum(axis=0) for side in self.fields) + self.classes
        return np.asarray(against_contradiction(clash) + self.corroboration + self.leniency)


def conflict_weights(side: SideModel, cells: Cells) -> Floats:
    """For each cell, how much its conflict counts: by how seldom matches have so grave a one there."""
    often = side.conflicts[:, ::-1].cumsum(axis=1)[:, ::-1]
    weights = np.clip(GRAVITY * (-np.log(often) - USUAL), 0, GRAVEST).astype(np.float32)
    weights[side.required, 1:] = -IMPOSSIBLE
    return np.take_along_axis(weights[: len(cells.conflict)], cells.conflict, axis=1)


def against_contradiction(clash: Floats) -> Floats:
    """The log odds against a sibling that conflicts of this weight give away. With none, they are endless."""
    with np.errstate(divide="ignore"):
        return np.asarray(-np.log(CONTRADICTED * -np.expm1(-clash)) - clash)


def _leniency(model: Model, comparer: Comparer, asking: int) -> float:
    """That nearly all entities have a match speaks for one more only as far as matches are untidy.

    Where they are tidy, the few entities that are left over are just the ones to have siblings.
    """
    side = model.sides[asking]
    untidy = 1 - side.conflicts[: comparer.views[asking].bag.rest, Conflict.NONE].prod()
    return float(sum(np.log1p(s.copies) for s in model.sides) - untidy * np.log1p(-side.matched))
