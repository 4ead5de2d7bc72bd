"""The words of each entity of a spooled source, in shards on the disk.

Statements may come in any order, so rows are brought together by the hash of their node: each file is
ordered by the hash's first byte, and a shard reads its range of those bytes from every file.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from linkavenger.arrays import Ints, Mask, distinct, entry_rows, sizes
from linkavenger.blocking.lexical import AFFIX
from linkavenger.namespaces import TYPE, local_name
from linkavenger.parallel import THREADS, spread
from linkavenger.parquet import write_parquet
from linkavenger.profiles.census import value_terms, word_terms
from linkavenger.profiles.names import endings, wordlike
from linkavenger.profiles.profile import REFERENCE_WEIGHT, SHORT
from linkavenger.profiles.schema_terms import schema_terms
from linkavenger.progress import Advance, unwatched
from linkavenger.sources.neighbourhood import HOPS, PRIVATE
from linkavenger.sources.triples import BLANK
from linkavenger.values.predicates import gives_any_name
from linkavenger.values.words import split_words

SHARD = 1_500_000  # terms that are sorted at once: memory against the number of reads
FEW = 40  # shards past which they grow fourfold, since each reads from every file
BUCKETS = 256
SLOTS = 2**20  # in which the terms of a shard are counted, to tell the rare ones
NAMING, PLAIN = 16, 8  # the weight of a word in a name, and in any other short value
LENT = 6, 30  # terms that a node lends to those that only refer to it, and to those that it is part of
KEPT = 40  # terms of an entity by which it can be found

NODE, OBJECT, PREDICATE, WEIGHT = map(pl.col, ("node", "object", "predicate", "weight"))
type Filter = Callable[[pl.DataFrame], pl.DataFrame]


def write_index(
    files: Sequence[Path],
    kept: Filter,
    chosen: Filter,
    scratch: Path,
    folder: Path,
    advance: Advance = unwatched,
) -> None:
    """Index the `kept` statements. The subjects of the `chosen` ones are the entities.

    A shard has the columns iri, terms (the most telling first) and counted (further ones, that find nothing).
    """

    def run[Item](work: Callable[[Item], int], items: Sequence[Item], start: float, share: float) -> int:
        return sum(spread(work, items, lambda done: advance(start + share * done), THREADS))

    def split(k: int) -> int:
        statements = pl.read_parquet(files[k], glob=False)
        iris = chosen(statements)["subject"].rle().struct["value"]
        iris = iris.filter(~iris.str.starts_with(BLANK))
        others = schema_terms(statements)[1].to_frame().with_columns(is_entity=False)
        nodes = pl.concat([iris.to_frame("iri").with_columns(is_entity=True), others])
        _write(nodes.with_columns(node=pl.col("iri").hash()), scratch / f"entities-{k}")
        terms, edges = _terms_and_edges(kept(statements), iris)
        if len(edges):
            _write(edges, scratch / f"edges-{k}")
        return _write(terms, scratch / f"terms0-{k}")

    needed = run(split, range(len(files)), 0, 0.7) // SHARD + 1
    count = min(needed, max(FEW, needed // 4), BUCKETS)
    ranges = [(k * BUCKETS // count, (k + 1) * BUCKETS // count - 1) for k in range(count)]
    for hop in range(1, HOPS) if any(scratch.glob("edges-*")) else ():
        if not run(partial(_lend, scratch, hop), ranges, 0.7, 0):
            break
    run(partial(_shard, scratch, folder), ranges, 0.7, 0.3)


def _terms_and_edges(statements: pl.DataFrame, iris: pl.Series) -> tuple[pl.DataFrame, pl.DataFrame]:
    naming = [p for p in statements["predicate"].unique() if gives_any_name(p, local_name(p))]
    rows = statements.filter(PREDICATE != TYPE).select(
        "literal", OBJECT, node=pl.col("subject").hash(), naming=PREDICATE.is_in(naming)
    )
    references = rows.filter(~pl.col("literal")).with_columns(blank=OBJECT.str.starts_with(BLANK))
    named = references.filter(~pl.col("blank"))
    values = pl.concat(
        [
            rows.filter("literal").select(NODE, "naming", text=OBJECT),
            named.select(NODE, naming=False, text=endings(named["object"])),
            pl.select(node=iris.hash(), naming=True, text=wordlike(iris)).drop_nulls(),
        ]
    )
    return _terms(values), references.select("blank", "naming", node=OBJECT.hash(), owner=NODE)


def _terms(values: pl.DataFrame) -> pl.DataFrame:
    """node, term, weight, naming. A whole value finds something only if it is a name of several words."""
    texts, ids = distinct(values["text"])
    words = split_words(texts, in_order=False)
    terms, held = word_terms(words.vocabulary), words.of_text[ids]
    length, naming, value = sizes(held), values["naming"].to_numpy(), entry_rows(held)
    weight = np.ceil(np.where(naming, NAMING, PLAIN) * np.sqrt(SHORT / length.clip(SHORT))).astype(np.uint8)
    whole = np.flatnonzero((length > 0) & (length <= 2 * SHORT))
    rough, is_degree = _roughly(words.vocabulary)
    near = np.flatnonzero((rough[held.indices] > 0) & (is_degree[held.indices] | naming[value]))
    word, at = held.indices[near], np.r_[value, whole, value[near]]
    return pl.DataFrame(
        {
            "node": values["node"].to_numpy()[at],
            "term": np.r_[terms[held.indices], value_terms(words.of_text, terms)[ids[whole]], rough[word]],
            "weight": np.concatenate(
                [
                    weight[value],
                    (weight * (naming & (length > 1)))[whole],
                    np.where(is_degree[word], NAMING, weight[value[near]] // 2),
                ]
            ).astype(np.uint8),
            "naming": naming[at],
        }
    )


def _roughly(words: pl.Series) -> tuple[Ints, Mask]:
    """A term for the start of each long word, or a coordinate's tenth of a degree, or 0. Also which it is."""
    degree = words.str.extract(r"^([0-9]{1,3}\.[0-9])[0-9]+$")
    start = degree.fill_null(words.str.extract(f"^([a-z]{{{AFFIX}}})[a-z]"))
    starts, ids = distinct(start.fill_null(""))
    return word_terms(starts + ">")[ids] * start.is_not_null().to_numpy(), degree.is_not_null().to_numpy()


