"""The model before any training. It has to be good enough alone, since a small source teaches little."""

import numpy as np

from linkavenger.arrays import Mask
from linkavenger.errors import SettingsError
from linkavenger.matching.cells import LEVELS
from linkavenger.matching.evidence import Comparer
from linkavenger.matching.model import FEATURES, Model, SideModel
from linkavenger.matching.statements import Statements
from linkavenger.values.kinds import Kind

# How many times as often matches agree at each level as at the one below, in names and in other fields.
NAMING, OTHER = 3.0, 2.0
WEAK = 0.22  # the strength of an alignment under which nothing is expected of its fields
EXACT = 0.94  # the share of matches whose quantities are equal
CONFLICTS = np.array([0.93, 0.04, 0.01, 0.015, 0.005])  # the share of matches with each kind of `Conflict`
MATCHED = 1, 4  # so many of so many entities are presumed to have a match


def untrained(comparer: Comparer, statements: Statements) -> Model:
    """Names and quantities are expected to agree, other aligned fields less so, and the rest seldom."""
    sides, required = [], _required(comparer, statements)
    for k, rows in enumerate(comparer.alignment.rows):
        steps = np.r_[np.full(len(rows), OTHER), 1 / OTHER, np.ones(len(comparer.further))]
        steps[np.flatnonzero(comparer.views[k].naming)] = NAMING
        measured = [row for row, quantity in comparer.quantities[k].items() if quantity.kind != Kind.POINT]
        strong = {
            place[k]
            for pair, place in zip(comparer.alignment.pairs, comparer.places, strict=True)
            if pair.lift >= WEAK or comparer.sides[0] is comparer.sides[1]
        }
        if comparer.meaning:  # across languages, no text is expected to agree
            strong &= comparer.quantities[k].keys()
        weak = [
            row
            for row in range(len(rows))
            if row not in strong and not comparer.views[k].bag.is_decisive[row]
        ]
        steps[weak], measured = 1, [row for row in measured if row not in weak]
        conflicts = np.tile(CONFLICTS, (len(steps), 1))
        conflicts[weak] = 1 / len(CONFLICTS)
        rates = steps[:, None] ** np.arange(LEVELS)
        rates[measured, -1] = rates[measured, :-1].sum(axis=1) * EXACT / (1 - EXACT)
        sides.append(
            SideModel(
                rates / rates.sum(axis=1)[:, None],
                conflicts,
                np.zeros((len(steps), len(FEATURES))),
                np.zeros(len(steps)),
                required[k],
                np.zeros((0, len(steps)), bool),
                np.zeros(0),
                MATCHED[0] / MATCHED[1],
                statements.copies[k],
            )
        )
    return Model(comparer.alignment, (sides[0], sides[1]))


def _required(comparer: Comparer, statements: Statements) -> list[Mask]:
    """Each side's rows that must agree: those named, and their partners."""
    required = [np.zeros(len(comparer.names(k)), bool) for k in (0, 1)]
    aligned = list(zip(comparer.alignment.pairs, comparer.places, strict=True))
    for name, (ours, theirs) in statements.agreeing.items():
        places = [place for pair, place in aligned if pair.source in ours or pair.target in theirs]
        if aligned and (ours or theirs) and not places:
            raise SettingsError(
                f"No field was found to correspond to {name}, which must agree. Name one with --align."
            )
        for p, q in places[:1]:
            required[0][p] = required[1][q] = True
    return required
