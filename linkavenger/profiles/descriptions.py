"""Gather what a source says about each of its entities."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from linkavenger.arrays import distinct
from linkavenger.namespaces import RDF, TYPE, XSD, local_name
from linkavenger.profiles.edges import related
from linkavenger.profiles.names import endings, labels, naming_ranks, wordlike
from linkavenger.profiles.scope import Selection
from linkavenger.profiles.withdrawn import REPLACED_BY, REPLACES, withdrawals
from linkavenger.sources.neighbourhood import HOPS, PRIVATE
from linkavenger.sources.triples import BLANK
from linkavenger.values.predicates import OWN_IRI, OWN_NAME, gives_any_name

REACHED = 50  # nodes by one path above which they say little about the entity, and cost much
ECHO = 0.9  # the share of repeated values from which a longer path adds nothing

ENTITY, NODE, NEXT, PATH, TEXT = (pl.col(name) for name in ("entity", "node", "next", "path", "text"))
PREDICATE, OBJECT = pl.col("predicate"), pl.col("object")


@dataclass(frozen=True)
class Descriptions:
    """One source's entities. An entity's id is its row, and rows are sorted by IRI."""

    entities: pl.DataFrame
    """iri, label."""
    values: pl.DataFrame
    """entity, path, text, and iri where the value is a reference.

    A path is predicate IRIs with spaces between, and `^` before one that is followed backwards.
    """
    edges: pl.DataFrame
    """entity, neighbour, relation: each edge from both of its ends."""


def describe(selection: Selection, joints: bool = True) -> Descriptions:
    """Describe entities by their statements, and by those of the nodes that belong to them.

    With `joints`, an entity that has no text of its own belongs to those that it joins.
    """
    frame, iris = selection.triples.frame, selection.iris
    if len(withdrawn := withdrawals(frame)):
        frame = frame.filter(~PREDICATE.is_in([*REPLACED_BY, REPLACES]))
    # A subject's statements mostly follow one another, so it is looked up once for each such run.
    subjects, ids = distinct(pl.concat([iris, frame["subject"].rle().struct["value"].alias(iris.name)]))
    nodes = subjects.to_frame("subject").with_row_index("node")
    node = ids[len(iris) :].astype(np.uint32)[frame["subject"].rle_id()]

    def rows(test: pl.Series, *columns: pl.Expr) -> pl.DataFrame:
        return (
            frame.lazy()
            .filter(test)
            .select(PREDICATE, *columns)
            .collect()
            .with_columns(node=node[test.to_numpy()])
        )

    references = (
        rows(~frame["literal"], OBJECT)
        .filter(pl.struct(pl.all()).is_first_distinct())
        .join(nodes.select(object="subject", next=NODE), on="object", how="left")
    )
    ranks = naming_ranks(frame["predicate"].unique())
    naming = frame["literal"] & frame["predicate"].is_in(list(ranks))
    named = labels(rows(naming, OBJECT, pl.col("language")), references, ranks)
    boolean = pl.col("datatype") == XSD + "boolean"  # stores rewrite these
    canonical = pl.when(boolean).then(OBJECT.replace({"1": "true", "0": "false"})).otherwise(OBJECT)
    literals = rows(
        frame["literal"], (canonical if frame.select(boolean.any()).item() else OBJECT).alias("text")
    )
    own = pl.concat(
        [
            literals.select(NODE, PREDICATE, TEXT, iri=pl.lit(None, pl.String)),
            _as_values(references.filter(~OBJECT.str.starts_with(BLANK)), named),
        ]
    )
    own, references = _flatten_lists(own, references.filter(PREDICATE != TYPE).drop_nulls("next"))
    own = pl.concat([own, _lent_names(own, nodes, withdrawn)])
    values, edges = _walk(
        own, _steps(references, (literals if joints else nodes)["node"], len(iris)), len(iris)
    )
    entities = nodes.head(len(iris)).join(named, on="node", how="left", maintain_order="left")
    nameless = entities.filter(pl.col("label").is_null())
    names = nameless.select(
        entity=NODE, text=wordlike(nameless["subject"]), iri=pl.lit(None, pl.String)
    ).drop_nulls("text")
    cited = entities.filter(pl.col("subject").is_in(selection.cited.implode()))
    keys = cited.select(entity=NODE, text=endings(cited["subject"]), iri="subject")
    from_iris = pl.concat(
        [names.with_columns(path=pl.lit(OWN_NAME)), keys.with_columns(path=pl.lit(OWN_IRI))]
    ).select(values.columns)
    label = entities["label"].clone().scatter(names["entity"], names["text"])
    return Descriptions(entities.select(iri="subject", label=label), pl.concat([values, from_iris]), edges)


def _as_values(references: pl.DataFrame, named: pl.DataFrame) -> pl.DataFrame:
    """The text of a reference is its label, or else the end of its IRI."""
    names = (
        references.select("object", "next").unique().join(named, left_on="next", right_on="node", how="left")
    )
    # The serial number or hash of a node that the source itself describes says nothing about it.
    ending = pl.when(NEXT.is_null()).then(endings(names["object"])).otherwise(wordlike(names["object"]))
    names = names.select(OBJECT, text=pl.coalesce("label", ending, pl.lit("")))
    return references.join(names, on="object").select(NODE, PREDICATE, TEXT, iri=OBJECT)


def _lent_names(own: pl.DataFrame, nodes: pl.DataFrame, withdrawn: pl.DataFrame) -> pl.DataFrame:
    """The names of withdrawn records, as values of their replacements."""
    if withdrawn.is_empty():
        return own.clear()
    moves = withdrawn.join(nodes, left_on="old", right_on="subject").join(
        nodes, left_on="new", right_on="subject"
    )
    naming = [p for p in own["predicate"].unique() if gives_any_name(p, local_name(p))]
    names = own.filter(PREDICATE.is_in(naming)).join(moves, on="node")
    return names.with_columns(node="node_right").select(own.columns)


def _flatten_lists(own: pl.DataFrame, references: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Make the members of an RDF list, such as a list of authors, values of whatever has the list."""
    rest = references.filter(PREDICATE == RDF + "rest").select(cell=NODE, after=NEXT)
    heads = own.filter(PREDICATE == RDF + "rest")["node"].append(rest["cell"]).implode()
    cells = [
        references.filter(NEXT.is_in(heads), PREDICATE != RDF + "rest").select(NODE, PREDICATE, cell=NEXT)
    ]
    if cells[0].is_empty():
        return own, references
    while len(cells[-1]) and len(cells) < REACHED:
        cells.append(cells[-1].join(rest, on="cell").select(NODE, PREDICATE, cell="after").unique())

    def lifted(frame: pl.DataFrame) -> pl.DataFrame:
        members = frame.filter(PREDICATE == RDF + "first").drop("predicate").rename({"node": "cell"})
        members = pl.concat(cells).join(members, on="cell").select(frame.columns)
        return pl.concat([frame.filter(~NODE.is_in(heads)), members])

    return lifted(own), lifted(references)


