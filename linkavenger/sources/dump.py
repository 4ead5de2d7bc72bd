"""Read RDF files: one or many, plain, compressed or zipped."""

import hashlib
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from compression.zstd import ZstdError
from contextlib import contextmanager
from io import BufferedReader, RawIOBase, TextIOWrapper
from itertools import accumulate
from pathlib import Path, PurePath
from typing import IO, Any

import polars as pl
import pyoxigraph as ox
from isal import isal_zlib
from xopen import xopen

from linkavenger.errors import SourceError
from linkavenger.progress import Advance, unwatched
from linkavenger.sources.lines import Lines
from linkavenger.sources.triples import Origin, Triples, batches, scoped, to_columns
from linkavenger.sources.xml import plain_xml, with_canonical_markup

FORMATS = {
    ".nt": ox.RdfFormat.N_TRIPLES,
    ".nq": ox.RdfFormat.N_QUADS,
    ".ttl": ox.RdfFormat.TURTLE,
    ".n3": ox.RdfFormat.TURTLE,
    ".trig": ox.RdfFormat.TRIG,
    ".rdf": ox.RdfFormat.RDF_XML,
    ".owl": ox.RdfFormat.RDF_XML,
    ".xml": ox.RdfFormat.RDF_XML,
    ".jsonld": ox.RdfFormat.JSON_LD,
    ".json": ox.RdfFormat.JSON_LD,
}
COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
EXPANSION, EXPANDED = 2000, 2**28  # a file may grow so many times, or to so many bytes
NESTING = 200  # levels of JSON; lxml has its own limit of 256
SKIPPED_LISTED = 1000


def extension(path: PurePath) -> str:
    """The part of a file's name that tells its format: `.nt` of `dump.NT.gz`."""
    return Path(path.stem if path.suffix.lower() in COMPRESSIONS else path.name).suffix.lower()


def is_dump(path: PurePath) -> bool:
    """Whether the name is that of RDF, and not of what an archiver left beside it."""
    return extension(path) in (*FORMATS, ".zip") and not any(
        p.startswith((".", "__MACOSX")) for p in path.parts
    )


@contextmanager
def reading(path: object) -> Iterator[None]:
    """Report any failure to get a file's text as a `SourceError`."""
    try:
        yield
    except (EOFError, zipfile.BadZipFile, lzma.LZMAError, zlib.error, isal_zlib.error, ZstdError) as error:  # type: ignore[misc]
        raise SourceError(f"{path} is cut short or damaged: {error}") from error
    except UnicodeDecodeError as error:
        raise SourceError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (OSError, RuntimeError) as error:
        raise SourceError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}") from error


def read_dump(path: Path) -> Triples:
    """The whole of one file. Unlike a source to link, it may have no bad line."""
    dump = Dump([path])
    frame, origin = pl.concat(dump.batches()), dump.origin(path.name, str(path.resolve()))
    if origin.skipped:
        raise SourceError(f"{path} is not valid: {origin.skipped[0]}")
    return Triples(frame, origin)


