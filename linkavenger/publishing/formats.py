"""Links in each format. Every writer takes source, predicate, target, the two labels and probability."""

from pathlib import Path
from typing import Literal

import polars as pl

from linkavenger.namespaces import RDF, XSD, shorten
from linkavenger.publishing.terms import literal, node
from linkavenger.relations.proposals import Kind
from linkavenger.resolution.pairs import KNOWN, REVIEWER

LABEL_LIMIT = 300
ALIGNMENT = "http://knowledgeweb.semanticweb.org/heterogeneity/alignment#"
SEMAPV = "https://w3id.org/semapv/vocab/"
JUSTIFICATIONS = {REVIEWER: "semapv:ManualMappingCuration", KNOWN: "semapv:UnspecifiedMatching"}
NAMESPACE = r"^(.*[/#:])."  # the last sign is left for the local part, which may not be empty
SUBSUMPTION = {Kind.BROAD.iri: "&lt;", Kind.NARROW.iri: "&gt;"}

STATEMENT = "source", "predicate", "target"
PREDICATE = pl.col("predicate")
SOURCE, TARGET, PROBABILITY, LABELS = (
    pl.col("source"),
    pl.col("target"),
    pl.col("probability"),
    pl.col("source_label", "target_label"),
)


def write_lines(path: Path, lines: pl.Series, head: str = "", tail: str = "") -> None:
    """Write text as it is, a line for each row, compressed if the name says so."""
    compression: Literal["gzip", "uncompressed"] = "gzip" if path.suffix == ".gz" else "uncompressed"
    first, last = (
        pl.Series(lines.name, [text.removesuffix("\n")] * bool(text), pl.String) for text in (head, tail)
    )
    with path.open("wb") as file:
        pl.concat([first, lines, last]).to_frame().write_csv(
            file, include_header=False, quote_style="never", compression=compression, check_extension=False
        )


def statements(links: pl.DataFrame, graph: str | None = None) -> pl.Series:
    """Sorted N-Triples, or N-Quads."""
    end = f" <{graph}> ." if graph else " ."
    return links.select((node(SOURCE) + " <" + PREDICATE + "> " + node(TARGET) + end).sort()).to_series()


def as_text(cell: pl.Expr) -> pl.Expr:
    """Keep a spreadsheet from taking the cell for a formula."""
    return cell.str.head(LABEL_LIMIT).str.replace_all(r"\s+", " ").str.replace(r"^ ?[=+@-]", "'$0")


def write_csv(path: Path, links: pl.DataFrame) -> None:
    """For spreadsheets. A row has its predicate where they differ, or where it states no equality."""
    telling = links["predicate"].n_unique() > 1 or links["predicate"].is_in(list(SUBSUMPTION)).any()
    links.select(SOURCE, TARGET, as_text(LABELS), PROBABILITY, *[PREDICATE] * telling).write_csv(
        path, include_bom=True
    )


def write_json_ld(path: Path, links: pl.DataFrame) -> None:
    """Expanded, so that it needs no context."""
    comma = pl.when(pl.int_range(pl.len()) < pl.len() - 1).then(pl.lit(",")).otherwise(pl.lit(""))
    item = '{"@id": "' + SOURCE + '", "' + PREDICATE + '": [{"@id": "' + TARGET + '"}]}' + comma
    write_lines(path, links.select(item).to_series(), "[\n", "]\n")


def write_alignment(path: Path, links: pl.DataFrame, cardinality: str) -> None:
    """The format of the Ontology Alignment Evaluation Initiative."""
    arity = "".join("?" if limit == "1" else "*" for limit in cardinality[::2])
    arity = "**" if links["is_relation"].any() else arity
    head = f"""<?xml version="1.0" encoding="utf-8"?>
<rdf:RDF xmlns="{ALIGNMENT}" xmlns:rdf="{RDF}">
<Alignment><xml>yes</xml><level>0</level><type>{arity}</type>
"""
    cell = (
        '<map><Cell><entity1 rdf:resource="{}"/><entity2 rdf:resource="{}"/><relation>{}</relation>'
        f'<measure rdf:datatype="{XSD}float">{{}}</measure></Cell></map>'
    )
    ends = (end.str.replace_all("&", "&amp;") for end in (SOURCE, TARGET))
    cells = links.select(
        pl.format(cell, *ends, PREDICATE.replace_strict(SUBSUMPTION, default="="), PROBABILITY)
    )
    write_lines(path, cells.to_series(), head, "</Alignment>\n</rdf:RDF>\n")


def write_sssom(path: Path, links: pl.DataFrame, about: dict[str, str]) -> None:
    """SSSOM TSV, which takes only CURIEs that its header declares."""
    prefixes: dict[str, str] = {}
    for column in ("predicate", "source", "target"):
        for k, namespace in enumerate(links[column].str.extract(NAMESPACE).unique().sort(), 1):
            known = shorten(namespace + "x", {})
            prefixes.setdefault(
                namespace, known[:-2] if known.split(":")[0] in ("owl", "skos", "rdfs") else f"{column}{k}"
            )

    def curie(iri: pl.Expr) -> pl.Expr:
        namespace = iri.str.extract(NAMESPACE)
        return namespace.replace_strict(prefixes) + ":" + iri.str.strip_prefix(namespace)

    table = links.select(
        subject_id=curie(SOURCE),
        subject_label=as_text(pl.col("source_label")),
        predicate_id=curie(PREDICATE),
        object_id=curie(TARGET),
        object_label=as_text(pl.col("target_label")),
        mapping_justification=pl.col("decided_by").replace_strict(
            JUSTIFICATIONS, default="semapv:CompositeMatching"
        ),
        confidence=PROBABILITY,
    )
    declared = "".join(
        f"#  {prefix}: {literal(iri)}\n" for iri, prefix in {**prefixes, SEMAPV: "semapv"}.items()
    )
    with path.open("wb") as file:
        file.write(f"#curie_map:\n{declared}".encode())
        file.write("".join(f"#{key}: {literal(value)}\n" for key, value in about.items()).encode())
        file.flush()
        table.write_csv(file, separator="\t")
