"""Compare every candidate pair, as a whole and field by field."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from operator import call
from typing import Any

import numpy as np

from linkavenger.arrays import Floats, Ints, Mask, Matrix, entry_rows, group_max, ratio, sizes, with_data
from linkavenger.assignment import Pairs
from linkavenger.matching.alignment import FieldPair
from linkavenger.matching.comparison import Column, Comparator
from linkavenger.matching.quantities import QuantityComparator
from linkavenger.matching.spelling import Spelling
from linkavenger.matching.text import TextComparator
from linkavenger.parallel import side_by_side
from linkavenger.profiles.kinds import Kind
from linkavenger.profiles.profile import Profile, Profiles

TAG = 6  # words a value under which a field is looked for anywhere in the other entity


@dataclass(frozen=True)
class Evidence:
    """A column for each pair. NaN stands where an entity lacks the field."""

    agreement: Floats
    """A row for each aligned pair of fields, from 0 to 1."""
    conflict: Floats
    """Likewise."""
    information: Floats
    """The summed rarity of the words that the two entities share."""

    @classmethod
    def joined(cls, parts: Sequence[Evidence]) -> Evidence:
        return cls(*(np.hstack([getattr(part, name) for part in parts]) for name in cls.__annotations__))

    def __getitem__(self, chosen: Ints) -> Evidence:
        return Evidence(self.agreement[:, chosen], self.conflict[:, chosen], self.information[chosen])


class Comparer:
    """Gathers the evidence on any of the pairs that it was made for."""

    def __init__(self, profiles: Profiles, pairs: Pairs, aligned: Sequence[FieldPair]) -> None:
        source, target, lexicon = profiles.source, profiles.target, profiles.lexicon
        self.idf, self.aligned = lexicon.idf, aligned
        self.bags = with_data(source.vectors, 1), with_data(target.vectors, 1)
        self.wholes, self.rarest = [bag @ self.idf for bag in self.bags], self.idf.max(initial=1)
        asked = np.bincount(pairs.source, minlength=len(source)) > 0
        found = np.bincount(pairs.target, minlength=len(target)) > 0

        def columns(side: Profile, fields: set[int], wanted: Mask) -> dict[int, Column]:
            return {field: Column.of(side, field, lexicon, wanted) for field in sorted(fields)}

        jobs: list[Callable[[], Any]] = [
            partial(columns, source, {f.source for f in aligned}, asked),
            partial(columns, target, {f.target for f in aligned}, found),
            partial(Spelling, lexicon.words),
        ]
        self.ours, self.theirs, spelling = side_by_side(call, jobs)
        self.comparators: list[Comparator] = []
        for fields in aligned:
            a, b = self.ours[fields.source], self.theirs[fields.target]
            kind = Kind(source.fields["kind"][fields.source])
            if kind != Kind.TEXT and kind == target.fields["kind"][fields.target]:
                self.comparators.append(QuantityComparator(a, b, kind, lexicon))
            else:
                self.comparators.append(TextComparator(a, b, lexicon, spelling, fields.is_key))

    def __call__(self, pairs: Pairs) -> tuple[Floats, Evidence]:
        """The features to learn from, and what is kept of them."""
        common, information, features = self._overall(pairs)
        for columns, ends in ((self.ours, pairs.source), (self.theirs, pairs.target)):
            features += [self._found(c.words[ends], common) for c in columns.values() if c.length < TAG]
        agreement, conflict = np.full((2, len(self.aligned), len(pairs)), np.nan, np.float32)
        for k, (fields, comparator) in enumerate(zip(self.aligned, self.comparators, strict=True)):
            filled = (
                self.ours[fields.source].filled[pairs.source]
                & self.theirs[fields.target].filled[pairs.target]
            )
            at = np.flatnonzero(filled)
            comparison = comparator(pairs[at], common[at])
            agreement[k, at], conflict[k, at] = comparison.agreement, comparison.conflict
            block = np.full((len(comparison.features), len(pairs)), np.nan, np.float32)
            block[:, at] = comparison.features
            features.extend(block)
        return np.array(features, np.float32), Evidence(agreement, conflict, information)

    def glance(self, pairs: Pairs) -> Floats:
        """The features of the entities as wholes, at a twentieth of the cost of all."""
        common, information, features = self._overall(pairs)
        return np.array([*features, information / 30, sizes(common) / 8], np.float32)

    def _overall(self, pairs: Pairs) -> tuple[Matrix, Floats, list[Floats]]:
        """The words in common, their information, and how much of each entity that is."""
        common = self.bags[0][pairs.source].multiply(self.bags[1][pairs.target])
        information = common @ self.idf
        covered = (
            ratio(information, self.wholes[0][pairs.source]),
            ratio(information, self.wholes[1][pairs.target]),
        )
        rarest = group_max(entry_rows(common), self.idf[common.indices], len(pairs), 0) / self.rarest
        return common, information, [np.minimum(*covered), np.maximum(*covered), rarest]

    def _found(self, words: Matrix, common: Matrix) -> Floats:
        return ratio(words.multiply(common) @ self.idf, words @ self.idf)
