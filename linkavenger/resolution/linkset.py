"""The result of linking."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from linkavenger.matching.matcher import Scores
from linkavenger.profiles.profile import Profiles
from linkavenger.resolution.outcomes import Outcome, decide

if TYPE_CHECKING:
    import rdflib

AGREED = 0.6  # the agreement from which a field is named as a reason for a link
MODEL = "local model"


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
    """The links between two sources, and the pairs that remain in doubt."""

    _pairs: pl.DataFrame
    source_entities: int
    target_entities: int
    aligned: tuple[AlignedFields, ...]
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
    def counts(self) -> Mapping[str, int]:
        """How many of the source's entities are linked, doubtful, and with no match."""
        outcomes = self._pairs.group_by("source").agg(pl.col("outcome").min())["outcome"]
        found = {o.value: int((outcomes == o).sum()) for o in (Outcome.LINKED, Outcome.DOUBTFUL)}
        return {**found, Outcome.NO_MATCH.value: self.source_entities - sum(found.values())}

    def to_polars(self, outcome: str | None = "linked") -> pl.DataFrame:
        """The pairs that are `linked`, `doubtful` or `no match`; with None, every pair compared."""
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


def resolve(profiles: Profiles, scores: Scores, notes: tuple[str, ...]) -> Linkset:
    """Give each pair its outcome, and put names in the place of ids."""
    source, target, pairs = profiles.source, profiles.target, scores.pairs
    aligned = []
    for fields in scores.aligned:
        a, b = source.fields.row(fields.source, named=True), target.fields.row(fields.target, named=True)
        name = f"{a['name']} ~ {b['name']}"
        aligned.append(AlignedFields(name, _path(a["path"]), _path(b["path"]), fields.lift))
    patterns, which = np.unique(
        2 ** np.arange(len(aligned)) @ (scores.agreement >= AGREED), return_inverse=True
    )
    agreed = [[f.name for k, f in enumerate(aligned) if bits >> k & 1] for bits in patterns]
    order = np.argsort(pairs.source.astype(np.int64) * len(target) + pairs.target)
    ours, theirs = source.entities[pairs.source[order]], target.entities[pairs.target[order]]
    frame = pl.DataFrame(
        {
            "source": ours["iri"],
            "target": theirs["iri"],
            "source_label": ours["label"],
            "target_label": theirs["label"],
            "probability": scores.probability[order].round(4),
            "outcome": decide(scores).gather(order),
            "decided_by": pl.repeat(MODEL, len(order), eager=True),
            "agreed": pl.Series(agreed, dtype=pl.List(pl.String)).gather(which[order]),
        }
    )
    return Linkset(frame, len(source), len(target), tuple(aligned), notes)


def _path(predicates: str) -> str:
    return "/".join(f"<{predicate}>" for predicate in predicates.split(" "))
