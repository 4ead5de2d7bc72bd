"""Words that contradict one another: numbers in any spelling, generations and opposites."""

from functools import cache

import numpy as np
import polars as pl
from anyascii import anyascii

from linkavenger.arrays import Floats, Mask

CARDINALS = "en de fr nl es it pt"
ORDINALS = CARDINALS + " sv da ru"
SPELLED = 20  # the greatest number that is known as a word
# Numbers in one language that are oftener a name or an ordinary word, without their accents.
HOMOGRAPHS = (
    "once otto sept seize neuf tres elf due tre sei dos dez doze onze nove nona sette prime andre andra "
    "anden annen andet annet trece"
)
GENERATIONS = (
    "sr snr senior elder pere aine altere alteren vecchio viejo oude oudere starszy starshiy aldre",
    "jr jnr junior younger fils jeune jungere jungeren giovane joven jonge jongere filho mlodszy mladshiy "
    "yngre",
)
NEGATIONS = ("non", "not", "anti", "without", "sans", "ohne", "nicht", "senza", "niet", "zonder")
PREFIXES = (
    "anti non nicht niet dis under unter un des de inter intra in im il ir ent endo en exo ex out up down "
    "over "
    "uber pre post vor nach hyper hypo sub super sous sur micro macro mikro makro mono poly mis nie ne on "
    "an a"
)
STEM = 4  # letters that must follow such a prefix: more miss "import", fewer catch "Anna"


@cache
def roman_numerals() -> dict[str, int]:
    """Those under 100, but for L and XL, which are oftener sizes."""
    tens, units = (
        ["", a, a * 2, a * 3, a + b, b, b + a, b + a * 2, b + a * 3, a + c] for a, b, c in ("xlc", "ivx")
    )
    numerals = {ten + unit: 10 * t + u for t, ten in enumerate(tens) for u, unit in enumerate(units)}
    return {numeral: n for numeral, n in numerals.items() if numeral not in ("", "l", "xl", "li", "liv")}


@cache
def spelled_numbers() -> dict[str, int]:
    """What each word counts that is not written in digits."""
    from unicode_rbnf import RbnfEngine

    found = {}
    for language in ORDINALS.split():
        engine = RbnfEngine.for_language(language)
        rules = "spellout-ordinal", *["spellout-numbering"] * (language in CARDINALS)
        names = [name for name in engine.rulesets if name.startswith(rules) and "plural" not in name]
        for n in range(1, SPELLED + 1):
            for text in engine.format_number(n, ruleset_names=names).text_by_ruleset.values():
                word = anyascii(text).lower().replace("'", "")
                if word.isalpha() and (len(word) > 3 or language == "en") and word not in HOMOGRAPHS.split():
                    found[word] = n
    return (
        found
        | {"seconde": 2}
        | roman_numerals()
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
    spelled = word.replace_strict(spelled_numbers(), default=None, return_dtype=pl.Float64)
    return np.asarray(pl.select(pl.coalesce(digits, spelled)).to_series().to_numpy())


def opposite(a: pl.Series, b: pl.Series) -> Mask:
    """Whether two different words are one stem, of which a prefix makes opposites.

    >>> opposite(pl.Series(["encrypt", "planned", "bach"]), pl.Series(["decrypt", "unplanned", "back"]))
    array([ True,  True, False])
    """
    pairs = pl.DataFrame({"a": a, "b": b}).with_row_index().filter(a.str.tail(STEM) == b.str.tail(STEM))
    prefixes, found = PREFIXES.split(), np.zeros(len(a), bool)

    def stems(word: str) -> set[str]:
        found = {word.removeprefix(prefix) for prefix in prefixes if word.startswith(prefix)}
        return {stem for stem in found if len(stem) >= STEM} | ({word} if len(word) > STEM else set())

    for at, x, y in pairs.filter(
        pl.col("a", "b").str.contains(f"^(?:{'|'.join(prefixes)})").pipe(pl.any_horizontal)
    ).rows():
        found[at] = not stems(x).isdisjoint(stems(y))
    return found


def gendered(a: pl.Series, b: pl.Series) -> Mask:
    """Whether two given names differ as a man's and a woman's do.

    >>> gendered(pl.Series(["mario", "paula", "anna"]), pl.Series(["maria", "paul", "anne"]))
    array([ True,  True, False])
    """
    found = np.zeros(len(a), bool)
    for his, hers in (a, b), (b, a):
        feminine = his.str.replace("(?:o|us|([bdlrst]))$", "${1}a") == hers
        found |= (feminine | (his.str.replace("cis$", "ces") == hers)).to_numpy()
    return found
