"""From what the models believe and what people have said, to each pair's outcome.

This needs only the table of pairs, so a stored run can be decided again after every verdict.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from linkavenger.arrays import Floats, Ints
from linkavenger.assignment import CERTAIN, Pairs, compete, displaced, settle
from linkavenger.ensemble.consultation import DECIDERS, JUDGE, VOTE
from linkavenger.resolution.clusters import cluster
from linkavenger.resolution.outcomes import DOUBT, accepted, outcomes
from linkavenger.resolution.teaching import correction
from linkavenger.resolution.verdicts import DECIDED, IDS, VERDICT, VIA, Verdict, Via, latest
from linkavenger.settings import Cardinality

REVIEWER, KNOWN = "reviewer", "known links"
DECIDED_BY = pl.Enum([*DECIDERS, REVIEWER, KNOWN])
COPIES = "source_copies", "target_copies"
DECISION = "log_odds", "probability", "outcome", "decided_by"


@dataclass(frozen=True)
class Rules:
    """What a run's links must satisfy."""

    shape: tuple[int, int]
    cardinality: Cardinality
    precision: float
    min_probability: float
    alone: bool
    """Whether one source is deduplicated."""
    apart: pl.DataFrame
    """source, target: the ids of the pairs that a source declares to be different."""

    def pairs(self, table: pl.DataFrame) -> Pairs:
        source, target = (table[name].to_numpy().astype(np.int64) for name in IDS)
        return Pairs(source, target, self.shape, self.cardinality, alone=self.alone)


def decide(table: pl.DataFrame, verdicts: pl.DataFrame, rules: Rules) -> pl.DataFrame:
    """Add the columns of `DECISION` to a table of compared pairs, and the links that were never compared."""
    table = table.filter("compared").drop(DECISION, strict=False)
    final, taught = latest(verdicts).filter(DECIDED), latest(verdicts.filter(VIA != Via.AUDIT))
    table = _including(table, pl.concat([final, taught]).filter(VERDICT == Verdict.ACCEPT))
    pairs = rules.pairs(table)
    known = _marks(pairs, taught)
    log_odds, probability = _taught(table, pairs, known, _marks(pairs, taught, Via.PAGE, Via.TABLE))
    table = table.with_columns(log_odds=log_odds.astype(np.float32), probability=probability)
    if rules.alone:
        refuted = table["vetoed"].to_numpy() & (probability < DOUBT)
        together, joined = cluster(
            pairs, probability, refuted, known, rules.apart, (rules.min_probability, rules.precision)
        )
        table = _including(
            table, pl.DataFrame(dict(zip(IDS, (together.source, together.target), strict=True)))
        )
        pairs = rules.pairs(table)
        at, linked = pairs.find(together.source, together.target), np.zeros(len(pairs), bool)
        # Two members of a cluster are the same if their parts are, whatever they share themselves.
        probability = table["probability"].to_numpy(writable=True)
        probability[at], linked[at] = np.maximum(probability[at], joined), True
        table = table.with_columns(probability=probability)
    else:
        voted = table["decider"].is_in([VOTE, JUDGE]).to_numpy() & (known == 0)
        linked = accepted(
            pairs,
            probability * (probability >= rules.min_probability),
            rules.precision,
            voted,
            table["won"].to_numpy() & voted & (probability > 0) & (probability >= rules.min_probability),
        )
    said = _marks(pairs, final)
    overruled = (said < 0) | displaced(pairs, said > 0)
    probability = np.select([said > 0, overruled], [1, 0], table["probability"].to_numpy())
    log_odds = np.where(overruled, -CERTAIN, table["log_odds"].to_numpy())
    linked, failed = (said > 0) | (linked & ~overruled), table["failed"].to_numpy() & ~overruled
    by = table["decider"].clone().scatter(np.flatnonzero(said), REVIEWER)
    return table.with_columns(
        outcomes(pairs, log_odds, probability, linked, failed),
        probability=probability.round(4),
        decided_by=by.scatter(np.flatnonzero(_marks(pairs, final, Via.KNOWN)), KNOWN),
    )


def _taught(table: pl.DataFrame, pairs: Pairs, known: Ints, sampled: Ints) -> tuple[Floats, Floats]:
    """The log odds and probabilities, given the known pairs and what the `sampled` ones teach."""
    log_odds, probability = (
        table[f"model_{name}"].to_numpy().astype(float) for name in ("odds", "probability")
    )
    if not known.any():
        return log_odds, probability
    voted = table["decider"].is_in([VOTE, JUDGE]).to_numpy()
    judged = ((sampled != 0) | displaced(pairs, sampled > 0)) & table["compared"].to_numpy() & ~voted
    if judged.any():
        evidence = np.vstack([table["evidence"].to_numpy().T, table["vetoed"].to_numpy()])
        log_odds = log_odds + ~voted * correction(evidence, log_odds, probability, judged, sampled > 0)
    log_odds = settle(pairs, log_odds, known)
    # Where votes alone decided, their shares stand until a verdict rules the pair out.
    standing = voted & (known == 0) & ~displaced(pairs, known > 0)
    competed = compete(pairs, log_odds, table.select(COPIES).to_numpy().T)
    return log_odds, np.select([standing, log_odds <= -CERTAIN], [probability, 0], competed)


def _marks(pairs: Pairs, verdicts: pl.DataFrame, *via: Via) -> Ints:
    """1 for each pair that was accepted, -1 if rejected, and 0 otherwise."""
    rows = verdicts.filter(DECIDED, VIA.is_in(via) if via else True)
    return pairs.marks(*(column.to_numpy() for column in rows.select(*IDS, VERDICT == Verdict.ACCEPT)))


def _including(table: pl.DataFrame, wanted: pl.DataFrame) -> pl.DataFrame:
    """The table with a blank row for each wanted pair that it lacks, still sorted."""
    if wanted.is_empty():
        return table
    new = wanted.select(pl.col(IDS).cast(pl.UInt32)).unique().join(table, on=IDS, how="anti")
    blank = {
        "evidence": [0.0, *[np.nan] * (table["evidence"].to_numpy().shape[1] - 1)],
        "decider": DECIDERS[0],
    }
    filled = (
        pl.lit(blank.get(name, 0)).cast(kind).alias(name) for name, kind in list(table.schema.items())[2:]
    )
    return pl.concat([table, new.with_columns(filled)]).sort(IDS)