def _lend(scratch: Path, hop: int, buckets: tuple[int, int]) -> int:
    """Give an entity the words of the nodes that are part of it, and the names of those that it refers to."""
    edges = _read(scratch, "edges", buckets).unique()
    entities = _entities(scratch, buckets)["node"].implode()
    private = (pl.len().over(NODE) <= PRIVATE) & ~NODE.is_in(entities)
    edges = edges.select(NODE, "owner", gives_name="naming", part=pl.col("blank") | private)
    terms = _read(scratch, f"terms{hop - 1}", buckets).join(edges, on="node", how="semi").unique()
    terms = terms.sort(NODE, "naming", WEIGHT, "term", descending=True)
    terms = terms.with_columns(place=pl.int_range(pl.len()).over(NODE))
    # A name reaches only those that refer to its node, and not those that refer to them.
    labels = terms.filter("naming", pl.col("place") < LENT[0]).join(edges.filter(~pl.col("part")), on="node")
    parts = terms.filter(pl.col("place") < LENT[1]).join(edges.filter("part"), on="node")
    labels = labels.with_columns(weight=(WEIGHT * (REFERENCE_WEIGHT * PLAIN / NAMING)).ceil().cast(pl.UInt8))
    lent = pl.concat([parts, labels]).select("term", WEIGHT, node="owner", naming=pl.col("gives_name"))
    return _write(lent.select(terms.columns[:4]), scratch / f"terms{hop}-{buckets[0]}")


def _shard(scratch: Path, folder: Path, buckets: tuple[int, int]) -> int:
    entities = _entities(scratch, buckets).sort("node")
    rows = _read(scratch, "terms?", buckets).join(entities.select(NODE).with_row_index("entity"), on="node")
    entity, term, weight = (rows[name].to_numpy().astype(np.uint64) for name in ("entity", "term", "weight"))
    # Three fields in one integer sort many times faster than three keys.
    packed = np.sort(entity << 40 | term << 8 | weight)
    packed = packed[np.diff(packed >> 8, append=np.uint64(2**63)) > 0]
    entity, term, weight = (
        part.view(np.uint64) for part in (packed >> 40, packed >> 8 & 0xFFFFFFFF, packed & 0xFF)
    )
    slot = (term & (SLOTS - 1)).astype(np.int32)
    holders = np.bincount(slot).clip(1, len(entities)).astype(np.float32)
    rarity = np.log((len(entities) + 1) / holders)
    worth = np.ceil(weight.astype(np.float32) * rarity[slot]).clip(max=255).astype(np.uint64)
    packed = np.sort(entity << 40 | (255 - worth) << 32 | term)
    starts = np.searchsorted(packed >> 40, np.arange(len(entities) + 1, dtype=np.uint64))
    finds = (packed >> 32 & 0xFF < 255) & (
        np.arange(len(packed)) - np.repeat(starts[:-1], np.diff(starts)) < KEPT
    )
    lists = {
        name: _lists(packed[own] >> 40, packed[own].astype(np.uint32), len(entities))
        for name, own in (("terms", finds), ("counted", ~finds))
    }
    write_parquet(entities.select("iri", **lists), folder / "{:03}-{:03}.parquet".format(*buckets))
    return len(entities)


def _entities(scratch: Path, buckets: tuple[int, int]) -> pl.DataFrame:
    """node, iri. Any file may show a subject to be a property, or a node that only holds a label."""
    nodes = _read(scratch, "entities", buckets)
    return nodes.join(nodes.filter(~pl.col("is_entity")), on="node", how="anti").unique("node")


def _lists(entity: Ints, term: Ints, size: int) -> pl.Series:
    rows = pl.DataFrame({"entity": entity.astype(np.uint32), "term": term}).set_sorted("entity")
    found = rows.group_by("entity", maintain_order=True).agg("term")
    everyone = pl.select(entity=pl.int_range(size, dtype=pl.UInt32))
    return everyone.join(found, on="entity", how="left", maintain_order="left")["term"].fill_null([])


def _write(rows: pl.DataFrame, path: Path) -> int:
    bucket = (rows["node"].to_numpy() >> 56).astype(np.uint8)
    order = np.argsort(bucket, kind="stable")
    write_parquet(rows.rechunk()[order].with_columns(bucket=bucket[order]), path, groups=32)
    return len(rows)


def _read(scratch: Path, name: str, buckets: tuple[int, int]) -> pl.DataFrame:
    rows = pl.scan_parquet(sorted(scratch.glob(f"{name}-*")), glob=False)
    return rows.filter(pl.col("bucket").is_between(*buckets)).drop("bucket").collect()
