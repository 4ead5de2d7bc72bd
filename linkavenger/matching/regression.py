"""Learn what tells matches from their runners-up."""

import numpy as np

from linkavenger.arrays import Floats, sigmoid, together

NEWTON_STEPS = 8


def fit(
    x: Floats,
    rival: Floats,
    labels: tuple[Floats, Floats],
    start: Floats,
    prior: tuple[Floats, Floats],
    floor: Floats,
) -> Floats:
    """Weights for the rows of `x`, none under its `floor`, by projected Gauss-Newton steps.

    A pair is a match unless its weighted sum, or the fixed log odds of a `rival` explanation, says otherwise.
    The `labels` weigh it as a match and as a non-match, and the `prior` has each weight's mean and precision.
    """
    (positive, negative), (mean, precision) = labels, prior
    weight = positive + negative

    def loss(beta: Floats) -> float:
        z = together(beta.astype(np.float32) @ x, rival)
        return float(weight @ np.logaddexp(0, z) - positive @ z + precision @ (beta - mean) ** 2 / 2)

    beta, current = start, loss(start)
    for _ in range(NEWTON_STEPS):
        own = beta.astype(np.float32) @ x
        p, share = sigmoid(together(own, rival)), sigmoid(rival - own)
        gradient = x @ (share * (weight * p - positive)).astype(np.float32) + precision * (beta - mean)
        free = np.flatnonzero((beta > floor + 1e-9) | (gradient < 0))
        curvature = weight * p * (1 - p) * share**2 + positive * (1 - p) * share * (1 - share)
        z = x[free] * np.sqrt(curvature, dtype=np.float32)
        step = np.zeros(len(beta))
        step[free] = np.linalg.solve(z @ z.T + np.diag(precision[free]), gradient[free])
        for halvings in range(12):
            trial = np.maximum(beta - step / 2**halvings, floor)
            if (reached := loss(trial)) <= current:
                break
        beta, gain, current = trial, current - reached, reached
        if gain < 1e-3 * current:
            break
    return beta
