"""How common words are in a whole target, of which only a shortlist is in memory."""

from zlib import crc32

import numpy as np
import polars as pl

from linkavenger.arrays import Floats, Ints, Matrix, entry_rows
from linkavenger.sources.triples import Census

WHOLE_VALUE = 0x9E3779B9  # tells a value of one word from that word


def word_terms(words: pl.Series) -> Ints:
    """A number for each word, which is the same in every file and version."""
    return np.fromiter(map(crc32, words.cast(pl.Binary).to_list()), np.uint32, len(words))


def value_terms(words_of: Matrix, terms: Ints) -> Ints:
    """A number for each value, whatever the order of its words."""
    sums = np.bincount(entry_rows(words_of), terms[words_of.indices], words_of.shape[0])
    return np.asarray((sums.astype(np.uint64) + WHOLE_VALUE).astype(np.uint32))


def weights_of(iris: pl.Series, census: Census) -> Floats:
    """How many entities each stands for: a candidate for itself, and the sample for all the rest."""
    sampled = iris.is_in(census.sample.implode()).to_numpy()
    return np.asarray(1 + sampled * (census.unlisted / max(int(sampled.sum()), 1)), np.float32)


def corrected(census: Census, terms: Ints, seen: Floats | Ints, estimated: Floats) -> Floats:
    """Rows by terms: the holders `estimated` from the sample, scaled to those that were counted.

    A count below what is `seen` is of a term that was written otherwise before its value was read.
    """
    counted = (
        pl.Series("term", terms)
        .to_frame()
        .join(census.holders, on="term", how="left", maintain_order="left")["holders"]
        .fill_null(0)
        .to_numpy()
    )
    usable = counted >= np.maximum(seen.max(axis=0), 1)
    scale = np.where(usable, counted / np.maximum(estimated.sum(axis=0), 1), 1)
    return np.asarray(np.maximum(seen, estimated * scale.astype(np.float32)), np.float32)
