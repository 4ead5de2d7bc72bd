"""Look for each word of one entity in another."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from linkavenger.arrays import Floats, Ints, Mask, Matrix, crossed, entries, looked_up
from linkavenger.matching.bags import Bag
from linkavenger.matching.cells import NEW
from linkavenger.matching.spelling import OPPOSITE, Spelling
from linkavenger.profiles.lexicon import UNSEEN

INITIAL = 0.05  # how often a stranger has a word that an initial fits
WORDS_CROSSED = 24  # unmatched words a side that are tried against each other: time against recall


@dataclass(frozen=True)
class View:
    """One side's bag, as it is compared with another."""

    bag: Bag
    partners: Ints
    """For each row, a bit for each row of the other side that is aligned with it."""
    coincidence: Floats
    """For each row, how often a given stranger has a value that no other entity was seen to have."""
    naming: Mask
    """For each row, whether it holds short values that mostly identify their entities."""
    denying: Mask
    """For each word, whether an entity that lacks it is another thing."""
    conceptual: bool


class Words:
    """The words of one end of each pair, and how far the other end has them."""

    def __init__(self, view: View, ours: Ints, other: Bag, theirs: Ints) -> None:
        bag, self.view, self.size = view.bag, view, len(ours)
        self.entities = ours
        twice = other.side is bag.side
        self.strangers = bag.side.population + other.side.population * (not twice) + UNSEEN
        self.value_pair, self.value = entries(bag.of_entity, ours)
        self.value_row, wording = bag.row[self.value], bag.wording[self.value]
        expected = view.partners[self.value_row]
        self.compared = (other.filled[theirs[self.value_pair]] & expected) > 0
        # A VIAF number says nothing about a GND number.
        keyed = np.flatnonzero((bag.scheme[self.value] > 0) & bag.is_key[self.value_row])
        schemes = other.schemes[theirs[self.value_pair[keyed]]]
        self.compared[keyed] &= (schemes >> bag.scheme[self.value[keyed]]) & 1 > 0
        _, self.equal, others = other.wordings.find(theirs[self.value_pair], wording, expected)
        self.namesakes = others - 1 + (0 if twice else bag.wordings.counts[self.value_row, wording])
        self.of, at = entries(bag.words_of, self.value)
        self.word, self.first = bag.words_of.indices[at], np.arange(len(at)) - bag.words.since[at]
        self.pair, self.row = self.value_pair[self.of], self.value_row[self.of]
        held, direct, others = other.words.find(theirs[self.pair], self.word, expected[self.of])
        # A child's given name is not confirmed by a parent's, which both records have in another field.
        at = np.flatnonzero(bag.is_given[self.row] & held & ~direct & self.compared[self.of])
        held[at] = np.bitwise_count(looked_up(bag.words.rows, ours[self.pair[at]], self.word[at])) == 1
        self.first[at[~held[at]]] = at[~held[at]]
        self.direct = direct
        self.credit = held.astype(np.float32)
        own = bag.words.counts[self.row, self.word] - 1
        others = np.maximum(others - 1, own - held) if twice else others + own
        self.chance = (others.clip(0).astype(np.float32) + NEW) / self.strangers
        self.opposed = np.zeros(len(self.word), bool)
        is_name = bag.own_name[self.value]
        named_alike = np.bincount(self.value_pair, is_name & self.equal, self.size) > 0
        self.spare = (is_name & named_alike[self.value_pair])[self.of] & ~held
        """The words of further names, such as translations, which cannot weaken a name that is equal."""

    def unmatched(self) -> Matrix:
        """Pairs by places among the words: those of short fields that the other entity lacks there."""
        at = np.flatnonzero(~self.direct & self.view.bag.short[self.row] & self.compared[self.of])
        starts = np.searchsorted(self.pair[at], np.arange(self.size + 1))
        return sp.csr_array((np.ones(len(at), bool), at, starts), shape=(self.size, len(self.word)))


def credit_near_words(a: Words, b: Words, spelling: Spelling) -> None:
    """Give credit to the words of aligned fields that are spelled nearly alike, and mark opposites."""
    x, y = a.unmatched(), b.unmatched()
    _, u, v = crossed(x, y, WORDS_CROSSED)
    u, v = x.indices[u], y.indices[v]
    aligned = (a.view.partners[a.row[u]] >> b.row[v].astype(np.uint32)) & 1 > 0
    u, v = u[aligned], v[aligned]
    at, credit = spelling.likeness(a.word[u], b.word[v])
    lengths = spelling.length[a.word[u[at]]], spelling.length[b.word[v[at]]]
    initials = (lengths[0] <= 2) | (lengths[1] <= 2)
    chance = np.maximum(np.maximum(a.chance[u[at]], b.chance[v[at]]), np.float32(INITIAL) * initials)
    for words, place in ((a, u[at]), (b, v[at])):
        np.maximum.at(words.credit, place, credit.astype(np.float32))
        best = credit.astype(np.float32) == words.credit[place]
        words.chance[place[best]] = 0
        np.maximum.at(words.chance, place[best], chance[best])
        words.opposed[place[credit == OPPOSITE]] = True
