"""A run's links and relations as one table of statements to write."""

import polars as pl

from linkavenger.namespaces import SAME_AS
from linkavenger.relations.proposals import Kind
from linkavenger.resolution.linkset import Linkset
from linkavenger.resolution.relations import NO_RELATION_VERDICTS, standing
from linkavenger.resolution.verdicts import VIA, Via, latest

IS_RELATION = pl.col("is_relation")
AS_IRI = pl.col("relation").replace({kind.value: kind.iri for kind in Kind})


def mappings_of(linkset: Linkset) -> pl.DataFrame:
    """The links as `owl:sameAs`, then the relations, each with a number, predicate and is_relation."""
    links = linkset.to_polars().drop("outcome").with_columns(predicate=pl.lit(SAME_AS), is_relation=False)
    relations = linkset.relations_to_polars().select(
        pl.exclude("outcome", "relation"),
        predicate=AS_IRI,
        is_relation=True,
    )
    return pl.concat([links, relations], how="diagonal").with_row_index("number", 1)


def last_verdicts(linkset: Linkset) -> pl.DataFrame:
    """What reviewers last said of each pair and each relation. Only the latter have a predicate."""
    on_relations = standing(linkset.proposals.verdicts) if linkset.proposals else NO_RELATION_VERDICTS
    on_links = latest(linkset.verdicts).filter(VIA != Via.KNOWN)
    return pl.concat([on_links, on_relations.with_columns(predicate=AS_IRI)], how="diagonal")
