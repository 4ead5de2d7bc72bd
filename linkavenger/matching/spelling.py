"""How alike two different words are: variants, typing errors, initials, abbreviations and parts of codes."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import OSA

from linkavenger.arrays import Floats, Ints, looked_up, matrix, sizes
from linkavenger.profiles.lexicon import Lexicon
from linkavenger.values.contrasts import gendered, number_of, opposite
from linkavenger.values.variants import nicknames

LETTERS = 14  # of a word, for the quick test
CODE = 4  # characters from which a word with a digit is a code rather than a count
ABBREVIATION = 0.75  # the credit for a word that is the start or a part of the other
VARIANT = 0.9  # the credit for another spelling of the word, or its plural
MISTYPED = 0.6  # the least likeness that earns credit: typing errors against other words
SHORTENED = 0.5  # the credit for one that has only some of its letters, and the least that is no conflict
OPPOSITE = -1.0


class Spelling:
    """Compares the words of one vocabulary."""

    def __init__(self, lexicon: Lexicon, synonyms: Sequence[tuple[Ints, Ints]] = ()) -> None:
        """Vocabularies have `synonyms`, and in them words of one stem are alike too."""
        self.by_stem = bool(synonyms)
        words, self.variant = lexicon.words, lexicon.variant
        self.words, self.number = words, number_of(words)
        self.length = words.str.len_chars().to_numpy().astype(np.int32)
        self.has_digit = words.str.contains(r"\d").to_numpy()
        self.is_number = np.isfinite(self.number)
        self.is_code = self.has_digit & (self.length >= CODE)
        # One letter may be an initial and four digits a year, which a name may have or lack.
        self.denies = self.is_number & np.where(self.has_digit, self.length < CODE, self.length > 1)
        exact_only = (self.is_number & self.has_digit) | words.str.contains("[^a-z0-9.]").to_numpy()
        padded = (" " + words.str.head(LETTERS) + " ").str.pad_end(LETTERS + 2, "\0").str.join().item()
        letters = np.frombuffer(padded.encode("ascii", "replace"), np.uint8).reshape(-1, LETTERS + 2)
        self.initial = np.where(self.has_digit | exact_only, 0, letters[:, 1])
        # Each letter pair sets one of 64 bits, so a single AND rules out nearly all unlike words.
        bit = np.uint64(1) << np.random.default_rng(0).integers(64, size=(128, 128), dtype=np.uint64)
        bit[:, 0] = 0
        self.signature = np.bitwise_or.reduce(bit[letters[:, :-1], letters[:, 1:]], axis=1) * ~exact_only
        self.bits = np.bitwise_count(self.signature)
        named = words.to_frame("name").with_row_index().join(nicknames(), on="name")
        self.is_given = np.bincount(named["index"], minlength=len(words)) > 0
        named = named.join(named.select(other="name", partner="index").unique(), on="other")
        name, other = np.concatenate([(named["index"], named["partner"]), *synonyms], axis=1)
        self.nicknames = matrix(name, other, (len(words), len(words)))
        """Words by the others that stand for them: nicknames, and a vocabulary's synonyms."""
        self.has_nickname = sizes(self.nicknames) > 0

    def likeness(self, a: Ints, b: Ints) -> tuple[Ints, Floats]:
        """Of the pairs of word ids, the places of those that are related, and their credit.

        That is 1 for two spellings of a number, less for other likeness, and `OPPOSITE` for opposites.
        """
        shorter = np.minimum(self.length[a], self.length[b])
        common = np.bitwise_count(self.signature[a] & self.signature[b])
        bits = self.bits[a], self.bits[b]
        fewer = np.minimum(bits[0], bits[1]).clip(1)
        similar = 2 * common >= fewer
        initial = self.initial[a]
        related = (similar & (shorter > 2)) | (
            (shorter <= CODE) & (initial > 0) & (initial == self.initial[b])
        )
        nickname = self.has_nickname[a] & self.has_nickname[b]
        nickname[nickname] = looked_up(self.nicknames, a[nickname], b[nickname]) > 0
        variant = self.variant[a] == self.variant[b]
        related |= nickname | variant
        numbers = np.flatnonzero(self.is_number[a] & self.is_number[b])
        related[numbers] = self.number[a[numbers]] == self.number[b[numbers]]
        at = np.flatnonzero(related)
        a, b, shorter = a[at], b[at], shorter[at]
        x, y = self.words.gather(a), self.words.gather(b)
        edit = process.cpdist(x.to_list(), y.to_list(), scorer=OSA.normalized_similarity)
        longer = np.maximum(self.length[a], self.length[b])
        ours, theirs = pl.lit(x), pl.lit(y)
        inside, start, stem = (
            pl.select(
                inside=ours.str.contains(theirs, literal=True) | theirs.str.contains(ours, literal=True),
                start=ours.str.starts_with(theirs) | theirs.str.starts_with(ours),
                stem=ours.str.head(root := pl.Series(np.maximum(shorter - 2, CODE))) == theirs.str.head(root),
            )
            .to_numpy()
            .T
        )
        inside = inside & (shorter >= CODE)
        code = self.has_digit[a] | self.has_digit[b]
        rules = (
            (self.number[a] == self.number[b], 1),
            (code & inside, ABBREVIATION),
            # A code that is one digit off is more often another thing than a slip, and two letters
            # may be two initials. Either is still likelier in a match than among strangers.
            (code, edit * (edit >= MISTYPED) / 2),
            (opposite(x, y) | (gendered(x, y) & (self.is_given[a] | self.is_given[b])), OPPOSITE),
            (variant[at], np.maximum(edit, VARIANT)),
            (start | inside | nickname[at] | (stem & self.by_stem), np.maximum(edit, ABBREVIATION)),
            (
                (shorter == 2) | ((shorter <= CODE) & (edit * longer > shorter - 0.01)),
                np.maximum(edit, SHORTENED),
            ),
        )
        alike = self.initial[a] == self.initial[b]
        least = np.where(alike, MISTYPED, ABBREVIATION)
        otherwise = edit * (edit >= least)
        credit = np.select([c for c, _ in rules], [v for _, v in rules], otherwise)
        return at[credit != 0], credit[credit != 0]