def _steps(references: pl.DataFrame, with_text: pl.Series, size: int) -> pl.DataFrame:
    """The edges to follow, either way. A step is `onward` if its end is part of what it starts from."""
    private = pl.len().over("next") <= PRIVATE
    forward = references.select(NODE, PREDICATE, NEXT, part=private | OBJECT.str.starts_with(BLANK))
    # Backwards, an event or a statement node points at a few entities; a list of them points at many.
    few = (pl.len().over("next", "predicate") <= PRIVATE) & (pl.len().over("node", "predicate") <= PRIVATE)
    backward = references.select(node=NEXT, predicate="^" + PREDICATE, next=NODE, part=few)
    # An entity with no text of its own only joins others.
    mute = ~NEXT.is_in(with_text.head(len(with_text) * bool(len(references))).unique().implode())
    steps = pl.concat([forward, backward]).with_columns(onward=pl.col("part") & ((size <= NEXT) | mute))
    return steps.filter(pl.col("onward") | (size > NEXT)).drop("part")


def _walk(own: pl.DataFrame, steps: pl.DataFrame, size: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each node is reached by its shortest paths only, so a walk never turns back."""
    values = [own.filter(size > NODE).select(entity=NODE, path=PREDICATE, text=TEXT, iri="iri")]
    if steps.is_empty():
        return values[0], related(steps.select(entity=NODE, neighbour=NEXT, path=PREDICATE))
    reached = steps.filter(size > NODE).select(entity=NODE, path=PREDICATE, node=NEXT, onward="onward")
    seen = reached.select(ENTITY, node=ENTITY).unique()
    edges = []
    longer = pl.concat_str(PATH, PREDICATE, separator=" ")
    for hop in range(1, HOPS):
        reached = reached.join(seen, on=["entity", "node"], how="anti")
        edges.append(reached.filter(size > NODE).select(ENTITY, PATH, neighbour=NODE))
        seen = pl.concat([seen, reached.select(ENTITY, NODE)])
        reached = reached.filter("onward", pl.len().over("entity", "path") <= REACHED).drop("onward")
        # A nameless reference back to the entity, and the class of a mere joint, say nothing.
        found = reached.join(own.filter(TEXT != "", PREDICATE != TYPE), on="node")
        values.append(found.select(ENTITY, longer, TEXT, "iri"))
        if hop + 1 < HOPS:
            nearby = steps.filter(pl.len().over("node", "predicate") <= REACHED)
            reached = (
                reached.join(nearby, on="node").select(ENTITY, longer, node=NEXT, onward="onward").unique()
            )
    return _without_echoes(pl.concat(values)), related(pl.concat(edges))


def _without_echoes(values: pl.DataFrame) -> pl.DataFrame:
    """Drop the longer paths that only lead to what a shorter one has given."""
    paths = values.select(PATH.unique()).sort(PATH.str.count_matches(" "), PATH).with_row_index("rank")
    if not paths["path"].str.contains(" ").any():
        return values
    ranked = values.join(paths, on="path").with_columns(
        echo=pl.col("rank") > pl.col("rank").min().over("entity", "text")
    )
    kept = ranked.filter(~PATH.str.contains(" ") | (pl.col("echo").mean().over("rank") < ECHO))
    return kept.select(values.columns)
