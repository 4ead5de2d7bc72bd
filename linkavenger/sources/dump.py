"""Read an RDF file."""

import hashlib
import lzma
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from pathlib import Path
from typing import BinaryIO

import polars as pl
import pyoxigraph as ox
from isal import isal_zlib
from xopen import xopen

from linkavenger.errors import SourceError
from linkavenger.progress import Advance, unwatched
from linkavenger.sources.triples import Origin, Triples, to_columns

if sys.version_info >= (3, 14):
    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError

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


def extension(path: Path) -> str:
    """The part of a file's name that tells its format: `.nt` of `dump.NT.gz`."""
    return Path(path.stem if path.suffix.lower() in COMPRESSIONS else path.name).suffix.lower()


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report any failure to get a file's text as a `SourceError`."""
    try:
        yield
    except (EOFError, lzma.LZMAError, zlib.error, isal_zlib.error, ZstdError) as error:  # type: ignore[misc]
        raise SourceError(f"{path} is cut short or damaged: {error}") from error
    except UnicodeDecodeError as error:
        raise SourceError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except OSError as error:
        raise SourceError(f"Cannot read {path}: {error.strerror or error}") from error


def read_dump(path: Path, advance: Advance = unwatched) -> Triples:
    """Read the whole of a file, or raise: a partial load is never returned."""
    with reading(path), path.open("rb") as raw:
        syntax = FORMATS.get(extension(path))
        if syntax is None:
            raise SourceError(
                f"Cannot tell the RDF format of {path}. Its name must end in one of "
                f"{', '.join(FORMATS)}, then optionally {', '.join(COMPRESSIONS)}."
            )
        sha256, size = hashlib.file_digest(raw, "sha256").hexdigest(), raw.tell()
        if not size:
            raise SourceError(f"{path} is empty.")
        raw.seek(0)
        with xopen(raw, "rb", threads=0) as data:
            try:
                quads = _parse(data, syntax)
                frame = to_columns(quads, lambda: advance(raw.tell() / size))
            except SyntaxError as error:
                raise SourceError(_explain(path, syntax, error)) from error
            except pl.exceptions.PolarsError as error:
                raise SourceError(
                    f"{path} has an IRI or a language tag with a quote or a control character in it."
                ) from error
    return Triples(frame, Origin(path.name, str(path.resolve()), sha256, quads.prefixes))


def _parse(data: BinaryIO, syntax: ox.RdfFormat) -> ox.QuadParser:
    """Parse leniently, since real dumps hold odd IRIs and language tags. Link ends are checked later."""
    if syntax != ox.RdfFormat.RDF_XML:
        return ox.parse(TextIOWrapper(data, "utf-8-sig", newline=""), syntax, lenient=True)
    from lxml import etree

    # Oxigraph alone accepts a document that is cut short, and knows only UTF-8.
    root = etree.parse(data, etree.XMLParser(remove_comments=True, remove_pis=True)).getroot()
    return ox.parse(etree.tostring(root, encoding="utf-8"), syntax, lenient=True)


def _explain(path: Path, syntax: ox.RdfFormat, error: SyntaxError) -> str:
    if "remote contexts" in error.msg:
        return f"{path} names a remote JSON-LD context, which is never fetched. Paste it into the file."
    cause = error.msg if error.msg.isprintable() else repr(error.msg)[1:-1]
    return f"{path} is not valid {syntax.name}, or is cut short: {cause[:200]}"
