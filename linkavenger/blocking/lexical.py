"""Find candidates by the words that entities share."""

import numpy as np
import polars as pl
import scipy.sparse as sp

from linkavenger.arrays import Matrix, distinct, matrix, unit
from linkavenger.blocking.search import SparseBlocker
from linkavenger.parallel import side_by_side
from linkavenger.profiles.lexicon import Lexicon
from linkavenger.profiles.profile import Profiles

AFFIX = 4  # letters from each end of a word: one typing error seldom spoils both ends
PIECE_WEIGHT = 0.5
SHARED = 0.3  # the weight of shared words under which the sides seem to be in different languages
SMALL = 5000  # words on both sides up to which every three letters of each are affordable


def lexical_blocker(profiles: Profiles) -> SparseBlocker:
    """The cosine of TF-IDF vectors over words and pieces of them."""
    sides = profiles.source.vectors, profiles.target.vectors
    terms = _with_pieces(profiles.lexicon, small=sides[0].nnz + sides[1].nnz <= SMALL)
    source, target = side_by_side(lambda vectors: unit(vectors @ terms), sides)
    return SparseBlocker(source, target, words=len(profiles.lexicon.words))


def shares_little_text(profiles: Profiles) -> bool:
    """Whether most of what each side says is in words that the other never uses."""
    a, b = (
        np.bincount(s.vectors.indices, s.vectors.data**2, s.vectors.shape[1])
        for s in (profiles.source, profiles.target)
    )
    return bool(a[b > 0].sum() < SHARED * a.sum() and b[a > 0].sum() < SHARED * b.sum())


def _with_pieces(lexicon: Lexicon, small: bool) -> Matrix:
    """Words by terms: each word itself, and at their own rarity its pieces and the group of its variants."""
    words, idf, word = lexicon.words, lexicon.idf, pl.col("word")
    long = (
        words.to_frame("word")
        .with_row_index()
        .filter(word.str.len_chars() > AFFIX, word.str.contains("^[^<]*[a-z][^>]*$"))
    )
    cuts = [word.str.head(AFFIX) + ">", "<" + word.str.tail(AFFIX)]
    cuts += [pl.when(word.str.len_chars() >= k + 3).then(word.str.slice(k, 3)) for k in range(1, 12 * small)]
    varied = np.flatnonzero(np.bincount(lexicon.variant)[lexicon.variant] > 1)
    variants = pl.select(
        index=pl.Series(varied, dtype=pl.UInt32), piece=pl.format("={}", pl.Series(lexicon.variant[varied]))
    )
    pieces = pl.concat([variants, *(long.select("index", piece=cut) for cut in cuts)]).drop_nulls()
    distinct_pieces, columns = distinct(pieces["piece"])
    rows = pieces["index"].to_numpy()
    rarity = -np.log(np.minimum(np.bincount(columns, np.exp(-idf[rows])), 0.99))
    parts = matrix(
        rows, columns, (len(words), len(distinct_pieces)), PIECE_WEIGHT * rarity[columns] / idf[rows]
    )
    return sp.hstack([sp.eye_array(len(words), dtype=np.float32, format="csr"), parts], format="csr")
