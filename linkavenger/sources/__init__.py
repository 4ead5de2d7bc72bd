"""Sources: RDF or tables in, `Triples` out."""

import glob
import re
import shutil
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path, PurePath, PurePosixPath
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Protocol, cast

import polars as pl

from linkavenger.errors import SettingsError, SourceError
from linkavenger.namespaces import is_iri
from linkavenger.sources.dump import Dump
from linkavenger.sources.formats import JSON, extension, is_hidden, is_readable
from linkavenger.sources.frames import is_frame, read_frame
from linkavenger.sources.neighbourhood import FILE, Spool
from linkavenger.sources.reading import Fetching, Reading
from linkavenger.sources.shelf import Shelf, Spooled
from linkavenger.sources.tables.statements import read_tables
from linkavenger.sources.tally import Tally
from linkavenger.sources.triples import Origin, Triples, in_languages
from linkavenger.sources.wrapper import Wrapper

if TYPE_CHECKING:
    import rdflib

__all__ = [
    "Fetching",
    "Origin",
    "Reading",
    "Source",
    "Triples",
    "address_of",
    "is_endpoint",
    "is_url",
    "read",
    "read_or_spool",
]

LISTED = 20  # files in a note


class Frame(Protocol):
    """A table of Polars or pandas."""

    @property
    def columns(self) -> Any: ...


type Source = str | PathLike[str] | Sequence[str | PathLike[str]] | rdflib.Graph | Frame | Wrapper


def is_endpoint(source: Source, how: Reading) -> bool:
    """A URL is an endpoint's unless its extension or the settings say that it is a dump's."""
    if not (is_url(source) or isinstance(source, Wrapper)):
        return False
    if re.match("[^/]*//[^/]*@", source.endpoint if isinstance(source, Wrapper) else str(source)):
        raise SettingsError(
            f"A URL may hold no password. Set LINKAVENGER_{how.side.upper()}_USER and _PASSWORD."
        )
    if isinstance(source, Wrapper):
        return True
    name = re.split("[?#]", str(source))[0].partition("//")[2].partition("/")[2]
    return how.format == "endpoint" if how.format else not is_readable(PurePosixPath(name))


def address_of(endpoint: Source) -> str | Wrapper:
    """A source for which `is_endpoint` holds."""
    return endpoint if isinstance(endpoint, Wrapper) else str(endpoint)


def read(source: Source, how: Reading | None = None, fetching: Fetching | None = None) -> Triples:
    """Read files, a stream, a download, an endpoint or a graph into columns."""
    how = how or Reading()
    found = read_or_spool(source, how, fetching or Fetching())
    return found.whole(how) if isinstance(found, Spooled) else found


def read_or_spool(
    source: Source, how: Reading, fetching: Fetching, shelf: Shelf | None = None
) -> Triples | Spooled:
    """The same, but files with more statements than the `shelf` allows in memory are put there."""
    triples: Triples | Spooled
    if how.base and not is_iri(how.base):
        raise SettingsError(f"The base {how.base!r} is not an absolute IRI.")
    # rdflib and the HTTP client are slow to import, and most runs need neither.
    if is_endpoint(source, how):
        from linkavenger.sources.endpoint import Endpoint

        triples = Endpoint(address_of(source), how, fetching).read()
    elif how.graph or how.where or how.format == "endpoint":
        raise SettingsError(f"The {how.side} is not an endpoint's URL, so it takes no graph or pattern.")
    elif isinstance(source, PathLike | Sequence):
        with _scratch() as scratch:
            triples = _read_files(source, how, fetching, scratch, shelf)
    elif is_frame(source):
        triples = read_frame(source, how)
    else:
        from linkavenger.sources.graph import read_graph

        triples = read_graph(cast("rdflib.Graph", source))
    if isinstance(triples, Triples) and not triples.rows:
        _check_is_for_rdf(how)
    origin = replace(
        triples.origin, had_query=triples.origin.had_query or (is_url(source) and "?" in str(source))
    )
    if isinstance(triples, Spooled):
        return replace(triples, origin=origin)
    return replace(triples, frame=in_languages(triples.frame, how.languages), origin=origin)


def _check_is_for_rdf(how: Reading) -> None:
    if how.key or how.sheet or how.split:
        raise SettingsError(f"The {how.side} is RDF and no table, so it takes no id, sheet or split.")


@contextmanager
def _scratch() -> Iterator[Path]:
    try:
        with TemporaryDirectory() as scratch:
            yield Path(scratch)
    except OSError as error:
        raise SourceError(
            f"Cannot write to the temporary folder: {error.strerror or error}. "
            "Make room there, or name another folder in the variable TMPDIR."
        ) from error


