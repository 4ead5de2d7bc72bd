"""Different words for one name: old and variant spellings, plurals, nicknames and translated given names."""

from functools import cache

import numpy as np
import polars as pl

from linkavenger.arrays import Ints, distinct
from linkavenger.values.contrasts import number_of

# Each spelling with the one that it is reduced to. They follow old Dutch, German and Nordic usage, and the
# ways in which English, French and German write Slavic and Greek names.
_RESPELLED = (
    "ij-i y-i j-i dzh-i ae-a oe-o ue-u ou-u ai-ei ay-ei ey-ei ph-f th-t dt-t gh-g rh-r ck-k c-k ce-se ci-si "
    "qu-kv x-ks w-v tz-z ts-z sz-s sch-sh ch-ch cz-ch tsch-ch tch-ch kh-ch off-ov eff-ev"
)
SOUNDS = dict(pair.split("-") for pair in _RESPELLED.split())
_LONGEST_FIRST = sorted(SOUNDS, key=len, reverse=True)
DOUBLED = {letter * 2: letter for letter in "abdefgiklmnoprstuz"} | {"z": "s"}
# A singular ending and its plural, in English, Latin, French, Spanish, Portuguese, Italian, German and Dutch.
PLURALS = (
    "-s -es y-ies f-ves fe-ves man-men is-es um-a us-i on-a a-ae ex-ices ix-ices -x al-aux ail-aux z-ces "
    "ao-oes "
    "l-is m-ns o-i a-e e-i co-chi ca-che -e -en -n -er -nen um-en heid-heden f-ven s-zen"
)
# One given name in several languages, with its short forms. A library has English nicknames.
GIVEN_NAMES = (
    "john johann johannes johan jan hans hannes jean giovanni gianni juan joao ivan vanya jens janos joannes",
    "joseph josef jozef giuseppe beppe peppe jose pepe sepp joop jos iosif osip",
    "james jacob jakob jacobus jacques giacomo jaime diego jaap koos kuba yakov",
    "william wilhelm willem wim pim willi guillaume guglielmo guillermo memo",
    "henry heinrich heinz heiner hendrik henk henri enrico enrique quique henrik henryk",
    "peter pieter piet pierre pietro piero pedro piotr petr pyotr petya petrus",
    "charles karl carl karel carlo carlos karol kalle carolus",
    "francis franz frans francois francesco franco francisco paco pancho curro franciscus",
    "george georg jorg jurgen joris georges giorgio jorge jerzy jiri georgiy yuriy",
    "nicholas nikolaus klaus claus nicolaas klaas nicolas niccolo nikolay kolya niels nils",
    "louis ludwig lutz lodewijk luigi gigi luis lucho ludovico",
    "frederick friedrich fritz frederik frits frederic federico",
    "stephen stefan etienne stefano esteban istvan",
    "andrew andreas andre andrea andres andrzej andrey anders dries",
    "anthony anton antoine antonio toni teun antonius",
    "michael michel michele miguel mikhail misha michiel",
    "alexander alexandre alessandro sandro alejandro aleksandr sasha sander",
    "paul paolo pablo pavel pasha paulus",
    "lawrence lorenz laurent lorenzo renzo lars lasse",
    "cornelius cornelis kees cees",
    "gerard gerhard gerd gerrit geert",
    "ignatius ignacio nacho",
    "manuel manolo",
    "vladimir volodya vova",
    "dmitriy dima mitya",
    "elizabeth elisabeth else elsa lise liese liesbeth isabel isabella elisabetta liza",
    "margaret margarete grete gretchen greta margaretha griet marguerite margot margherita margarita rita",
    "catherine katharina kathe katrin catharina caterina catalina ekaterina katya kasia katarzyna",
    "mary maria marie mieke masha mariya",
    "johanna jeanne giovanna juana hanna hanne",
    "dolores lola",
    "magdalena lena lene madeleine",
    "natalya nataliya natasha",
)


def variant_ids(words: pl.Series) -> Ints:
    """For each word, a number that it shares with its other spellings, its plural and its equals in number.

    >>> variant_ids(pl.Series(["meijer", "mayer", "city", "cities", "ii", "2", "cite"])).tolist()
    [0, 0, 1, 1, 2, 2, 3]
    """
    word = pl.col("word")
    plain = words.to_frame("word").with_row_index().filter(word.str.contains("^[a-z]{3,}$"))
    endings = (ending.split("-") for ending in PLURALS.split())
    singulars = pl.concat(
        plain.lazy().filter(word.str.ends_with(many)).with_columns(word.str.strip_suffix(many) + one)
        for one, many in endings
    ).collect()
    singulars = singulars.join(plain, on="word", maintain_order="left").unique("index", keep="first")
    stem = np.arange(len(words))
    stem[singulars["index"]] = singulars["index_right"]
    sounds = plain["word"].str.replace_many(
        _LONGEST_FIRST, [SOUNDS[s] for s in _LONGEST_FIRST], leftmost=True
    )
    forms = words.clone().scatter(plain["index"], sounds.str.replace_many(DOUBLED)).gather(stem[stem])
    numbers = pl.Series(number_of(words), nan_to_null=True).cast(pl.String)
    return distinct(numbers.fill_null(forms))[1]


@cache
def nicknames() -> pl.DataFrame:
    """name, other: the given names that one person may go by, both ways round."""
    from nicknames import name_triplets

    pairs = {(t.name1, t.name2) for t in name_triplets()}
    pairs |= {(a, b) for names in GIVEN_NAMES for a in names.split() for b in names.split() if a < b}
    return pl.DataFrame([*pairs, *(pair[::-1] for pair in pairs)], ["name", "other"], orient="row")
