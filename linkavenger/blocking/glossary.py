"""Compare names across languages: by their letters, and by the words that links show to translate."""

import numpy as np
import polars as pl
import scipy.sparse as sp
from anyascii import anyascii

from linkavenger.arrays import (
    distinct,
    entry_rows,
    matrix,
    pattern,
    positions,
    row_sums,
    unit,
    with_data,
)
from linkavenger.blocking.products import top
from linkavenger.blocking.search import SparseBlocker
from linkavenger.profiles.profile import Profiles

SEEN = 2  # links that must show two terms together: with one, a link would confirm itself
SENSES = 6  # translations kept of each term
LETTERS = 60  # of a name
DOUBT = 1.0  # added to the length of a translation, so that a faint one stays faint
SURE = 0.7  # the probability from which a link teaches


class Glossary:
    """Each entity's names as terms: their words, and every three letters of them in Latin script."""

    def __init__(self, profiles: Profiles, asking: int) -> None:
        sides, lexicon = (profiles.source, profiles.target), profiles.lexicon
        names = [side.values.filter(side.fields["is_name"].gather(side.values["field"])) for side in sides]
        used, text = np.unique(np.concatenate([own["text_id"] for own in names]), return_inverse=True)
        latin = pl.Series(
            [anyascii(t) for t in lexicon.texts.gather(used).str.head(LETTERS)], dtype=pl.String
        )
        words = (
            latin.str.to_lowercase()
            .str.extract_all("[a-z0-9]+")
            .to_frame("word")
            .with_row_index()
            .explode("word")
            .drop_nulls()
        )
        word, start = positions(words["word"].str.len_bytes().to_numpy().astype(int))
        threes, three = distinct(
            pl.select(
                pl.lit((" " + words["word"] + " ").gather(word)).str.slice(pl.Series(start), 3)
            ).to_series()
        )
        terms = sp.hstack(
            [matrix(words["index"].gather(word), three, (len(used), len(threes))), lexicon.words_of[used]],
            format="csr",
        )
        held = [
            pattern(matrix(own["entity"], ids, (len(side), len(used))) @ terms)
            for side, own, ids in zip(sides, names, np.split(text, [len(names[0])]), strict=True)
        ]
        self.held, self.letters, self.way = held, len(threes), 1 - 2 * asking
        uses = np.asarray(sum(x.sum(axis=0) for x in held))
        self.idf = np.asarray(np.log((sum(map(len, sides)) + 1) / (uses + 0.5)), np.float32)
        self.vectors = [unit(with_data(x, self.idf[x.indices])) for x in held]

    def by_letters(self) -> SparseBlocker:
        a, b = (unit(x[:, : self.letters]) for x in self.vectors)
        return SparseBlocker(a, b)

    def by_translation(self, links: pl.DataFrame) -> SparseBlocker:
        """The words of the side that asks, as the terms that the links show to go with them on the other."""
        sure = links.filter(pl.col("probability") > SURE)
        x, y = [
            held[sure[end].to_numpy()]
            for held, end in zip(self.held, ("source_id", "target_id"), strict=True)
        ][:: self.way]
        x, (ours, theirs) = x[:, self.letters :], self.vectors[:: self.way]
        taught = np.flatnonzero(x.sum(axis=0) >= SEEN)
        both = (x := x[:, taught]).T.tocsr() @ y
        uses = x.sum(axis=0)[entry_rows(both)] + y.sum(axis=0)[both.indices]
        table = with_data(both, 2 * (both.data - SEEN + 1) / uses)
        table.eliminate_zeros()
        table = top(sp.eye_array(len(taught), format="csr", dtype=np.float32), table, SENSES)
        translated = ours[:, self.letters + taught] @ with_data(table, table.data * self.idf[table.indices])
        length = np.sqrt(row_sums(translated, translated.data**2)) + DOUBT
        translated = with_data(translated, translated.data / length[entry_rows(translated)])
        source, target = (translated, theirs)[:: self.way]
        return SparseBlocker(source, target)
