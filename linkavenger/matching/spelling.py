"""How alike two different words are: typing errors, initials, abbreviations and parts of codes."""

import numpy as np
import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import OSA

from linkavenger.arrays import Floats, Ints

LETTERS = 14  # of a word, for the quick test
CODE = 4  # characters from which a word with a digit is a code rather than a count
ABBREVIATION, PART_OF_CODE, RUN_OF_INITIALS = 0.75, 0.8, 0.3  # credit for each way to be alike
MISTYPED_WORD, MISTYPED_CODE = 0.6, 0.7  # the least similarity that earns credit
ROMAN = "x{0,3}(?:i{2,3}|i[vx]|vi{1,3})|x{1,3}[ivx]"  # of two letters or more: one may be an initial
NEIGHBOURING_CODE = 0.4  # a code that is one digit off is more often another thing than a slip


class Spelling:
    """Compares the words of one vocabulary."""

    def __init__(self, words: pl.Series) -> None:
        self.words = words
        self.length = words.str.len_chars().to_numpy().astype(np.int32)
        self.has_digit = words.str.contains(r"\d").to_numpy()
        self.is_code = self.has_digit & (self.length >= CODE)
        numeral = words.str.contains(rf"^(?:[\d.]{{1,{CODE}}}|{ROMAN})$").to_numpy()
        self.counts = self.has_digit | numeral | (words == "i").to_numpy()
        exact_only = numeral | words.str.contains("[^a-z0-9.]").to_numpy()
        padded = (" " + words.str.head(LETTERS) + " ").str.pad_end(LETTERS + 2, "\0").str.join().item()
        letters = np.frombuffer(padded.encode("ascii", "replace"), np.uint8).reshape(-1, LETTERS + 2)
        self.initial = np.where(self.has_digit | exact_only, 0, letters[:, 1])
        # Each letter pair sets one of 64 bits, so a single AND rules out nearly all unlike words.
        bit = np.uint64(1) << np.random.default_rng(0).integers(64, size=(128, 128), dtype=np.uint64)
        bit[:, 0] = 0
        self.signature = np.bitwise_or.reduce(bit[letters[:, :-1], letters[:, 1:]], axis=1) * ~exact_only
        self.bits = np.bitwise_count(self.signature)

    def likeness(self, a: Ints, b: Ints) -> tuple[Ints, Floats]:
        """Of the pairs of word ids, the places of those that are alike, and their credit up to 1."""
        shorter = np.minimum(self.length[a], self.length[b])
        common = np.bitwise_count(self.signature[a] & self.signature[b])
        similar = 2 * common >= np.maximum(np.minimum(self.bits[a], self.bits[b]), 1)
        initial = self.initial[a]
        at = np.flatnonzero(np.where(shorter > 2, similar, (initial > 0) & (initial == self.initial[b])))
        a, b, shorter = a[at], b[at], shorter[at]
        x, y = self.words.gather(a), self.words.gather(b)
        edit = process.cpdist(x.to_list(), y.to_list(), scorer=OSA.normalized_similarity)
        ours, theirs = pl.lit(x), pl.lit(y)
        inside, start = (
            pl.select(
                inside=ours.str.contains(theirs, literal=True) | theirs.str.contains(ours, literal=True),
                start=ours.str.starts_with(theirs) | theirs.str.starts_with(ours),
            )
            .to_numpy()
            .T
        )
        inside = inside & (shorter >= CODE)
        code = self.has_digit[a] | self.has_digit[b]
        rules = (
            (code & inside, PART_OF_CODE),
            (code, edit * (edit >= MISTYPED_CODE) * NEIGHBOURING_CODE),
            (start | inside, np.maximum(edit, ABBREVIATION)),
            (shorter == 2, RUN_OF_INITIALS),
        )
        return at, np.select([c for c, _ in rules], [v for _, v in rules], edit * (edit >= MISTYPED_WORD))
