"""Each entity's words with the fields that hold them, and how often strangers have them."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from linkavenger.arrays import Ints, Mask, Matrix, entry_rows, looked_up, matrix, sizes
from linkavenger.profiles.census import corrected, value_terms, word_terms
from linkavenger.profiles.lexicon import UNSEEN, Lexicon
from linkavenger.profiles.profile import Profile
from linkavenger.values.roles import DECISIVE, Role

WORDS = 400  # of an entity that are compared, those of aligned fields first: time against detail
PROSE = 20  # words a value from which a field is running text, in which spelling and conflicts say little
RECURRING = 0.5, 10  # presumed: so many of so many values that seem unique also belong to a stranger
IDENTIFYING = 1e-4  # in place of the first, for an identifier


class Terms:
    """Which rows of which entities hold each term. A term is a word, or a whole value."""

    def __init__(self, entity: Ints, row: Ints, term: Ints, counts: Ints, entities: int) -> None:
        self.counts = counts
        """Rows by terms: how many entities of the whole side have the term there."""
        key = entity.astype(np.int64) * counts.shape[1] + term
        order = np.argsort(key, kind="stable")
        first = np.flatnonzero(np.r_[True, (key := key[order])[1:] != key[:-1]][: len(key)])
        self.since = np.zeros(len(key), np.int32)
        """For each of the given terms, how many places earlier its entity first has it."""
        self.since[order] = order - np.repeat(order[first], np.diff(first, append=len(key)))
        bits = np.bitwise_or.reduceat(np.uint32(1) << row[order].astype(np.uint32), first)
        starts = np.searchsorted(entity[order[first]], np.arange(entities + 1)).astype(np.int32)
        self.rows = sp.csr_array(
            (bits, term[order[first]].astype(np.int32), starts), (entities, counts.shape[1])
        )

    def find(self, entity: Ints, term: Ints, expected: Ints) -> tuple[Mask, Mask, Ints]:
        """Whether each entity has the term, and has it in an `expected` row; and how many others do so."""
        held = looked_up(self.rows, entity, term)
        direct = held & expected
        bits = np.where(direct, direct, np.where(held, held, expected))
        row = np.minimum(np.bitwise_count((bits - 1) & ~bits), len(self.counts) - 1)
        return held > 0, direct > 0, self.counts[row, term] - (held > 0).astype(np.int32)


class Bag:
    """The words of some entities of one side, value by value.

    A row is one of the aligned `fields`, and the last row is all the others. A word that an entity has
    several times is evidence once, in the first row that holds it.
    """

    def __init__(self, side: Profile, rows: Sequence[Sequence[int]], lexicon: Lexicon, wanted: Ints) -> None:
        self.side, self.fields, self.rest = side, [row[0] for row in rows], len(rows)
        about = side.fields[self.fields]
        self.short = np.r_[about["length"] < PROSE, False]
        self.is_key = np.r_[about["is_key"] | (about["role"] == Role.IDENTITY), False]
        self.is_name = np.r_[
            about["words"].str.contains("(?i)(name|label|title|heading)s?$").fill_null(False), False
        ]
        self.is_name[: self.rest] |= about["is_name"].to_numpy()
        self.role = np.r_[about["role"].cast(str).to_numpy(), [Role.OTHER]]
        self.is_given = self.role == Role.GIVEN
        self.is_decisive = np.isin(self.role, DECISIVE)
        row_of = np.where(side.fields["weight"].to_numpy() > 0, self.rest, -1)
        for k, fields in enumerate(rows):
            row_of[fields] = k
        entity, field, text = (side.values[name].to_numpy() for name in ("entity", "field", "text_id"))
        row, length = row_of[field], sizes(lexicon.words_of)[text]
        at = np.flatnonzero((row >= 0) & (length > 0))
        self.filled = np.zeros(len(side), np.uint32)
        """For each entity, a bit for each aligned row that it has."""
        np.bitwise_or.at(self.filled, entity[at], (row[at] < self.rest) << row[at].astype(np.uint32))
        scheme = side.values["scheme"].to_numpy()
        schemes = np.where(scheme > 0, np.uint64(1) << scheme, ~np.uint64(0)) if scheme.any() else None
        self.schemes = np.zeros(len(side), np.uint64) - np.uint64(schemes is None)
        """For each entity, a bit for each scheme of its identifiers. One without a scheme may be of any."""
        if schemes is not None:
            keyed = at[(scheme[at] > 0) | self.is_key[row[at]]]
            np.bitwise_or.at(self.schemes, entity[keyed], schemes[keyed])
        counts = [
            self._counts(entity[own], text[own], lexicon)
            for own in (at[row[at] == r] for r in range(self.rest + 1))
        ]
        at = at[(np.bincount(wanted, minlength=len(side)) > 0)[entity[at]]]
        at = at[np.argsort(entity[at].astype(np.int64) * (self.rest + 1) + row[at], kind="stable")]
        before = np.cumsum(length[at]) - length[at]
        at = at[before - before[np.searchsorted(entity[at], entity[at])] < WORDS]
        self.values = at
        """Places among the side's values. The arrays below have an entry for each."""
        self.row, self.wording, entity = row[at].astype(np.int8), lexicon.wording[text[at]], entity[at]
        self.scheme, self.own_name = scheme[at], side.fields["is_name"].to_numpy()[field[at]]
        self.is_alias = self.own_name & (side.fields["role"] != Role.NAME).to_numpy()[field[at]]
        self.words_of: Matrix = lexicon.words_of[text[at]]
        self.qualified = side.values["text"].gather(at).str.contains("(", literal=True).to_numpy()
        self.of_entity = matrix(entity, np.arange(len(at)), (len(side), len(at)))
        value, (words, wordings) = entry_rows(self.words_of), map(np.array, zip(*counts, strict=True))
        self.recurring = (
            np.count_nonzero(wordings[:, 0] > 1, axis=1),
            np.count_nonzero(wordings[:, 0] == 1, axis=1),
        )
        """For each row, how many values recur among the entities at hand, and how many do not."""
        words, wordings = _in_whole_side(side, lexicon, words, wordings)
        self.words = Terms(entity[value], self.row[value], self.words_of.indices, words, len(side))
        self.wordings = Terms(entity, self.row, self.wording, wordings, len(side))

    def _counts(self, entity: Ints, text: Ints, lexicon: Lexicon) -> tuple[Ints, Ints]:
        shape = len(self.side), len(lexicon.texts)
        held = matrix(entity, text, shape) @ lexicon.words_of, matrix(entity, lexicon.wording[text], shape)
        weights = [None] if self.side.stands_for is None else [None, self.side.stands_for]
        words, wordings = (
            np.array(
                [np.bincount(x.indices, w if w is None else w[entry_rows(x)], x.shape[1]) for w in weights],
                np.int32,
            )
            for x in held
        )
        return words, wordings


