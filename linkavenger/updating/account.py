"""What an update did to the links, and why."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from linkavenger.profiles.profile import Profiles
from linkavenger.profiles.scope import Scope
from linkavenger.profiles.withdrawn import withdrawals
from linkavenger.resolution.linkset import Linkset
from linkavenger.resolution.outcomes import Outcome
from linkavenger.resolution.pairs import KNOWN, REVIEWER
from linkavenger.resolution.verdicts import DECIDED, IDS, SIDES, VIA, Via, latest
from linkavenger.runs.changes import CHANGE, COLUMNS, Account, Change, waiting
from linkavenger.runs.log import now
from linkavenger.updating.earlier import Comparison
from linkavenger.updating.misfits import misfits, outline, trained_on

REFITTED, BY_RIVAL = "the model was fitted anew", "a rival is new, has changed or is gone"
BY_GROUP, BY_VERDICT = "its group has changed", "a verdict or a known link decides it"
ENDS = *SIDES, "source_label", "target_label"


def account(comparison: Comparison, after: Linkset, scope: Scope, profiles: Profiles) -> Account:
    """Compare the run before with the one after."""
    earlier, time, entities = comparison.earlier, now(), {}
    for side, ids, changed in zip(
        earlier.run.record["inputs"], comparison.ids, comparison.changed, strict=False
    ):
        old = int(changed[ids.drop_nulls()].sum())
        entities[side] = {"new": int(changed.sum()) - old, "changed": old, "gone": ids.null_count()}
    then = trained_on(earlier) if earlier.model else None
    found = misfits(then, outline(after, (profiles.source, profiles.target))) if then else []
    return Account(time, _changes(comparison, after, scope, time), entities, found, then)


def _changes(comparison: Comparison, after: Linkset, scope: Scope, time: str) -> pl.DataFrame:
    """This update's changes, and those of earlier ones that nobody has seen, unless they added a link."""
    run = comparison.earlier.run
    before, today = (linkset.table.filter(outcome=Outcome.LINKED) for linkset in (run.linkset, after))
    then = comparison.renumbered(before.select(IDS).with_row_index())
    lost = then.join(today, on=IDS, how="anti", maintain_order="left")
    lost = lost.with_columns(run.linkset.ends(before[lost["index"]]))
    added = today.join(then, on=IDS, how="anti", maintain_order="left").select(IDS)
    added = added.with_columns(after.ends(added))
    gone = pl.any_horizontal(pl.col(IDS).is_null())
    moved = _moved(lost.filter(gone), added, scope)
    parts = [
        moved.with_columns(
            change=pl.lit(Change.MOVED.value), why=pl.format("its source has replaced {}", "replaced")
        ),
        _gone(lost.filter(gone).join(moved, on="index", how="anti"), scope),
        _decided(lost.filter(~gone), Change.WITHDRAWN, comparison, after),
        _decided(added.join(moved, on=SIDES, how="anti"), Change.ADDED, comparison, after),
        _judged(comparison, after),
    ]
    rows = pl.concat(part.select(CHANGE, *ENDS, "why") for part in parts).with_columns(time=pl.lit(time))
    rows = rows.cast(COLUMNS).sort(CHANGE, *SIDES)  # type: ignore[arg-type]
    unseen = waiting(run.changes, after.verdicts).filter(
        CHANGE != Change.ADDED, pl.col("source").is_in(after.entities[0]["iri"].implode())
    )
    return pl.concat([rows, unseen.join(rows, on=SIDES, how="anti", nulls_equal=True, maintain_order="left")])


def _moved(lost: pl.DataFrame, added: pl.DataFrame, scope: Scope) -> pl.DataFrame:
    """The added links that are lost ones with an end replaced, each with the `index` of that one."""
    moved = lost.select("index", *SIDES, replaced=pl.lit(None, pl.String))
    for side in SIDES if len(lost) else ():
        moves = withdrawals(getattr(scope, side).triples.frame).drop_nulls()
        moved = (
            moved.join(moves, left_on=side, right_on="old", how="left")
            .with_columns(
                pl.coalesce("new", side).alias(side),
                replaced=pl.when(pl.col("new").is_not_null()).then(side).otherwise("replaced"),
            )
            .drop("new")
        )
    if scope.source is scope.target:  # a pair of duplicates has its lesser IRI first
        moved = moved.with_columns(source=pl.min_horizontal(SIDES), target=pl.max_horizontal(SIDES))
    return added.join(moved, on=SIDES)


def _gone(lost: pl.DataFrame, scope: Scope) -> pl.DataFrame:
    reasons = []
    for side in SIDES:
        excluded = getattr(scope, side).excluded.select(
            pl.col("iri").alias(side), pl.col("reason").alias(f"{side}_reason")
        )
        lost = lost.join(excluded, on=side, how="left")
        left_out = pl.format(f"the {side} record is now left out: {{}}", f"{side}_reason")
        reasons.append(
            pl.when(pl.col(f"{side}_id").is_null()).then(
                left_out.fill_null(f"the {side} record is no longer there")
            )
        )
    return lost.with_columns(change=pl.lit(Change.GONE.value), why=pl.coalesce(reasons))


def _decided(links: pl.DataFrame, change: Change, comparison: Comparison, after: Linkset) -> pl.DataFrame:
    by_people = after.table.filter(pl.col("decided_by").is_in([REVIEWER, KNOWN])).select(IDS)
    links = links.join(by_people.with_columns(judged=True), on=IDS, how="left")
    rest = REFITTED if not comparison.earlier.model else BY_GROUP if after.rules.alone else BY_RIVAL
    why = pl.coalesce(*_own_reasons(comparison), pl.when("judged").then(pl.lit(BY_VERDICT)), pl.lit(rest))
    return links.with_columns(change=pl.lit(change.value), why=why)


def _own_reasons(comparison: Comparison) -> Sequence[pl.Expr]:
    reasons = []
    for side, end, ids, changed in zip(SIDES, IDS, comparison.ids, comparison.changed, strict=True):
        is_old = np.zeros(len(changed), bool)
        is_old[ids.drop_nulls()] = True
        for mask, what in (~is_old, "is new"), (changed, "has changed"):
            reasons.append(
                pl.when(pl.lit(pl.Series(mask)).gather(pl.col(end))).then(pl.lit(f"the {side} record {what}"))
            )
    return reasons


def _judged(comparison: Comparison, after: Linkset) -> pl.DataFrame:
    """The verdicts on records that were there before and have changed."""
    rows = latest(after.verdicts.filter(VIA != Via.KNOWN)).filter(DECIDED)
    rows = rows.with_columns(
        *after.ends(rows),
        changed=pl.coalesce(_own_reasons(comparison)[1::2]),
        new=pl.coalesce(_own_reasons(comparison)[::2]),
    )
    return rows.filter(pl.col("changed").is_not_null(), pl.col("new").is_null()).with_columns(
        change=pl.lit(Change.JUDGED.value),
        why=pl.format("{} since {} said {}", "changed", "reviewer", "verdict"),
    )
