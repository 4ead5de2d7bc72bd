"""How entities refer to one another, with one name for each relation of a hierarchy."""

import re

import polars as pl

from linkavenger.namespaces import OWL, local_name

BROADER, NARROWER, DISJOINT = "broader", "narrower", "disjoint"
# The local names in SKOS, RDFS, ISO 25964, Getty, MADS, the GND and Wikidata.
UPWARD = r"broader(?:Generic|Partitive|Instantial|Preferred|Term\w*)?|subClassOf|hasBroaderAuthority|P279"
DOWNWARD = r"narrower(?:Generic|Partitive|Instantial)?|hasNarrowerAuthority"


def relation_of(path: str) -> str:
    """The path itself, unless it is one of the many ways to state a hierarchy.

    >>> relation_of("^http://www.w3.org/2004/02/skos/core#narrower"), relation_of("http://x.example/knows")
    ('broader', 'http://x.example/knows')
    """
    backwards = path.startswith("^")
    for pattern, relations in (UPWARD, (BROADER, NARROWER)), (DOWNWARD, (NARROWER, BROADER)):
        if " " not in path and re.fullmatch(pattern, local_name(path)):
            return relations[backwards]
    return DISJOINT if path.removeprefix("^") == OWL + "disjointWith" else path


def related(reached: pl.DataFrame) -> pl.DataFrame:
    """entity, neighbour, relation, from the same with a path. The relations are an enumeration, in order."""
    names = {path: relation_of(path) for path in reached["path"].unique()}
    relation = (
        pl.col("path")
        .replace_strict(names, return_dtype=pl.String)
        .cast(pl.Enum(sorted(set(names.values()))))
    )
    return reached.select("entity", "neighbour", relation=relation).unique().sort(pl.all())
