"""Stream a large index past a small one. Among millions no word is rare, but two together are."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from linkavenger.arrays import Ints, Mask, Matrix, entry_rows, matrix, places, positions, sizes, with_data
from linkavenger.blocking.products import top
from linkavenger.blocking.search import POSTINGS, affordable
from linkavenger.parallel import THREADS, shards, spread
from linkavenger.progress import Advance

WIDTH = 12, 9  # terms of a source entity and of a target entity, every two of which are a key
HOLDERS = 40  # target entities with a key, above which it is dropped: time against recall
LAST_RESORT = 3  # keys of each source entity that may have up to `POSTINGS` holders
ALWAYS, AT_MOST, CLOSE = 4, 12, 0.5  # candidates of an entity, and the share of the best score that is close
ROWS = 20_000  # entities whose keys are held at once


class Found(NamedTuple):
    """What a pass through the target's index gives."""

    candidates: Ints
    """Places among the entities of all shards, in order."""
    holders: pl.DataFrame
    """term, holders: how many entities have each term of the source."""


def search(source: pl.DataFrame, files: Sequence[Path], lengths: Sequence[int], advance: Advance) -> Found:
    """The likest entities in the shards, for each entity of the source's index."""
    terms = pl.concat([source["terms"].explode(), source["counted"].explode()]).drop_nulls().unique().sort()
    vocabulary = Vocabulary(terms.to_frame("term").with_row_index("id"))
    entity, key = vocabulary.keys(*vocabulary.known(source["terms"]), WIDTH[0])
    keys, key = np.unique(key, return_inverse=True)
    queries, starts = matrix(entity, key, (len(source), len(keys))), np.cumsum([0, *lengths])
    # One shard is a fair sample, and shows which keys are too common to follow through the others.
    first = _Pass(vocabulary, keys, np.ones(len(keys), bool))(files[0])
    expected = np.bincount(first[0], minlength=len(keys)) * (starts[-1] / max(lengths[0], 1))
    followed = _worth_following(queries, expected, max(HOLDERS, 1.5 * len(files)))
    first = _with_few_of_the_rest(first, followed)
    found = [first, *spread(_Pass(vocabulary, keys, followed), files[1:], advance, THREADS)]
    held = np.concatenate([part[1] + np.int32(start) for part, start in zip(found, starts, strict=False)])
    postings = matrix(np.concatenate([part[0] for part in found]), held, (len(keys), int(starts[-1])))
    counts = sum(part[2] for part in found)
    del found, held
    holders = np.where(followed, sizes(postings), expected).clip(1)
    queries = affordable(with_data(queries, holders[queries.indices] ** -0.5), sizes(postings), 2 * POSTINGS)
    best = top(queries, with_data(postings, 1), AT_MOST)
    close = best.data >= CLOSE * best.data[best.indptr[entry_rows(best)]]
    return Found(
        np.unique(best.indices[close | (places(best) < ALWAYS)]),
        pl.DataFrame({"term": terms, "holders": np.asarray(counts, np.uint32)}),
    )


@dataclass(frozen=True)
class Vocabulary:
    """The terms of the source, which are the only ones that can find anything."""

    ids: pl.DataFrame

    def known(self, terms: pl.Series) -> tuple[Ints, Ints]:
        """The row and the id of each known term in a column of lists."""
        rows = terms.to_frame("term").with_row_index().explode("term")
        rows = rows.join(self.ids, on="term", maintain_order="left")
        return rows["index"].to_numpy(), rows["id"].to_numpy()

    def keys(self, row: Ints, ids: Ints, width: int, wanted: Mask | None = None) -> tuple[Ints, Ints]:
        """Rows with their keys: a random code for each term, and the sum for every two of the first.

        `wanted` is by a key's last bits, and rules out most keys at little cost.
        """
        codes = np.random.default_rng(0).integers(1, 2**64, len(self.ids), np.uint64)[ids]
        counts = np.bincount(row)
        place, grid = positions(counts)[1], np.zeros((len(counts), width), np.uint64)
        grid[row[place < width], place[place < width]] = codes[place < width]

        def kept(keys: Ints, present: Mask) -> Ints:
            return np.flatnonzero(present if wanted is None else present & wanted[_slots(keys, wanted)])

        (a, b), at = np.triu_indices(width, 1), kept(codes, codes > 0)
        rows, keys = [row[at].astype(np.int32)], [codes[at]]
        for part in shards(len(grid), ROWS):
            later = grid[part][:, b]
            at = kept(sums := grid[part][:, a] + later, later > 0)
            rows.append((at // len(a) + part.start).astype(np.int32))
            keys.append(sums.ravel()[at])
        return np.concatenate(rows), np.concatenate(keys)


def _slots(keys: Ints, table: Mask) -> Ints:
    return np.asarray(keys.view(np.int64) & (len(table) - 1))


class _Pass:
    """Of one shard: the keys that its entities have, those entities, and the holders of each term."""

    def __init__(self, vocabulary: Vocabulary, keys: Ints, followed: Mask) -> None:
        self.vocabulary, self.ids, self.keys = vocabulary, np.flatnonzero(followed), keys[followed]
        self.wanted = np.zeros((2, 2 ** (4 * len(self.keys)).bit_length()), bool)
        """A Bloom filter, by each half of a key."""
        for table, half in zip(self.wanted, (self.keys, self.keys >> 32), strict=True):
            table[_slots(half, table)] = True

    def __call__(self, file: Path) -> tuple[Ints, Ints, Ints]:
        shard = pl.read_parquet(file, columns=["terms", "counted"], glob=False)
        row, ids = self.vocabulary.known(shard["terms"])
        entity, key = self.vocabulary.keys(row, ids, WIDTH[1], self.wanted[0])
        likely = np.flatnonzero(self.wanted[1][_slots(key >> 32, self.wanted[1])])
        order = likely[np.argsort(key[likely])]  # a search in order stays in the processor's cache
        at = np.searchsorted(self.keys, key[order]).clip(max=len(self.keys) - 1)
        hit = self.keys[at] == key[order]
        ids = np.r_[ids, self.vocabulary.known(shard["counted"])[1]]
        counts = np.bincount(ids, minlength=len(self.vocabulary.ids)).astype(np.int32)
        return self.ids[at[hit]].astype(np.int32), entity[order[hit]], counts


def _worth_following(queries: Matrix, expected: Ints, limit: float) -> Mask:
    """The keys with few holders, and each entity's rarest, so that a common name finds its namesakes."""
    cost = expected[queries.indices]
    order = np.argsort(entry_rows(queries) * (cost.max(initial=0) + 1) + cost, kind="stable")
    rarest = queries.indices[order[places(queries) < LAST_RESORT]]
    followed = expected <= limit
    followed[rarest[expected[rarest] <= POSTINGS]] = True
    return np.asarray(followed)


def _with_few_of_the_rest(first: tuple[Ints, Ints, Ints], followed: Mask) -> tuple[Ints, Ints, Ints]:
    """A key that is dropped keeps some holders, so that an entity with no rarer one has look-alikes."""
    key, entity = np.divmod(np.sort(first[0].astype(np.int64) << 32 | first[1]), 2**32)
    kept = followed[key] | (positions(np.bincount(key))[1] < ALWAYS)
    return key[kept].astype(np.int32), entity[kept].astype(np.int32), first[2]
