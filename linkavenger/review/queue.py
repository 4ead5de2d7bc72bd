"""The order in which cases are put before a reviewer. A case is a source entity, or a group of duplicates."""

import numpy as np
import polars as pl

from linkavenger.arrays import Ints
from linkavenger.resolution.groups import groups_of
from linkavenger.resolution.linkset import Linkset
from linkavenger.resolution.outcomes import Outcome
from linkavenger.resolution.verdicts import DECIDED, IDS, VERDICT, Verdict, on_pairs
from linkavenger.runs.changes import CHANGE

NEGLIGIBLE = 0.001  # the chance of an error under which a case is not worth a look
PROBABILITY, OUTCOME = pl.col("probability"), pl.col("outcome")


def case_ids(linkset: Linkset) -> Ints:
    """For each source entity, the entity that its case is filed under."""
    size = linkset.source_entities
    return (
        groups_of(linkset.table.filter(outcome=Outcome.LINKED), size)
        if linkset.rules.alone
        else np.arange(size)
    )


def open_pairs(linkset: Linkset) -> pl.DataFrame:
    """The pairs that are worth a verdict, with the chance that it would correct them as `wrong`."""
    # A pair above the floor is unlinked only because a verdict has just removed its rival. A refit links it.
    expected = (OUTCOME == Outcome.LINKED) | (max(linkset.rules.min_probability, 0.5) <= PROBABILITY)
    wrong = pl.when(expected).then(1 - PROBABILITY).otherwise(PROBABILITY)
    # Among many tied rivals each has a small probability, and the entity is in doubt all the same.
    wrong = pl.max_horizontal(wrong, (OUTCOME == Outcome.DOUBTFUL) * 2 * NEGLIGIBLE)
    rows = linkset.table.with_columns(wrong=wrong).filter(pl.col("wrong") >= NEGLIGIBLE)
    said = on_pairs(linkset.verdicts, rows, linkset.rules.alone)
    # Verdicts may contradict each other in a group, and that leaves an accepted pair in doubt.
    rows = rows.join(said.select(*IDS, VERDICT), on=IDS, how="left", maintain_order="left")
    return rows.filter(VERDICT.is_null() | (DECIDED & (OUTCOME == Outcome.DOUBTFUL))).drop("verdict")


def ranked(linkset: Linkset, pairs: pl.DataFrame, case: Ints, changes: pl.DataFrame) -> pl.DataFrame:
    """Every case: entity, key, and a column for each filter. First the `changes`, then the likeliest wrong.

    The key of a group has its size, so that a group which was merged or split is a new case.
    """
    of, alone = pl.Series(case, dtype=pl.UInt32), linkset.rules.alone
    ends = [pl.lit(of).gather(pl.col(end)) for end in IDS[: 1 + alone]]
    entity = pl.min_horizontal(ends).alias("entity")
    doubts = pairs.group_by(entity).agg(pl.col("wrong").max(), in_doubt=(OUTCOME == Outcome.DOUBTFUL).any())
    verdicts = linkset.verdicts.drop_nulls("source_id")
    said = pl.concat([verdicts.select("time", VERDICT, entity=end) for end in ends]).sort(
        "time", maintain_order=True
    )
    last = said.group_by("entity").agg(unsure=VERDICT.last() == Verdict.UNSURE, decided=DECIDED.any())
    cases = linkset.by_entity.select(
        "iri", OUTCOME, entity="source_id", size=np.bincount(case, minlength=len(case))
    )
    ids = linkset.entities[0].select(source="iri", source_id=pl.int_range(pl.len(), dtype=pl.UInt32))
    changed = (
        changes.join(ids.head(len(ids) * bool(len(changes))), on="source")
        .group_by(entity=ends[0])
        .agg(CHANGE.min())
    )
    return (
        cases.filter(pl.col("size") > 0)
        .join(doubts, on="entity", how="left")
        .join(last, on="entity", how="left")
        .join(changed, on="entity", how="left")
        .with_columns(pl.col("wrong", "in_doubt", "unsure", "decided").fill_null(strategy="zero"))
        .sort(CHANGE, -pl.col("wrong").round_sig_figs(2), "entity", nulls_last=True)
        .select(
            "entity",
            "unsure",
            "decided",
            key=pl.format("{} {}", "iri", "size") if alone else "iri",
            open=((pl.col("wrong") > 0) & ~pl.col("unsure")) | CHANGE.is_not_null(),
            changed=CHANGE.is_not_null(),
            doubtful="in_doubt" if alone else OUTCOME == Outcome.DOUBTFUL,
            linked=OUTCOME == Outcome.LINKED,
            unmatched=OUTCOME == Outcome.NO_MATCH,
        )
    )
