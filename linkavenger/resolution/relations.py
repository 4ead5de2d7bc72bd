"""Decide the proposed broader and narrower pairs, under the links as they stand and the verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from linkavenger.ensemble.consultation import DECIDERS
from linkavenger.relations.proposals import Kind
from linkavenger.resolution.pairs import REVIEWER
from linkavenger.resolution.verdicts import COLUMNS, DECIDED, IDS, SIDES, VERDICT, Verdict

PROPOSED, DOUBTFUL, DISMISSED = OUTCOMES = "proposed", "doubtful", "dismissed"
WORTH_A_LOOK = 0.2  # the probability from which a relation that is not proposed is listed for review
SUREST = 0.9999  # only a reviewer gives the probability 1
INVERSE = {Kind.BROAD.value: Kind.NARROW.value, Kind.NARROW.value: Kind.BROAD.value}
MEANINGS = {Kind.BROAD.value: "is narrower than", Kind.NARROW.value: "is broader than"}
RELATION_COLUMNS = COLUMNS | {"relation": pl.String}
"""A log of verdicts on relations. Unlike a link, a relation has a direction."""
NO_RELATION_VERDICTS = pl.DataFrame(schema=RELATION_COLUMNS)
KEY = *IDS, "relation"
RELATION, PROBABILITY = pl.col("relation"), pl.col("probability")


class Relation(NamedTuple):
    """A source entity, and a target entity that is broader or narrower."""

    source: str
    relation: str
    """`skos:broadMatch` if the target is the broader, or `skos:narrowMatch`."""
    target: str
    source_label: str | None
    target_label: str | None
    probability: float
    decided_by: str
    evidence: str


@dataclass(frozen=True)
class Proposals:
    """All that a run keeps on relations."""

    rows: pl.DataFrame
    """As `propose` gave them."""
    verdicts: pl.DataFrame
    """Those in force on this run's entities, oldest first, as `oriented` gives them."""
    min_probability: float

    def decide(self, links: pl.DataFrame, link_verdicts: pl.DataFrame) -> pl.DataFrame:
        """source_id, target_id, relation, probability, evidence, verdict, decided_by, outcome. Sorted."""
        said = standing(self.verdicts).select(*KEY, VERDICT)
        rows = self._weighed(links, link_verdicts).join(said, on=KEY, how="full", coalesce=True)
        accepted = VERDICT.eq_missing(Verdict.ACCEPT)
        ruled = VERDICT.eq_missing(Verdict.REJECT) | accepted.any().over(IDS)
        probability = pl.when(accepted).then(1.0).when(ruled).then(0.0).otherwise(PROBABILITY.fill_null(0))
        # Under a low threshold a relation and its inverse could both pass, and they cannot both hold.
        likelier = PROBABILITY.sum().over(IDS) / 2 < PROBABILITY
        outcome = (
            pl.when(self.min_probability <= PROBABILITY, likelier)
            .then(pl.lit(PROPOSED))
            .when(PROBABILITY >= WORTH_A_LOOK)
            .then(pl.lit(DOUBTFUL))
            .otherwise(pl.lit(DISMISSED))
        )
        return (
            rows.with_columns(
                pl.col("evidence").fill_null(""),
                probability=probability.round(4),
                decided_by=pl.when(ruled).then(pl.lit(REVIEWER)).otherwise(pl.lit(DECIDERS[0])),
            )
            .with_columns(outcome=outcome)
            .sort(KEY)
        )

    def _weighed(self, links: pl.DataFrame, link_verdicts: pl.DataFrame) -> pl.DataFrame:
        """A relation holds if any of its evidence does, its inverse does not, and the source has no match."""
        # What the run states as a link is a match here, or it would state both of one entity.
        as_stated = pl.when(outcome="linked").then(1.0).otherwise(PROBABILITY)
        matched = links.group_by("source_id").agg(matched=as_stated.sum().clip(0, 1))
        reviewed = pl.col("source_id").is_in(link_verdicts.filter(DECIDED)["source_id"].implode())
        resting = pl.when(pl.col("through").is_null()).then(1.0).otherwise(PROBABILITY.fill_null(0))
        rows = (
            self.rows.join(
                links.select("target_id", PROBABILITY, through="source_id"),
                on=["through", "target_id"],
                how="left",
                maintain_order="left",
            )
            .with_columns(pl.col("support") * resting, pl.col("namesake") * ~reviewed)
            .filter(pl.col("support") > 0)
            .group_by(KEY)
            .agg(
                pl.col("evidence").unique().sort().str.join("; "),
                pl.col("namesake").first(),
                support=1 - (1 - pl.col("support")).product(),
            )
            .join(matched, on="source_id", how="left")
        )
        support = pl.col("support").clip(0, SUREST)
        odds = support / (1 - support)
        unmatched = 1 - pl.max_horizontal("matched", "namesake")
        return rows.select(*KEY, "evidence", probability=unmatched * odds / (1 + odds.sum().over(IDS)))


def oriented(rows: pl.DataFrame, iris: Sequence[pl.Series]) -> pl.DataFrame:
    """The relations between entities of the two sides, turned source to target, with their ids."""
    rows = rows.with_row_index("row")
    both = pl.concat([rows, rows.with_columns(RELATION.replace(INVERSE), source="target", target="source")])
    for side, names in zip(SIDES, iris, strict=True):
        both = both.join(
            names.head(len(names) * bool(len(rows))).to_frame(side).with_row_index(f"{side}_id"), on=side
        )
    return both.sort("row").drop("row")


def standing(verdicts: pl.DataFrame) -> pl.DataFrame:
    """The last word on each relation. "Unsure" takes back no decision, but accepting the inverse does."""
    last = verdicts.filter(DECIDED | ~DECIDED.any().over(KEY)).filter(pl.struct(KEY).is_last_distinct())
    return last.filter((VERDICT != Verdict.ACCEPT) | pl.struct(*IDS, VERDICT).is_last_distinct())
