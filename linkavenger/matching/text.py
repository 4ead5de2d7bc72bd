"""Compare names, titles, codes and prose, word by word."""

import numpy as np

from linkavenger.arrays import Floats, Ints, Mask, sizes
from linkavenger.assignment import leader
from linkavenger.matching.cells import LEVELS, RATES, UNNOTICED, Cells, Conflict
from linkavenger.matching.spelling import SHORTENED, Spelling
from linkavenger.matching.words import Words

DEPENDENT = 0.8  # n shared words of one field count as n to this power, since words come in phrases
CHANGES = np.array([0.25, 0.5, 0.8], np.float32)  # how often a sibling changes a plain, rare, telling word
RARE = 3  # other entities with a word, under which it is rare
LONG = 10  # words beyond which a value tells no more about siblings
UNRELATED = 0.35  # the agreement under which two values share words only by chance
ALIAS = 1.5  # the log of how much less often matches meet in a given synonym than in the preferred name
NAME = 3  # words up to which a name is another thing's if one of them is exchanged, as with twins


class TextCells:
    """One side's `cells`, and which of its words are `left` over in them.

    A field is judged by its best value, so that a further name never weakens an equal one. Its other
    values count with the unaligned fields. So do those of a field that the other entity lacks, which is
    no conflict. The words of a row that was `measured` as a quantity are left out.
    """

    def __init__(self, words: Words, measured: Mask, spelling: Spelling) -> None:
        self.words, self.bag, self.shape = words, words.view.bag, measured.shape
        self.cells, self.information = Cells.empty(*self.shape), -np.log(words.chance)
        of_value = words.value_row.astype(np.int64) * words.size + words.value_pair
        gained = self._by_value(self.information * words.credit)
        agreement = (gained / self._by_value(self.information)).astype(np.float32)
        alias, equal_name = self.bag.is_alias[words.value], words.equal & self.bag.own_name[words.value]
        merit = np.where(equal_name, 1e3 * (2 - alias) + gained, gained * agreement - 1e-3 * alias)
        chosen = leader(of_value, merit, words.compared)
        self.cells.compared.flat[of_value[chosen]] = True
        self.cells.agreement.flat[of_value[chosen]] = agreement[chosen]
        self.cells.equal.flat[of_value[words.equal]] = True
        np.maximum.at(self.cells.elsewhere.ravel(), of_value[~words.compared], agreement[~words.compared])

        # Each word counts once, in the first field that is judged by a value which holds it.
        judged, place = chosen[words.of], np.arange(len(words.word))
        first = np.full(len(place), len(place))
        np.minimum.at(first, words.first[judged], place[judged])
        self.cell = np.where(judged, of_value[words.of], self.bag.rest * words.size + words.pair)
        counted = np.where(
            judged, first[words.first] == place, (first == len(place)) & (words.first == place)
        )
        counted &= ~measured.ravel()[self.cell] & (judged | ~words.spare)
        own = self._by_value(counted)
        best = np.flatnonzero(chosen & (own > 0))

        coded = np.flatnonzero(judged & spelling.is_code[words.word])
        parts = (
            self._by_cell(coded, self.information[coded] * share) + 1e-6 for share in (words.credit[coded], 1)
        )
        self.cells.codes[:] = np.divide(*parts)
        self._against_strangers(counted)
        self._as_wholes(best, of_value[best], own[best] == sizes(self.bag.words_of)[words.value[best]])
        if words.view.conceptual:
            self.cells.same.reshape(LEVELS, measured.size)[1:, of_value[chosen & alias]] -= ALIAS
        left = judged & counted & (words.credit < SHORTENED)
        self._against_siblings(judged & counted, left, best, of_value[best], spelling)
        # An entity has no siblings of a kind that differs in a field which it lacks.
        lacked = np.bincount(of_value, minlength=measured.size).reshape(self.shape) == 0
        # Nor does a sibling differ in a value that is equal, though its words were counted in another field.
        lacked.flat[of_value[chosen & (own == 0) & words.equal]] = True
        self.cells.changed[:] += np.float32(np.log(UNNOTICED)) * lacked
        self.left: Mask = left & self.bag.short[words.row]

    def _against_strangers(self, counted: Mask) -> None:
        """Every word counts by how rare it is. A near word is as common as a broader one."""
        credit = self.words.credit
        found = np.flatnonzero(counted & (credit > 0))
        surprise = np.exp(self.information[found] * credit[found])
        shared, lacking = self._by_cell(found), self._by_cell(counted & (credit == 0))
        damping = np.maximum(shared, 1) ** (DEPENDENT - 1)
        for level, rate in enumerate(RATES[1:], 1):
            ratio = self._by_cell(found, np.log(1 - rate + rate * surprise)) + lacking * np.log1p(-rate)
            self.cells.same[level] = np.where(ratio > 0, ratio * damping, ratio)

    def _as_wholes(self, values: Ints, at: Ints, entire: Mask) -> None:
        """A value that strangers have proves no more than its rarity. A unique one proves more."""
        words, same = self.words, self.cells.same.reshape(LEVELS, self.cells.compared.size)
        others, row = words.namesakes[values], words.value_row[values]
        rarity = -np.log(np.where(others > 0, others / words.strangers, words.view.coincidence[row]))
        same[:, at[others > 0]] = np.minimum(same[:, at[others > 0]], rarity[others > 0])
        equal = entire & words.equal[values] & self.bag.short[row]
        # The parts of an identifier are not words.
        same[-1, at[equal]] = np.maximum(same[-1, at[equal]] * ~self.bag.is_key[row[equal]], rarity[equal])

    def _against_siblings(self, inside: Mask, left: Mask, values: Ints, at: Ints, spelling: Spelling) -> None:
        """A sibling changes at least one word, and sooner a number, a code or a rare word than another."""
        words, bag, count = self.words, self.bag, self.cells.compared.size
        denying = words.view.denying[words.word] | words.opposed
        telling = (
            denying | spelling.is_number[words.word] | spelling.is_code[words.word] | bag.is_given[words.row]
        )
        kind = np.where(telling, 2, words.chance * words.strangers < RARE) + left * len(CHANGES)
        tally = np.bincount((kind * count + self.cell)[inside], minlength=2 * len(CHANGES) * count)
        kept, over = tally.reshape(2, len(CHANGES), count).take(at, 2).astype(np.float32)
        agreeing, differing, row = kept.sum(0), over.sum(0), at // max(words.size, 1)

        unrelated = self.cells.agreement.flat[at] < UNRELATED
        exchanged = (
            (differing == 1)
            & (agreeing < NAME)
            & (self._by_cell(inside & (words.credit % 1 > 0)).flat[at] == 0)
        )
        if not words.view.conceptual:  # "Salvador (Brazil)" may be "Salvador, Bahia"
            exchanged &= ~bag.qualified[words.value[values]]
        only_telling = (over[-1] == differing) & ((agreeing > 0) | bag.is_given[row])
        conflicts = (
            (~bag.short[row] | (differing == 0), Conflict.NONE),
            (only_telling & (self._by_cell(left & denying).flat[at] > 0), Conflict.DENIAL),
            (only_telling | (bag.is_name[row] & (unrelated | exchanged)), Conflict.TELLING),
            (unrelated, Conflict.UNRELATED),
        )
        self.cells.conflict.flat[at] = np.select(
            [c for c, _ in conflicts], [k for _, k in conflicts], Conflict.WORDS
        )

        scale = np.minimum(1, LONG / (agreeing + differing))
        unchanged, would_be = (np.exp(np.log1p(-CHANGES) @ x * scale) for x in (kept, over))
        odd = np.exp(np.log1p(np.outer(RATES / (1 - RATES), CHANGES)) @ over * scale)
        ratio = unchanged * (odd - would_be) / (1 - unchanged * would_be)
        self.cells.changed[:] = self.cells.same
        self.cells.changed.reshape(LEVELS, count)[:, at] += np.log(np.maximum(ratio, 0) + UNNOTICED)

    def _by_value(self, amount: Floats | Mask) -> Floats:
        return np.bincount(self.words.of, amount, len(self.words.value))

    def _by_cell(self, among: Mask | Ints, amount: Floats | None = None) -> Floats:
        return (
            np.bincount(self.cell[among], amount, self.cells.compared.size)
            .reshape(self.shape)
            .astype(np.float32)
        )
