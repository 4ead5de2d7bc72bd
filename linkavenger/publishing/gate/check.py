"""Run every check on a run's links, and tell which links are at fault."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations

import polars as pl
from rdflib import SH

from linkavenger.errors import ShapesError
from linkavenger.namespaces import RDFS, SKOS
from linkavenger.publishing.formats import PREDICATE, STATEMENT, statements
from linkavenger.publishing.gate.shapes import Result, Shapes
from linkavenger.publishing.mappings import IS_RELATION
from linkavenger.publishing.provenance import Provenance
from linkavenger.publishing.terms import VOCABULARY, joined, node, ntriples
from linkavenger.resolution.verdicts import SIDES
from linkavenger.sources.triples import scoped

SHARD = 50_000  # links that the default shapes see at once: memory against the engine's start-up
DEPTH = 4  # statements from a link's end that the user's shapes can see
NOT_TRANSITIVE = SKOS + "closeMatch", SKOS + "relatedMatch", RDFS + "seeAlso"
CLOSURE = "lav:Closure"


@dataclass(frozen=True)
class Findings:
    """The outcome of one pass through the gate."""

    results: Sequence[Result]
    focus_nodes: Mapping[str, int]
    faulty: pl.DataFrame
    """number, reason: the links that the violations are about."""
    selected: Sequence[int] = ()
    """How many nodes each of the user's files selects. They are counted in the first pass only."""

    @property
    def violations(self) -> int:
        return sum(result.is_violation for result in self.results)


