"""Cut text in any script into comparable words."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from anyascii import anyascii

from linkavenger.arrays import Matrix, distinct, matrix, pattern

TEXT_LIMIT = 2000  # characters of a value that are compared: the start of a long text identifies it
PARTS_LIMIT = 6  # a run of letters and digits with more parts is a hash, and its parts are noise
UNSPACED = r"[\p{Han}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]+"
VOWEL_POINTS = "[\u0591-\u05bd\u05c1\u05c2\u064b-\u0652\u0640]"  # optional in Hebrew and Arabic
YEARS = r"^[12]\d{3}[-/][12]\d{3}$"  # a span of years is no code
# "2nd", "2ème", "2º" and "XIXe" are the numbers themselves. A capital "2E" is a code.
ORDINAL = (
    r"\b([0-9]{1,3})(?:(?i:st|nd|rd|th|ste|te[rs]?|de|er|[èe]re|i?[èe]me)|e|re|\.?[ºª]|-[йяе])\b"
    r"|\b([IVX]{2,}|[VX])(?:e|ème)\b|\b(I)(?:er|re)\b"
)
GENERATIONS = {
    r"\bd\. ?[ÄäOæ]\.|\b[lL]['’][aA][iî]né\b": "sr",
    r"\bd\. ?[Jy]\.": "jr",
}  # der Ältere, de Oude, den yngre
SHORT_YEARS = r"^(\W*)([12]\d)(\d\d)[–/](\d\d)(\W*)$"  # the second year is written out
SIGNS = {"++": "plusplus ", "♯": " sharp ", "♭": " flat "}  # "C++" and "C♯ minor" are not "C" and "C minor"
PART = r"[a-z]+|\d+(?:\.\d+)?"


@dataclass(frozen=True)
class Words:
    """The words of some texts."""

    vocabulary: pl.Series
    """The distinct words, sorted if they were asked for in order."""
    of_text: Matrix
    """Texts by words, ones."""


def split_words(texts: pl.Series, in_order: bool = True) -> Words:
    """Split texts. The costly work is done once for each distinct run of non-space characters."""
    at = texts.str.contains_any(["d.", "né", "#", *SIGNS]).arg_true()
    spelled = texts.gather(at).str.replace(r"\b([A-G])#", "$1♯").str.replace_many(SIGNS)
    for abbreviated, word in GENERATIONS.items():
        spelled = spelled.str.replace(abbreviated, word)
    texts = texts.clone().scatter(at, spelled)
    runs = texts.str.head(TEXT_LIMIT).str.split(" ")
    spellings, run_ids = distinct(runs.explode())
    words = _words_of(spellings)
    vocabulary, word_ids = distinct(words["word"], in_order)
    in_text = matrix(np.repeat(np.arange(len(texts)), runs.list.len()), run_ids, (len(texts), len(spellings)))
    in_run = matrix(words["run"], word_ids, (len(spellings), len(vocabulary)))
    return Words(vocabulary, pattern(in_text @ in_run))


def _words_of(runs: pl.Series) -> pl.DataFrame:
    """`KX-TG820` gives kx, tg, 820 and kxtg820, so it meets `KX TG 820` and `kxtg820` alike."""
    text, word, parts = pl.col("text"), pl.col("word"), pl.col("parts")
    at = runs.str.contains(r"[0-9][^0-9]|[IVX][eèr]").arg_true()  # a loose test first is far quicker
    numbers = runs.gather(at).str.replace(ORDINAL, "$1$2$3").str.replace(SHORT_YEARS, "$1$2$3-$2$4$5")
    frame = (
        runs.clone()
        .scatter(at, numbers)
        .str.extract_all(r"[^\t\n\r]+")
        .to_frame("text")
        .with_row_index("run")
        .explode("text")
        .drop_nulls()
    )
    plain = text.str.len_bytes() == text.str.len_chars()
    foreign = frame.filter(~plain).with_columns(text.str.normalize("NFKC"))
    spelled = foreign["text"].str.replace_all(UNSPACED + r"|\p{S}", " ").str.replace_all(VOWEL_POINTS, "")
    latin = foreign.with_columns(text=pl.Series([anyascii(run) for run in spelled], dtype=pl.String))
    frame = pl.concat([frame.filter(plain), latin]).with_columns(
        text.str.to_lowercase().str.strip_chars(",;:()")
    )
    simple = text.str.contains("^[a-z]+$")
    tidy = text.str.replace_all("['`]", "").str.replace_all(r"(\d)\.0+\b", "$1")
    compounds = (
        frame.filter(~simple)
        .select("run", text=tidy.str.extract_all(r"[a-z0-9]+(?:[-./][a-z0-9]+)*"))
        .explode("text")
        .with_columns(parts=text.str.extract_all(PART))
    )
    whole = compounds.filter(
        parts.list.len() > 1,
        text.str.contains(r"\d") | (parts.list.len() > PARTS_LIMIT),
        ~text.str.contains(YEARS),
    )
    return pl.concat(
        [
            frame.filter(simple).select("run", word=text),
            compounds.filter(parts.list.len() <= PARTS_LIMIT).select("run", word=parts).explode("word"),
            whole.select("run", word=parts.list.join("")),
            _unspaced_words(foreign),
        ]
    ).filter(word.is_not_null())


def _unspaced_words(runs: pl.DataFrame) -> pl.DataFrame:
    """In a script that leaves no spaces, each character and each adjacent two is a word."""
    word = pl.col("word")
    signs = (
        runs.select("run", word=pl.col("text").str.extract_all(UNSPACED))
        .explode("word")
        .with_row_index("stretch")
        .with_columns(word.str.extract_all("."))
        .explode("word")
    )
    twos = pl.when(pl.col("stretch") == pl.col("stretch").shift(-1)).then(word + word.shift(-1))
    pairs = signs.select("run", word=twos).drop_nulls()
    # Their sound joins simplified with traditional characters, and a name with its Latin spelling.
    sounds = {two: anyascii(two).lower() for two in pairs["word"].unique()}
    return pl.concat(
        [signs.select("run", word), pairs, pairs.with_columns(word.replace(sounds)).filter(word != "")]
    )
