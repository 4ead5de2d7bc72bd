"""The table of a run's pairs, and the rules that its links obey."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from linkavenger.arrays import Ints
from linkavenger.assignment import Pairs
from linkavenger.ensemble.consultation import DECIDERS, JUDGE, VOTE
from linkavenger.resolution.verdicts import DECIDED, IDS, VERDICT, Verdict
from linkavenger.settings import Cardinality

REVIEWER, KNOWN = "reviewer", "known links"
DECIDED_BY = pl.Enum([*DECIDERS, REVIEWER, KNOWN])
COPIES = "source_copies", "target_copies"
VOTED = pl.col("decider").is_in([VOTE, JUDGE])
"""The pairs that votes alone decided."""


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


def marks(pairs: Pairs, verdicts: pl.DataFrame) -> Ints:
    """Given the last verdict on some pairs: 1 for each that was accepted, -1 if rejected, and 0 otherwise."""
    rows = verdicts.filter(DECIDED).select(*IDS, VERDICT == Verdict.ACCEPT)
    return pairs.marks(*(column.to_numpy() for column in rows))


def including(table: pl.DataFrame, source: Ints | pl.Series, target: Ints | pl.Series) -> pl.DataFrame:
    """The table with a blank row for each of these pairs that it lacks, still sorted."""
    new = pl.DataFrame([source, target], dict.fromkeys(IDS, pl.UInt32), orient="col").unique()
    new = new.join(table.select(IDS).join(new, on=IDS, how="semi"), on=IDS, how="anti")
    if new.is_empty():
        return table
    width = table["evidence"].head(0).to_numpy().shape[1]
    blank = {"evidence": [0.0, *[np.nan] * (width - 1)], "outcome": "no match"}
    blank |= dict.fromkeys(("decider", "decided_by"), DECIDERS[0])
    filled = (
        pl.lit(blank.get(name, 0)).cast(kind).alias(name) for name, kind in list(table.schema.items())[2:]
    )
    return pl.concat([table, new.with_columns(filled)]).sort(IDS)