@dataclass(frozen=True)
class Gate:
    """The checks for one run. `tables` are the run's own."""

    tables: Mapping[str, pl.DataFrame]
    provenance: Provenance
    cardinality: str
    users: Sequence[Shapes]

    def check(self, links: pl.DataFrame, first: bool = True) -> Findings:
        """Validate the links and relations as they would be published.

        Each link comes with its `cluster` in the closure, and with the wrong `merge` in that, if any.
        """
        focus, selections = Counter[str](), []
        equal, relations = links.filter(~IS_RELATION), links.filter(IS_RELATION)
        nothing = pl.DataFrame(schema={"end": str, "node": str})
        checks = [
            (equal, self._of_links(equal, focus), nothing),
            (relations, self._of_relations(relations, equal, focus), nothing),
        ]
        if self.users:
            text, described = self._descriptions(links)
            turtle = self._turtle(links) + text
            for shapes in self.users:
                _check_spelling(shapes, text)
                selected = shapes.focus_nodes(turtle) if first else Counter()
                selections.append(selected.total())
                focus.update(selected)
                checks.append((links, shapes.validate(turtle), described))
        faulty = pl.concat(self._faulty(*check) for check in checks)
        results = [result for _, found, _ in checks for result in found]
        return Findings(results, focus, faulty.group_by("number").agg(pl.col("reason").min()), selections)

    def _of_links(self, links: pl.DataFrame, focus: Counter[str]) -> list[Result]:
        if links.is_empty():
            return []
        results = []
        # The default shapes never look beyond a cluster, so they can take the clusters in parts.
        for rows in links.with_columns(shard=pl.col("cluster") // SHARD).partition_by("predicate"):
            default = Shapes.default(rows["predicate"][0], self.cardinality)
            focus.update(_selected(default, rows))
            for part in rows.partition_by("shard"):
                results += default.validate(self._turtle(part))
        if not links["predicate"].is_in(NOT_TRANSITIVE).all():
            results += _merges(links)
            focus[CLOSURE] = links["cluster"].n_unique()
        return results

    def _of_relations(
        self, relations: pl.DataFrame, links: pl.DataFrame, focus: Counter[str]
    ) -> list[Result]:
        results = []
        for rows in relations.with_columns(shard=pl.col("source").rle_id() // SHARD).partition_by(
            "predicate"
        ):
            default = Shapes.default(rows["predicate"][0], self.cardinality, of_relations=True)
            focus.update(_selected(default, rows))
            for part in rows.partition_by("shard"):
                # A link that only says "close" or "see also" contradicts no relation.
                rivals = links.join(part, on=SIDES, how="semi").filter(~PREDICATE.is_in(NOT_TRANSITIVE))
                linked = statements(rivals.with_columns(predicate=pl.lit(SKOS + "exactMatch")))
                results += default.validate(self._turtle(part) + joined(linked))
        return results

    def _turtle(self, links: pl.DataFrame) -> str:
        return self.provenance.of_run() + joined(self.provenance.of_links(links)) + joined(statements(links))

    def _descriptions(self, links: pl.DataFrame) -> tuple[str, pl.DataFrame]:
        """What the sources say of the links' ends, and which end leads to each node."""
        text, owners = "", []
        for side in ("source", "target"):
            # Without the sources' own links, a shape aimed at the predicate sees only the new ones.
            known = self.tables[f"{side}-statements"].filter(
                ~PREDICATE.is_in(links["predicate"].unique().to_list())
            )
            known = scoped(known, side) if "target" in self.provenance.record["inputs"] else known
            edges = known.filter(~pl.col("literal")).select(node="subject", next="object")
            reached = links.select(node=side).unique().with_columns(end="node")
            for _ in range(DEPTH - 1):
                further = reached.join(edges, on="node").select(node="next", end="end")
                reached = pl.concat([reached, further]).unique("node", keep="first", maintain_order=True)
            wanted = pl.col("subject").is_in(reached["node"].implode()) | (
                pl.col("predicate") == RDFS + "subClassOf"
            )
            text += joined(ntriples(known.filter(wanted)))
            owners.append(reached.select("end", node=node(pl.col("node"))))
        return text, pl.concat(owners)

    def _faulty(
        self, links: pl.DataFrame, results: Sequence[Result], described: pl.DataFrame
    ) -> pl.DataFrame:
        """A violation is about the link between its focus and its value, or else every link of its focus."""
        rows = [(r.focus, r.value, f"{r.shape}: {r.message}") for r in results if r.is_violation]
        found = pl.DataFrame(rows, {"node": str, "value": str, "reason": str}, orient="row").with_row_index()
        if found.is_empty():
            return pl.DataFrame(schema={"number": pl.UInt32, "reason": str})
        source, target = node(pl.col("source")), node(pl.col("target"))
        own = pl.format(f"<{self.provenance.namespace}link-{{}}>", "number")
        ends = pl.concat(
            links.select("number", node=a, other=b)
            for a, b in ((source, target), (target, source), (own, own))
        )
        further = described.join(ends, on="node", how="anti").select("node", end=node(pl.col("end")))
        ends = pl.concat([ends, further.join(ends, left_on="end", right_on="node").select(ends.columns)])
        exact = pl.col("value").eq_missing(pl.col("other"))
        hit = found.join(ends, on="node").filter(exact | ~exact.any().over("index"))
        return hit.group_by("number").agg(pl.col("reason").min())


def _merges(links: pl.DataFrame) -> list[Result]:
    shape, component = (f"<{VOCABULARY}Closure{part}>" for part in ("", "ConstraintComponent"))
    return [
        Result(
            CLOSURE, shape, f"<{source}>", f"<{target}>", f"<{predicate}>", component, SH.Violation.n3(), why
        )
        for source, predicate, target, why in links.drop_nulls("merge")
        .select(*STATEMENT, "merge")
        .iter_rows()
    ]


def _selected(default: Shapes, links: pl.DataFrame) -> dict[str, int]:
    """How many focus nodes each default shape has."""
    selects = {
        SH.targetSubjectsOf: links["source"],
        SH.targetObjectsOf: links["target"],
        SH.targetClass: links["number"].cast(str),
    }
    return {
        name: pl.concat(selects[t] for t in kinds).n_unique()
        for name, kinds in default.kinds_of_target().items()
    }


def _check_spelling(shapes: Shapes, data: str) -> None:
    """A shape in the other spelling of schema.org would find nothing, and pass."""
    terms = " ".join(term for triple in shapes.graph for term in map(str, triple))
    for ours, theirs in permutations(("http://schema.org/", "https://schema.org/")):
        if ours in terms and theirs not in terms and f"<{theirs}" in data and f"<{ours}" not in data:
            raise ShapesError(f"The shapes in {shapes.name} use {ours}, but the sources use {theirs}")
