"""Top matches from an inverted index, at a cost that is linear in the queries."""

import numpy as np
import scipy.sparse as sp
from sparse_dot_topn import sp_matmul_topn

from linkavenger.arrays import Floats, Ints, Mask, Matrix, entry_rows, sizes
from linkavenger.parallel import shards, spread
from linkavenger.progress import Advance, unwatched

FOUND = 12  # results a query: recall against the cost of scoring them exactly
POSTINGS = 2000  # index entries that one query may visit: recall against time
SHARD = 4096


def search(queries: Matrix, index: Matrix, advance: Advance = unwatched) -> tuple[Ints, Ints]:
    """Pairs of a query and an indexed row, found through each query's cheapest telling terms."""
    postings = index.T.tocsr()
    # A cut list keeps even the commonest term affordable, so a query with no rare one finds something.
    postings = _keep(postings, np.arange(postings.nnz) - postings.indptr[entry_rows(postings)] < POSTINGS)
    lengths = sizes(postings)

    def run(shard: slice) -> Matrix:
        found = sp_matmul_topn(
            sp.csr_matrix(_affordable(queries[shard], lengths)), sp.csr_matrix(postings), FOUND
        )
        return sp.csr_array(found)

    found = sp.vstack(list(spread(run, shards(queries.shape[0], SHARD), advance)), format="csr")
    found.sort_indices()
    return entry_rows(found), found.indices


def dot(x: Matrix, y: Matrix, i: Ints, j: Ints) -> Floats:
    """The exact product of row `i` of `x` and row `j` of `y`, for each pair."""
    ones = np.ones(x.shape[1], np.float32)
    return np.concatenate(list(spread(lambda s: x[i[s]].multiply(y[j[s]]) @ ones, shards(len(i), 2 * SHARD))))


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
