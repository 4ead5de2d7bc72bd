"""How often added words make a name narrower, learned from each side's own hierarchy."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from linkavenger.arrays import Floats, sigmoid
from linkavenger.relations.containment import Added

NEWTON_STEPS = 25
FIRMNESS = 1.0  # the precision of each starting weight: a few dozen examples outweigh it
PLACE, CONNECTED = pl.col("place"), pl.col("connected")
# Each term of the log odds, with the weight that it has where no hierarchy teaches another. These take the
# last word for the head, as in English: "radio telescopes" are telescopes, and "telescope mirrors" are not.
TERMS = (
    (PLACE == Added.BEFORE, 1.2),
    (PLACE == Added.INSIDE, 1.2),
    (PLACE == Added.AFTER, -1.5),
    (CONNECTED & (PLACE == Added.AFTER), 1.0),
    (CONNECTED & (PLACE != Added.AFTER), -2.0),
    (pl.col("short_is_synonym"), -0.5),
    (pl.col("long_is_synonym"), -0.5),
    (pl.col("added") > 1, -0.5),
    (pl.col("rivals").log(), -0.4),  # a name that very many contain is seldom their nearest parent
)


def examples(pairs: pl.DataFrame, parents: pl.DataFrame) -> pl.DataFrame:
    """Of one side's own containing names, those that its hierarchy places, with `narrower` for a child."""
    placed = pairs.filter(pl.col("long").is_in(parents["child"].implode()), pl.col("long") != pl.col("short"))
    below = parents.select(long="child", short="parent", narrower=True)
    return placed.join(below, on=["long", "short"], how="left", maintain_order="left").with_columns(
        pl.col("narrower").fill_null(False)
    )


def learn(sides: Sequence[pl.DataFrame]) -> Floats:
    """The weights of the terms, by logistic regression on the `examples`."""
    rows, start = pl.concat(sides), np.array([weight for _, weight in TERMS])
    x, narrower, weights = _terms(rows), rows["narrower"].to_numpy(), start.copy()
    for _ in range(NEWTON_STEPS):
        p = sigmoid(x @ weights)
        curvature = (x.T * p * (1 - p)) @ x + FIRMNESS * np.eye(len(start))
        step = np.linalg.solve(curvature, x.T @ (p - narrower) + FIRMNESS * (weights - start))
        weights -= step / max(1, np.abs(step).max())
    return weights.round(4)


def narrowing(pairs: pl.DataFrame, weights: Floats) -> Floats:
    """For each pair, the probability that the longer name's entity belongs directly under the other."""
    return sigmoid(_terms(pairs) @ weights)


def head_is_last(weights: Floats) -> bool:
    """Whether words narrow a name more often before it than after it."""
    return bool(weights[0] > weights[2])


def _terms(pairs: pl.DataFrame) -> Floats:
    return pairs.select(term.cast(pl.Float64).alias(str(k)) for k, (term, _) in enumerate(TERMS)).to_numpy()
