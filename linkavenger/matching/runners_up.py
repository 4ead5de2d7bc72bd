"""Learn what tells a match from a sibling.

Where an entity's match is found, its other candidates are just what would have won without it.
"""

from dataclasses import replace

import numpy as np

from linkavenger.arrays import Floats, sigmoid
from linkavenger.assignment import Pairs, total
from linkavenger.matching.model import FEATURES, OVERALL, UNTRAINED, Model
from linkavenger.matching.regression import fit
from linkavenger.matching.weights import Weights, weight_vector

SPREAD = 2.5  # how far a feature's weight is expected to stray from none: learning against noise
HARD = 1.5  # a non-match within these log odds of even is a look-alike
LOOK_ALIKES = 2.0  # presumed among matched and unmatched entities alike


def against_runners_up(
    model: Model, weights: Weights, pairs: Pairs, belief: Floats, trusted: Floats
) -> Model:
    """Fit the sum against a sibling. A runner-up is a non-match as far as it is `trusted` to be no copy."""
    matches = total(pairs.ends[0], belief)
    positive, negative = (
        belief / np.maximum(matches, 1),
        np.maximum(np.minimum(matches, 1) - belief, 0) * trusted,
    )
    at = np.flatnonzero(positive + negative > 0.01)
    if not positive[at].sum():
        return model
    x, stranger = weights.features[:, at], weights.stranger[at]
    change = centred(model, x, positive[at], negative[at] * sigmoid(stranger))
    expected = np.r_[UNTRAINED, np.zeros(len(x) - len(OVERALL))]
    # What already is a log likelihood ratio may stray a tenth as far.
    spread = np.r_[SPREAD / 2, np.where(expected[1:], SPREAD / 10, SPREAD)]
    start, mean = (np.linalg.solve(change.T, w) for w in (weight_vector(model), expected))
    labels = positive[at], negative[at]
    beta = fit(change.astype(np.float32) @ x, stranger, labels, start, (mean, spread**-2), floors(model))
    isolation = _isolation(model, weights, pairs, belief, negative)
    return replace(with_weights(model, change.T @ beta), isolation=isolation)


def floors(model: Model) -> Floats:
    """The least that each weight may be: more agreement may never lower the odds."""
    signed = [np.repeat(np.array(FEATURES) == "missing", len(side.rates)) for side in model.sides]
    return np.where(np.concatenate([np.array(OVERALL) == "base", *signed]), -np.inf, 0)


def with_weights(model: Model, vector: Floats) -> Model:
    """The inverse of `weight_vector`."""
    overall, *sides = np.split(vector, [len(OVERALL), len(OVERALL) + model.sides[0].weights.size])
    return replace(model, overall=overall).with_sides(
        replace(side, weights=w.reshape(len(FEATURES), -1).T)
        for side, w in zip(model.sides, sides, strict=True)
    )


def centred(model: Model, x: Floats, positive: Floats, negative: Floats) -> Floats:
    """The matrix that turns the features into ones whose weights are all expected to be none.

    A typical match has zero in each, and a missing field stands halfway between matches and runners-up.
    """
    change, start = np.eye(len(x)), len(OVERALL)
    balanced = positive / positive.sum() + negative / (negative.sum() + 1)
    for side in model.sides:
        rows = dict(
            zip(FEATURES, start + np.arange(side.weights.size).reshape(len(FEATURES), -1), strict=True)
        )
        present = (1 - x[rows["missing"]]) * balanced
        for name, blank in ("evidence", 0), ("equal", 0), ("agreement", 1), ("codes", 1):
            usual = (x[rows[name]] * present).sum(axis=1) / (present.sum(axis=1) + 1e-9)
            change[rows[name], rows["missing"]] = usual - blank
        start += side.weights.size
    change[1:, 0] = -(change @ (x @ positive))[1:] / positive.sum()
    return change


def _isolation(model: Model, weights: Weights, pairs: Pairs, belief: Floats, negative: Floats) -> float:
    """The log of how much rarer free look-alikes are for entities without a match than runners-up suggest."""
    hard = sigmoid(weights.ratio + HARD)
    free = [np.maximum(1 - total(end, belief), 0) for end in pairs.ends]
    seen = hard @ (free[0] * free[1] / np.maximum(1 - belief, 1e-9))
    ours, theirs = model.sides[pairs.asking].matched, model.sides[1 - pairs.asking].matched
    expected = hard @ negative * (1 - ours) / ours * (1 - theirs)
    return float(np.log((expected + LOOK_ALIKES) / (seen + LOOK_ALIKES)))
