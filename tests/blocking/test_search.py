import numpy as np

from linkavenger.arrays import matrix, unit
from linkavenger.blocking.search import CROWDED, POSTINGS, SparseBlocker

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


def test_a_few_queries_find_their_rows_in_a_crowded_target_where_no_word_is_rare():
    rng, words = np.random.default_rng(0), 400
    terms = rng.integers(words // 5, size=(CROWDED, 5)) + np.arange(5) * (words // 5)
    rows = unit(matrix(np.repeat(np.arange(CROWDED), 5), terms.ravel(), (CROWDED, words)))
    wanted = np.arange(50) + CROWDED // 2
    i, j = SparseBlocker(rows[wanted], rows, words).search(True, 10)
    assert set(i[j == wanted[i]]) == set(range(50))
