"""Decide which pairs are links and which need a person."""

from enum import StrEnum

import numpy as np
import polars as pl

from linkavenger.assignment import lead, total
from linkavenger.matching.matcher import Scores

MARGIN = 0.05  # the lead in probability under which two rivals are tied
DOUBT = 0.1  # the probability from which a pair that is not linked is worth a look


class Outcome(StrEnum):
    """What became of a pair. An entity has the outcome of its best pair."""

    LINKED = "linked"
    DOUBTFUL = "doubtful"
    NO_MATCH = "no match"


def decide(scores: Scores) -> pl.Series:
    """Link the pairs that are likelier than not and clear of their rivals."""
    pairs, probability = scores.pairs, scores.probability
    linked = (probability > 0.5) & (lead(pairs, probability) > MARGIN)
    source_free, target_free = total(pairs.source, linked) == 0, total(pairs.target, linked) == 0
    # Many tied rivals leave each a small probability, though any of them alone would be linked.
    crowded = (scores.log_odds > 0) & target_free
    doubtful = source_free & ((probability >= DOUBT) | crowded)
    return pl.Series("outcome", list(Outcome), pl.Enum(Outcome)).gather(
        np.select([linked, doubtful], [0, 1], 2)
    )
