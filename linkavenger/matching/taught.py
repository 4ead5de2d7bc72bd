"""Learn from verdicts where the sum against a sibling is too bold or too timid."""

import numpy as np

from linkavenger.arrays import Ints, together
from linkavenger.assignment import CERTAIN, Pairs, compete, displaced
from linkavenger.blocking.candidates import ASKED
from linkavenger.matching.model import UNTRAINED, Model
from linkavenger.matching.regression import fit
from linkavenger.matching.runners_up import centred, floors, with_weights
from linkavenger.matching.weights import Weights, prior_odds, shares_of, weight_vector

SPREAD = 2.0  # how far verdicts are expected to move a weight: learning against noise
IN_GROUPS = 0.25  # the share of that among duplicates, where a verdict is on a group and not on its pairs


def taught(model: Model, weights: Weights, pairs: Pairs, known: Ints) -> Model:
    """Move the weights as far as the verdicts demand. Each pair is weighed with the rivals that it had."""
    if not ((known == ASKED).any() and (known == -ASKED).any()):  # one kind shows only what was looked for
        return model
    prior = prior_odds(model, pairs.asking)
    log_odds = weights.log_odds(prior).clip(-CERTAIN, CERTAIN)
    probability = compete(pairs, log_odds, shares_of(log_odds, weights.as_copy(model))).clip(1e-12, 1 - 1e-12)
    at = np.flatnonzero((np.abs(known) == ASKED) | displaced(pairs, known == ASKED))
    rivals = (np.log(probability / (1 - probability)) - log_odds)[at]
    same, x = (known[at] > 0).astype(float), weights.features[:, at]
    change = centred(model, x, np.ones(len(at)), np.ones(len(at)))
    own = np.linalg.solve(change.T, weight_vector(model))
    # What already is a log likelihood ratio may stray a tenth as far.
    spread = np.r_[np.where(UNTRAINED, SPREAD / 10, SPREAD), np.full(len(x) - len(UNTRAINED), SPREAD)]
    x = np.vstack([change @ x, model.isolation + prior + rivals], dtype=np.float32)
    rival = together(weights.stranger + prior, weights.contradiction)[at] + rivals
    mean = np.r_[own, 1]  # the last row is an offset, so its weight is held where it is
    beta = fit(
        x,
        rival,
        (same, 1 - same),
        mean,
        (mean, np.r_[(spread * (IN_GROUPS if pairs.alone else 1)) ** -2, 1e9]),
        np.r_[floors(model), 0],
    )
    return with_weights(model, change.T @ beta[:-1])
