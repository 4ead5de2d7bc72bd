"""Top matches from an inverted index, at a cost that is linear in the queries."""

import numpy as np
import scipy.sparse as sp

from linkavenger.arrays import Floats, Ints, Mask, Matrix, entry_rows, places, sizes, with_data
from linkavenger.assignment import Pairs, lead
from linkavenger.blocking.products import top
from linkavenger.parallel import shards, side_by_side, spread
from linkavenger.progress import Advance, unwatched
from linkavenger.settings import Cardinality

POSTINGS = 2000  # index entries that one query may visit: recall against time
SHALLOW, WORTH_DEPTH = 20, 0.2  # past so many results, only those of this score are worth scoring
SHARD = 8192
MANY = 20_000  # queries from which couples of words are indexed too, since they save time
CROWDED = 100_000  # rows from which they are indexed for any queries, since single words lose matches
COUPLED = 8  # telling words of an entity, every two of which are a couple
FEW_WORDS = 4  # under which one wrong word may leave no couple
HOLDERS = 30  # entities with one couple, above which it tells little
CLOSE, ALWAYS = (
    0.4,
    3,
)  # of a deep search by couples, the results those near the best score, and at least so many
THRIFTY, TRIAL, LOSS = (
    (0, 250),
    1500,
    0.003,
)  # budgets tried on so many queries, and the clear hits they may lose
CLEAR = 0.1, 0.7  # the lead of a clear hit, and the share that it has of their usual similarity


class SparseBlocker:
    """A `Blocker` over sparse vectors, a row for each entity of each side. The first columns are `words`."""

    by_meaning = False

    def __init__(self, source: Matrix, target: Matrix, words: int = 0) -> None:
        self.source, self.target, self.words = source, target, words
        source.sort_indices()
        target.sort_indices()
        self._found: dict[tuple[bool, int], tuple[Ints, Ints]] = {}

    def search(
        self, from_source: bool, depth: int, advance: Advance = unwatched, among: Mask | None = None
    ) -> tuple[Ints, Ints]:
        """With `among`, only those entities of the side that asks."""
        queries, rows = (self.source, self.target)[:: 1 if from_source else -1]
        if among is not None:
            found = _search(queries, rows, self.words, depth, advance, np.flatnonzero(among))
            return found if from_source else found[::-1]
        if (from_source, depth) not in self._found:
            found = _search(queries, rows, self.words, depth, advance)
            self._found[from_source, depth] = found if from_source else found[::-1]
        return self._found[from_source, depth]

    def similarity(self, pairs: Pairs) -> Floats:
        source, target, parts = self.source, self.target, [pairs[s] for s in shards(len(pairs), 2 * SHARD)]
        return np.concatenate(list(spread(lambda part: _cosines(source, target, part), parts)))


def nearest_within(vectors: Matrix, sample: Ints, count: int) -> tuple[Ints, Ints]:
    """Pairs of each sampled entity and those of its own side that are most like it."""
    found = _Index(vectors).search(vectors[sample], count + 1)
    i, j = sample[entry_rows(found)], found.indices
    return i[i != j], j[i != j]


def _cosines(source: Matrix, target: Matrix, pairs: Pairs) -> Floats:
    both = source[pairs.source].multiply(target[pairs.target])
    return np.asarray(both @ np.ones(both.shape[1], np.float32))


def _search(
    queries: Matrix, rows: Matrix, words: int, depth: int, advance: Advance, some: Ints | None = None
) -> tuple[Ints, Ints]:
    """Pairs of a query and a row, found through each query's cheapest telling terms."""
    asking, size = queries.shape[0], rows.shape[0]
    index = (
        _CoupleIndex(rows, queries, words, depth)
        if words and asking and size and (asking >= MANY or size >= CROWDED)
        else _Index(rows)
    )
    queries = queries if some is None else queries[some]  # the index is the one that all of them would have
    parts = (queries[shard] for shard in shards(queries.shape[0], SHARD))
    found = []
    for part in spread(lambda part: index.search(part, depth), parts):
        found.append(part)
        advance(min(len(found) * SHARD / max(queries.shape[0], 1), 1))
    whole = sp.vstack(found, format="csr")
    return entry_rows(whole) if some is None else some[entry_rows(whole)], whole.indices


class _Index:
    def __init__(self, rows: Matrix) -> None:
        # A cut list keeps even the commonest term affordable, so a query with no rare one finds something.
        self.postings = _inverted(rows, POSTINGS)

    def search(self, queries: Matrix, depth: int, budget: Ints | int = POSTINGS) -> Matrix:
        found = top(affordable(queries, sizes(self.postings), budget), self.postings, depth)
        return _keep(found, (places(found) < SHALLOW) | (found.data >= WORTH_DEPTH))


