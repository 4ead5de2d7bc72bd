"""What a comparison finds, before a model weighs it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from enum import IntEnum

import numpy as np

from linkavenger.arrays import Floats, Ints, Mask

RATES = np.array([0, 0.12, 0.4, 0.75, 0.99], np.float32)  # how much of a field's words a match may repeat
LEVELS = len(RATES)
IMPOSSIBLE = -60  # a log likelihood ratio
UNNOTICED = 0.003  # how often a sibling's change in a field leaves no trace
NEW = 0.15  # the strangers presumed to have a word or value that nobody else was seen to have


class Conflict(IntEnum):
    """How a value differs from the other entity's, from the least to the gravest."""

    NONE = 0
    WORDS = 1
    """Each has a word of its own, or two quantities are a little apart."""
    TELLING = 2
    """They are further apart, or the word might be a number or an initial."""
    UNRELATED = 3
    DENIAL = 4
    """The values differ only in words that contradict."""


@dataclass(frozen=True)
class Cells:
    """A row for each field of one side, and a column for each pair.

    A match agrees on a field at one of five levels: a rate of repeated words, or a width of gap. The
    model knows how often each level occurs, and these arrays hold what does not depend on that.
    """

    same: Floats
    """For each level, the log likelihood ratio of a match at that level against a stranger."""
    changed: Floats
    """Likewise of a sibling that differs in this field."""
    compared: Mask
    """Whether both entities have the field."""
    equal: Mask
    """Whether they have a whole value in common."""
    agreement: Floats
    """The share of its best value that the other entity has too."""
    codes: Floats
    """The same for the codes in it, or 1 if there are none."""
    elsewhere: Floats
    """Where the other entity lacks the field, the share of the value that it has in another."""
    conflict: Ints

    @classmethod
    def empty(cls, rows: int, pairs: int) -> Cells:
        shape = rows, pairs
        same, changed = np.zeros((2, LEVELS, *shape), np.float32)
        agreement, codes = np.ones((2, *shape), np.float32)
        return cls(
            same,
            changed,
            np.zeros(shape, bool),
            np.zeros(shape, bool),
            agreement,
            codes,
            np.zeros(shape, np.float32),
            np.zeros(shape, np.int8),
        )

    @classmethod
    def joined(cls, parts: Sequence[Cells], axis: int = -1) -> Cells:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts], axis) for f in fields(cls)))

    def __getitem__(self, pairs: Ints) -> Cells:
        return Cells(*(getattr(self, f.name).take(pairs, -1) for f in fields(self)))
