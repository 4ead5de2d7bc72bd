"""Learn what a match looks like from the two sources alone.

An entity has at most one match. So where its best candidate is right, its runner-up is a known
non-match, and just the kind that would have won had the match been absent.
"""

import numpy as np

from linkavenger.arrays import Floats, Mask
from linkavenger.assignment import assign, best, leader, total
from linkavenger.blocking.candidates import Candidates
from linkavenger.matching.regression import Design, fit, sigmoid

ROUNDS = 6
TIE = 0.03  # a rival this close to a trusted winner may be its duplicate, so it is no non-match
CONFIDENCE = 1000  # the most examples that self-made labels count as: fit against stability
EASY = 0.5, 0.7  # runners-up of doubted winners: the weight of one, and of all against the hard ones
DOUBTED = 0.3, 0.5  # doubted winners themselves, likewise
REACH = 20  # matches that each clear one can vouch for: keeps chance likeness from teaching itself
MOST_MATCHED = 0.97  # the highest share of winners taken to be matches
LEARNABLE = 30  # runners-up at which the learned odds and the rule of thumb count the same


def learn(candidates: Candidates, design: Design, clear: Floats, rule_of_thumb: Floats) -> Floats:
    """Log odds that each pair is a match, before it competes with its rivals.

    `clear` is the first belief in each pair. `rule_of_thumb` gives the log likelihood ratio where
    there is too little to learn from.
    """
    pairs, belief = candidates.pairs, clear
    weights: Floats = np.zeros(len(design.x))
    score = candidates.similarity + clear
    winner, prior = assign(pairs, score), 0.0
    for turn in range(ROUNDS):
        hard, easy = _runners_up(candidates, score, winner, belief)
        doubted = winner * (1 - belief) * (turn > 0)
        positive = winner * belief
        negative = hard + _limited(easy, hard, *EASY) + _limited(doubted, hard, *DOUBTED)
        examples = min(CONFIDENCE, positive.sum())
        if min(examples, negative.sum()) > 0.01:
            weights = fit(
                design, positive * examples / positive.sum(), negative * examples / negative.sum(), weights
            )
        score = design.score(weights) + rule_of_thumb * LEARNABLE / (
            LEARNABLE + np.count_nonzero(hard + easy)
        )
        winner = assign(pairs, score)
        prior = _prior(score[winner], clear.sum())
        belief = sigmoid(score + prior)
    return score + prior


def _runners_up(candidates: Candidates, score: Floats, winner: Mask, belief: Floats) -> tuple[Floats, Floats]:
    """Each entity's best loser, weighed by the belief in its winner (hard) and the doubt (easy)."""
    hard, easy = np.zeros((2, len(score)))
    for group in candidates.pairs.ends:
        trust = total(group, belief * winner)
        tied = np.abs(best(group, candidates.similarity, winner, 0) - candidates.similarity) <= TIE
        second = leader(group, score, ~winner & ~(tied & (trust >= 0.5)))
        hard += second * trust
        easy += second * (1 - trust)
    return hard, easy


def _limited(examples: Floats, hard: Floats, each: float, together: float) -> Floats:
    return np.asarray(examples * min(each, together * hard.sum() / max(examples.sum(), 1e-9)))


def _prior(score: Floats, clear: float) -> float:
    """Log odds that a winner is a match, before its evidence is seen, by expectation maximisation."""
    ratio = np.exp(np.clip(score, -25, 25), dtype=float)
    share, ceiling = 0.5, min(MOST_MATCHED, (REACH * clear + 1) / (len(ratio) + 1))
    for _ in range(30):
        matches = np.sum(share * ratio / (share * ratio + 1 - share))
        share = min((matches + 0.5) / (len(ratio) + 1), ceiling)
    return float(np.log(share / (1 - share)))
