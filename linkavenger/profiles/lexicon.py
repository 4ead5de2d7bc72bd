"""The distinct values and words of both sides, each analysed once."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import polars as pl
import scipy.sparse as sp

from linkavenger.arrays import Floats, Ints, Matrix, distinct, matrix
from linkavenger.profiles.census import corrected, weights_of, word_terms
from linkavenger.sources.triples import Census
from linkavenger.values.contrasts import spelled_numbers
from linkavenger.values.variants import variant_ids
from linkavenger.values.words import split_words

UNSEEN = 20  # imagined further entities, without which a tiny input's shared words seem common
HABITUAL = (
    5,
    0.1,
)  # so many names, and this share of the shared ones, make variants a habit


@dataclass(frozen=True)
class Lexicon:
    """A text is a distinct value. A word is a part of one, an identifier, or an IRI of both sides."""

    texts: pl.Series
    words: pl.Series
    words_of: Matrix
    """Texts by words, ones."""
    idf: Floats
    """How rare each word is."""
    variant: Ints
    """For each word, a number that it shares with its other spellings and its plural."""
    wording: Ints
    """For each text, a number that it shares with the texts of the same words in any order."""


def build_lexicon(
    source: pl.DataFrame, target: pl.DataFrame, size: int, iris: pl.Series, census: Census | None
) -> tuple[Lexicon, Ints]:
    """Analyse both sides' values (entity, canonical, iri, key, is_name). Also gives each value's text id.

    The source has `size` entities, and the target those of `iris` and any that its `census` has counted.
    """
    values = pl.concat(side.select("canonical", "iri", "key") for side in (source, target))
    referred = source["iri"].drop_nulls().unique()
    is_shared = pl.col("iri").is_in(referred.filter(referred.is_in(target["iri"].implode())).implode())
    named = values.with_row_index().filter(is_shared | pl.col("key").is_not_null())
    named = named.select("index", name="canonical", word="<" + pl.coalesce("key", "iri") + ">")
    # Each has one name, although only one side may know it.
    shared = named.sort("word", -pl.col("name").str.len_chars().cast(int), "name").filter(
        pl.col("word").is_first_distinct()
    )
    text, shared = values["canonical"], shared.drop("index")
    keys, ids = distinct(text.scatter(named["index"], named["word"]) if len(named) else text)
    rows = keys.to_frame("word").join(
        shared.with_row_index("id"), on="word", how="left", maintain_order="left"
    )
    texts = rows.select(pl.coalesce("name", "word")).to_series()
    with ThreadPoolExecutor(1) as pool:  # the numbers load while Polars is at work
        pool.submit(spelled_numbers)
        words = split_words(texts)
    referring = rows.with_row_index().drop_nulls("id")
    references = matrix(referring["index"], referring["id"], (len(texts), len(shared)))
    words_of = sp.hstack([words.of_text, references], format="csr")
    vocabulary = pl.concat([words.vocabulary, shared["word"]])

    def uses_in(some: Ints, weights: Floats | None = None) -> Floats:
        return np.asarray(np.bincount(some, weights, len(texts)).astype(np.float32) @ words_of)

    uses, entities = uses_in(ids), size + len(iris)
    if census:
        theirs, weights = ids[len(source) :], weights_of(iris, census)[target["entity"]]
        seen, entities = uses_in(theirs), entities + census.unlisted
        uses += (
            corrected(census, word_terms(vocabulary), seen[None], uses_in(theirs, weights)[None])[0] - seen
        )
    idf = np.log((entities + UNSEEN) / (np.minimum(uses, entities) + 0.5), dtype=np.float32)
    variant = variant_ids(vocabulary)
    sides = [
        own[side["is_name"]] for own, side in zip(np.split(ids, [len(source)]), (source, target), strict=True)
    ]
    return Lexicon(texts, vocabulary, words_of, idf, variant, _wordings(words_of, variant, sides)), ids


def _wordings(words_of: Matrix, variant: Ints, names: list[Ints]) -> Ints:
    """Where the sides habitually differ, as in singular and plural, a name stands for its one variant."""
    hashes = np.random.default_rng(0).random(len(variant))
    wording, loose = np.unique(words_of @ hashes, return_inverse=True)[1], words_of @ hashes[variant]
    a, b = (pl.DataFrame({"wording": wording[ids], "loose": loose[ids]}).unique("wording") for ids in names)
    both = a.filter(pl.col("loose").is_unique()).join(b.filter(pl.col("loose").is_unique()), on="loose")
    varying = both.filter(pl.col("wording") != pl.col("wording_right"))
    if len(varying) < max(HABITUAL[0], HABITUAL[1] * len(both)):
        return wording
    same = np.arange(len(wording))
    same[varying["wording"]] = same[varying["wording_right"]] = varying.select(
        pl.min_horizontal("^wording.*$")
    ).to_series()
    return same[wording]
