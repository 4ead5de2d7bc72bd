"""A source's statements as columns."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

import polars as pl
import pyoxigraph as ox

BATCH = 200_000  # statements held as text at once: memory against calls into Polars
BLANK = "_:"


@dataclass(frozen=True)
class Origin:
    """Where statements came from."""

    name: str
    """What messages and provenance call the source. Never a whole path."""
    location: str | None
    """The absolute path, or None for a graph in memory."""
    sha256: str
    prefixes: Mapping[str, str]


@dataclass(frozen=True)
class Triples:
    """The statements of one source, from all its graphs."""

    frame: pl.DataFrame
    """subject, predicate, object, literal, language, datatype. A blank node starts with `_:`."""
    origin: Origin


def to_columns(quads: Iterator[ox.Quad], after_batch: Callable[[], None]) -> pl.DataFrame:
    """Turn a parser's output into the columns of `Triples`, with no Python code per statement."""
    frames = [_split(b"")]
    while lines := ox.serialize(islice(quads, BATCH), format=ox.RdfFormat.N_QUADS):
        frames.append(_split(lines))
        after_batch()
    return pl.concat(frames)


def _split(canonical: bytes) -> pl.DataFrame:
    """Split canonical N-Quads, which has single spaces and only the escapes that JSON has."""
    lines = pl.scan_csv(
        canonical,
        has_header=False,
        separator="\0",
        quote_char=None,
        schema={"line": pl.String},
        raise_if_empty=False,
    )
    head, rest, suffix = pl.col("field_0"), pl.col("field_1"), pl.col("suffix")
    literal = rest.str.starts_with('"')
    return (
        lines.select(pl.col("line").str.splitn(" <", 2).struct.unnest())
        .select(head.str.strip_chars("<>").alias("subject"), rest.str.splitn("> ", 2).struct.unnest())
        .filter(~rest.str.starts_with("<<("))  # an RDF 1.2 triple term describes no entity
        .with_columns(suffix=pl.when(literal).then(rest).str.extract(r'[^"]*$', 0))
        .select(
            "subject",
            predicate=head,
            object=pl.coalesce(
                rest.str.strip_suffix(suffix).str.json_decode(pl.String),
                pl.when(~literal).then(rest).str.extract(r"^(?:<[^>]*|_:\S+)", 0).str.strip_prefix("<"),
            ),
            literal=literal,
            language=suffix.str.extract(r"^@\S+", 0).str.slice(1),
            datatype=pl.when(suffix.str.starts_with("^")).then(suffix).str.extract("^[^>]*", 0).str.slice(3),
        )
        .collect()
    )
