"""Logistic regression in which more similarity can never lower the odds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linkavenger.arrays import Floats

EXAMPLES = 12_000  # pairs that one fit sees: more cost time and no longer move the weights
NEWTON_STEPS = 25
SETTLED = 1e-3  # the relative gain under which a fit stops


@dataclass(frozen=True)
class Design:
    """A column for each pair: the similarities, a flag for each way to be missing, and a one."""

    x: Floats
    similarities: int
    flagged: Sequence[int]
    """The features that have a flag."""

    @classmethod
    def of(cls, features: Sequence[Floats], flagged: Sequence[int] | None = None) -> Design:
        """Lay out features that hold NaN where they are unknown, perhaps with another design's flags."""
        missing = [np.isnan(row) for row in features]
        if flagged is None:
            flagged = list({np.packbits(m).tobytes(): k for k, m in enumerate(missing) if m.any()}.values())
        x = np.array([*features, *(missing[k] for k in flagged), np.ones(len(features[0]), bool)], np.float32)
        for row, unknown in zip(x, missing, strict=False):
            row[unknown] = 0
        return cls(x, len(features), flagged)

    def score(self, weights: Floats) -> Floats:
        """Log odds. Summed row by row, since BLAS may round equal pairs differently."""
        score = np.zeros(self.x.shape[1], np.float32)
        for k in np.flatnonzero(weights):
            score += self.x[k] * np.float32(weights[k])
        return score


def sigmoid(log_odds: Floats) -> Floats:
    """The probability that log odds stand for."""
    return np.asarray(1 / (1 + np.exp(-np.clip(log_odds, -30, 30), dtype=float)))


def fit(design: Design, positive: Floats, negative: Floats, start: Floats) -> Floats:
    """Weights under a unit ridge, by projected Newton steps. A pair may be partly of each class."""
    weight = positive + negative
    rows = np.flatnonzero(weight > weight.max() / 1000)
    stride = -(-len(rows) // EXAMPLES)
    if stride > 1:
        rows = np.sort(np.random.default_rng(0).choice(rows, len(rows) // stride, replace=False))
    x, y, weight = design.x.take(rows, axis=1), positive[rows] / weight[rows], weight[rows] * stride
    ridge = np.r_[np.ones(len(x) - 1), 1e-6]
    floor = np.where(np.arange(len(x)) < design.similarities, 0, -np.inf)

    def loss(beta: Floats) -> float:
        z = beta.astype(np.float32) @ x
        return float(weight @ (np.logaddexp(0, z) - y * z) + ridge @ beta**2 / 2)

    beta, current = start, loss(start)
    for _ in range(NEWTON_STEPS):
        p = sigmoid(beta.astype(np.float32) @ x)
        gradient = x @ (weight * (p - y)).astype(np.float32) + ridge * beta
        free = np.flatnonzero((beta > floor + 1e-9) | (gradient < 0))
        curvature = weight * p * (1 - p)
        unsure = np.flatnonzero(curvature > curvature.max() / 1000)
        z = x[free].take(unsure, axis=1) * np.sqrt(curvature[unsure], dtype=np.float32)
        step = np.zeros(len(beta))
        step[free] = np.linalg.solve(z @ z.T + np.diag(ridge[free] + 1e-4), gradient[free])
        for halvings in range(12):
            trial = np.maximum(beta - step / 2**halvings, floor)
            if (reached := loss(trial)) <= current:
                break
        beta, gain, current = trial, current - reached, reached
        if gain < SETTLED * current:
            break
    return beta
