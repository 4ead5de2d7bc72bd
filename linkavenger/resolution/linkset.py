"""The result of linking."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from linkavenger.ensemble.reliability import Reliability
from linkavenger.resolution.outcomes import Outcome

if TYPE_CHECKING:
    import rdflib


class Link(NamedTuple):
    """Two entities, and why they may be the same."""

    source: str
    target: str
    source_label: str | None
    target_label: str | None
    probability: float
    decided_by: str
    agreed: tuple[str, ...]
    """The names of the aligned fields on which the two agree."""


class AlignedFields(NamedTuple):
    """A field of each side that holds the same fact."""

    name: str
    source_path: str
    target_path: str
    """The predicates that lead to the value, as a SPARQL property path."""
    strength: float
    """How much better the two agree on likely matches than by chance, from 0 to 1."""


@dataclass(frozen=True, eq=False, repr=False)
class Linkset:
    """The links between two sources or within one, and the pairs that remain in doubt."""

    _pairs: pl.DataFrame
    _votes: pl.DataFrame
    source_entities: int
    target_entities: int | None
    """None if one source was deduplicated."""
    cardinality: str
    cardinality_inferred: bool
    """Whether the data suggested the cardinality, rather than the user stating it."""
    aligned: tuple[AlignedFields, ...]
    voters: tuple[Reliability, ...]
    llm_host: str | None
    """The server that was sent descriptions of entities, if any."""
    notes: tuple[str, ...]
    """What a user should know about this run, such as input that could not be linked."""

    @cached_property
    def links(self) -> tuple[Link, ...]:
        """The accepted links, sorted."""
        return self._rows(Outcome.LINKED)

    @cached_property
    def doubtful(self) -> tuple[Link, ...]:
        """The pairs that a person should decide, sorted."""
        return self._rows(Outcome.DOUBTFUL)

    @property
    def votes(self) -> pl.DataFrame:
        """Every answer of a language model, by entity."""
        return self._votes.clone()

    @property
    def estimated_precision(self) -> float | None:
        """The share of the links that is expected to be right: their mean probability."""
        probability = self.to_polars()["probability"].to_numpy()
        return round(float(probability.mean()), 4) if len(probability) else None

    @property
    def counts(self) -> Mapping[str, int]:
        """How many of the source's entities have each outcome."""
        ends = ["source", "target"] if self.target_entities is None else ["source"]
        open_pairs = self._pairs.filter(pl.col("outcome") != Outcome.NO_MATCH)
        outcomes = (
            open_pairs.unpivot(ends, index="outcome")
            .group_by("value")
            .agg(pl.col("outcome").min())["outcome"]
        )
        found = {outcome.value: int((outcomes == outcome).sum()) for outcome in Outcome}
        return found | {Outcome.NO_MATCH.value: self.source_entities - len(outcomes)}

    def to_polars(self, outcome: str | None = "linked") -> pl.DataFrame:
        """The pairs with one outcome, such as `doubtful`; with None, every pair compared."""
        if outcome is None:
            return self._pairs.clone()
        return self._pairs.filter(pl.col("outcome") == Outcome(outcome))

    def to_graph(self) -> "rdflib.Graph":
        """The accepted links as `owl:sameAs` statements."""
        from rdflib import OWL, Graph, URIRef

        graph = Graph()
        graph += ((URIRef(link.source), OWL.sameAs, URIRef(link.target)) for link in self.links)
        return graph

    def __repr__(self) -> str:
        return f"<Linkset: {', '.join(f'{count:,} {name}' for name, count in self.counts.items())}>"

    def _rows(self, outcome: Outcome) -> tuple[Link, ...]:
        rows = self.to_polars(outcome).select(Link._fields).iter_rows()
        return tuple(Link._make((*row[:-1], tuple(row[-1]))) for row in rows)
