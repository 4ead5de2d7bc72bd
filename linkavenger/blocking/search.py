"""Top matches from an inverted index, at a cost that is linear in the queries."""

import numpy as np
import scipy.sparse as sp
from sparse_dot_topn import sp_matmul_topn

from linkavenger.arrays import Floats, Ints, Mask, Matrix, entry_rows, sizes
from linkavenger.assignment import Pairs
from linkavenger.parallel import shards, spread
from linkavenger.progress import Advance, unwatched

POSTINGS = 2000  # index entries that one query may visit: recall against time
SHALLOW, WORTH_DEPTH = 20, 0.2  # past so many results, only those of this score are worth scoring
SHARD = 4096


class SparseBlocker:
    """A `Blocker` over sparse vectors, a row for each entity of each side."""

    def __init__(self, source: Matrix, target: Matrix, by_words: bool) -> None:
        self.by_words = by_words
        self.source, self.target = source, target
        source.sort_indices()
        target.sort_indices()
        self._found: dict[tuple[bool, int], tuple[Ints, Ints]] = {}

    def search(self, from_source: bool, depth: int, advance: Advance = unwatched) -> tuple[Ints, Ints]:
        if (from_source, depth) not in self._found:
            self._found[from_source, depth] = (
                _search(self.source, self.target, depth, advance)
                if from_source
                else _search(self.target, self.source, depth, advance)[::-1]
            )
        return self._found[from_source, depth]

    def similarity(self, pairs: Pairs) -> Floats:
        ones = np.ones(self.source.shape[1], np.float32)

        def dot(shard: slice) -> Floats:
            return np.asarray(
                self.source[pairs.source[shard]].multiply(self.target[pairs.target[shard]]) @ ones
            )

        return np.concatenate(list(spread(dot, shards(len(pairs), 2 * SHARD))))


def _search(queries: Matrix, index: Matrix, depth: int, advance: Advance) -> tuple[Ints, Ints]:
    """Pairs of a query and an indexed row, found through each query's cheapest telling terms."""
    postings = index.T.tocsr()
    # A cut list keeps even the commonest term affordable, so a query with no rare one finds something.
    postings = _keep(postings, np.arange(postings.nnz) - postings.indptr[entry_rows(postings)] < POSTINGS)
    lengths = sizes(postings)

    def run(shard: slice) -> Matrix:
        cheap = _affordable(queries[shard], lengths)
        return sp.csr_array(sp_matmul_topn(sp.csr_matrix(cheap), sp.csr_matrix(postings), depth, sort=True))

    found = sp.vstack(list(spread(run, shards(queries.shape[0], SHARD), advance)), format="csr")
    deep = np.arange(found.nnz) - found.indptr[entry_rows(found)] >= SHALLOW
    found = _keep(found, ~deep | (found.data >= WORTH_DEPTH))
    return entry_rows(found), found.indices


def _affordable(queries: Matrix, lengths: Ints) -> Matrix:
    queries = _keep(queries, lengths[queries.indices] > 0)
    cost, row = lengths[queries.indices], entry_rows(queries)
    order = np.argsort(row * 64.0 + np.log(cost / np.maximum(queries.data, 1e-9)), kind="stable")
    spent = np.r_[0, np.cumsum(cost[order])]
    within = np.empty(len(order), bool)
    within[order] = spent[1:] - spent[queries.indptr[row]] <= POSTINGS
    return _keep(queries, within)


def _keep(x: Matrix, entries: Mask) -> Matrix:
    before = np.r_[0, np.cumsum(entries)].astype(np.int32)
    return sp.csr_array(
        (x.data[entries], x.indices[entries].astype(np.int32), before[x.indptr]), shape=x.shape
    )
