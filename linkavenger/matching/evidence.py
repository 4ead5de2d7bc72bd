"""Compare pairs of entities, field by field."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, fields, replace
from itertools import combinations

import numpy as np

from linkavenger.arrays import Floats, Ints, Mask, looked_up
from linkavenger.assignment import Pairs
from linkavenger.blocking.candidates import Blocker
from linkavenger.blocking.neighbours import Neighbours
from linkavenger.blocking.spreading import RoughScore
from linkavenger.matching.alignment import DISTINCT, Alignment
from linkavenger.matching.bags import Bag, coincidence
from linkavenger.matching.cells import RATES, Cells, Conflict
from linkavenger.matching.context import Meaning, classes_of, neighbour_cells
from linkavenger.matching.hierarchy import Coherence
from linkavenger.matching.quantities import Quantity
from linkavenger.matching.spelling import Spelling
from linkavenger.matching.text import TextCells
from linkavenger.matching.wordings import synonyms
from linkavenger.matching.words import View, Words, credit_near_words
from linkavenger.parallel import side_by_side
from linkavenger.profiles.profile import Profiles
from linkavenger.values.kinds import Kind

UNALIGNED, NEIGHBOURS, MEANING = "other fields", "linked neighbours", "meaning"
ADDED = 0.1  # how much less often a sibling only adds a word than it exchanges one


@dataclass(frozen=True)
class Context:
    """What is known of pairs beyond their own values."""

    neighbours: Neighbours | None = None
    embedding: Blocker | None = None
    rough: RoughScore | None = None
    """In bare graphs, it is a pair's likeness as a whole."""


@dataclass(frozen=True)
class Evidence:
    """What is known of some pairs."""

    pairs: Pairs
    similarity: Floats
    cells: tuple[Cells, Cells]
    """Of the source's fields, and of the target's."""

    @classmethod
    def joined(cls, pairs: Pairs, parts: Sequence[Evidence]) -> Evidence:
        a, b = (Cells.joined([part.cells[k] for part in parts]) for k in (0, 1))
        return cls(pairs, np.concatenate([part.similarity for part in parts]), (a, b))

    def __getitem__(self, chosen: Ints) -> Evidence:
        a, b = self.cells
        return Evidence(self.pairs[chosen], self.similarity[chosen], (a[chosen], b[chosen]))


