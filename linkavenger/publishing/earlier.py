"""What an earlier publication holds, read from its folder or from its graph."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl
import pyoxigraph as ox
from xopen import xopen

from linkavenger.errors import SourceError
from linkavenger.namespaces import PROV, RDF, TYPE
from linkavenger.progress import LOG
from linkavenger.publishing.editions import Edition
from linkavenger.publishing.formats import STATEMENT, statements
from linkavenger.publishing.names import NAME
from linkavenger.publishing.site import LINKS, PROVENANCE, VOID_FILE
from linkavenger.publishing.terms import DCT, VOCABULARY, VOID
from linkavenger.sources.archives import reading
from linkavenger.sources.triples import as_lines, to_columns

SUBJECT, PREDICATE, OBJECT = pl.col("subject"), pl.col("predicate"), pl.col("object")
LINE = r"^<(?<source>[^>]*)> <(?<predicate>[^>]*)> <(?<target>[^>]*)> \.\s*$"
REIFIED = r"<(?<source>[^>]*)> ; rdf:predicate <(?<predicate>[^>]*)> ; rdf:object <(?<target>[^>]*)>"


@dataclass(frozen=True)
class Earlier:
    """A publication that a new one follows."""

    place: str
    """Where it is, for messages. It may be a local path."""
    links: pl.DataFrame
    """source, predicate, target, is_relation, issued, and linkset: its name, or "" if it is alone."""
    edition: Edition | None

    @classmethod
    def in_folder(cls, folder: Path) -> Earlier:
        """Raises `SourceError` if its files cannot be read."""
        void = _triples(folder / VOID_FILE) if (folder / VOID_FILE).exists() else to_columns(iter(()))
        parts = []
        for name in sorted(_names(void)["linkset"]) or [""]:
            links = _dump(folder / name / LINKS)
            described = _described(folder / name / PROVENANCE, links)
            parts.append(links.join(described, on=STATEMENT, how="left").with_columns(linkset=pl.lit(name)))
        return cls._of(str(folder), pl.concat(parts), void)

    @classmethod
    def in_graph(cls, graph: str, held: pl.DataFrame) -> Earlier | None:
        """From all the statements of a graph. None if it holds no links."""
        asserted = held.select("predicate", source=SUBJECT, target=OBJECT)
        links = (
            reified(held)
            .join(asserted, on=STATEMENT, how="semi")
            .join(_names(held), on="activity", how="left")
            .select(*STATEMENT, "is_relation", "issued", pl.col("linkset").fill_null(""))
        )
        return cls._of(f"the graph {graph}", links, held) if len(links) else None

    @classmethod
    def _of(cls, place: str, links: pl.DataFrame, void: pl.DataFrame) -> Earlier:
        edition = Edition.described_in(void, statements(links.unique(STATEMENT)))
        # Version 0.1.0 dated only the publication as a whole.
        issued = pl.col("issued").fill_null(pl.lit(edition.issued if edition else None, pl.String))
        return cls(place, links.with_columns(issued, pl.col("is_relation").fill_null(False)), edition)


def reified(triples: pl.DataFrame) -> pl.DataFrame:
    """The statements that provenance describes: source, predicate, target, issued, activity, is_relation."""
    parts = {"source": RDF + "subject", "predicate": RDF + "predicate", "target": RDF + "object"}
    parts |= {"issued": DCT + "issued", "activity": PROV + "wasGeneratedBy"}
    nodes = triples.filter(predicate=RDF + "subject").select(node=SUBJECT).unique()
    for name, predicate in parts.items():
        values = triples.filter(predicate=predicate).select(OBJECT.alias(name), node=SUBJECT)
        nodes = nodes.join(values.unique("node"), on="node", how="left")
    relations = triples.filter(predicate=TYPE, object=VOCABULARY + "Relation")["subject"]
    return nodes.with_columns(is_relation=pl.col("node").is_in(relations.implode())).drop("node")


def _names(void: pl.DataFrame) -> pl.DataFrame:
    """linkset, activity: the linksets of a site of several runs."""
    linksets = void.filter(predicate=TYPE, object=VOID + "Linkset")["subject"]
    return (
        void.filter(PREDICATE == PROV + "wasGeneratedBy", SUBJECT.is_in(linksets.implode()))
        .select(linkset=SUBJECT.str.extract(f"#({NAME})-linkset$"), activity=OBJECT)
        .drop_nulls()
    )


def _dump(file: Path) -> pl.DataFrame:
    with reading(file), xopen(file, "rt", threads=0, encoding="utf-8") as text:
        lines = pl.Series(text.readlines(), dtype=pl.String)
    links = lines.str.extract_groups(LINE).struct.unnest()
    if links.is_empty() or links["source"].has_nulls():
        raise SourceError(f"{file} is cut short or damaged: it is not a list of links.")
    return links


def _described(file: Path, links: pl.DataFrame) -> pl.DataFrame:
    """Each statement of a provenance file, with is_relation and issued."""
    columns = [*STATEMENT, "is_relation", "issued"]
    if not file.exists():
        LOG.warning(f"{file} is missing, so its links take the date of that publication as their first.")
        return reified(to_columns(iter(()))).select(columns)
    with reading(file):
        lines = as_lines(file.read_text(encoding="utf-8").encode() + b"\n").to_frame("line")
    # Reading the lines as they were written is ten times as fast as parsing them.
    line = pl.col("line")
    found = (
        lines.with_columns(before=line.shift(1), after=line.shift(-1))
        .filter(line.str.starts_with("  rdf:subject "))
        .select(
            line.str.extract_groups(REIFIED).struct.unnest(),
            is_relation=pl.col("before").str.contains("lav:Relation", literal=True),
            issued=pl.col("after").str.extract(r'^  dct:issued "([\d-]+)"'),
        )
        .drop_nulls(STATEMENT)
    )
    return (found if len(found) == len(links) else reified(_triples(file)).select(columns)).unique(STATEMENT)


def _triples(file: Path) -> pl.DataFrame:
    try:
        with reading(file):
            return to_columns(ox.parse(file.read_bytes(), ox.RdfFormat.TURTLE))
    except SyntaxError as error:
        raise SourceError(f"{file} is cut short or damaged: {error.msg}") from error