def _in_whole_side(side: Profile, lexicon: Lexicon, *counts: Ints) -> list[Ints]:
    """Rows by terms, for words and for values, from the holders that are seen and estimated."""
    if not side.census:
        return [own[:, 0] for own in counts]
    words = word_terms(lexicon.words)
    values = np.zeros(len(lexicon.texts), np.uint32)
    values[lexicon.wording] = value_terms(lexicon.words_of, words)
    return [
        np.rint(corrected(side.census, terms, own[:, 0], own[:, 1].astype(np.float32))).astype(np.int32)
        for terms, own in zip((words, values), counts, strict=True)
    ]


def coincidence(bags: Sequence[Bag], rows: tuple[int, int]) -> float:
    """How often two strangers share a value that is otherwise unique, by how values recur in a side."""
    recurring, tried, identity = 0.0, 0.0, False
    for bag, row in zip(bags, rows, strict=True):
        several, single = (int(count[row]) for count in bag.recurring)
        recurring += 2 * several
        tried += (single + RECURRING[1] / 2) * (len(bag.side) + UNSEEN)
        identity |= bag.role[row] == Role.IDENTITY
    recurring += IDENTIFYING if identity else RECURRING[0]
    return min(recurring / tried, 1 / (max(bag.side.population for bag in bags) + UNSEEN))