class _CoupleIndex(_Index):
    """Among millions no word is rare, but two together are. A trial sets the budget for single words."""

    def __init__(self, rows: Matrix, queries: Matrix, words: int, depth: int) -> None:
        super().__init__(rows)
        self.shared = np.arange(rows.shape[1]) < words
        for side in (rows, queries):
            self.shared &= np.bincount(side.indices, minlength=rows.shape[1]) > 0
        self.width = 2 ** int(np.log2(2 * COUPLED**2 * rows.shape[0]))
        self.hashes = np.random.default_rng(0).integers(2**32, size=words, dtype=np.uint32)
        coupled = side_by_side(lambda shard: self._couples(rows[shard]), shards(rows.shape[0], SHARD))
        self.couples = sp.vstack(coupled, format="csr").T.tocsr()
        few = queries.shape[0] < MANY  # they can afford the whole budget
        self.budget = POSTINGS if few else self._cheapest(queries[:: queries.shape[0] // TRIAL], rows, depth)

    def search(self, queries: Matrix, depth: int, budget: Ints | int | None = None) -> Matrix:
        couples, starts = self._couples(queries), self.couples.indptr
        holders = starts[couples.indices + 1] - starts[couples.indices]
        telling = _keep(
            with_data(couples, np.maximum(holders, 1) ** -0.5), (holders > 0) & (holders <= HOLDERS)
        )
        # Gathering the few lists first spares the product its jumps through the whole index.
        lists = with_data(self.couples[telling.indices], 1)
        each = sp.csr_array(
            (telling.data, np.arange(telling.nnz, dtype=np.int32), telling.indptr),
            shape=(queries.shape[0], telling.nnz),
        )
        found = top(each, lists, depth)
        found = _near_the_best(found) if depth > SHALLOW else found
        poor = (sizes(couples) < FEW_WORDS * (FEW_WORDS - 1) // 2) | (sizes(found) == 0)
        budgets = np.where(poor, POSTINGS, self.budget if budget is None else budget)
        return found + super().search(_keep(queries, np.repeat(budgets > 0, sizes(queries))), depth, budgets)

    def _cheapest(self, trial: Matrix, rows: Matrix, depth: int) -> int:
        thorough = self.search(trial, depth, POSTINGS)
        pairs = Pairs(entry_rows(thorough), thorough.indices, thorough.shape, Cardinality.MANY_TO_ONE)
        similarity = _cosines(trial, rows, pairs)
        leading = lead(pairs, similarity) > CLEAR[0]
        # Among very many, the likest is often a namesake, so a clear hit has several words in common.
        words = len(self.hashes)
        leading &= sizes(trial[pairs.source].multiply(rows[pairs.target])[:, :words]) >= FEW_WORDS
        if leading.sum() < TRIAL // 20:
            return POSTINGS
        clear = pairs[leading & (similarity > CLEAR[1] * np.median(similarity[leading]))]
        for budget in THRIFTY:
            if (self.search(trial, depth, budget)[clear.source, clear.target] == 0).mean() <= LOSS:
                return budget
        return POSTINGS

    def _couples(self, x: Matrix) -> Matrix:
        x = _keep(x, self.shared[x.indices])
        row, rank = entry_rows(x), places(x)
        order = np.argsort(row * 2.0 - x.data, kind="stable")[rank < COUPLED]
        at = row[rank < COUPLED], rank[rank < COUPLED]
        hashes = np.zeros((x.shape[0], COUPLED), np.uint32)
        hashes[at] = self.hashes[x.indices[order]]
        a, b = np.triu_indices(COUPLED, 1)
        present = b < sizes(x)[:, None]
        column = ((hashes[:, a] + hashes[:, b])[present] & (self.width - 1)).astype(np.int32)
        starts = np.r_[0, np.cumsum(present.sum(1))].astype(np.int32)
        return sp.csr_array((np.ones(len(column), bool), column, starts), shape=(x.shape[0], self.width))


def _near_the_best(found: Matrix) -> Matrix:
    best = found.data[np.repeat(found.indptr[:-1], sizes(found))]
    return _keep(found, (places(found) < ALWAYS) | (found.data >= CLOSE * best))


def _inverted(rows: Matrix, longest: int) -> Matrix:
    postings = rows.T.tocsr()
    starts = postings.indptr
    long = np.flatnonzero(np.diff(starts) > longest)
    if not len(long):
        return postings
    kept = np.ones(postings.nnz, bool)
    for start, stop in zip(starts[long].tolist(), starts[long + 1].tolist(), strict=True):
        kept[start + longest : stop] = False
    return _keep(postings, kept)


def affordable(queries: Matrix, lengths: Ints, budget: Ints | int) -> Matrix:
    """Of each query, the terms that tell most for the length of their lists, within a budget."""
    queries = _keep(queries, lengths[queries.indices] > 0)
    cost, row = lengths[queries.indices], entry_rows(queries)
    order = np.argsort(row * 64.0 + np.log(cost / np.maximum(queries.data, 1e-9)), kind="stable")
    spent = np.r_[0, np.cumsum(cost[order])]
    within = np.empty(len(order), bool)
    within[order] = spent[1:] - spent[queries.indptr[row]] <= np.broadcast_to(budget, queries.shape[0])[row]
    return _keep(queries, within)


def _keep(x: Matrix, entries: Mask) -> Matrix:
    before = np.zeros(len(entries) + 1, np.int32)
    np.cumsum(entries, out=before[1:])
    return sp.csr_array(
        (x.data[entries], x.indices[entries].astype(np.int32, copy=False), before[x.indptr]), shape=x.shape
    )
