"""Sources: RDF in, `Triples` out."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from linkavenger.progress import Advance, unwatched
from linkavenger.sources.dump import read_dump
from linkavenger.sources.triples import Origin, Triples

if TYPE_CHECKING:
    import rdflib

__all__ = ["Origin", "Source", "Triples", "read"]

Source: TypeAlias = "str | PathLike[str] | rdflib.Graph"


def read(source: Source, advance: Advance = unwatched) -> Triples:
    """Read a file or a graph into columns."""
    if isinstance(source, str | PathLike):
        return read_dump(Path(source), advance)
    from linkavenger.sources.graph import read_graph  # rdflib is slow to import

    return read_graph(source)
