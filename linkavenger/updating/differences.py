"""Which entities of a side are new, or are described otherwise than in an earlier run."""

import polars as pl

from linkavenger.arrays import Mask
from linkavenger.profiles.profile import Records
from linkavenger.profiles.withdrawn import withdrawals
from linkavenger.sources.triples import BLANK

SUBJECT, OBJECT = pl.col("subject"), pl.col("object")


def changed_entities(then: tuple[pl.DataFrame, Records], now: tuple[pl.DataFrame, Records]) -> Mask:
    """For each entity of today, whether it differs. Each state of the side is its statements and records.

    How a value is read depends on the whole side, so the records are asked only about what an entity's own
    statements cannot show: the nodes that describe it, such as its birthplace.
    """
    iris = now[1].entities["iri"]
    differing = _differing(*(_own(statements) for statements, _ in (then, now)))
    edges = pl.concat(_edges(statements) for statements, _ in (then, now)).unique()
    if len(edges):
        differing = pl.concat([differing, _differing(*(_read(records, edges) for _, records in (then, now)))])
    # A record that replaces another takes its names.
    moved = withdrawals(now[0]).filter(pl.col("old").is_in(then[1].entities["iri"].implode()))["new"]
    return iris.is_in(pl.concat([differing, moved.drop_nulls()]).implode()).to_numpy()


def _own(statements: pl.DataFrame) -> pl.DataFrame:
    unlabelled = pl.when(pl.col("literal") | ~OBJECT.str.starts_with(BLANK)).then(OBJECT)
    return statements.select(iri=SUBJECT, fact=pl.struct(SUBJECT, "predicate", unlabelled, "language").hash())


def _edges(statements: pl.DataFrame) -> pl.Series:
    """The ends of the statements that lead to something described."""
    references = statements.select(SUBJECT, OBJECT, "literal").filter(~pl.col("literal"))
    objects = references["object"].unique()
    described = statements["subject"].filter(statements["subject"].is_in(objects.implode()))
    inner = references.filter(OBJECT.is_in(described.implode()))
    return pl.concat([inner["subject"], inner["object"]])


def _read(records: Records, iris: pl.Series) -> pl.DataFrame:
    wanted = records.entities["iri"].is_in(iris.implode())
    values = records.values.filter(wanted.gather(records.values["entity"]))
    rows = values.select(
        "text",
        iri=records.entities["iri"].gather(values["entity"]),
        path=records.fields["path"].gather(values["field"]),
    )
    return rows.select("iri", fact=pl.struct(pl.all()).hash())


def _differing(a: pl.DataFrame, b: pl.DataFrame) -> pl.Series:
    return pl.concat(
        ours.join(theirs.select("fact"), on="fact", how="anti")["iri"] for ours, theirs in ((a, b), (b, a))
    )
