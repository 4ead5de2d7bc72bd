"""Sources: RDF in, `Triples` out."""

import glob
import re
import shutil
import sys
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import polars as pl

from linkavenger.errors import SettingsError, SourceError
from linkavenger.namespaces import is_iri
from linkavenger.sources.dump import Dump, is_dump
from linkavenger.sources.neighbourhood import Spool
from linkavenger.sources.reading import Fetching, Reading
from linkavenger.sources.tally import Tally
from linkavenger.sources.triples import Origin, Triples, in_languages

if TYPE_CHECKING:
    import rdflib

__all__ = ["Fetching", "Origin", "Reading", "Source", "Triples", "is_endpoint", "is_url", "read"]

type Source = str | PathLike[str] | Sequence[str | PathLike[str]] | rdflib.Graph


def is_endpoint(source: Source, how: Reading) -> bool:
    """A URL is an endpoint's unless its extension or the settings say that it is a dump's."""
    if not is_url(source):
        return False
    if re.match("[^/]*//[^/]*@", str(source)):
        raise SettingsError(
            f"A URL may hold no password. Set LINKAVENGER_{how.side.upper()}_USER and _PASSWORD."
        )
    name = re.split("[?#]", str(source))[0].partition("//")[2].partition("/")[2]
    return how.format == "endpoint" if how.format else not is_dump(PurePosixPath(PurePosixPath(name).name))


def read(source: Source, how: Reading | None = None, fetching: Fetching | None = None) -> Triples:
    """Read files, a stream, a download, an endpoint or a graph into columns."""
    how, fetching = how or Reading(), fetching or Fetching()
    if how.base and not is_iri(how.base):
        raise SettingsError(f"The base {how.base!r} is not an absolute IRI.")
    # rdflib and the HTTP client are slow to import, and most runs need neither.
    if is_endpoint(source, how):
        from linkavenger.sources.endpoint import Endpoint

        triples = Endpoint(str(source), how, fetching).read()
    elif how.graph or how.where or how.format == "endpoint":
        raise SettingsError(f"The {how.side} is not an endpoint's URL, so it takes no graph or pattern.")
    elif isinstance(source, PathLike | Sequence):
        with TemporaryDirectory() as scratch:
            triples = _read_files(source, how, fetching, Path(scratch))
    else:
        from linkavenger.sources.graph import read_graph

        triples = read_graph(source)
    return replace(triples, frame=in_languages(triples.frame, how.languages))


def _read_files(
    source: PathLike[str] | Sequence[str | PathLike[str]], how: Reading, fetching: Fetching, scratch: Path
) -> Triples:
    syntax, base, notes = how.format and f".{how.format}", how.base, tuple[str, ...]()
    location: str | None
    if source == "-":
        files, name, location, syntax = (
            [scratch / "standard input"],
            "standard input",
            None,
            syntax or ".trig",
        )
        with files[0].open("wb") as copy:
            shutil.copyfileobj(sys.stdin.buffer, copy)
    elif is_url(source):
        from linkavenger.sources.download import download

        file, notes = download(str(source), how, fetching.downloads or scratch)
        files, name, location = [file], file.name, str(source).partition("?")[0]
        base = base or (location if is_iri(location) else None)
    else:
        paths = [Path(path) for path in ([source] if isinstance(source, str | PathLike) else source)]
        files = [file for path in paths for file in _files(path)]
        name, location = (
            ", ".join(p.resolve().name for p in paths),
            ", ".join(str(p.resolve()) for p in paths),
        )
    dump, tally = Dump(files, syntax, base), Tally(scratch)
    batches = tally.counting(dump.batches(fetching.advance))
    frame = (
        Spool(batches, scratch).of_classes(how.classes, dump.prefixes) if how.classes else pl.concat(batches)
    )
    return Triples(frame, replace(dump.origin(name, location), notes=notes, statements=tally.total()))


def _files(path: Path) -> list[Path]:
    """A file itself, the RDF files under a folder, or the files that a pattern matches."""
    if path.is_dir():
        found = [file for file in path.rglob("*") if is_dump(file.relative_to(path)) and file.is_file()]
        if not found:
            raise SourceError(f"The folder {path} has no RDF files.")
        return sorted(found)
    return [path] if path.exists() else sorted(map(Path, glob.glob(str(path)))) or [path]  # noqa: PTH207


def is_url(source: object) -> bool:
    """Whether it is a web address."""
    return isinstance(source, str) and source.lower().startswith(("http://", "https://"))
