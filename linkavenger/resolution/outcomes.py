"""Decide which pairs are links and which need a person."""

from enum import StrEnum

import numpy as np
import polars as pl

from linkavenger.arrays import Floats, Mask
from linkavenger.assignment import Pairs, best, displaced, lead, total

MARGIN = 0.05  # the lead in probability under which two rivals are tied
DOUBT = 0.1  # the probability from which a pair that is not linked is worth a look


class Outcome(StrEnum):
    """What became of a pair. An entity has the outcome of its best pair."""

    LINKED = "linked"
    DOUBTFUL = "doubtful"
    ERROR = "error"
    NO_MATCH = "no match"


def likely(pairs: Pairs, probability: Floats) -> Mask:
    """The pairs that are likelier than not, and clear of their rivals."""
    found, close = probability > 0.5, probability > 0.5 - MARGIN
    found[close] &= lead(pairs[close], probability[close]) > MARGIN
    return found


def most_that_meet(precision: float, probability: Floats, eligible: Mask) -> Mask:
    """The largest set of the likeliest pairs whose mean probability reaches `precision`."""
    levels, counts = np.unique(-probability[eligible].round(9), return_counts=True)
    met = -levels[np.cumsum(-levels * counts) >= precision * np.cumsum(counts)]
    return np.asarray(eligible & (probability.round(9) >= met.min(initial=2)))


def accepted(pairs: Pairs, probability: Floats, precision: float, voted: Mask, won: Mask) -> Mask:
    """The links: where votes alone decided, their winners; elsewhere as many as the precision allows."""
    sure = most_that_meet(precision, probability, likely(pairs, probability * ~voted))
    # A vote on one entity cannot take the partner of another that was too sure to be asked about.
    linked = sure | (won & ~displaced(pairs, sure))
    # Two may have chosen one entity.
    linked[linked] = lead(pairs[linked], probability[linked]) > 0
    return linked


def outcomes(pairs: Pairs, log_odds: Floats, probability: Floats, linked: Mask, failed: Mask) -> pl.Series:
    """Sort the pairs that are not linked into the doubtful and the rest. A failure is never "no match"."""
    # Many tied rivals leave each a small probability, though one of them may well be the match.
    tied = (total(pairs.source, probability) >= DOUBT) & (
        probability >= 0.99 * best(pairs.source, probability)
    )
    crowded = ((log_odds > 0) | tied) & (total(pairs.source, linked) + total(pairs.target, linked) == 0)
    open_to_doubt = total(pairs.source, linked) == 0 if "source" in pairs.cardinality.single else True
    doubtful = open_to_doubt & ((probability >= DOUBT) | crowded)
    return pl.Series("outcome", list(Outcome), pl.Enum(Outcome)).gather(
        np.select([linked, doubtful, failed], [0, 1, 2], 3)
    )
