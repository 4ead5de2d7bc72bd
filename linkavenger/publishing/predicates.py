"""The predicate that suits each link, by what its two ends are."""

from collections.abc import Mapping

import polars as pl

from linkavenger.namespaces import OWL, SAME_AS, SKOS, TYPE
from linkavenger.profiles.schema_terms import schema_terms
from linkavenger.resolution.verdicts import SIDES
from linkavenger.sources.neighbourhood import with_subclasses

EXACT_MATCH, EQUIVALENT_CLASS = SKOS + "exactMatch", OWL + "equivalentClass"
OF_CONCEPTS = [SKOS + name for name in ("broader", "narrower", "related", "topConceptOf")]
PREDICATE, OBJECT = pl.col("predicate"), pl.col("object")


def suited(links: pl.DataFrame, tables: Mapping[str, pl.DataFrame]) -> pl.Series:
    """For each link, the predicate that equates its ends without merging two vocabularies."""
    concepts, classes = [], []
    for side in SIDES:
        frame = tables[f"{side}-statements"]
        concepts.append(pl.col(side).is_in(_concepts(frame).implode()))
        classes.append(pl.col(side).is_in(schema_terms(frame)[0].implode()))
    return links.select(
        predicate=pl.when(pl.all_horizontal(concepts))
        .then(pl.lit(EXACT_MATCH))
        .when(pl.all_horizontal(classes))
        .then(pl.lit(EQUIVALENT_CLASS))
        .when(pl.any_horizontal(classes))  # either OWL term would turn the other end into a class
        .then(pl.lit(EXACT_MATCH))
        .otherwise(pl.lit(SAME_AS))
    ).to_series()


def _concepts(frame: pl.DataFrame) -> pl.Series:
    """What is typed as a concept, or stands where SKOS allows only concepts."""
    kinds = list(with_subclasses([SKOS + "Concept"], {}, frame))
    related = frame.filter(PREDICATE.is_in(OF_CONCEPTS))
    return pl.concat(
        [
            frame.filter(PREDICATE == TYPE, OBJECT.is_in(kinds))["subject"],
            related["subject"],
            related.filter(PREDICATE != SKOS + "topConceptOf")["object"],
        ]
    )
