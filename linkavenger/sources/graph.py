"""Read an rdflib graph."""

import hashlib

import polars as pl
import rdflib

from linkavenger.sources.tally import distinct
from linkavenger.sources.triples import BLANK, Origin, Triples


def read_graph(graph: rdflib.Graph) -> Triples:
    """Read a graph, or every graph of a dataset. The hash covers all but blank node labels."""
    if not isinstance(graph, rdflib.Graph):
        raise TypeError(
            f"A source must be a path, an rdflib.Graph or a data frame, not {type(graph).__name__}."
        )
    statements = graph.quads() if isinstance(graph, rdflib.ConjunctiveGraph) else graph
    rows = [
        (
            _text(s),
            str(p),
            _text(o),
            isinstance(o, rdflib.Literal),
            getattr(o, "language", None),
            _datatype(o),
        )
        for s, p, o, *_ in statements
    ]
    schema = {
        "subject": str,
        "predicate": str,
        "object": str,
        "literal": bool,
        "language": str,
        "datatype": str,
    }
    frame = pl.DataFrame(rows, schema, orient="row").with_columns(pl.col("language").str.to_lowercase())
    unlabelled = frame.with_columns(pl.col("subject", "object").str.replace(f"^{BLANK}.*", BLANK))
    sha256 = hashlib.sha256(unlabelled.sort(pl.all()).write_csv().encode()).hexdigest()
    prefixes = {prefix: str(namespace) for prefix, namespace in graph.namespaces()}
    return Triples(frame, Origin("rdflib graph", None, sha256, prefixes, statements=distinct(frame)))


def _whole(text: str) -> str:
    """rdflib leaves an escaped surrogate pair as two halves."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _datatype(term: object) -> str | None:
    datatype = getattr(term, "datatype", None)
    return None if datatype in (None, rdflib.XSD.string) else str(datatype)


def _text(term: object) -> str:
    return f"{BLANK}{term}" if isinstance(term, rdflib.BNode) else _whole(str(term))
