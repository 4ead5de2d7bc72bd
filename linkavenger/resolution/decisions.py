"""From the fitted links and what people have said, to each pair's outcome.

A verdict changes the links of its own two entities, or of their groups, and no others. This needs only the
table of pairs, so a stored run can be decided again after every verdict.
"""

import numpy as np
import polars as pl

from linkavenger.arrays import Floats, Ints, Mask
from linkavenger.assignment import CERTAIN, Pairs, compete, displaced, settle
from linkavenger.resolution.clusters import pairs_within
from linkavenger.resolution.groups import groups_of, regrouped
from linkavenger.resolution.outcomes import DOUBT, outcomes
from linkavenger.resolution.pairs import COPIES, KNOWN, REVIEWER, VOTED, Rules, including, marks
from linkavenger.resolution.verdicts import IDS, VERDICT, VIA, Verdict, Via, on_pairs, spelled_out

type Decided = tuple[pl.DataFrame, Floats, Mask, Mask, Mask]
"""The table; then each pair's probability, and whether it is linked, confirmed, and ruled out."""


def decide(table: pl.DataFrame, verdicts: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """Add probability, outcome and decided_by to a fitted table, and the links that were never compared."""
    table = table.drop("probability", "outcome", "decided_by", strict=False)
    table = table.filter(pl.col("compared") | pl.col("fitted_link"))
    said = on_pairs(verdicts, table, rules.alone)
    table = including(table, *said.filter(VERDICT == Verdict.ACCEPT).select(IDS))
    table, probability, linked, confirmed, overruled = (
        _as_groups(table, verdicts, said, rules) if rules.alone else _as_links(table, said, rules)
    )
    pairs = rules.pairs(table)
    probability = np.select([confirmed, overruled], [1, 0], probability)
    log_odds = np.where(overruled, -CERTAIN, np.where(table["compared"], table["model_odds"], 0))
    by = table["decider"].clone().scatter(np.flatnonzero(confirmed | (marks(pairs, said) < 0)), REVIEWER)
    return table.with_columns(
        outcomes(pairs, log_odds, probability, linked, table["failed"].to_numpy() & ~overruled),
        probability=probability.round(4),
        decided_by=by.scatter(np.flatnonzero(marks(pairs, said.filter(VIA == Via.KNOWN))), KNOWN),
    )


def _as_links(table: pl.DataFrame, verdicts: pl.DataFrame, rules: Rules) -> Decided:
    pairs, probability = rules.pairs(table), table["fitted_probability"].to_numpy(writable=True)
    said = marks(pairs, verdicts)
    overruled = (said < 0) | displaced(pairs, said > 0)
    linked = (said > 0) | (table["fitted_link"].to_numpy() & ~overruled)
    if said.any():
        # The rivals of what was ruled out grow likelier. That moves them up the queue, and links none.
        near = _around(pairs, overruled)
        heard = _around(pairs, _around(pairs, near))
        rows = table.filter(heard)
        own = np.where(rows["compared"], rows["model_odds"], -CERTAIN)
        log_odds = settle(pairs[heard], own, np.where(overruled, -1, said)[heard])
        competed = compete(pairs[heard], log_odds, rows.select(COPIES).to_numpy().T)
        freed = near & ~linked & ~table.select(VOTED).to_series().to_numpy()
        probability[freed] = competed[freed[heard]]
    return table, probability, linked, said > 0, overruled


def _around(pairs: Pairs, chosen: Mask) -> Mask:
    """The pairs that share an end with a chosen one."""
    a, b = (np.bincount(end[chosen], minlength=max(pairs.shape)).astype(bool)[end] for end in pairs.ends)
    return np.asarray(a | b)


def _as_groups(table: pl.DataFrame, verdicts: pl.DataFrame, last: pl.DataFrame, rules: Rules) -> Decided:
    size, fitted = rules.shape[0], table.filter("fitted_link")
    label = regrouped(fitted, spelled_out(verdicts, table, alone=True), rules.apart, size)
    table = including(table, *pairs_within(label)) if len(verdicts) else table
    pairs = rules.pairs(table)
    said, (a, b) = marks(pairs, last), (label[pairs.source], label[pairs.target])
    linked = a == b
    vouched = groups_of(table.filter(linked & (said > 0)), size)
    confirmed = vouched[pairs.source] == vouched[pairs.target]

    # One rejection keeps two groups apart, so the other pairs between them need no verdict.
    rejected = label[last.filter(VERDICT == Verdict.REJECT).select(IDS).to_numpy().reshape(-1, 2)]
    overruled = np.isin(_key(a, b, size), _key(rejected[:, 0], rejected[:, 1], size)) & ~linked & (said <= 0)

    # Across a merge, a pair is as sure as each end's place in its own group.
    ends, sure = fitted.select(IDS).to_numpy().ravel(), fitted["fitted_probability"].to_numpy().repeat(2)
    held = np.where(
        (n := np.bincount(ends, minlength=size)) > 0, np.bincount(ends, sure, size) / n.clip(1), 1
    )
    merged = linked & ~table["fitted_link"].to_numpy()
    implied = merged * held[pairs.source] * held[pairs.target]
    probability = np.maximum(table["fitted_probability"].to_numpy(), implied)
    # An accepted pair that rejections keep apart is in doubt: the verdicts contradict each other.
    return table, np.maximum(np.asarray(probability), DOUBT * (said > 0)), linked, confirmed, overruled


def _key(a: Ints, b: Ints, size: int) -> Ints:
    return np.asarray(np.minimum(a, b).astype(np.int64) * size + np.maximum(a, b))
