"""A source's statements as columns."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import polars as pl
import pyoxigraph as ox

from linkavenger.namespaces import XSD

BATCH = 50_000  # statements held as text at once: memory against calls into Polars
BLANK = "_:"
ADDED = "match_iri", "match_label", "match_probability", "match_outcome"  # to a table that was linked
SCHEMA = dict.fromkeys(("subject", "predicate", "object", "literal", "language", "datatype"), pl.String) | {
    "literal": pl.Boolean
}


@dataclass(frozen=True)
class Origin:
    """Where statements came from."""

    name: str
    """What messages and provenance call the source. Never a whole path."""
    location: str | None
    """The absolute path or the address, or None for a stream or a graph in memory."""
    sha256: str
    prefixes: Mapping[str, str]
    skipped_lines: int = 0
    skipped: tuple[str, ...] = ()
    """The first of those lines, with their numbers and faults."""
    notes: tuple[str, ...] = ()
    searched: str | None = None
    """The host that was sent names, if the entities were looked up."""
    statements: int = 0
    """How many different ones the files or the graph hold, or the endpoint sent, whatever is then kept."""
    had_query: bool = False
    """Whether it takes more than the `location` to read it, such as a query, which may hold a key."""


@dataclass(frozen=True)
class Census:
    """What is known of a whole target, of which only a shortlist is in memory."""

    unlisted: int
    sample: pl.Series
    """The IRIs that were drawn at random, and stand for the unlisted."""
    holders: pl.DataFrame
    """term, holders: how many of all its entities have each word and value of the source."""


@dataclass(frozen=True)
class Rows:
    """A source that is a table, as it was given."""

    cells: pl.DataFrame
    iris: pl.Series
    separator: str


@dataclass(frozen=True)
class Triples:
    """The statements of one source, from all its graphs."""

    frame: pl.DataFrame
    """subject, predicate, object, literal, language, datatype. A blank node starts with `_:`."""
    origin: Origin
    chosen: pl.Series | None = None
    """The only subjects that may be entities, if the rest were read just to describe them."""
    pooled: bool = False
    """Whether they are what searches found in something far larger: perhaps nothing, or only look-alikes."""
    rows: Rows | None = None
    census: Census | None = None

    @property
    def is_part(self) -> bool:
        """Whether its entities were picked from many more, so that what it lacks may yet exist."""
        return self.pooled or self.census is not None


def batches(quads: Iterator[ox.Quad]) -> Iterator[pl.DataFrame]:
    """A parser's output as the columns of `Triples`, with no Python code per statement."""
    while lines := ox.serialize(islice(quads, BATCH), format=ox.RdfFormat.N_QUADS):
        yield split_lines(as_lines(lines))


def to_columns(quads: Iterator[ox.Quad]) -> pl.DataFrame:
    """All the batches in one frame."""
    return pl.concat([*batches(quads)] or [pl.DataFrame(schema=SCHEMA)])


def scoped(frame: pl.DataFrame, scope: str) -> pl.DataFrame:
    """Keep the blank nodes of one file or reply apart from those of any other."""
    subject, thing = (
        pl.col(name).str.replace(f"^{BLANK}", f"{BLANK}{scope}x") for name in ("subject", "object")
    )
    return frame.with_columns(subject, object=pl.when("literal").then("object").otherwise(thing))


def in_languages(frame: pl.DataFrame, languages: Sequence[str]) -> pl.DataFrame:
    """Keep untagged text, `mul` and the languages named; and other text where a field has none of those."""
    if not languages:
        return frame
    tags = "|".join(re.escape(tag.lower()) for tag in (*languages, "mul"))
    wanted = pl.col("language").str.contains(f"^({tags})(-|$)").fill_null(True)
    return frame.filter(wanted | ~wanted.any().over("subject", "predicate"))


def as_lines(text: bytes) -> pl.Series:
    """The lines that are not empty."""
    return pl.scan_lines(text).filter(pl.first() != "").collect().to_series()


def split_lines(canonical: pl.Series) -> pl.DataFrame:
    """Split canonical N-Quads, which has single spaces and only the escapes that JSON has."""
    if is_escaped := canonical.str.contains(
        "\\", literal=True
    ).any():  # so that every quote left is a delimiter
        canonical = canonical.str.replace_many(["\\\\", '\\"'], [r"\u005c", r"\u0022"])
    subject, rest = canonical.str.splitn(" <", 2).struct.unnest()
    predicate, rest = rest.str.splitn("> ", 2).struct.unnest()
    if rest.has_nulls():
        raise pl.exceptions.ComputeError("a line end within an IRI")
    node, text, suffix = rest.str.splitn('"', 3).struct.unnest()
    literal = rest.str.starts_with('"')
    if is_escaped:
        at = (literal & text.str.contains("\\", literal=True)).arg_true()
        text = text.scatter(at, ('"' + text.gather(at) + '"').str.json_decode(pl.String))
    at, term = (~literal).arg_true(), pl.col("term")
    datatype = pl.when(term.str.starts_with("^")).then(term.str.extract("^[^>]*", 0).str.slice(3))
    runs = subject.rle().struct["value"]
    frame = pl.DataFrame(
        {
            "subject": runs.str.strip_chars("<>").gather(subject.rle_id()),
            **_once_each(predicate, predicate=term + ""),
            "object": text.scatter(
                at, rest.gather(at).str.extract(r"^(?:<[^>]*|_:\S+)", 0).str.strip_prefix("<")
            ),
            "literal": literal,
            **_once_each(
                suffix.scatter(at, None).fill_null(""),
                language=term.str.extract(r"^@\S+", 0).str.slice(1),
                datatype=datatype.replace(XSD + "string", None),
            ),
        }
    )
    return frame.filter(~node.str.starts_with("<<("))  # an RDF 1.2 triple term describes no entity


def _once_each(column: pl.Series, **derived: pl.Expr) -> dict[str, pl.Series]:
    """Work on the few distinct strings of a column, and keep only those in memory."""
    terms = column.unique()
    return terms.to_frame("term").select(**derived)[column.cast(pl.Enum(terms)).to_physical()].to_dict()
