"""Refuse shapes that are broken or beyond the engine, which would otherwise pass everything."""

import re
from collections.abc import Callable, Iterator

import shacl_rust
from rdflib import OWL, RDF, SH, Graph, Literal, URIRef
from rdflib.term import Node

NODE_KINDS = {
    SH[kind]
    for kind in ("IRI", "BlankNode", "Literal", "BlankNodeOrIRI", "BlankNodeOrLiteral", "IRIOrLiteral")
}


def _is_list(graph: Graph, head: Node | None) -> bool:
    seen = set()
    while head != RDF.nil:
        if head is None or head in seen or (head, RDF.first, None) not in graph:
            return False
        seen.add(head)
        head = graph.value(head, RDF.rest)
    return True


def _holds(kind: type) -> Callable[[Graph, Node], bool]:
    return lambda _, value: isinstance(value, Literal) and type(value.value) is kind


# What the value of each SHACL term must be. Any other term is one that the engine would ignore.
RULES: dict[str, tuple[Callable[[Graph, Node], bool], str]] = {
    "a whole number": (
        _holds(int),
        "minCount maxCount minLength maxLength qualifiedMinCount qualifiedMaxCount",
    ),
    "true or false": (_holds(bool), "closed deactivated uniqueLang qualifiedValueShapesDisjoint optional"),
    "text": (_holds(str), "pattern flags select ask message prefix"),
    "a literal": (
        lambda _, v: isinstance(v, Literal),
        "minInclusive maxInclusive minExclusive maxExclusive namespace",
    ),
    "an IRI": (
        lambda _, v: isinstance(v, URIRef),
        "class datatype equals disjoint lessThan lessThanOrEquals severity "
        "targetClass targetSubjectsOf targetObjectsOf",
    ),
    "a node kind": (lambda _, v: v in NODE_KINDS, "nodeKind"),
    "a list": (_is_list, "in languageIn and or xone ignoredProperties alternativePath"),
    "a shape that the file defines": (
        lambda g, v: (v, None, None) in g,
        "node not property qualifiedValueShape",
    ),
    "a query": (
        lambda g, v: (v, SH.select, None) in g or (v, SH.ask, None) in g,
        "sparql target validator nodeValidator propertyValidator",
    ),
    "a path": (
        lambda g, v: isinstance(v, URIRef) or (v, None, None) in g,
        "path inversePath zeroOrMorePath oneOrMorePath zeroOrOnePath",
    ),
    "anything": (
        lambda _g, _v: True,
        "targetNode hasValue name description order group defaultValue prefixes declare parameter "
        "labelTemplate "
        "conforms result focusNode value resultPath resultSeverity resultMessage sourceShape "
        "sourceConstraint "
        "sourceConstraintComponent detail nodeShape suggestedShapesGraph shapesGraph",
    ),
}
TERMS = {f"{SH}{name}": (test, kind) for kind, (test, names) in RULES.items() for name in names.split()}


def faults(shapes: Graph) -> Iterator[str]:
    """What is wrong with the shapes."""
    for _, predicate, value in sorted(shapes):
        name = str(predicate).removeprefix(str(SH))
        if (
            predicate == OWL.imports
            and not str(value).startswith(str(SH)[:-1])
            and (value, None, None) not in shapes
        ):
            yield f"owl:imports of {value} is not followed. Put those shapes in the file"
        elif name != str(predicate) and str(predicate) not in TERMS:
            yield f"sh:{name} is not part of SHACL Core or SHACL-SPARQL"
        elif name != str(predicate) and not TERMS[str(predicate)][0](shapes, value):
            yield f"the value of sh:{name} must be {TERMS[str(predicate)][1]}, not {value.n3()}"
        elif name in ("select", "ask") and re.search(
            r"(?i)\bSERVICE\s+(SILENT\s+)?[<?$\w]\S*\s*\{", str(value)
        ):
            yield "a query uses SERVICE, and validation fetches nothing"
    lints = shacl_rust.validate("", shapes.serialize(format="nt"), diagnostics=True)["diagnostics"]
    yield from (
        lint["title"] for lint in lints if lint["code"].startswith("L") and lint["severity"] == "error"
    )
