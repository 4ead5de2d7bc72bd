"""The result of the ensemble stage."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linkavenger.arrays import Floats, Ints, Mask
from linkavenger.assignment import Pairs
from linkavenger.ensemble.ballots import Vote
from linkavenger.ensemble.reliability import Reliability
from linkavenger.matching.matcher import Scores
from linkavenger.settings import Cardinality

EVIDENCE, VOTE, JUDGE = "local model with votes", "ensemble", "judge"
DECIDERS = "local model", EVIDENCE, VOTE, JUDGE


@dataclass(frozen=True)
class Consultation:
    """The scores after the votes, and how they came about. Masks have an entry for each pair."""

    scores: Scores
    decider: Ints
    """Places in `DECIDERS`."""
    won: Mask
    """The pairs that votes alone have chosen."""
    failed: Mask
    """The pairs of the entities on which failed calls left no result."""
    votes: Sequence[Vote] = ()
    reliability: Sequence[Reliability] = ()
    shift: Floats | float = 0.0
    """What the votes added to each pair's log odds."""

    @classmethod
    def skipped(cls, scores: Scores) -> Consultation:
        """The local model's scores as they are."""
        size = len(scores.pairs)
        return cls(scores, np.zeros(size, int), np.zeros(size, bool), np.zeros(size, bool))


def query_first(pairs: Pairs) -> tuple[Ints, Ints]:
    """The ends that are asked about, then the options. There is one answer, so 1:n asks the target."""
    return (pairs.target, pairs.source) if about_target(pairs) else (pairs.source, pairs.target)


def about_target(pairs: Pairs) -> bool:
    """Whether the target's entities have one match each and the lists, so that they are asked about."""
    return pairs.cardinality == Cardinality.ONE_TO_MANY and bool(pairs.asking)
