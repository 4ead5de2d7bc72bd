"""How entities refer to one another, with one name for each relation of a hierarchy."""

import re

import polars as pl

from linkavenger.namespaces import OWL, RDFS, SKOS, TYPE, local_name
from linkavenger.profiles.names import naming_ranks
from linkavenger.profiles.schema_terms import CLASS_TYPES
from linkavenger.profiles.scope import Selection

EDGES, FACTS = 0.4, 0.02  # the shares of a bare graph's statements: edges at least, and other facts at most
SIBLINGS = 6  # children of one parent, above which one of them says little about another
BROADER, NARROWER, SIBLING, DISJOINT = "broader", "narrower", "sibling", "disjoint"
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
    edges = reached.select(
        "entity", "neighbour", relation=pl.col("path").replace_strict(names, return_dtype=pl.String)
    ).unique()
    children = edges.filter(relation=BROADER).filter(pl.len().over("neighbour") <= SIBLINGS)
    siblings = children.join(children, on="neighbour").select(
        "entity", neighbour="entity_right", relation=pl.lit(SIBLING)
    )
    edges = pl.concat([edges, siblings.filter(pl.col("entity") != pl.col("neighbour")).unique()])
    return edges.with_columns(pl.col("relation").cast(pl.Enum(edges["relation"].unique().sort()))).sort(
        pl.all()
    )


def is_vocabulary(selection: Selection) -> bool:
    """Whether most of a source's entities are concepts or classes."""
    frame = selection.triples.frame
    hierarchy = frame["predicate"].is_in([SKOS + "broader", SKOS + "inScheme", RDFS + "subClassOf"])
    typed = frame.filter((frame["predicate"] == TYPE) | hierarchy)
    concepts = typed.filter(
        (pl.col("predicate") != TYPE) | pl.col("object").is_in([SKOS + "Concept", *CLASS_TYPES])
    )
    return bool(len(concepts)) and 2 * selection.iris.is_in(concepts["subject"].implode()).sum() > len(
        selection.iris
    )


def is_bare_graph(selection: Selection) -> bool:
    """Whether a source says little of its entities but their names and how they refer to one another."""
    frame = selection.triples.frame
    if frame["literal"].sum() >= (1 - EDGES) * len(frame):
        return False
    naming = list(naming_ranks(frame["predicate"].unique()))
    hierarchy = [p for p in frame["predicate"].unique() if relation_of(p) != p]
    edges = (
        ~frame["literal"]
        & ~frame["predicate"].is_in(hierarchy)
        & frame["object"].is_in(selection.iris.implode())
    ).sum()
    facts = (frame["literal"] & ~frame["predicate"].is_in(naming)).sum()
    return edges >= EDGES * len(frame) and facts <= FACTS * len(frame)
