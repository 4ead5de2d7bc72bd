"""The result of linking."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from html import escape
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from linkavenger.ensemble.reliability import Reliability
from linkavenger.relations.proposals import NO_PROPOSALS, Kind
from linkavenger.resolution.audit import Audit, Sample
from linkavenger.resolution.decisions import decide
from linkavenger.resolution.matched import matched
from linkavenger.resolution.outcomes import Outcome
from linkavenger.resolution.pairs import Rules
from linkavenger.resolution.relations import (
    DOUBTFUL,
    NO_RELATION_VERDICTS,
    OUTCOMES,
    PROPOSED,
    Proposals,
    Relation,
    oriented,
)
from linkavenger.resolution.verdicts import IDS, SIDES, Via, in_force, located
from linkavenger.sources.triples import Rows

if TYPE_CHECKING:
    import rdflib

AGREED = 0.6  # the agreement from which a field is named as a reason for a link
PUBLIC = *SIDES, "source_label", "target_label", "probability", "outcome", "decided_by", "agreed"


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

    table: pl.DataFrame
    """Internal: every pair by its ids, as the run folder keeps it. `to_polars` is the public view."""
    entities: tuple[pl.DataFrame, pl.DataFrame]
    _votes: pl.DataFrame
    log: pl.DataFrame
    """Internal: the known links and the lines of the log on this run's entities, undone ones too."""
    rules: Rules
    cardinality_inferred: bool
    """Whether the data suggested the cardinality, rather than the user stating it."""
    aligned: tuple[AlignedFields, ...]
    voters: tuple[Reliability, ...]
    llm_hosts: tuple[str, ...]
    """The servers that were sent descriptions of entities."""
    notes: tuple[str, ...]
    """What a user should know about this run, such as input that could not be linked."""
    proposals: Proposals | None = None
    """Internal: the evidence for relations, if the settings asked for them."""
    aligned_edges: tuple[AlignedFields, ...] = ()
    """The commonest relations between entities that were found to correspond."""
    rows: tuple[int, Rows] | None = None
    """Internal: the first side that is a table, and its rows."""

    @property
    def source_entities(self) -> int:
        return self.rules.shape[0]

    @property
    def target_entities(self) -> int | None:
        """None if one source was deduplicated."""
        return None if self.rules.alone else self.rules.shape[1]

    @property
    def cardinality(self) -> str:
        return self.rules.cardinality.value

    @cached_property
    def links(self) -> tuple[Link, ...]:
        """The accepted links, sorted."""
        return self.as_links(self.table.filter(outcome=Outcome.LINKED))

    @cached_property
    def doubtful(self) -> tuple[Link, ...]:
        """The pairs that a person should decide, sorted."""
        return self.as_links(self.table.filter(outcome=Outcome.DOUBTFUL))

    @cached_property
    def relations(self) -> tuple[Relation, ...]:
        """The proposed broader and narrower matches, sorted. There are none unless the settings ask."""
        return tuple(map(Relation._make, self.relations_to_polars().select(Relation._fields).iter_rows()))

    @cached_property
    def relation_counts(self) -> Mapping[str, int]:
        """How many relations of each kind are proposed, and how many more are doubtful."""
        proposed, doubtful = (
            self.relations_to_polars(outcome)["relation"] for outcome in (PROPOSED, DOUBTFUL)
        )
        kinds = {kind.value: int((proposed == kind.value).sum()) for kind in Kind}
        return MappingProxyType(kinds | {DOUBTFUL: len(doubtful)})

    def relations_to_polars(self, outcome: str | None = PROPOSED) -> pl.DataFrame:
        """The relations that are `proposed`, `doubtful` or `dismissed`; with None, all that were weighed."""
        if outcome not in (None, *OUTCOMES):
            raise ValueError(f"A relation's outcome is one of {', '.join(OUTCOMES)}, not {outcome!r}.")
        rows = self.relation_table if outcome is None else self.relation_table.filter(outcome=outcome)
        return rows.select(*Relation._fields, "outcome")

    @cached_property
    def relation_table(self) -> pl.DataFrame:
        """Internal: every relation that was weighed, with its ids, IRIs, labels and verdict."""
        proposals = self.proposals or Proposals(NO_PROPOSALS, self.oriented(NO_RELATION_VERDICTS), 1)
        rows = proposals.decide(self.table if self.proposals else self.table.clear(), self.verdicts)
        return rows.with_columns(self.ends(rows))

    @property
    def votes(self) -> pl.DataFrame:
        """Every answer of a language model, by entity."""
        return self._votes.clone()

    @property
    def verdicts(self) -> pl.DataFrame:
        """The verdicts and known links on this run's entities, oldest first. A pair's last one counts."""
        return in_force(self.log)

    @property
    def estimated_precision(self) -> float | None:
        """The share of the links that is expected to be right: their mean probability."""
        probability = self.table["probability"].filter(self.table["outcome"] == Outcome.LINKED).to_numpy()
        return round(float(probability.mean()), 4) if len(probability) else None

    @cached_property
    def audit(self) -> Audit | None:
        """The precision that a person measured. Later verdicts keep it, and a new model may end it."""
        return self.audited.measure(self.verdicts) if self.audited else None

    @cached_property
    def audited(self) -> Sample | None:
        """Internal: the links of the audit that is under way or done."""

        def links(verdicts: pl.DataFrame) -> pl.DataFrame:
            rows = decide(self.table, verdicts, self.rules).filter(outcome=Outcome.LINKED)
            return rows.with_columns(self.ends(rows))

        return Sample.under_audit(self.log, links)

    @cached_property
    def by_entity(self) -> pl.DataFrame:
        """A row for each source entity: its outcome, and the probability of its best pair if it has any."""
        ends = self.table.select(*IDS, "outcome", "probability").unpivot(
            IDS[: 1 + self.rules.alone], index=["outcome", "probability"]
        )
        best = ends.group_by(source_id="value").agg(pl.col("outcome").min(), pl.col("probability").max())
        unmatched = (
            pl.when("unsearched").then(pl.lit(Outcome.ERROR.value)).otherwise(pl.lit(Outcome.NO_MATCH.value))
        )
        return (
            self.entities[0]
            .with_row_index("source_id")
            .join(best, on="source_id", how="left", maintain_order="left")
            .with_columns(pl.min_horizontal("outcome", unmatched.cast(pl.Enum(Outcome))))
        )

    @cached_property
    def overlinked(self) -> int:
        """How many entities verdicts have given more links than the cardinality allows."""
        links = self.table.filter(outcome=Outcome.LINKED)
        return sum(
            int((links[f"{side}_id"].unique_counts() > 1).sum()) for side in self.rules.cardinality.single
        )

    @cached_property
    def counts(self) -> Mapping[str, int]:
        """How many of the source's entities have each outcome."""
        outcomes = self.by_entity["outcome"]
        found = {outcome.value: int((outcomes == outcome).sum()) for outcome in Outcome}
        return MappingProxyType(found)

    def to_polars(self, outcome: str | None = "linked") -> pl.DataFrame:
        """The pairs with one outcome, such as `doubtful`; with None, every pair compared."""
        rows = self.table if outcome is None else self.table.filter(pl.col("outcome") == Outcome(outcome))
        return self.named(rows).select(PUBLIC)

    def to_table(self) -> pl.DataFrame:
        """The table that was linked, with match_iri, match_label, match_probability and match_outcome.

        That is the source, or the target if only that is a table.
        """
        if not self.rows:
            raise ValueError("Neither side is a table. For the links as a table, use to_polars().")
        return matched(*self.rows, self.table, self.entities, self.rules.alone)

    def named(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Rows of `table`, with their IRIs, labels and the names of the fields that agree."""
        agrees = rows["evidence"].to_numpy().reshape(-1, len(self.aligned) + 1)[:, 1:] >= AGREED
        patterns, which = np.unique(agrees @ 2 ** np.arange(len(self.aligned)), return_inverse=True)
        agreed = [[f.name for k, f in enumerate(self.aligned) if bits >> k & 1] for bits in patterns]
        return rows.with_columns(
            *self.ends(rows),
            pl.col("decided_by").cast(pl.String),
            agreed=pl.Series(agreed, dtype=pl.List(pl.String)).gather(which),
        )

    def located(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """The rows whose source and target, in either order, are entities of this run, with their ids."""
        return located(pairs, [side["iri"] for side in self.entities], self.rules.alone)

    def oriented(self, relations: pl.DataFrame) -> pl.DataFrame:
        """As `located`, for rows with a relation, which is inverted where the ends change places."""
        return oriented(relations, [side["iri"] for side in self.entities])

    def with_known(self, log: pl.DataFrame) -> pl.DataFrame:
        """The run's known links, and then the lines of a log that are on its entities."""
        return pl.concat([self.log.filter(via=Via.KNOWN), self.located(log)])

    def under(self, log: pl.DataFrame, on_relations: pl.DataFrame | None = None) -> Linkset:
        """The same fitted links and known links, decided again under another log of verdicts."""
        log, proposals = self.with_known(log), self.proposals
        if proposals and on_relations is not None:
            proposals = replace(proposals, verdicts=self.oriented(in_force(on_relations)))
        return replace(
            self, table=decide(self.table, in_force(log), self.rules), log=log, proposals=proposals
        )

    def to_graph(self) -> rdflib.Graph:
        """The accepted links as `owl:sameAs` statements, and any proposed relations."""
        from rdflib import OWL, Graph, URIRef

        graph = Graph()
        graph += ((URIRef(link.source), OWL.sameAs, URIRef(link.target)) for link in self.links)
        graph += ((URIRef(r.source), URIRef(Kind(r.relation).iri), URIRef(r.target)) for r in self.relations)
        return graph

    def __repr__(self) -> str:
        return f"<Linkset: {', '.join(f'{count:,} {name}' for name, count in self.counts.items())}>"

    def _repr_html_(self) -> str:
        """For notebooks: the outcomes, the aligned fields and the first links."""
        links = self.named(self.table.filter(outcome=Outcome.LINKED).head(5))
        rows = [
            ("source", "target", "probability"),
            *links.select("source_label", "target_label", "probability").rows(),
        ]
        facts = [repr(self)[1:-1], f"Estimated precision: {self.estimated_precision}", *self.notes]
        facts.append(f"Aligned fields: {', '.join(fields.name for fields in self.aligned) or 'none'}")
        table = "".join(
            f"<tr>{''.join(f'<td>{escape(str(cell)[:100])}</td>' for cell in row)}</tr>" for row in rows
        )
        return f"<p>{'<br>'.join(map(escape, facts))}</p><table>{table}</table>"

    def ends(self, rows: pl.DataFrame) -> list[pl.Series]:
        """The IRIs and labels for rows that have the ids."""
        return [
            entities[column].gather(rows[f"{side}_id"]).alias(side + suffix)
            for side, entities in zip(SIDES, self.entities, strict=True)
            for column, suffix in (("iri", ""), ("label", "_label"))
        ]

    def as_links(self, rows: pl.DataFrame) -> tuple[Link, ...]:
        """Rows of `table`."""
        named = self.named(rows).select(Link._fields).iter_rows()
        return tuple(Link._make((*row[:-1], tuple(row[-1]))) for row in named)
