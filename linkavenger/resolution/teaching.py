"""Refit on verdicts: learn where the model's odds were too high or too low, and correct them all."""

import numpy as np

from linkavenger.arrays import Floats, Mask, sigmoid
from linkavenger.assignment import CERTAIN

# How far verdicts are expected to move the odds as a whole, by the odds, and by a field: speed against noise.
SHIFT, STRETCH, FIELD = 0.7, 0.15, 1.0
NEWTON_STEPS = 30


def correction(evidence: Floats, log_odds: Floats, probability: Floats, judged: Mask, same: Mask) -> Floats:
    """Log odds to add to each pair. `evidence` has a row for each kind, and NaN where it is missing."""
    doubt, missing = probability * (1 - probability) + 1e-9, np.isnan(evidence)
    known = np.nan_to_num(evidence)
    typical = (known @ doubt / np.maximum(~missing @ doubt, 1e-9))[:, None]
    fields = np.vstack(
        [np.where(missing, 0, known - typical), missing - (missing @ doubt / doubt.sum())[:, None]]
    )
    features = np.vstack([np.full(len(doubt), SHIFT), STRETCH * np.clip(log_odds, -4, 4), FIELD * fields])
    bounded = np.clip(probability[judged], *sigmoid(np.array([-CERTAIN, CERTAIN])))
    x, expected, weights = features[:, judged], np.log(bounded / (1 - bounded)), np.zeros(len(features))
    for _ in range(NEWTON_STEPS):
        p = sigmoid(expected + weights @ x)
        step = np.linalg.solve((x * p * (1 - p)) @ x.T + np.eye(len(x)), x @ (p - same[judged]) + weights)
        weights -= step / max(1, np.abs(step).max())
    return np.asarray((weights @ features).round(5))  # BLAS may round equal pairs differently
