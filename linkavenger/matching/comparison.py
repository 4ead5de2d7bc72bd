"""What every comparator takes and gives."""

from dataclasses import dataclass
from typing import Protocol

import polars as pl

from linkavenger.arrays import Floats, Mask, Matrix, matrix, pattern, sizes
from linkavenger.assignment import Pairs
from linkavenger.profiles.lexicon import Lexicon
from linkavenger.profiles.profile import Profile

VALUES_CROSSED = 8  # values a side compared one by one; any number are compared as sets


@dataclass(frozen=True)
class Column:
    """One field of one side."""

    values: pl.DataFrame
    texts: Matrix
    """Entities by texts."""
    words: Matrix
    """Entities by words."""
    filled: Mask
    length: float

    @classmethod
    def of(cls, side: Profile, field: int, lexicon: Lexicon, wanted: Mask) -> Column:
        """Take a field out of a profile, for the `wanted` entities only."""
        values = side.values.select("entity", "text_id", "low", "high").filter(side.values["field"] == field)
        values = values.filter(wanted[values["entity"]] & (sizes(lexicon.words_of)[values["text_id"]] > 0))
        texts = pattern(matrix(values["entity"], values["text_id"], (len(side), len(lexicon.texts))))
        return cls(
            values, texts, pattern(texts @ lexicon.words_of), sizes(texts) > 0, side.fields["length"][field]
        )


@dataclass(frozen=True)
class Comparison:
    """A number for each pair, or NaN where it cannot be told."""

    agreement: Floats
    """From 0 for nothing in common to 1 for the same value."""
    conflict: Floats
    """From 0 where one value could be a form of the other to 1 where it could not."""
    features: list[Floats]
    """About 0 to 1. More must always speak for a match, never against."""


class Comparator(Protocol):
    """Compares two aligned fields."""

    def __call__(self, pairs: Pairs, common: Matrix, /) -> Comparison:
        """Compare pairs that have both fields. `common` holds the words they share in any field."""
