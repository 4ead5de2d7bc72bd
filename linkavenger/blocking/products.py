"""The largest entries in each row of a sparse product."""

from importlib.util import find_spec

import numpy as np
import scipy.sparse as sp

from linkavenger.arrays import Matrix, entry_rows, places, sizes
from linkavenger.parallel import THREADS, shards

# It has no build for Linux or Windows on Arm, and is not installed there.
COMPILED = find_spec("sparse_dot_topn") is not None
ROWS = 512  # queries whose whole product is held at once


def top(queries: Matrix, postings: Matrix, depth: int) -> Matrix:
    """For each query, its best rows in an inverted index, the best first."""
    if not COMPILED:
        parts = [_largest(queries[rows] @ postings, depth) for rows in shards(queries.shape[0], ROWS)]
        return sp.csr_array(sp.vstack(parts, format="csr"))
    from sparse_dot_topn import _has_openmp_support, sp_matmul_topn

    threads = THREADS.count() if _has_openmp_support else 1  # it holds the interpreter's lock
    return sp.csr_array(
        sp_matmul_topn(sp.csr_matrix(queries), sp.csr_matrix(postings), depth, sort=True, n_threads=threads)
    )


def _largest(product: Matrix, depth: int) -> Matrix:
    # The bits of a positive float sort as it does, and one integer sorts many times faster than two keys.
    bits = product.data.astype(np.float32).view(np.int32)
    order = np.argsort((entry_rows(product).astype(np.int64) << 32) - bits)
    kept = order[places(product) < depth]
    starts = np.r_[0, sizes(product).clip(max=depth).cumsum()].astype(np.int32)
    return sp.csr_array((product.data[kept], product.indices[kept], starts), shape=product.shape)
