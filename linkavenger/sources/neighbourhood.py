"""The part of a source that describes some entities: the same from a dump as from an endpoint."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Protocol

import polars as pl

from linkavenger.namespaces import RDFS, TYPE, expand
from linkavenger.parquet import write_parquet
from linkavenger.sources.triples import BLANK, SCHEMA

HOPS = 4  # reaches a date in an event-style model; each more hop adds time and distant noise
PRIVATE = 3  # a node that more statements point at is a thing of its own, known by its label
BLANK_DEPTH = 60  # enough for a long list
FILE = 500_000  # statements in one file of a spool: memory against the cost of each file
SUBCLASS = RDFS + "subClassOf"

SUBJECT, PREDICATE, OBJECT = pl.col("subject"), pl.col("predicate"), pl.col("object")
REFERENCE = ~pl.col("literal") & (PREDICATE != TYPE)


class Store(Protocol):
    """Statements that can be looked up."""

    def about(self, nodes: pl.Series, /) -> pl.DataFrame:
        """The statements of the nodes, and of the blank nodes under them."""

    def pointing_at(self, nodes: pl.Series, /) -> pl.Series:
        """What refers to the nodes, by a predicate that at most `PRIVATE` subjects use for that node."""


def neighbourhood(store: Store, entities: pl.Series) -> pl.DataFrame:
    """Spread from the entities in both directions. A hub is read, but leads no further."""
    seen = frontier = entities.unique().sort()
    parts = [store.about(frontier)]
    for hop in range(1, HOPS):
        counts = (
            pl.concat(parts)
            .filter(REFERENCE)
            .group_by("object")
            .agg(pl.struct(SUBJECT, PREDICATE).n_unique().alias("n"))
        )
        hubs = counts.filter(pl.col("n") > PRIVATE, hop > 1)["object"].implode()
        onward = parts[-1].filter(REFERENCE, ~SUBJECT.is_in(hubs), ~OBJECT.str.starts_with(BLANK))["object"]
        described = frontier.filter(~frontier.is_in(hubs) & frontier.is_in(parts[-1]["subject"].implode()))
        found = pl.concat([onward, store.pointing_at(described)]).unique().sort()
        frontier = found.filter(~found.is_in(seen.implode()))
        if frontier.is_empty():
            break
        seen = pl.concat([seen, frontier])
        parts.append(store.about(frontier))
    return pl.concat(parts)


def with_subclasses(names: Sequence[str], prefixes: Mapping[str, str], hierarchy: pl.DataFrame) -> set[str]:
    """The IRIs of the named classes, and of all that `hierarchy` puts under them."""
    wanted = {iri for name in names for iri in expand(name, prefixes)}
    while narrower := set(hierarchy.filter(PREDICATE == SUBCLASS, OBJECT.is_in(wanted))["subject"]) - wanted:
        wanted |= narrower
    return wanted


class Spool:
    """A `Store` on disk, so that memory follows what is kept of a dump and not its size."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.files = folder, sorted(folder.glob("statements-*.parquet"))
        self.references = [
            file.with_name(file.name.replace("statements", "references")) for file in self.files
        ]
        """The statements that point at a node, again: most dumps have far fewer of those to go through."""

    @classmethod
    def of(cls, batches: Iterable[pl.DataFrame], folder: Path) -> Spool:
        """Write the statements into a folder."""
        waiting, written = list[pl.DataFrame](), 0
        for batch in chain(batches, [None]):
            waiting += [] if batch is None else [batch]
            if waiting and (batch is None or sum(map(len, waiting)) >= FILE):
                write_parquet(rows := pl.concat(waiting), folder / f"statements-{written:06}.parquet")
                write_parquet(rows.filter(REFERENCE), folder / f"references-{written:06}.parquet")
                waiting, written = [], written + 1
        return cls(folder)

    def classes(self, names: Sequence[str], prefixes: Mapping[str, str]) -> tuple[pl.DataFrame, list[str]]:
        """The subclass statements, and the IRIs of the named classes and of those under them."""
        hierarchy = self.select(PREDICATE == SUBCLASS) if names else pl.DataFrame(schema=SCHEMA)
        return hierarchy, sorted(with_subclasses(names, prefixes, hierarchy))

    def of_classes(self, names: Sequence[str], prefixes: Mapping[str, str]) -> pl.DataFrame:
        """The members with their neighbourhood, and enough of the rest to say what other classes exist."""
        hierarchy, classes = self.classes(names, prefixes)
        members = self.select(PREDICATE == TYPE, OBJECT.is_in(classes))
        found = set(members["object"])
        if not all(with_subclasses([name], prefixes, hierarchy) & found for name in names):
            hierarchy = pl.concat([hierarchy, self.select(PREDICATE == TYPE)])
        if members.is_empty():
            return pl.concat([hierarchy, *(pl.read_parquet(file, glob=False).head(1) for file in self.files)])
        return pl.concat([hierarchy, neighbourhood(self, members["subject"])])

    def about(self, nodes: pl.Series) -> pl.DataFrame:
        return self.with_blank_nodes(self.select(SUBJECT.is_in(nodes.implode())))

    def with_blank_nodes(self, statements: pl.DataFrame) -> pl.DataFrame:
        """These statements, and those of the blank nodes under them."""
        parts, nodes = [statements], statements.filter(SUBJECT.str.starts_with(BLANK))["subject"]
        for _ in range(BLANK_DEPTH):
            blank = parts[-1].filter(~pl.col("literal"), OBJECT.str.starts_with(BLANK))["object"].unique()
            blank = blank.filter(~blank.is_in(nodes.implode()))
            if blank.is_empty():
                break
            nodes = pl.concat([nodes, blank.alias("subject")])
            parts.append(self.select(SUBJECT.is_in(blank.implode())))
        return pl.concat(parts)

    def pointing_at(self, nodes: pl.Series) -> pl.Series:
        edges = self.referring(OBJECT.is_in(nodes.implode())).unique()
        return edges.filter(pl.len().over(OBJECT, PREDICATE) <= PRIVATE)["subject"]

    def select(self, *tests: pl.Expr) -> pl.DataFrame:
        """The statements that pass."""
        return pl.scan_parquet(self.files, glob=False).filter(True, *tests).collect(engine="streaming")

    def referring(self, *tests: pl.Expr) -> pl.DataFrame:
        """The statements that point at a node, and pass."""
        return pl.scan_parquet(self.references, glob=False).filter(*tests).collect(engine="streaming")

    def first(self, test: pl.Expr) -> pl.DataFrame:
        """One statement that passes, or none."""
        return pl.scan_parquet(self.files, glob=False).filter(test).head(1).collect(engine="streaming")

    def count(self, *tests: pl.Expr) -> int:
        """How many statements pass."""
        passed = pl.scan_parquet(self.files, glob=False).filter(True, *tests)
        return int(passed.select(pl.len()).collect(engine="streaming").item())
