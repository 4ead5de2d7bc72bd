import numpy as np

from linkavenger.arrays import matrix
from linkavenger.blocking.search import POSTINGS, search

SIZE = POSTINGS * 2
# Every row has term 0, and row k also has term k + 1.
INDEX = matrix(np.tile(np.arange(SIZE), 2), np.r_[np.zeros(SIZE), np.arange(SIZE) + 1], (SIZE, SIZE + 1))


def test_the_budget_goes_to_rare_terms():
    assert search(matrix([0, 0], [0, SIZE], (1, SIZE + 1)), INDEX)[1].tolist() == [SIZE - 1]


def test_a_query_with_only_common_terms_still_finds_candidates():
    assert len(search(matrix([0], [0], (1, SIZE + 1)), INDEX)[1]) > 1
