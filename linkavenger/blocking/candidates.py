"""The pairs worth comparing."""

from dataclasses import dataclass

from linkavenger.arrays import Floats
from linkavenger.assignment import Pairs, best, place

ALWAYS = 3  # places kept for every entity: the model learns from the runners-up
AT_MOST = 8  # places kept for an entity with many close candidates: recall against time
CLOSE = 0.5  # the share of the best similarity that makes a candidate close


@dataclass(frozen=True)
class Candidates:
    """Pairs, with the similarity from 0 to 1 that blocking found."""

    pairs: Pairs
    similarity: Floats


def shortlist(pairs: Pairs, similarity: Floats) -> Candidates:
    """Keep each entity's best pairs. Tied pairs stay or go together."""
    asking, _ = pairs.ends
    rank = place(asking, similarity)
    keep = (rank < ALWAYS) | ((rank < AT_MOST) & (similarity >= CLOSE * best(asking, similarity)))
    return Candidates(pairs[keep], similarity[keep])
