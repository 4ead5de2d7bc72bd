"""Questions, votes, and whoever casts them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

NONE = -1  # the choice that no option matches
CONFIDENCE = {"Certain": 1.0, "Moderately-certain": 0.75, "Uncertain": 0.5}


@dataclass(frozen=True)
class Question:
    """Which of the options, if any, is this entity?"""

    entity: int
    options: tuple[int, ...]
    """Entities of the other side, in the order shown."""
    expected: int | None = None
    """The right choice, if this is a control question. Voters must not look."""
    round: int = 0
    """Which permutation of the options this is."""
    opinions: tuple[Vote, ...] = ()
    """What the members said, if this is put to a judge."""


@dataclass(frozen=True)
class Vote:
    """A voter's answer, by entity and never by position."""

    voter: str
    question: Question
    choice: int | None
    """An option, `NONE`, or None if no answer could be had."""
    shares: Mapping[int, float] = field(default_factory=dict)
    """The voter's probability for each choice, if it gave any."""
    confidence: str | None = None
    reason: str | None = None
    """The explanation, or why there is no answer."""
    length: int = 0
    """Of the reply, in characters."""

    def share(self, choice: int) -> float:
        """How much of this vote goes to a choice."""
        return self.shares.get(choice, 0) if self.shares else float(choice == self.choice)


class Voter(Protocol):
    """Anything that answers questions."""

    name: str

    def vote(self, questions: Sequence[Question], /) -> list[Vote]:
        """One vote for each question, in order."""
