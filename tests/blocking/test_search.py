import numpy as np

from linkavenger.arrays import matrix
from linkavenger.blocking.search import POSTINGS, SparseBlocker

SIZE = POSTINGS * 2
# Every row has term 0, and row k also has term k + 1.
INDEX = matrix(np.tile(np.arange(SIZE), 2), np.r_[np.zeros(SIZE), np.arange(SIZE) + 1], (SIZE, SIZE + 1))


def found(*terms):
    query = matrix([0] * len(terms), terms, (1, SIZE + 1))
    return SparseBlocker(query, INDEX).search(True, 10)[1].tolist()


def test_the_budget_goes_to_rare_terms():
    assert found(0, SIZE) == [SIZE - 1]


def test_a_query_with_only_common_terms_still_finds_candidates():
    assert len(found(0)) == 10
