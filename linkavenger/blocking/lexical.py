"""Find candidates by the words that entities share."""

import numpy as np
import polars as pl
import scipy.sparse as sp

from linkavenger.arrays import Matrix, matrix, unit
from linkavenger.assignment import Pairs
from linkavenger.blocking.candidates import Candidates, shortlist
from linkavenger.blocking.search import dot, search
from linkavenger.parallel import spread
from linkavenger.profiles.lexicon import Lexicon
from linkavenger.profiles.profile import Profiles
from linkavenger.profiles.words import distinct
from linkavenger.progress import Advance, unwatched

AFFIX = 4  # letters from each end of a word: one typing error seldom spoils both ends
AFFIX_WEIGHT = 0.5


def lexical_candidates(profiles: Profiles, advance: Advance = unwatched) -> Candidates:
    """Search the larger side for each entity of the smaller."""
    terms = _with_affixes(profiles.lexicon)
    a, b = spread(lambda side: unit(side.vectors @ terms), (profiles.source, profiles.target))
    shape = a.shape[0], b.shape[0]
    i, j = search(a, b, advance) if shape[0] <= shape[1] else search(b, a, advance)[::-1]
    return shortlist(Pairs(i, j, shape), dot(a, b, i, j))


def _with_affixes(lexicon: Lexicon) -> Matrix:
    """Words by terms: each word itself, its start and its end, the last two at their own rarity."""
    words, idf = lexicon.words, lexicon.idf
    ids = np.flatnonzero((words.str.len_chars() > AFFIX) & ~words.str.starts_with("<"))
    long = words.gather(ids)
    affixes, columns = distinct(pl.concat([long.str.head(AFFIX) + ">", "<" + long.str.tail(AFFIX)]))
    rows = np.tile(ids, 2)
    rarity = -np.log(np.minimum(np.bincount(columns, np.exp(-idf[rows])), 0.99))
    ends = matrix(rows, columns, (len(words), len(affixes)), AFFIX_WEIGHT * rarity[columns] / idf[rows])
    return sp.hstack([sp.eye_array(len(words), dtype=np.float32, format="csr"), ends], format="csr")
