import numpy as np
import scipy.sparse as sp

from linkavenger import link
from linkavenger.blocking import products
from tests.support import CONCERTS, LIBRARY


def test_the_best_of_each_row_are_found_without_the_compiled_library(monkeypatch):
    monkeypatch.setattr(products, "COMPILED", False)
    queries, postings = (
        sp.random_array(shape, density=0.05, format="csr", dtype=np.float32, rng=seed)
        for seed, shape in enumerate([(1200, 60), (60, 300)])
    )
    found, whole = products.top(queries, postings, 5), (queries @ postings).toarray()
    for row, expected in enumerate(whole):
        best = [column for column in np.argsort(-expected)[:5] if expected[column] > 0]
        assert found.indices[found.indptr[row] : found.indptr[row + 1]].tolist() == best


def test_the_links_are_the_same_without_the_compiled_library(monkeypatch):
    expected = link(CONCERTS, LIBRARY).to_graph()
    monkeypatch.setattr(products, "COMPILED", False)
    assert set(link(CONCERTS, LIBRARY).to_graph()) == set(expected)
