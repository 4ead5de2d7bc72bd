"""Gather what a source says about each of its entities."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import unquote

import polars as pl

from linkavenger.namespaces import TYPE, local_name, shorten
from linkavenger.profiles.scope import Selection
from linkavenger.sources.triples import BLANK, Triples

HOPS = 4  # reaches a date in an event-style model; each more hop adds time and distant noise
PRIVATE = 3  # a node that more statements point at is a thing of its own, known by its label
NAMING = (  # local names of predicates that name their subject, best first
    *("preflabel", "authoritativelabel", "label", "name", "title", "maintitle", "heading"),
    *("literalform", "preferred", "fullname"),
)

ENTITY, NODE, PATH, TEXT = pl.col("entity"), pl.col("node"), pl.col("path"), pl.col("text")
PREDICATE, OBJECT, LITERAL = pl.col("predicate"), pl.col("object"), pl.col("literal")


@dataclass(frozen=True)
class Descriptions:
    """One source's entities. An entity's id is its row, and rows are sorted by IRI."""

    entities: pl.DataFrame
    """iri, label."""
    fields: pl.DataFrame
    """path (predicate IRIs with spaces between) and name (the same for people)."""
    values: pl.DataFrame
    """entity, field, text, and iri where the value is a reference. Sorted."""
    edges: pl.DataFrame
    """entity, neighbour."""


def describe(selection: Selection) -> Descriptions:
    """Describe entities by their statements, and by those of the nodes that belong to them."""
    triples, iris = selection.triples, selection.iris
    others = triples.frame["subject"].unique()
    nodes = (
        pl.concat([iris, others.filter(~others.is_in(iris.implode()))])
        .to_frame("subject")
        .with_row_index("node")
    )
    statements = triples.frame.join(nodes, on="subject").drop("subject")
    labels = _labels(statements)
    literals = statements.filter(LITERAL).select(NODE, PREDICATE, text=OBJECT, iri=pl.lit(None, pl.String))
    references = (
        statements.filter(~LITERAL)
        .select(NODE, PREDICATE, OBJECT)
        .unique()
        .join(nodes.select(object="subject", next=NODE), on="object", how="left")
    )
    named = _named(references.filter(~OBJECT.str.starts_with(BLANK)), labels)
    values, edges = _walk(pl.concat([literals, named]), references, len(iris))
    paths = values["path"].unique().sort()
    values = (
        values.select(
            ENTITY, field=PATH.cast(pl.Enum(paths)).to_physical().cast(pl.UInt32), text=TEXT, iri="iri"
        )
        .sort(pl.all())
        .unique(maintain_order=True)
    )
    names = [_field_name(path.split(" "), triples) for path in paths]
    entities = nodes.head(len(iris)).join(labels, on="node", how="left", maintain_order="left")
    return Descriptions(
        entities.select(iri="subject", label="label"),
        pl.DataFrame({"path": paths, "name": names}, {"path": str, "name": str}),
        values,
        edges,
    )


def _field_name(path: Sequence[str], triples: Triples) -> str:
    """A field as people see it: `schema:birthPlace/schema:name`."""
    short = [shorten(predicate, triples.origin.prefixes) for predicate in path]
    return "/".join(local_name(p) if s == p else s for p, s in zip(path, short, strict=True))


def _labels(statements: pl.DataFrame) -> pl.DataFrame:
    """One label for each node that has a naming predicate, English or untagged if there is one."""
    ranks = {
        predicate: rank
        for predicate in statements["predicate"].unique()
        for rank, start in reversed(list(enumerate(NAMING)))
        if local_name(predicate).lower().startswith(start)
    }
    foreign = ~pl.col("language").str.contains("^(en|mul)(-|$)").fill_null(True)
    return (
        statements.filter(LITERAL, PREDICATE.is_in(list(ranks)))
        .sort(NODE, PREDICATE.replace_strict(ranks, return_dtype=pl.Int8), foreign, OBJECT)
        .filter(NODE.is_first_distinct())
        .select(NODE, label=OBJECT)
    )


def _named(references: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    """References as values: the text of one is its label, or else the end of its IRI."""
    names = (
        references.select("object", "next").unique().join(labels, left_on="next", right_on="node", how="left")
    )
    ending = OBJECT.str.strip_chars_end("/#").str.extract("[^/#]*$", 0)
    escaped = names.select(ending.filter(ending.str.contains("%")).unique()).to_series()
    readable = ending.replace({text: unquote(text) for text in escaped})
    # The serial number or hash of a node that the source itself describes says nothing about it.
    opaque = pl.col("next").is_not_null() & readable.str.contains(r"\d")
    names = names.select(
        OBJECT, text=pl.coalesce("label", pl.when(opaque).then(pl.lit("")).otherwise(readable))
    )
    return references.join(names, on="object").select(NODE, PREDICATE, TEXT, iri=OBJECT)


def _walk(own: pl.DataFrame, references: pl.DataFrame, size: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Follow references to nodes that are part of an entity, and stop at other entities."""
    following = pl.col("next")
    private = pl.len().over("next") <= PRIVATE
    steps = references.filter(following.is_not_null(), PREDICATE != TYPE).filter(
        (following < size) | OBJECT.str.starts_with(BLANK) | private
    )
    values = [own.filter(size > NODE).select(entity=NODE, path=PREDICATE, text=TEXT, iri="iri")]
    reached = steps.filter(size > NODE).select(entity=NODE, path=PREDICATE, node=following)
    edges = []
    longer = pl.concat_str(PATH, PREDICATE, separator=" ")
    for _ in range(HOPS - 1):
        edges.append(reached.filter(size > NODE, NODE != ENTITY).select(ENTITY, neighbour=NODE))
        reached = reached.filter(size <= NODE)
        values.append(reached.join(own, on="node").select(ENTITY, longer, TEXT, "iri"))
        reached = reached.join(steps, on="node").select(ENTITY, longer, node=following).unique()
    return pl.concat(values), pl.concat(edges).unique().sort(pl.all())
