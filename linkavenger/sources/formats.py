"""What a file's name says of its content."""

from pathlib import PurePath

import pyoxigraph as ox

SYNTAXES = {
    **dict.fromkeys((".nt", ".ntriples", ".n-triples"), ox.RdfFormat.N_TRIPLES),
    **dict.fromkeys((".nq", ".nquads", ".n-quads"), ox.RdfFormat.N_QUADS),
    **dict.fromkeys((".ttl", ".turtle", ".n3"), ox.RdfFormat.TURTLE),
    ".trig": ox.RdfFormat.TRIG,
    **dict.fromkeys((".rdf", ".rdfxml", ".rdfs", ".owl", ".skos", ".xml"), ox.RdfFormat.RDF_XML),
}
JSON_LD = ".jsonld", ".json-ld", ".ndjsonld"
JSON = *JSON_LD, ".json", ".jsonl", ".ndjson", ".geojson", ".geojsonl"
DELIMITED, WORKBOOKS, PARQUET = (".csv", ".tsv", ".tab"), (".xlsx", ".xlsm", ".xls", ".ods"), ".parquet"
TABLES = *DELIMITED, *WORKBOOKS, PARQUET
ZIP, TARS = ".zip", (".tar", ".tgz", ".tbz2", ".tbz", ".txz", ".tzst")
COMPRESSIONS = ".gz", ".bz2", ".xz", ".zst"


def extension(path: PurePath) -> str:
    """The part of a file's name that tells its format: `.nt` of `dump.NT.gz`."""
    return PurePath(path.stem if path.suffix.lower() in COMPRESSIONS else path.name).suffix.lower()


def is_readable(path: PurePath) -> bool:
    """Whether the name is that of RDF, a table or an archive."""
    return extension(path) in (*SYNTAXES, *JSON, *TABLES, ZIP, *TARS)


def is_hidden(path: PurePath) -> bool:
    """Whether an archiver, a file manager or an open spreadsheet left this file beside the data."""
    return any(part.startswith((".", "__MACOSX", "~$")) and part != ".." for part in path.parts)
