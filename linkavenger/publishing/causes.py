"""Why a link that was published is not published now, as far as its run can tell."""

from enum import StrEnum

import polars as pl

from linkavenger.namespaces import SAME_AS
from linkavenger.profiles.withdrawn import withdrawals
from linkavenger.publishing.formats import STATEMENT
from linkavenger.publishing.mappings import IS_RELATION, last_verdicts
from linkavenger.publishing.publishable import Publishable
from linkavenger.resolution.outcomes import Outcome
from linkavenger.resolution.verdicts import SIDES, Verdict

EXPLAINED = *STATEMENT, "linkset", "cause", "detail", "source_label", "target_label"


class Cause(StrEnum):
    """A link has the first of these that applies to it."""

    NO_RUN = "its run is not among those given"
    NO_RELATIONS = "a relation, left out by --no-relations"
    HELD_BACK = "held back by a shape or the closure check"
    PREDICATE = "now has another predicate"
    MOVED = "moved to a replacement record"
    WITHDRAWN = "an end was withdrawn by its source"
    EXCLUDED = "an end is left out of the run"
    SOURCE_GONE = "the source no longer has its entity"
    TARGET_GONE = "the target no longer has its entity"
    REJECTED = "rejected by a reviewer"
    RELATION = "a relation that is no longer proposed"
    RELINKED = "an end is now linked to another entity"
    DOUBTFUL = "now doubtful"
    NO_MATCH = "no longer found to match"


def without_run(gone: pl.DataFrame) -> pl.DataFrame:
    """The links of a linkset that no run continues."""
    unknown = {name: pl.lit(None, pl.String) for name in ("detail", "source_label", "target_label")}
    return gone.with_columns(cause=pl.lit(Cause.NO_RUN.value), **unknown).select(EXPLAINED)


def explained(gone: pl.DataFrame, run: Publishable, sound: pl.DataFrame, held: pl.DataFrame) -> pl.DataFrame:
    """The `EXPLAINED` columns for the links that are gone, given those that passed and those held back."""
    gone, tables, linkset = gone.with_row_index("row"), run.stored.tables, run.stored.linkset
    row, linked = pl.col("row"), sound.filter(~IS_RELATION)

    def among(others: pl.DataFrame, *on: str, detail: pl.Expr | None = None) -> pl.DataFrame:
        said = (pl.lit("") if detail is None else detail.cast(pl.String)).alias("detail")
        return gone.join(others.select(*on, said), on=on).select(row, "detail")

    replaced = {side: withdrawals(tables[f"{side}-statements"]) for side in SIDES}
    moves = {side: pl.concat([replaced[side], _redirects(run, side)]) for side in SIDES}
    rejected = last_verdicts(linkset).filter(verdict=Verdict.REJECT.value)
    of_links = rejected.filter(pl.col("predicate").is_null())
    relations = gone.filter(IS_RELATION).select(row, detail=pl.lit(""))
    found = {
        Cause.NO_RELATIONS: [relations.clear() if run.options.relations else relations],
        Cause.HELD_BACK: [among(held, *STATEMENT, detail=pl.col("reason"))],
        Cause.PREDICATE: [among(sound, *SIDES, detail=pl.col("predicate"))],
        Cause.MOVED: [_moved(gone, moves, sound)],
        Cause.REJECTED: [among(of_links, *SIDES), among(rejected, *STATEMENT)],
        Cause.RELATION: [relations],
        Cause.DOUBTFUL: [
            among(
                linkset.to_polars(Outcome.DOUBTFUL),
                *SIDES,
                detail=pl.format("probability {}", pl.col("probability").round(2)),
            )
        ],
        Cause.NO_MATCH: [gone.select(row, detail=pl.lit(""))],
    }
    for side, other, absent in zip(SIDES, SIDES[::-1], (Cause.SOURCE_GONE, Cause.TARGET_GONE), strict=True):
        entities, excluded = (tables[f"{side}-{part}"] for part in ("entities", "excluded"))
        end, labels = pl.col(side), entities.select(pl.col("iri").alias(side), pl.col("label"))
        gone = gone.join(labels.rename({"label": f"{side}_label"}), on=side, how="left")
        for cause, rows in {
            Cause.WITHDRAWN: among(replaced[side].rename({"old": side}), side, detail=end),
            Cause.EXCLUDED: among(excluded.rename({"iri": side}), side, detail=pl.col("reason")),
            absent: gone.join(labels, on=side, how="anti").select(row, detail=pl.lit("")),
            Cause.REJECTED: among(of_links.filter(pl.col(other).is_null()), side),
            # Where an entity may have several links, another one explains nothing.
            Cause.RELINKED: among(
                linked if side in linkset.rules.cardinality.single else linked.clear(),
                side,
                detail=pl.col(other),
            ),
        }.items():
            found.setdefault(cause, []).append(rows)
    causes = pl.concat(
        rows.with_columns(cause=pl.lit(cause.value)) for cause in Cause for rows in found.get(cause, ())
    )
    return gone.join(causes.unique("row", keep="first"), on="row").select(EXPLAINED)


def _redirects(run: Publishable, side: str) -> pl.DataFrame:
    """old, new: what is no entity any more and is the same as one, which is how Wikidata marks a merge."""
    entities = run.stored.tables[f"{side}-entities"]["iri"].implode()
    same = run.stored.tables["identities"].filter(predicate=SAME_AS)
    both = pl.concat([same.select(old="subject", new="object"), same.select(old="object", new="subject")])
    return both.filter(~pl.col("old").is_in(entities), pl.col("new").is_in(entities))


def _moved(gone: pl.DataFrame, replaced: dict[str, pl.DataFrame], sound: pl.DataFrame) -> pl.DataFrame:
    """row, detail: the links that are published with a replacement in the place of an end, or of both."""
    for side, moves in replaced.items():
        gone = gone.join(moves, left_on=side, right_on="old", how="left")
        gone = gone.with_columns(pl.coalesce("new", side).alias(side)).drop("new")
    moved = gone.join(sound, on=STATEMENT, how="semi").sort(STATEMENT)
    return moved.select("row", detail=pl.format("now {} and {}", *SIDES))
