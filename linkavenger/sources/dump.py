"""Read files as one source: RDF in any syntax, or else tables."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from io import BufferedReader, TextIOWrapper
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import Any

import polars as pl
import pyoxigraph as ox

from linkavenger.errors import SourceError
from linkavenger.progress import Advance, unwatched
from linkavenger.sources.archives import Allowance, members, reading
from linkavenger.sources.formats import COMPRESSIONS, JSON, SYNTAXES, TABLES, extension
from linkavenger.sources.jsonld import Contexts, MissingContextError, documents
from linkavenger.sources.lines import CHUNK, Lines
from linkavenger.sources.reading import Reading
from linkavenger.sources.tables.files import TableFile, features_file, is_geojson, table_file
from linkavenger.sources.tables.sheet import Sheet
from linkavenger.sources.triples import BATCH, Origin, Triples, as_lines, scoped, split_lines, to_columns
from linkavenger.sources.xml import plain_xml, with_canonical_markup

SKIPPED_LISTED = 1000
SMALL = 2**16  # bytes of N-Triples that are parsed sooner than they are split in columns on their own
type Part = pl.DataFrame | bytes
"""Statements as columns, or still as canonical N-Quads."""


def read_dump(path: Path) -> Triples:
    """The whole of one file of RDF. Unlike a source to link, it may have no bad line."""
    dump = Dump([path], Reading())
    frame, origin = pl.concat(dump.batches()), dump.origin(path.name, str(path.resolve()))
    if origin.skipped:
        raise SourceError(f"{path} is not valid: {origin.skipped[0]}")
    if dump.tables and frame.is_empty():
        raise SourceError(f"{path} is a table, and RDF is needed here.")
    return Triples(frame, origin)


class Dump:
    """Some files as one source. A format in `how` overrides their names."""

    def __init__(self, files: Sequence[Path], how: Reading) -> None:
        self.files, self.how, self.contexts = files, how, Contexts(how.contexts)
        self.hashes: list[str] = []
        self.prefixes: dict[str, str] = {}
        self.skipped: list[str] = []
        self.tables: list[TableFile] = []
        """They are read only if there turns out to be no RDF beside them."""
        self.unread: list[PurePath] = []
        """The members that have another format, or no statements."""
        self.with_statements = 0

    def batches(self, advance: Advance = unwatched) -> Iterator[pl.DataFrame]:
        """The statements of the RDF, a bounded number at a time. Raises rather than end early."""
        yield to_columns(iter(()))
        waiting, names, size = list[bytes](), dict[PurePath, None](), 0
        for name, part in self._parts(advance):
            if isinstance(part, bytes):  # splitting has a fixed cost, which many small files share
                waiting.append(part)
                names[name], size = None, size + len(part)
            else:
                yield part
            if size > CHUNK:
                yield _split(waiting, names)
                waiting, names, size = [], {}, 0
        if waiting:
            yield _split(waiting, names)

    @staticmethod
    def sheet(table: TableFile, how: Reading) -> Sheet:
        """One of its `tables`."""
        with reading(table.name):
            return table.read(how)

    def origin(self, name: str, location: str | None) -> Origin:
        """What is known once the batches have been read."""
        sha256 = (
            self.hashes[0]
            if len(self.hashes) == 1
            else hashlib.sha256("".join(sorted(self.hashes)).encode()).hexdigest()
        )
        return Origin(
            name, location, sha256, self.prefixes, len(self.skipped), tuple(self.skipped[:SKIPPED_LISTED])
        )

    def _parts(self, advance: Advance) -> Iterator[tuple[PurePath, Part]]:
        for done, path in enumerate(self.files):
            with reading(path), path.open("rb") as raw:
                self.hashes.append(hashlib.file_digest(raw, "sha256").hexdigest())
                if not (size := raw.tell()) and len(self.files) == 1:
                    raise SourceError(f"{path} is empty.")
                raw.seek(0)
                allowance = Allowance(path, size)
                for name, data in members(path, raw, allowance) if size else [(path, None)]:
                    tables, found = len(self.tables), False
                    for part in self._parse(name, data, allowance) if data else ():
                        advance((done + raw.tell() / size) / len(self.files))
                        found |= bool(len(part))
                        yield name, part
                    self.with_statements += found
                    self.unread += [name] * (not found and len(self.tables) == tables)

    def _parse(self, name: PurePath, data: BufferedReader[Any], allowance: Allowance) -> Iterator[Part]:
        kind = f".{self.how.format}" if self.how.format else extension(name)
        try:
            if kind in TABLES:
                self.tables.append(table_file(name, kind, data, allowance))
            elif kind in JSON:
                yield from self._json(name, kind, data)
            elif kind in SYNTAXES:
                yield from self._rdf(name, data, SYNTAXES[kind])
            else:
                raise SourceError(
                    f"Cannot tell the format of {name}. Name it with --{self.how.side}-format, or let its "
                    "name end in .ttl, .nt, .rdf, .jsonld, .csv, .xlsx or the like, "
                    f"then optionally {', '.join(COMPRESSIONS)}."
                )
        except (SyntaxError, MemoryError) as error:
            raise SourceError(
                _explain(name, SYNTAXES.get(kind), getattr(error, "msg", str(error)))
            ) from error
        except MissingContextError as error:
            raise SourceError(
                f"{name} names the remote JSON-LD context {str(error)[:200]!r}, which is never fetched. "
                "Download it, and give it with --context FILE. Of several, give each as ADDRESS=FILE."
            ) from None
        except pl.exceptions.PolarsError as error:
            raise _control_character([name]) from error

    def _rdf(self, name: PurePath, data: BufferedReader[Any], syntax: ox.RdfFormat) -> Iterator[Part]:
        scope = f"f{self.with_statements}" * bool(self.with_statements)
        if syntax in (ox.RdfFormat.N_TRIPLES, ox.RdfFormat.N_QUADS):
            lines = Lines(data)
            if scope and (small := lines.whole_if_under(SMALL)):
                yield small
                return
            yield from (scoped(frame, scope) if scope else frame for frame in lines)
            self.skipped += [f"{name.name}, line {number}: {cause}" for number, cause in lines.skipped]
            return
        is_xml = syntax == ox.RdfFormat.RDF_XML
        quads = (
            self._quads(plain_xml(data), syntax)
            if is_xml
            else self._quads(TextIOWrapper(data, "utf-8-sig", newline=""), syntax)
        )
        for part in _canonical(quads):
            yield (
                with_canonical_markup(split_lines(as_lines(part)))
                if is_xml and b"XMLLiteral" in part
                else part
            )
        self.prefixes |= quads.prefixes

    def _json(self, name: PurePath, kind: str, data: BufferedReader[Any]) -> Iterator[Part]:
        rest = documents(TextIOWrapper(data, "utf-8-sig"))
        first, plain = list(islice(rest, 2)), list[int]()
        if first and is_geojson(first[0].value, kind):
            self.tables.append(features_file(name, [document.value for document in chain(first, rest)]))
            return
        parsers: Iterable[ox.QuadParser]
        if len(first) == 1 and first[0].is_standalone():
            parsers = [self._quads(first.pop().text, ox.RdfFormat.JSON_LD)]
        else:
            records = chain([document.value for document in first], (document.value for document in rest))
            del first  # and with it the text
            parsers = (
                ox.parse(batch, ox.RdfFormat.JSON_LD, base_iri=self.how.base, lenient=True)
                for batch in self.contexts.standalone(records, f"f{self.with_statements}", plain)
            )
        stated = False
        for quads in parsers:
            yield from _canonical(quads)
            self.prefixes |= quads.prefixes
            stated = True
        if stated:
            self.skipped += [f"{name.name}, record {number}: it has no JSON-LD context" for number in plain]

    def _quads(self, document: str | bytes | TextIOWrapper[Any], syntax: ox.RdfFormat) -> ox.QuadParser:
        # Lenient, since real dumps hold odd IRIs and language tags. Link ends are checked later.
        later = bool(self.with_statements)
        return ox.parse(document, syntax, base_iri=self.how.base, lenient=True, rename_blank_nodes=later)


def _canonical(quads: Iterator[ox.Quad]) -> Iterator[bytes]:
    while lines := ox.serialize(islice(quads, BATCH), format=ox.RdfFormat.N_QUADS):
        yield lines


def _split(parts: list[bytes], names: Iterable[PurePath]) -> pl.DataFrame:
    try:
        return split_lines(as_lines(b"".join(parts)))
    except pl.exceptions.PolarsError as error:
        raise _control_character(list(names)) from error


def _control_character(names: Sequence[PurePath]) -> SourceError:
    which = names[0] if len(names) == 1 else f"One of the files from {names[0]} to {names[-1]}"
    return SourceError(f"{which} has an IRI or language tag with a control character in it.")


def _explain(name: PurePath, syntax: ox.RdfFormat | None, cause: str) -> str:
    advice = ""
    if cause.startswith("Entity '"):
        advice = " An external entity is never fetched: paste its text into the file."
    elif "remote contexts" in cause:
        cause, advice = "it imports a remote context", " That is never fetched: paste it into the file."
    elif syntax in (ox.RdfFormat.TURTLE, ox.RdfFormat.TRIG):
        advice = " Mend or delete the statement there; the fault is often a missing dot or quote just before."
        advice += " Nothing was linked, since the statements after it cannot be trusted."
    cause = (cause if cause.isprintable() else repr(cause)[1:-1]).removeprefix("Parser error ")
    return (
        f"{name} is not valid {syntax.name if syntax else 'JSON-LD'}, or is cut short: {cause[:200]}.{advice}"
    )
