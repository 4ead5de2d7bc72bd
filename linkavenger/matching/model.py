"""All that is learned from two sources."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from linkavenger.arrays import Floats, Mask
from linkavenger.matching.alignment import Alignment

# The features of the sum against a sibling: those of each row, and those of the pair as a whole.
FEATURES = "evidence", "equal", "agreement", "codes", "elsewhere", "missing"
OVERALL = "base", "similarity", "siblings", "classes"
UNTRAINED = np.array([0.0, 0, 1, 1])  # the last two are log likelihood ratios as they are


@dataclass(frozen=True)
class SideModel:
    """What is known of one side. A row is one of the rows of its `Cells`."""

    rates: Floats
    """Rows by levels: how often matches agree at each level."""
    conflicts: Floats
    """Rows by kinds of `Conflict`: how often matches have each."""
    weights: Floats
    """Rows by `FEATURES`: what runners-up have shown each to be worth against a sibling."""
    namesakes: Floats
    """For each row, how many strangers with an equal value an entity without a match was seen to have."""
    required: Mask
    """The rows in which the user says that no match has a conflict."""
    patterns: Mask
    """For each kind of sibling, the rows in which it differs."""
    siblings: Floats
    """For each kind, how many an entity has."""
    matched: float
    """The share of its entities that have a match."""
    copies: float
    """How many further matches a matched entity has."""
    telling: Sequence[str] = ()
    """The words that alone tell two of its records apart."""
    shapes: Mapping[int, float] = field(default_factory=dict)
    """For the usual sets of filled rows, as bits: the log of how much better their odds of a match are."""


@dataclass(frozen=True)
class Model:
    """Turns the evidence on a pair into odds."""

    alignment: Alignment
    sides: tuple[SideModel, SideModel]
    overall: Floats = field(default_factory=UNTRAINED.copy)
    """The weights of `OVERALL` against a sibling."""
    classes: Mapping[tuple[str, str], float] = field(default_factory=dict)
    """For two classes, the log of how much oftener than by chance their members match."""
    isolation: float = 0.0
    """The log of how much rarer siblings are for an entity without a match than for one with."""

    def with_sides(self, sides: Iterable[SideModel]) -> Model:
        source, target = sides
        return replace(self, sides=(source, target))
