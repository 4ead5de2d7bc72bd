"""Learn from a side's own close pairs how its different things resemble each other."""

from dataclasses import replace

import numpy as np

from linkavenger.arrays import Ints, logsumexp
from linkavenger.blocking.search import nearest_within
from linkavenger.matching.evidence import Comparer
from linkavenger.matching.model import SideModel
from linkavenger.matching.weights import field_weights
from linkavenger.profiles.lexicon import UNSEEN
from linkavenger.profiles.profile import Profile

SAMPLE, NEAREST = 1000, 2  # entities of a side, and the close pairs of each: rare siblings against time
KINDS = 12  # of siblings that are told apart
TELLING = 3, 0.3  # a telling word alone tells so many pairs apart, and this share of those that have it
STEPS = 10


def closest(side: Profile) -> tuple[Ints, Ints]:
    """Pairs of some entities and those of their own side that are most like them."""
    return nearest_within(
        side.vectors, np.sort(np.random.default_rng(0).permutation(len(side))[:SAMPLE]), NEAREST
    )


class ClosePairs:
    """Each is two strangers, two copies or two siblings: the same question as a link, asked within a side."""

    def __init__(self, comparer: Comparer, k: int, pairs: tuple[Ints, Ints], side: SideModel) -> None:
        self.entities = max(comparer.sides[k].population, 1)
        self.cells, words, left = comparer.within(k, *pairs)
        related = 2 * field_weights(side, self.cells)[0].sum(axis=0) > np.log(self.entities)
        sole = left & (related & (np.bincount(words.pair, left, words.size) == 1))[words.pair]
        sole &= self.cells.agreement[words.row, words.pair] > 0
        spelling = comparer.spelling
        told = np.bincount(words.word[sole], minlength=len(spelling.words))
        held = np.bincount(words.word[np.unique(words.first)], minlength=len(told)) / NEAREST
        found = (told >= np.maximum(TELLING[0], TELLING[1] * held)) & ~spelling.is_number
        # In a source that is searched for duplicates, two such records are the very question.
        found &= comparer.sides[0] is not comparer.sides[1] and not comparer.translated
        self.telling: list[str] = spelling.words.filter(found).to_list()
        """The words that are often all that a value has beyond its neighbour's."""

    def with_siblings(self, side: SideModel) -> SideModel:
        """How many siblings of each kind an entity has. A kind is the fields in which they differ."""
        same, changed = field_weights(side, self.cells)
        stranger = np.log(self.entities) - same.sum(axis=0)
        bits = 1 << np.arange(len(side.rates))
        kinds, counts = np.unique(
            (bits[: len(same)] @ (self.cells.conflict > 0))[stranger < 0], return_counts=True
        )
        kinds = kinds[kinds > 0][np.argsort(-counts[kinds > 0], kind="stable")[:KINDS]]
        patterns = (np.r_[0, kinds][:, None] & bits) > 0  # copies first, which differ nowhere
        ratios = np.vstack([patterns[:, : len(same)] @ changed, stranger])
        sampled = min(self.entities, SAMPLE) + UNSEEN
        shares = np.r_[np.full(len(patterns), 1 / len(ratios)), 1]
        for _ in range(STEPS):
            weighed = ratios + np.log(shares + 1e-12)[:, None]
            shares[:-1] = np.exp(weighed - logsumexp(weighed))[:-1].sum(axis=1) / sampled
        kept = np.flatnonzero(shares[1:-1] * sampled >= 0.5) + 1
        return replace(side, patterns=patterns[kept], siblings=shares[kept], telling=self.telling)
