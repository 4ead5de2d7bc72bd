"""The links that the models give. They change when the model is trained again, and never with a verdict."""

import numpy as np
import polars as pl

from linkavenger.arrays import Floats, Ints, Mask
from linkavenger.assignment import Pairs, compete, displaced, settle
from linkavenger.resolution.clusters import cluster
from linkavenger.resolution.outcomes import DOUBT, Outcome, accepted
from linkavenger.resolution.pairs import COPIES, VOTED, Rules, including, marks
from linkavenger.resolution.verdicts import VIA, Via, on_pairs


def fit(table: pl.DataFrame, verdicts: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """Add `fitted_probability` and `fitted_link` to a table of compared pairs.

    The verdicts so far take their pairs out of the competition, which may win other pairs a link. The pairs
    that they decide keep the models' own opinion, for the day that a verdict is undone.
    """
    if rules.alone:
        return _clustered(table, rules)
    pairs, own = rules.pairs(table), table["model_probability"].to_numpy()
    known = marks(pairs, on_pairs(verdicts.filter(VIA != Via.AUDIT), table))
    if not known.any():
        return table.with_columns(
            fitted_probability=own, fitted_link=_linked(table, pairs, own, known, rules)
        )
    log_odds = settle(pairs, table["model_odds"].to_numpy().astype(float), known)
    competed = compete(pairs, log_odds, table.select(COPIES).to_numpy().T)
    # Where votes alone decided, their shares stand until a verdict rules the pair out.
    probability = settle(pairs, np.where(table.select(VOTED).to_series(), own, competed), known, 1, 0)
    return _beneath(table, rules, known, probability, _linked(table, pairs, probability, known, rules))


def fit_as_stored(table: pl.DataFrame, verdicts: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """As `fit`, for a table of format 1, which has only its results. Those stay as they are."""
    pairs, said = rules.pairs(table), on_pairs(verdicts, table)
    probability, linked = table["probability"].to_numpy(), (table["outcome"] == Outcome.LINKED).to_numpy()
    audited = marks(pairs, said.filter(VIA == Via.AUDIT)) != 0
    if rules.alone:
        probability = np.where(marks(pairs, said), table["model_probability"], probability)
        table = table.with_columns(fitted_probability=probability, fitted_link=linked)
    else:
        table = _beneath(table, rules, marks(pairs, said), probability, linked)
    return table.drop("log_odds").with_columns(
        pl.col("fitted_link") | pl.Series(audited), vote_odds=pl.lit(0, pl.Float32)
    )


def _beneath(
    table: pl.DataFrame, rules: Rules, known: Ints, probability: Floats, linked: Mask
) -> pl.DataFrame:
    """These results, with what the models would say where the `known` pairs decide."""
    pairs, own = rules.pairs(table), table["model_probability"].to_numpy()
    ruled = (known != 0) | displaced(pairs, known > 0)
    linked = linked & ~ruled
    unaided = _linked(table, pairs, own, np.zeros_like(known), rules) & ~displaced(pairs, linked)
    return table.with_columns(
        fitted_probability=np.where(ruled, own, probability), fitted_link=linked | (ruled & unaided)
    )


def _linked(table: pl.DataFrame, pairs: Pairs, probability: Floats, known: Ints, rules: Rules) -> Mask:
    voted = table.select(VOTED).to_series().to_numpy() & (known == 0)
    probability = probability * (probability >= rules.min_probability)
    won = table["won"].to_numpy() & voted & (probability > 0)
    return accepted(pairs, probability, rules.precision, voted, won)


def _clustered(table: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    own = table["model_probability"].to_numpy()
    refuted, least = table["vetoed"].to_numpy() & (own < DOUBT), (rules.min_probability, rules.precision)
    together, joined = cluster(rules.pairs(table), own, refuted, rules.apart, least)
    table = including(table, together.source, together.target)
    at, linked = rules.pairs(table).find(together.source, together.target), np.zeros(len(table), bool)
    # Two members of a cluster are the same if their parts are, whatever they share themselves.
    probability = table["model_probability"].to_numpy(writable=True)
    raised = np.maximum(probability[at], joined)
    probability[at], linked[at] = raised, True
    return table.with_columns(fitted_probability=probability, fitted_link=linked)