class Comparer:
    """Gathers the evidence on pairs of the `wanted` entities, across the sides or within one.

    Side 0 is the source and side 1 the target.
    """

    def __init__(
        self, profiles: Profiles, alignment: Alignment, wanted: Sequence[Ints], context: Context
    ) -> None:
        self.sides, lexicon = (profiles.source, profiles.target), profiles.lexicon
        self.conceptual = profiles.conceptual
        self.alignment, self.places, self.neighbours = alignment, alignment.places, context.neighbours
        self.coherence, self.rough = self.neighbours and Coherence(self.neighbours), context.rough
        self.meaning = context.embedding and Meaning(
            context.embedding, (len(self.sides[0]), len(self.sides[1]))
        )
        self.further = [NEIGHBOURS] * bool(self.neighbours) + [MEANING] * bool(self.meaning)
        """The rows that follow a side's fields."""
        self.spelling, self.classes = (
            Spelling(
                lexicon,
                [synonyms(side, lexicon) for side in self.sides if self.conceptual and not self.meaning],
            ),
            [classes_of(side) for side in self.sides],
        )
        bags = side_by_side(lambda k: Bag(self.sides[k], alignment.rows[k], lexicon, wanted[k]), (0, 1))
        self.translated = profiles.bare or bool(self.meaning)
        """Whether names may be in different languages, so that unrelated words are no contradiction."""
        for bag in bags:
            bag.is_name &= not self.translated
        self.views = [self._view(k, bags) for k in (0, 1)]
        self.quantities: list[dict[int, Quantity]] = [{}, {}]
        """For each side, by row."""
        for pair, (p, q) in zip(alignment.pairs, self.places, strict=True):
            if pair.kind != Kind.TEXT:
                quantity = Quantity(pair.kind, (profiles.source, pair.source), (profiles.target, pair.target))
                self.quantities[0].setdefault(p, quantity)
                self.quantities[1].setdefault(q, quantity)

    def names(self, k: int) -> list[str]:
        """A name of its own for each row of a side."""
        names = [" + ".join(self.sides[k].fields["name"].gather(list(row))) for row in self.alignment.rows[k]]
        return [n + f" ({row})" * (names.count(n) > 1) for row, n in enumerate(names, 1)] + [
            UNALIGNED,
            *self.further,
        ]

    def tell(self, telling: Sequence[Sequence[str]]) -> None:
        """Count these words of each side as contradictions too."""
        for k, words in enumerate(telling):
            learned = self.spelling.words.is_in(list(words)).to_numpy()
            self.views[k] = replace(self.views[k], denying=self.spelling.denies | learned)

    def for_workers(self) -> Comparer:
        """The same without the entities' text, which is half of its size and has been made into words."""
        own = copy(self)
        bare = {
            id(s): replace(s, entities=s.entities.select("named"), values=s.values.clear())
            for s in self.sides
        }
        own.sides = bare[id(self.sides[0])], bare[id(self.sides[1])]
        own.views = [replace(view, bag=copy(view.bag)) for view in self.views]
        for view, side in zip(own.views, own.sides, strict=True):
            view.bag.side = side
        return own

    def words(self, pairs: Pairs) -> tuple[Words, Words]:
        return self._words((self.views[0], self.views[1]), pairs.source, pairs.target)

    def __call__(self, pairs: Pairs, similarity: Floats) -> Evidence:
        gaps = {
            q: q.compare(pairs.source, pairs.target) for side in self.quantities for q in set(side.values())
        }
        both = self.words(pairs)
        cells = [self._cells(k, words, gaps)[0] for k, words in enumerate(both)]
        for side, end, words in zip(self.sides, (pairs.source, pairs.target), both, strict=True):
            if not words.spare.any():
                continue
            at = np.unique(words.first[words.spare])  # the cosine as it would be without them
            spare = np.bincount(
                words.pair[at], looked_up(side.vectors, end[words.pair[at]], words.word[at]) ** 2, len(end)
            )
            similarity = np.minimum(similarity / np.sqrt(np.maximum(1 - spare, 1e-3)), 1, dtype=np.float32)
        if self.rough:
            similarity = np.tanh(self.rough(pairs) / 2, dtype=np.float32)
        answers = [np.zeros_like(side.conflict) for side in cells]
        for p, q in self.places:
            answers[0][p] = np.maximum(answers[0][p], cells[1].conflict[q])
            answers[1][q] = np.maximum(answers[1][q], cells[0].conflict[p])
        more = (
            [neighbour_cells(self.neighbours, self.coherence, pairs)]
            if self.neighbours and self.coherence
            else []
        )
        more += [(self.meaning.cells(pairs),) * 2] if self.meaning else []
        for k in 0, 1:
            self.answer(k, cells[k], answers[k])
            cells[k] = Cells.joined([cells[k], *(row[k] for row in more)], -2) if more else cells[k]
        return Evidence(pairs, similarity, (cells[0], cells[1]))

    def within(self, k: int, i: Ints, j: Ints) -> tuple[Cells, Words, Mask]:
        """The cells of entities `i` of one side against its `j`; their words, and those left over."""
        itself = np.r_[1 << np.arange(self.views[k].bag.rest), 0].astype(np.uint32)
        view = replace(self.views[k], partners=itself)
        words = self._words((view, view), i, j)[0]
        cells, left = self._cells(k, words, {q: q.compare(i, j, k) for q in self.quantities[k].values()})
        return cells, words, left

    def answer(self, k: int, cells: Cells, theirs: Ints) -> None:
        """Settle conflicts in the light of the other entity's. A plain word that only one has adds detail."""
        ours, telling = cells.conflict, np.isin(theirs, [Conflict.TELLING, Conflict.DENIAL])
        telling[list(self.quantities[k])] = False
        denied = (ours == Conflict.DENIAL) | ((ours == Conflict.TELLING) & telling)
        named = np.flatnonzero(self.views[k].bag.is_name)  # "Rocky II" denies "Rocky" as much as "Rocky III"
        denied[named] |= (
            (theirs[named] == Conflict.DENIAL) & (cells.agreement[named] >= RATES[-1]) & cells.compared[named]
        )
        cells.changed[:] += np.float32(np.log(ADDED)) * ((ours > 0) & ~denied & (theirs == 0))
        settled = np.minimum(ours, theirs)
        if self.conceptual:  # "solar telescopes" are only some telescopes
            one_sided = (ours[named] > 0) != (theirs[named] > 0)
            settled[named] = np.where(one_sided, Conflict.UNRELATED, settled[named])
        ours[:] = np.where(denied, Conflict.DENIAL, settled)

    def _view(self, k: int, bags: Sequence[Bag]) -> View:
        bag = bags[k]
        partners, chance = np.zeros(bag.rest + 1, np.uint32), np.ones(bag.rest + 1)
        naming, taken = np.zeros(bag.rest + 1, bool), set[int]()
        for pair, place in zip(self.alignment.pairs, self.places, strict=True):
            row, other = place[k], place[1 - k]
            if not partners[row]:  # its first choice
                chance[row] = coincidence(bags, place)
                ends = zip(self.sides, (pair.source, pair.target), strict=True)
                distinct = min(side.fields["distinctness"][field] for side, field in ends) >= DISTINCT
                naming[row] = distinct and other not in taken and bag.short[row] and pair.kind == Kind.TEXT
            partners[row] |= 1 << other
            taken.add(other)
        return View(bag, partners, chance, naming, self.spelling.denies, self.conceptual)

    def _words(self, views: tuple[View, View], i: Ints, j: Ints) -> tuple[Words, Words]:
        a, b = Words(views[0], i, views[1].bag, j), Words(views[1], j, views[0].bag, i)
        credit_near_words(a, b, self.spelling)
        return a, b

    def _cells(self, k: int, words: Words, gaps: Mapping[Quantity, Cells]) -> tuple[Cells, Mask]:
        measured = np.zeros((words.view.bag.rest + 1, words.size), bool)
        for row, quantity in self.quantities[k].items():
            measured[row] = gaps[quantity].compared[0]
        cells, left = (text := TextCells(words, measured, self.spelling)).cells, text.left
        for row, quantity in self.quantities[k].items():
            for array in fields(Cells):
                np.copyto(
                    getattr(cells, array.name)[..., row, :],
                    getattr(gaps[quantity], array.name)[..., 0, :],
                    where=measured[row],
                )
        dates = {
            row: q.years(k, words.entities) for row, q in self.quantities[k].items() if q.kind == Kind.DATE
        }
        for p, q in combinations(dates, 2):  # one date in two fields agrees only once
            twice = (dates[p] == dates[q]) & cells.equal[p] & cells.equal[q] & measured[p] & measured[q]
            again = np.minimum(cells.same[-1, p], cells.same[-1, q]) * twice
            cells.same[-1, q] -= again
            cells.changed[:, q] -= again
        return cells, left