class Dump:
    """Some files as one source. `syntax` is an extension that overrides theirs."""

    def __init__(self, files: Sequence[Path], syntax: str | None = None, base: str | None = None) -> None:
        self.files, self.syntax, self.base = files, syntax, base
        self.hashes: list[str] = []
        self.prefixes: dict[str, str] = {}
        self.skipped: list[str] = []

    def batches(self, advance: Advance = unwatched) -> Iterator[pl.DataFrame]:
        """The statements, a bounded number at a time. Raises rather than end early."""
        yield to_columns(iter(()))
        for done, path in enumerate(self.files):
            with reading(path), path.open("rb") as raw:
                self.hashes.append(hashlib.file_digest(raw, "sha256").hexdigest())
                if not (size := raw.tell()) and len(self.files) == 1:
                    raise SourceError(f"{path} is empty.")
                raw.seek(0)
                for k, (name, data) in enumerate(self._members(path, raw) if size else ()):
                    for frame in self._parse(name, BufferedReader(_Limited(data, name, size), 2**16)):
                        advance((done + raw.tell() / size) / len(self.files))
                        yield scoped(frame, f"f{done}m{k}") if done or k else frame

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

    def _members(self, path: Path, raw: IO[bytes]) -> Iterator[tuple[PurePath, IO[bytes]]]:
        if extension(path) != ".zip":
            with xopen(raw, "rb", threads=0) as data:
                yield path, data
            return
        with zipfile.ZipFile(raw) as archive:
            for name in sorted(name for name in archive.namelist() if is_dump(PurePath(name))):
                with archive.open(name) as member, xopen(member, "rb", threads=0) as data:
                    yield path / name, data

    def _parse(self, name: PurePath, data: BufferedReader[Any]) -> Iterator[pl.DataFrame]:
        syntax = FORMATS.get(self.syntax or extension(name))
        if syntax is None:
            raise SourceError(
                f"Cannot tell the RDF format of {name}. Its name must end in .zip or in one of "
                f"{', '.join(FORMATS)}, then optionally {', '.join(COMPRESSIONS)}."
            )
        try:
            if syntax in (ox.RdfFormat.N_TRIPLES, ox.RdfFormat.N_QUADS):
                yield from (lines := Lines(data))
                self.skipped += [f"{name.name}, line {number}: {cause}" for number, cause in lines.skipped]
            else:
                # Lenient, since real dumps hold odd IRIs and language tags. Link ends are checked later.
                is_xml = syntax == ox.RdfFormat.RDF_XML
                quads = ox.parse(
                    plain_xml(data) if is_xml else _text(data, syntax),
                    syntax,
                    base_iri=self.base,
                    lenient=True,
                )
                yield from map(with_canonical_markup, batches(quads)) if is_xml else batches(quads)
                self.prefixes |= quads.prefixes
        except (SyntaxError, MemoryError) as error:
            raise SourceError(_explain(name, syntax, getattr(error, "msg", str(error)))) from error
        except pl.exceptions.PolarsError as error:
            raise SourceError(f"{name} has an IRI or language tag with a control character in it.") from error


class _Limited(RawIOBase):
    """A stream that refuses to expand out of all proportion."""

    def __init__(self, data: IO[bytes], name: PurePath, size: int) -> None:
        self.data, self.file, self.left = data, name, max(EXPANDED, EXPANSION * size)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self.data.read(len(buffer))
        buffer[: len(chunk)], self.left = chunk, self.left - len(chunk)
        if self.left < 0:
            raise SourceError(f"{self.file} expands more than the limit of {EXPANSION:,} times.")
        return len(chunk)


def _text(data: BufferedReader[Any], syntax: ox.RdfFormat) -> str | TextIOWrapper[Any]:
    """The document as Oxigraph can safely take it."""
    text = TextIOWrapper(data, "utf-8-sig", newline="")
    if syntax != ox.RdfFormat.JSON_LD:
        return text
    document = text.read()
    brackets = re.sub(r'"(?:[^"\\]++|\\.)*+"|[^"{}\[\]]++', "", document)
    if max(accumulate(1 if sign in "{[" else -1 for sign in brackets), default=0) > NESTING:
        raise SyntaxError(f"it is nested deeper than the limit of {NESTING}")
    return document


def _explain(name: PurePath, syntax: ox.RdfFormat, cause: str) -> str:
    if "remote contexts" in cause:
        return f"{name} names a remote JSON-LD context, which is never fetched. Paste it into the file."
    if cause.startswith("Entity '"):
        cause += ". An external entity is never fetched: paste its text into the file"
    cause = cause if cause.isprintable() else repr(cause)[1:-1]
    return f"{name} is not valid {syntax.name}, or is cut short: {cause[:200]}"
