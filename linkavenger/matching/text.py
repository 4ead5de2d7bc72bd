"""Compare names, titles, codes and prose."""

import numpy as np
import polars as pl
from rapidfuzz import fuzz, process

from linkavenger.arrays import (
    Floats,
    Ints,
    Matrix,
    crossed,
    group_max,
    matrix,
    pattern,
    ratio,
    row_sums,
    sizes,
)
from linkavenger.assignment import Pairs
from linkavenger.matching.comparison import VALUES_CROSSED, Column, Comparison
from linkavenger.matching.spelling import Spelling
from linkavenger.profiles.lexicon import Lexicon

PROSE = 25  # words a value from which only exact words count: near ones cost much and say little
WORDS_CROSSED = 30  # unmatched words a side that are tried against each other
LETTERS_COMPARED = 200
CODED = 0.02  # codes a value from which a field's codes get features of their own


class TextComparator:
    """Words count in any order, and values as a set."""

    def __init__(self, a: Column, b: Column, lexicon: Lexicon, spelling: Spelling) -> None:
        self.a, self.b, self.lexicon, self.spelling = a, b, lexicon, spelling
        self.prose = max(a.length, b.length) >= PROSE
        self.weights = [lexicon.idf, np.ones_like(lexicon.idf)]
        if any(spelling.is_code[c.words.indices].sum() > CODED * c.texts.nnz for c in (a, b)):
            self.weights.append(lexicon.idf * spelling.is_code)
        self.wordings = [
            pattern(matrix(c.values["entity"], lexicon.wording[c.values["text_id"]], c.texts.shape))
            for c in (a, b)
        ]

    def __call__(self, pairs: Pairs, common: Matrix) -> Comparison:
        x, y = self.a.words[pairs.source], self.b.words[pairs.target]
        both = x.multiply(y)
        # A word found anywhere in the other entity counts: a brand is often only in the title.
        credit_x, credit_y = ((z + z.multiply(common)).data - 1 for z in (x, y))
        features: list[Floats] = []
        if not self.prose:
            self._credit_near_words(x, y, both, credit_x, credit_y)
        for weight in self.weights:
            found = row_sums(x, weight[x.indices] * credit_x), row_sums(y, weight[y.indices] * credit_y)
            whole = x @ weight, y @ weight
            covered = ratio(found[0], whole[0]), ratio(found[1], whole[1])
            features += [np.fmin(*covered), np.fmax(*covered), *covered]
            if not self.prose:  # words left over on both sides conflict; on one side they only add detail
                left_over = np.minimum(whole[0] - found[0], whole[1] - found[1])
                features.append(np.exp(-2 * left_over / weight.max()))
        if not self.prose:
            features.append(best_spelling(self.a, self.b, pairs, self.lexicon))
        ours, theirs = self.wordings[0][pairs.source], self.wordings[1][pairs.target]
        same = np.sqrt(sizes(ours.multiply(theirs)) / np.minimum(sizes(ours), sizes(theirs)))
        least, most = features[:2]
        features += [same, np.log1p(both @ self.lexicon.idf) / 4]
        return Comparison(
            np.maximum((least + most) / 2, same), (1 - most) * (same == 0) * (not self.prose), features
        )

    def _credit_near_words(
        self, x: Matrix, y: Matrix, both: Matrix, credit_x: Floats, credit_y: Floats
    ) -> None:
        odd_x, odd_y = x - both, y - both
        _, u, v = crossed(odd_x, odd_y, WORDS_CROSSED)
        at, likeness = self.spelling.likeness(odd_x.indices[u], odd_y.indices[v])
        for z, places, credit in ((x, u[at], credit_x), (y, v[at], credit_y)):
            odd = np.flatnonzero((z + both).data == 1)
            np.maximum.at(credit, odd[places], likeness.astype(np.float32))


def best_spelling(a: Column, b: Column, pairs: Pairs, lexicon: Lexicon) -> Floats:
    """The likeness, letter by letter, of the two nearest values, less case, spaces and punctuation."""
    x, y = a.texts[pairs.source], b.texts[pairs.target]
    row, u, v = crossed(x, y, VALUES_CROSSED)
    scores = process.cpdist(_letters(lexicon.texts, x, u), _letters(lexicon.texts, y, v), scorer=fuzz.ratio)
    return group_max(row, scores / 100, len(pairs))


def _letters(texts: pl.Series, x: Matrix, places: Ints) -> list[str]:
    ids, back = np.unique(x.indices, return_inverse=True)
    letters = texts.gather(ids).str.head(LETTERS_COMPARED).str.normalize("NFKD").str.to_lowercase()
    return letters.str.replace_all(r"[^\p{L}\p{N}]+", "").gather(back[places]).to_list()
