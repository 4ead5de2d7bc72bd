"""Read a file of links: RDF, the Alignment format, SSSOM, or two columns of CSV."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from lxml import etree
from xopen import xopen

from linkavenger.errors import SourceError
from linkavenger.namespaces import OWL, RDF, SAME_AS, SKOS, local_name
from linkavenger.relations.proposals import Kind
from linkavenger.runs.tables import read_table
from linkavenger.sources.archives import reading
from linkavenger.sources.dump import read_dump
from linkavenger.sources.formats import extension

Pair = tuple[str, str]
Mapping = tuple[str, str, str]
"""Subject, predicate and object."""
LINKING = [SAME_AS, SKOS + "exactMatch", SKOS + "closeMatch", OWL + "equivalentClass"]
RELATING = [Kind.BROAD.iri, Kind.NARROW.iri]
RELATED, DIFFERENT = SKOS + "relatedMatch", OWL + "differentFrom"
VERDICTS = {"accept": SAME_AS, "reject": DIFFERENT}
CELLS = {"=": SAME_AS, "<": Kind.BROAD.iri, ">": Kind.NARROW.iri}
UNEQUAL = {local_name(iri): iri for iri in (*RELATING, RELATED, DIFFERENT)}
IRI = re.compile(r"<?([A-Za-z][\w+.-]*:[^\s<>]+)>?")


@dataclass(frozen=True)
class Judgements:
    """Pairs known to be the same and to be different. Neither has a direction."""

    same: frozenset[Pair]
    different: frozenset[Pair] = frozenset()


def undirected(pairs: pl.DataFrame | list[Pair]) -> frozenset[Pair]:
    """Each pair with its lesser IRI first."""
    rows = pairs.iter_rows() if isinstance(pairs, pl.DataFrame) else pairs
    return frozenset((a, b) if a < b else (b, a) for a, b in rows)


def read_links(path: Path) -> Judgements:
    """Read the links in a file. An empty file has none."""
    mappings = read_mappings(path)
    same, different = (
        undirected([(a, b) for a, predicate, b in mappings if predicate in wanted])
        for wanted in (LINKING, [DIFFERENT])
    )
    if mappings and not (same or different) and any(predicate in RELATING for _, predicate, _ in mappings):
        raise SourceError(f"{path} holds no links, only relations. To score those, use evaluate --relations.")
    return Judgements(same, different)


def read_mappings(path: Path) -> list[Mapping]:
    """What a file says of pairs: that they are the same, different, broader, narrower or related."""
    with reading(path):
        if not path.stat().st_size:
            return []
        if path.suffix.lower() in (".csv", ".tsv") and (typed := read_table(path)) is not None:
            return [
                (a, Kind(relation).iri if relation else VERDICTS[verdict], b)
                for _, a, b, verdict, relation in typed.rows()
                if verdict == "accept" or (verdict == "reject" and not relation)
            ]
        if extension(path) in (".csv", ".tsv"):
            try:
                return _table(path)
            except csv.Error as error:
                raise SourceError(f"{path} is not valid CSV: {error}") from error
        if extension(path) in (".rdf", ".xml", ".owl") and (cells := _alignment(path)):
            return cells
    known = pl.col("predicate").is_in([*LINKING, *RELATING, RELATED, DIFFERENT])
    statements = read_dump(path).frame.filter(~pl.col("literal"), known)
    if statements.is_empty():
        raise SourceError(f"{path} holds no links: it has no owl:sameAs or SKOS matches.")
    return list(statements.select("subject", "predicate", "object").iter_rows())


def read_reference(path: Path) -> Judgements:
    """Read links to measure against, of which there must be some."""
    truth = read_links(path)
    if not truth.same:
        raise SourceError(f"{path} holds no links.")
    return truth


def read_iris(path: Path) -> frozenset[str]:
    """Read a list of IRIs, one a line."""
    with reading(path):
        return frozenset(word.strip("<>") for word in path.read_text(encoding="utf-8-sig").split())


def _alignment(path: Path) -> list[Mapping]:
    """Read as plain XML: real files vary in namespace, and many are not quite RDF."""
    try:
        with xopen(path, "rb", threads=0) as data:
            cells = list(etree.parse(data).iter("{*}Cell"))
    except SyntaxError as error:
        raise SourceError(f"{path} is not valid XML, or is cut short: {error.msg}") from error
    pairs = []
    for cell in cells:
        ends = [end.get(f"{{{RDF}}}resource") for end in cell.iterchildren("{*}entity1", "{*}entity2")]
        if len(ends) != 2 or ends[0] is None or ends[1] is None:
            raise SourceError(
                f"{path} has a Cell without two rdf:resource entities, at line {cell.sourceline}."
            )
        if predicate := CELLS.get((cell.findtext("{*}relation") or "=").strip()):
            pairs.append((ends[0], predicate, ends[1]))
    return pairs


def _sssom(path: Path, lines: list[str]) -> list[Mapping]:
    """A mapping set with its header embedded."""
    header = "".join(line for line in lines if line.startswith("#"))
    prefixes = dict(re.findall(r"""(?m)^# +([\w.-]+): +["']?([^\s"]+?)["']?\s*$""", header))

    def iri(curie: str | None) -> str:
        prefix, _, local = (curie or "").partition(":")
        if prefix not in prefixes:
            raise SourceError(f"{path} uses the prefix of {curie!r} without declaring it.")
        return f"{prefixes[prefix]}{local}"

    rows = csv.DictReader((line for line in lines if not line.startswith("#")), delimiter="\t")
    return [
        (iri(row["subject_id"]), _predicate(row.get("predicate_id") or ""), iri(row.get("object_id")))
        for row in rows
        if not row.get("predicate_modifier")
    ]


def _predicate(cell: str) -> str:
    """A table's row is a link unless it names another kind of match."""
    return UNEQUAL.get(local_name(cell), SAME_AS)


def _table(path: Path) -> list[Mapping]:
    """The first two cells of each row, and any predicate in its last. Rows before those are headings."""
    with xopen(path, "rt", threads=0, encoding="utf-8-sig", newline="") as file:
        lines = file.readlines()
    if any(line.startswith("subject_id\t") or "\tsubject_id\t" in line for line in lines):
        return _sssom(path, lines)
    # An IRI may hold a comma or a semicolon, so the separator is the one that a second IRI follows.
    between = re.search(r"""([\t;,])[ "<]*[A-Za-z][\w+.-]*:[^\s"]""", "".join(lines[-50:]))
    pairs: list[Mapping] = []
    rows = csv.reader(lines, delimiter=between[1] if between else ",", skipinitialspace=True)
    for row in rows:
        if not pairs and all(re.fullmatch(r"[a-z]+:[A-Za-z]+", cell) for cell in row):
            continue  # headings such as dc:source
        cells = [cell.strip() for cell in row if cell.strip()]
        ends = [found[1] for cell in cells[:2] if (found := IRI.fullmatch(cell))]
        if len(ends) == 2:
            pairs.append((ends[0], _predicate(cells[-1] if len(cells) > 2 else ""), ends[1]))
        elif cells and (pairs or ends):
            raise SourceError(f"Line {rows.line_num} of {path} does not start with two IRIs: {cells[:2]}")
    return pairs
