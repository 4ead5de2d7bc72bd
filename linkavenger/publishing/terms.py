"""RDF terms and statements as text."""

import json
from pathlib import Path
from urllib.parse import quote

import polars as pl

from linkavenger.sources.triples import BLANK

VOCABULARY = "https://w3id.org/linkavenger/vocab#"
VOID, DCT = "http://rdfs.org/ns/void#", "http://purl.org/dc/terms/"
NOT_IN_IRIS = [*map(chr, range(33)), *'<>"{}|^`\\']


def vocabulary_file(name: str) -> Path:
    """A file of `vocab/`, which a wheel holds inside the package and a checkout beside it."""
    package = Path(__file__).parents[1]
    return next(file for folder in (package, package.parent) if (file := folder / "vocab" / name).exists())


def literal(text: str) -> str:
    """A JSON string is also a Turtle string."""
    return json.dumps(text.encode(errors="replace").decode(), ensure_ascii=False)


def node(term: pl.Expr) -> pl.Expr:
    """An IRI or a blank node. What leniency let through is made legal, so that it can be parsed."""
    absolute = (
        pl.when(term.str.contains("^[A-Za-z][A-Za-z0-9+.-]*:")).then(term).otherwise("urn:x-relative:" + term)
    )
    legal = absolute.str.replace_many(NOT_IN_IRIS, [quote(sign, safe="") for sign in NOT_IN_IRIS])
    return pl.when(term.str.starts_with(BLANK)).then(term).otherwise("<" + legal + ">")


def ntriples(statements: pl.DataFrame) -> pl.Series:
    """A line for each row of a `Triples` frame."""
    text, language = pl.col("object"), pl.col("language")
    quoted = '"' + text.str.replace_many(["\\", '"', "\n", "\r"], ["\\\\", '\\"', "\\n", "\\r"]) + '"'
    suffix = pl.coalesce("@" + language, "^^" + node(pl.col("datatype")), pl.lit(""))
    value = pl.when("literal").then(quoted + suffix).otherwise(node(text))
    return statements.select(
        pl.format("{} {} {} .", node(pl.col("subject")), node(pl.col("predicate")), value)
    ).to_series()


def joined(lines: pl.Series) -> str:
    """The lines as one text."""
    return "".join((lines + "\n").str.join(""))
