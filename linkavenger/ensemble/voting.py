"""The rules by which votes alone decide. "None" is a choice like any other."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from linkavenger.ensemble.ballots import CONFIDENCE, Vote


@dataclass(frozen=True)
class Ruling:
    """The result of the votes on one entity."""

    winner: int | None
    """An option, `NONE`, or None if the vote is indecisive."""
    shares: Mapping[int, float]


def tally(votes: Sequence[Vote], voting: str, f1: Mapping[str, float]) -> Ruling:
    """Count the members' votes. One that failed counts toward the total, and for no choice."""
    weights = [
        {"weighted": f1.get(vote.voter, 0), "confidence": CONFIDENCE.get(vote.confidence or "", 1)}.get(
            voting, 1
        )
        for vote in votes
    ]
    weights = weights if any(weights) else [1] * len(votes)
    shares: dict[int, float] = defaultdict(float)
    for vote, weight in zip(votes, weights, strict=True):
        if vote.choice is not None:
            shares[vote.choice] += weight / sum(weights)
    first, second, *_ = [*sorted(shares.values(), reverse=True), 0, 0]
    unheard = 1 - sum(shares.values())
    to_beat = second + unheard if voting in ("weighted", "confidence") else 0.5
    return Ruling(max(shares, key=shares.__getitem__) if first > to_beat + 1e-9 else None, dict(shares))


def needs_judge(ruling: Ruling, voting: str, theta: float) -> bool:
    """Whether the question goes to the judge."""
    weak = ruling.winner is None or ruling.shares[ruling.winner] < theta
    return voting == "judge" or (voting == "hybrid" and weak)


def judged(judgement: Vote) -> Ruling:
    """The judge decides. The share of its choice counts the members and the judge alike."""
    votes = (*judgement.question.opinions, judgement)
    return Ruling(judgement.choice, tally(votes, "majority", {}).shares)
