"""Words that contradict one another: numbers in any spelling, generations and opposites."""

import numpy as np
import polars as pl

from linkavenger.arrays import Floats, Mask

# Each entry lists the spellings of one value, in lower case and without accents. Words that are also
# articles or common names (un, ein, sei, once) are left out.
NUMBER_WORDS = (
    "i one first premier premiere erste erster erstes primo prima primero primera primeiro eerste",
    "ii two second deux deuxieme seconde zwei zweite zweiter zweites secondo segundo segunda twee tweede",
    "iii three third trois troisieme drei dritte dritter drittes terzo terza tercero tercera drie derde",
    "iv four fourth quatre quatrieme vier vierte vierter viertes quarto quarta cuarto cuarta vierde",
    "v five fifth cinq cinquieme funf funfte funfter funftes quinto quinta vijf vijfde",
    "vi six sixth sixieme sechs sechste sechster sechstes sesto sesta sexto sexta zesde",
    "vii seven seventh septieme sieben siebte siebter siebtes settimo settima septimo septima zevende",
    "viii eight eighth huit huitieme acht achte achter achtes ottavo ottava octavo octava achtste",
    "ix nine ninth neuvieme neun neunte neunter neuntes nono noveno novena negende",
    "x ten tenth dixieme zehn zehnte zehnter zehntes decimo decima tiende",
    "xi eleven eleventh onzieme elfte elfter",
    "xii twelve twelfth douzieme zwolf zwolfte zwolfter",
)
GENERATIONS = (
    "sr snr senior elder pere aine altere alteren vecchio viejo oude",
    "jr jnr junior younger fils jeune jungere jungeren giovane joven jonge filho",
)
NEGATIONS = ("non", "not", "anti", "without", "sans", "ohne", "nicht", "senza")
OPPOSING_PREFIX = "^(?:anti|non|dis|un|de|in|im|il|ir|en|ex|out|up|down|over|under|pre|post|hyper|hypo|a)"
STEM = 4  # letters that must follow such a prefix: more miss "import", fewer catch "Anna"

_UNITS = ["", *(spellings.split()[0] for spellings in NUMBER_WORDS[:9])]
VALUES = (
    {"x" * tens + unit: 10 * tens + k for tens in (1, 2, 3) for k, unit in enumerate(_UNITS)}
    | {word: k for k, spellings in enumerate(NUMBER_WORDS, 1) for word in spellings.split()}
    | {word: -k for k, spellings in enumerate(GENERATIONS, 1) for word in spellings.split()}
    | dict.fromkeys(NEGATIONS, -len(GENERATIONS) - 1)
)


def number_of(words: pl.Series) -> Floats:
    """What each word counts, or NaN. Generations and negations count too, below zero.

    >>> number_of(pl.Series(["2", "ii", "zweiter", "junior", "jr", "peru"])).tolist()
    [2.0, 2.0, 2.0, -2.0, -2.0, nan]
    """
    word = pl.lit(words)
    digits = pl.when(word.str.contains(r"^[0-9.]{1,4}$")).then(word).cast(pl.Float64, strict=False)
    spelled = word.replace_strict(VALUES, default=None, return_dtype=pl.Float64)
    return np.asarray(pl.select(pl.coalesce(digits, spelled)).to_series().to_numpy())


def opposite(a: pl.Series, b: pl.Series) -> Mask:
    """Whether two different words are one stem, of which a prefix makes opposites.

    >>> opposite(pl.Series(["encrypt", "planned", "bach"]), pl.Series(["decrypt", "unplanned", "back"]))
    array([ True,  True, False])
    """
    x, y = (words.str.replace(OPPOSING_PREFIX, "") for words in (a, b))
    long = (x.str.len_bytes() >= STEM) & (x != a) & (y != b)
    same = (
        ((x == y) & long) | ((x == b) & (b.str.len_bytes() > STEM)) | ((a == y) & (a.str.len_bytes() > STEM))
    )
    return np.asarray(same.to_numpy())
