"""Gather the evidence for each broader or narrower pair."""

from enum import StrEnum

import polars as pl

from linkavenger.namespaces import SKOS
from linkavenger.profiles.profile import Profiles
from linkavenger.relations.containment import containing, shortenings
from linkavenger.relations.families import usual_parents
from linkavenger.relations.hierarchy import ancestors_of, parents_of
from linkavenger.relations.names import connectives, names_of
from linkavenger.relations.narrowing import examples, head_is_last, learn, narrowing

NEGLIGIBLE = 0.05  # the probability under which evidence is not kept: the size of a run against its recall
AGREEING = 0.8, 10  # how often two hierarchies agree until links show it, and how many links that is worth
NO_PROPOSALS = pl.DataFrame(
    schema=dict.fromkeys(("source_id", "target_id", "through"), pl.UInt32)
    | dict.fromkeys(("relation", "evidence"), pl.String)
    | dict.fromkeys(("support", "namesake"), pl.Float64)
)
SUPPORT, PROBABILITY = pl.col("support"), pl.col("probability")


class Kind(StrEnum):
    """What the target is to the source."""

    BROAD = "skos:broadMatch"
    NARROW = "skos:narrowMatch"

    @property
    def iri(self) -> str:
        return SKOS + self.removeprefix("skos:")

    @classmethod
    def named(cls, name: str) -> Kind:
        """By its IRI, prefixed name or local name, in any letter case."""
        for kind in cls:
            if name.strip("<>").lower() in (
                kind.iri.lower(),
                kind.lower(),
                kind.lower().removeprefix("skos:"),
            ):
                return kind
        raise ValueError(f"the relation {name!r} is neither {' nor '.join(cls)}")


class Evidence(StrEnum):
    """What speaks for a relation."""

    NAMES = "one name contains the other"
    FAMILY = "names with the same head word are under the target"
    PARENT = "the source's parent is linked to the target"
    CHILD = "the source's child is linked to the target"


def propose(profiles: Profiles, links: pl.DataFrame) -> pl.DataFrame:
    """A row for each piece of evidence, given the source_id, target_id and probability of possible `links`.

    The columns are source_id, target_id, relation, evidence and these:

    - support: the probability of the relation if the source entity has no match;
    - through: the source entity whose link to the target that rests on, if any;
    - namesake: if the target has an entity of the same name, how often those are matches, or else 0.
    """
    links = links.select("source_id", "target_id", PROBABILITY).filter(PROBABILITY >= NEGLIGIBLE)
    names, parents = names_of(profiles), (parents_of(profiles.source), parents_of(profiles.target))
    rows = pl.concat([_by_names(names, parents), _by_hierarchy(links, parents)], how="diagonal")
    return (
        rows.filter(SUPPORT >= NEGLIGIBLE)
        .join(_namesakes(names, links), on="source_id", how="left")
        .with_columns(SUPPORT.round(6), pl.col("namesake").fill_null(0).round(6))
        .select(NO_PROPOSALS.columns)
        .sort(pl.all())
    )


def _by_names(
    names: tuple[pl.DataFrame, pl.DataFrame], parents: tuple[pl.DataFrame, pl.DataFrame]
) -> pl.DataFrame:
    joining = connectives(pl.concat(names))
    shortened = [shortenings(side, joining) for side in names]
    weights = learn([examples(containing(shortened[k], names[k]), parents[k]) for k in (0, 1)])
    parts = []
    for kind, pairs, (source, target) in (
        (Kind.BROAD, containing(shortened[0], names[1]), ("long", "short")),
        (Kind.NARROW, containing(shortened[1], names[0]), ("short", "long")),
    ):
        found = pairs.with_columns(support=narrowing(pairs, weights))
        found = found.group_by(source_id=source, target_id=target).agg(SUPPORT.max())
        parts.append(_nearest(found, kind, parents[1]).with_columns(_labels(kind, Evidence.NAMES)))
    usual = usual_parents(names, parents[1], head_is_last(weights))
    parts.append(usual.with_columns(_labels(Kind.BROAD, Evidence.FAMILY)))
    # Both kinds of evidence come from the same words, so only the stronger counts.
    return (
        pl.concat(parts).sort(SUPPORT, "evidence").unique(["source_id", "target_id", "relation"], keep="last")
    )


def _nearest(found: pl.DataFrame, kind: Kind, parents: pl.DataFrame) -> pl.DataFrame:
    """An entity's candidates compete: a relation to a nearer one would already imply that to a farther."""
    near, far = ("child", "ancestor") if kind == Kind.BROAD else ("ancestor", "child")
    lines = found.select("source_id", child="target_id").join(
        ancestors_of(found["target_id"], parents), on="child"
    )
    between = lines.join(found, left_on=["source_id", near], right_on=["source_id", "target_id"])
    left = between.group_by("source_id", target_id=far).agg(left=(1 - SUPPORT).sort().product())
    return found.join(left, on=["source_id", "target_id"], how="left").select(
        "source_id", "target_id", SUPPORT * pl.col("left").fill_null(1)
    )


def _by_hierarchy(links: pl.DataFrame, parents: tuple[pl.DataFrame, pl.DataFrame]) -> pl.DataFrame:
    """What is the same as an entity's parent is broader than the entity, and likewise for a child."""
    support = pl.lit(_agreement(links, *parents), pl.Float64)
    return pl.concat(
        parents[0]
        .select(source_id=own, through=other)
        .join(links.select("target_id", through="source_id"), on="through")
        .with_columns(*_labels(kind, evidence), support=support)
        for kind, evidence, own, other in (
            (Kind.BROAD, Evidence.PARENT, "child", "parent"),
            (Kind.NARROW, Evidence.CHILD, "parent", "child"),
        )
    )


def _agreement(links: pl.DataFrame, ours: pl.DataFrame, theirs: pl.DataFrame) -> float:
    """Where a child and its parent are both linked, how often the target also has one under the other."""
    likely = links.filter(PROBABILITY > 0.5)
    mapped = ours
    for end in ("child", "parent"):
        mapped = mapped.join(likely.select("source_id", "target_id"), left_on=end, right_on="source_id")
        mapped = mapped.drop(end).rename({"target_id": end})
    mapped = mapped.filter(pl.col("child").is_in(theirs["child"].implode()))
    above = ancestors_of(mapped["child"], theirs).rename({"ancestor": "parent"})
    share, worth = AGREEING
    return (len(mapped.join(above, on=["child", "parent"], how="semi")) + share * worth) / (
        len(mapped) + worth
    )


def _namesakes(names: tuple[pl.DataFrame, pl.DataFrame], links: pl.DataFrame) -> pl.DataFrame:
    """source_id, namesake. An entity whose very name the target has is seldom lacking there."""
    named = names[0].join(names[1], on="words", how="semi").select(source_id="entity").unique()
    matched = links.group_by("source_id").agg(PROBABILITY.sum().clip(0, 1))
    return named.join(matched, on="source_id", how="left").select(
        "source_id", namesake=PROBABILITY.fill_null(0).mean()
    )


def _labels(kind: Kind, evidence: Evidence) -> list[pl.Expr]:
    return [pl.lit(kind.value).alias("relation"), pl.lit(evidence.value).alias("evidence")]