def _read_files(
    source: PathLike[str] | Sequence[str | PathLike[str]],
    how: Reading,
    fetching: Fetching,
    scratch: Path,
    shelf: Shelf | None,
) -> Triples | Spooled:
    syntax, base, notes, others = how.format, how.base, tuple[str, ...](), list[PurePath]()
    location: str | None
    paths: list[Path] = []
    if source == "-":
        files, name, location, syntax = (
            [scratch / "standard input"],
            "standard input",
            None,
            syntax or "trig",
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
        files = [file for path in paths for file in _files(path, others)]
        name, location = (
            ", ".join(p.resolve().name for p in paths),
            ", ".join(str(p.resolve()) for p in paths),
        )
    given, how = how, replace(how, format=syntax, base=base)
    shelf = shelf and shelf.at(location, paths)
    if shelf and (kept := shelf.find(files, how)):
        return replace(
            kept, origin=replace(kept.origin, name=name, location=location, notes=notes + kept.origin.notes)
        )
    dump, tally = Dump(files, how), Tally(scratch)
    found = _gathered(tally.counting(dump.batches(fetching.advance)), dump, scratch, shelf)
    origin, unread = dump.origin(name, location), [*others, *dump.unread]
    if dump.tables and not dump.with_statements:
        origin = replace(origin, notes=_on_unread(name, unread))
        table = read_tables([dump.sheet(table, how) for table in dump.tables], given, origin)
        if not (shelf and len(table.frame) > shelf.limit):
            return replace(table, origin=replace(table.origin, notes=notes + table.origin.notes))
        kept = shelf.seal(shelf.fill(table.frame.iter_slices(FILE)), table.origin, files, dump.hashes, how)
        return replace(kept, origin=replace(table.origin, notes=notes + table.origin.notes))
    if not dump.with_statements and (not unread or set(unread) - set(files)):
        listed = ", ".join(file.name for file in unread[:LISTED]) or "none"
        raise SourceError(
            f"{name} is empty: it holds no RDF statements and no table. Its files are: {listed}"
        )
    if not dump.with_statements and extension(unread[0]) in JSON:
        raise SourceError(
            f"{name} is empty: it holds no RDF statements. If it is plain JSON, give it a JSON-LD context "
            "with --context FILE, or save it as a table."
        )
    unused = _on_unread(name, [*unread, *(table.name for table in dump.tables)])
    origin = replace(origin, notes=unused, statements=tally.total())
    if isinstance(found, pl.DataFrame):
        return Triples(found, replace(origin, notes=notes + unused))
    assert shelf
    _check_is_for_rdf(how)
    return replace(
        shelf.seal(found, origin, files, dump.hashes, how), origin=replace(origin, notes=notes + unused)
    )


def _gathered(
    batches: Iterator[pl.DataFrame], dump: Dump, scratch: Path, shelf: Shelf | None
) -> pl.DataFrame | Spool:
    held, size = deque[pl.DataFrame](), 0
    for batch in batches if shelf else ():
        held.append(batch)
        if shelf and (size := size + len(batch)) > shelf.limit:
            return shelf.fill(chain((held.popleft() for _ in range(len(held))), batches))
    every = chain(held, batches)
    classes = dump.how.classes
    return Spool.of(every, scratch).of_classes(classes, dump.prefixes) if classes else pl.concat(every)


def _on_unread(name: str, files: Sequence[PurePath]) -> tuple[str, ...]:
    listed = ", ".join(sorted(file.name for file in files)[:LISTED])
    more = f" and {len(files) - LISTED:,} more" * (len(files) > LISTED)
    return (f"These files of {name} were not read, or gave no statements: {listed}{more}.",) * bool(files)


def _files(path: Path, others: list[PurePath]) -> list[Path]:
    """A file itself, the files that a pattern matches, or those under a folder, less the `others` there."""
    if path.is_dir():
        found = sorted(
            file for file in path.rglob("*") if not is_hidden(file.relative_to(path)) and file.is_file()
        )
        others += [file for file in found if not is_readable(file)]
        if not (found := list(filter(is_readable, found))):
            raise SourceError(f"The folder {path} has no RDF files and no tables.")
        return found
    return [path] if path.exists() else sorted(map(Path, glob.glob(str(path)))) or [path]  # noqa: PTH207


def is_url(source: object) -> bool:
    """Whether it is a web address."""
    return isinstance(source, str) and source.lower().startswith(("http://", "https://"))
