"""How far a voter can be trusted, measured on control questions."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from linkavenger.ensemble.ballots import NONE, Vote

ENOUGH = 8  # answered controls of each kind, under which a voter counts as unmeasured
UNMEASURED = 1.2  # the likelihood ratio of such a voter's vote
CAUTION = 1.0  # standard errors by which each measured rate is moved toward "useless"
TEMPER = 0.5  # voters err together, and where the local model errs: each counts by this power


@dataclass(frozen=True)
class Reliability:
    """What a voter did on the controls, and what its votes are worth."""

    voter: str
    controls: int
    hit_rate: float | None
    """How often it chose the match when that was listed. None if it had too few controls."""
    false_pick_rate: float | None
    """How often it chose something when no match was listed."""
    f1: float
    if_chosen: float
    """The factor on an option's odds when the voter chooses it,"""
    if_none: float
    """and when it chooses none."""
    weight: float | None = None
    """What counts instead of those factors in weighted voting."""

    def evidence(self, vote: Vote, chosen: float) -> float:
        """The log likelihood ratio for an option that has the share `chosen` of the vote."""
        return chosen * math.log(self.if_chosen) + vote.share(NONE) * math.log(self.if_none)


def measure(voter: str, votes: Sequence[Vote], similarity: Mapping[tuple[int, int], float]) -> Reliability:
    """Turn a voter's answers to the controls into likelihood ratios, erring toward 1."""
    answered = [vote for vote in votes if vote.question.expected is not None and vote.choice is not None]
    listed = [vote for vote in answered if vote.question.expected != NONE]
    absent = [vote for vote in answered if vote.question.expected == NONE]
    right = sum(vote.choice == vote.question.expected for vote in listed)
    f1 = 2 * right / max(len(listed) + sum(vote.choice != NONE for vote in answered), 1)
    if min(len(listed), len(absent)) < ENOUGH:
        return Reliability(voter, len(answered), None, None, f1, UNMEASURED, round(1 / UNMEASURED, 3))

    def nearest(vote: Vote) -> int:
        return max(sorted(vote.question.options), key=lambda o: similarity.get((vote.question.entity, o), 0))

    hits = [vote.share(vote.question.expected or 0) for vote in listed]
    missed = [vote.share(NONE) for vote in listed]
    picks = [1 - vote.share(NONE) for vote in absent]
    # False picks fall mostly on the nearest look-alike, which is just the option in doubt.
    lured = [vote.share(nearest(vote)) for vote in absent]
    if_chosen = max(_rate(hits, -1) / _rate(lured, 1), 1)
    if_none = min(_rate(missed, 1) / _rate([1 - pick for pick in picks], -1), 1)
    rates = (round(sum(x) / len(x), 3) for x in (hits, picks))
    factors = (round(factor**TEMPER, 3) for factor in (if_chosen, if_none))
    return Reliability(voter, len(answered), next(rates), next(rates), f1, *factors)


def _rate(outcomes: Sequence[float], direction: int) -> float:
    rate = (sum(outcomes) + 1) / (len(outcomes) + 2)
    return max(rate + direction * CAUTION * math.sqrt(rate * (1 - rate) / (len(outcomes) + 2)), 1e-3)
