"""SHACL validation. Only this module and `timed` run the engine on data."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyoxigraph as ox
import shacl_rust
from rdflib import OWL, RDF, RDFS, SH, BNode, Graph, Literal, URIRef
from rdflib.term import Node

from linkavenger.errors import ShapesError, SourceError
from linkavenger.namespaces import XSD
from linkavenger.publishing.gate import timed
from linkavenger.publishing.gate.syntax import faults
from linkavenger.publishing.terms import VOCABULARY, joined, ntriples, vocabulary_file
from linkavenger.sources.dump import read_dump

TARGETS = SH.targetNode, SH.targetClass, SH.targetSubjectsOf, SH.targetObjectsOf, SH.target
ANONYMOUS = "urn:x-shape:"  # names a blank shape, since the engine would not tell which one failed


@dataclass(frozen=True)
class Result:
    """One validation result. Nodes are as N-Triples writes them."""

    shape: str
    """The name of the shape that has the target."""
    source_shape: str
    focus: str
    value: str | None
    path: str | None
    """In Turtle."""
    component: str
    severity: str
    message: str

    @property
    def is_violation(self) -> bool:
        """Whether it stops publication, as all but warnings and information do."""
        return self.severity not in (SH.Warning.n3(), SH.Info.n3())


class Shapes:
    """The shapes of one file, known to be well formed."""

    def __init__(self, graph: Graph, name: str, timeout: float | None = None) -> None:
        self.name, self.timeout = name, timeout
        try:
            fault = next(faults(graph), None)
        except ValueError as error:
            fault = str(error).splitlines()[0]
        if fault:
            raise ShapesError(f"The shapes in {name} cannot be used: {fault}.")
        classes = {s for kind in (RDFS.Class, OWL.Class) for s in graph.subjects(RDF.type, kind)}
        implicit = {
            s for s in classes if any((s, RDF.type, k) in graph for k in (SH.NodeShape, SH.PropertyShape))
        }
        targeted = implicit | {s for target in TARGETS for s in graph.subjects(target)}
        blank = sorted(s for s in targeted | set(graph.subjects(SH.path)) if isinstance(s, BNode))
        names: dict[Node, Node] = {s: URIRef(f"{ANONYMOUS}{k}") for k, s in enumerate(blank, 1)}
        self.graph = Graph()
        self.graph += ((names.get(s, s), p, names.get(o, o)) for s, p, o in graph)
        self.targeted = sorted(
            (names.get(s, s) for s in targeted if str(graph.value(s, SH.deactivated)) != "true"), key=str
        )
        self.owner = {
            part.n3(): self._title(shape)
            for shape in self.targeted
            for part in self.graph.transitive_objects(shape, SH.property)
            if part is not None
        }

    @classmethod
    def read(cls, path: Path, timeout: float | None = None) -> Shapes:
        """A user's file, in any RDF format. Each validation by it may take `timeout` seconds."""
        try:
            text = joined(ntriples(read_dump(path).frame))
        except SourceError as error:
            raise ShapesError(str(error)) from error
        graph = Graph()
        graph += (
            (_term(q.subject), _term(q.predicate), _term(q.object))
            for q in ox.parse(text, ox.RdfFormat.N_TRIPLES, lenient=True)
        )
        return cls(graph, path.name, timeout)

    @classmethod
    def default(cls, predicate: str, cardinality: str, of_relations: bool = False) -> Shapes:
        """The shapes that the links with one predicate must meet, or the relations with one."""
        text = (
            vocabulary_file("shapes.ttl").read_text(encoding="utf-8").replace("owl:sameAs", f"<{predicate}>")
        )
        graph = Graph().parse(data=text, format="turtle")
        for shape, applies in (
            ("OneSourceEach", cardinality[0] == "1" and not of_relations),
            ("OneTargetEach", cardinality[-1] == "1" and not of_relations),
            ("RelationIsNoLink", of_relations),
        ):
            if not applies:
                graph.remove((URIRef(VOCABULARY + shape), None, None))
        return cls(graph, "the default shapes")

    def validate(self, turtle: str) -> list[Result]:
        """Every result on the data."""
        results = []
        for found in self._run(turtle, self.graph):
            shape, message, path = found["sourceShape"], found["messages"][-1], found.get("resultPath")
            if re.match(
                r"(?i)SPARQL (parse|execution|evaluation|pre-binding)|unsupported|.*pre-binding",
                found["messages"][0],
            ):
                raise ShapesError(f"The shapes in {self.name} cannot be used: {found['messages'][0]}")
            if path and not re.fullmatch("<[^<>]*>", path):
                path = self._turtle(self.graph.value(URIRef(shape[1:-1]), SH.path))
            source = "[]" if shape.startswith(f"<{ANONYMOUS}") else shape
            said = found["sourceConstraintComponent"], found["severity"], message
            results.append(
                Result(
                    self.owner.get(shape, shape), source, found["focusNode"], found.get("value"), path, *said
                )
            )
        return results

    def kinds_of_target(self) -> dict[str, list[URIRef]]:
        """The target predicates of each shape. For the default ones, they tell the focus nodes at no cost."""
        return {self._title(s): [t for t in TARGETS if (s, t, None) in self.graph] for s in self.targeted}

    def focus_nodes(self, turtle: str) -> Counter[str]:
        """How many nodes each shape selects, found by giving its targets a constraint that always fails."""
        probe = Graph()
        alike: dict[frozenset[tuple[Node, Node]], list[Node]] = {}
        probe += (
            t for t in self.graph if t[1] in (SH.select, SH.prefixes, SH.declare, SH.prefix, SH.namespace)
        )
        for shape in self.targeted:
            targets = {(p, o) for p, o in self.graph.predicate_objects(shape) if p in TARGETS}
            if any((shape, RDF.type, kind) in self.graph for kind in (RDFS.Class, OWL.Class)):
                targets.add((SH.targetClass, shape))
            alike.setdefault(frozenset(targets), []).append(shape)
        for same, (shape, *_) in alike.items():
            probe += (
                (shape, p, o) for p, o in {*same, (RDF.type, SH.NodeShape), (SH.hasValue, URIRef(ANONYMOUS))}
            )
            probe += ((o, RDF.type, SH.SPARQLTarget) for p, o in same if p == SH.target)
        found = Counter(result["sourceShape"] for result in self._run(turtle, probe))
        return Counter(
            {self._title(shape): found[shapes[0].n3()] for shapes in alike.values() for shape in shapes}
        )

    def _run(self, turtle: str, shapes: Graph) -> list[dict[str, str]]:
        text = shapes.serialize(format="nt")
        try:
            if self.timeout:
                return timed.validate(turtle, text, self.timeout)
            return list(shacl_rust.validate(turtle, text, experimental_index=True)["results"])
        except TimeoutError:
            raise ShapesError(
                f"Validation by {self.name} did not finish in {self.timeout:g} seconds, so nothing was "
                "published. Look for a SPARQL query that joins unrelated patterns, or raise --shapes-timeout."
            ) from None
        except ValueError as error:
            raise ShapesError(f"Validation by {self.name} failed: {str(error).splitlines()[0]}") from error

    def _title(self, shape: Node) -> str:
        label = self.graph.value(shape, SH.name) or self.graph.value(shape, RDFS.label)
        unnamed = str(shape).replace(ANONYMOUS, f"{self.name}, shape ").replace(VOCABULARY, "lav:")
        return str(label or unnamed).removeprefix("urn:x-relative:")

    def _turtle(self, path: Node | None) -> str:
        if not isinstance(path, BNode):
            return path.n3() if path else "[]"
        if (path, RDF.first, None) in self.graph:
            return f"( {' '.join(map(self._turtle, self.graph.items(path)))} )"
        return (
            f"[ {' ; '.join(f'{p.n3()} {self._turtle(o)}' for p, o in self.graph.predicate_objects(path))} ]"
        )


def _term(term: Any) -> Node:
    """rdflib's own parser would rewrite literals, and SHACL compares them as written."""
    if not isinstance(term, ox.Literal):
        return BNode(term.value) if isinstance(term, ox.BlankNode) else URIRef(term.value)
    plain = term.language or term.datatype.value == XSD + "string"
    return Literal(term.value, term.language, None if plain else term.datatype.value, normalize=False)
