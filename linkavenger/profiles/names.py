"""What a node is called: its label, or else the words in its IRI."""

from urllib.parse import unquote

import polars as pl

from linkavenger.namespaces import local_name

NAMING = (  # how the local names of naming predicates start, best first
    *("preflabel", "authoritativelabel", "label", "name", "title", "maintitle", "heading"),
    *("literalform", "preferred", "fullname"),
)
# A counter (`person_17`), a hash or UUID, or too few letters to be a word.
OPAQUE = r"^[A-Za-z_-]*\d[\d_.-]*[Xx]?$|\d[A-Za-z]+\d|^[0-9a-fA-F-]{8,}$|^[A-Za-z0-9]{0,2}$"

NODE, PREDICATE, OBJECT = pl.col("node"), pl.col("predicate"), pl.col("object")


def labels(statements: pl.DataFrame) -> pl.DataFrame:
    """One label for each node that has a naming predicate, English or untagged if there is one."""
    ranks = {
        predicate: rank
        for predicate in statements["predicate"].unique()
        for rank, start in reversed(list(enumerate(NAMING)))
        if local_name(predicate).lower().startswith(start)
    }
    naming = statements.filter(PREDICATE.is_in(list(ranks))).with_columns(
        rank=PREDICATE.replace_strict(ranks, return_dtype=pl.Int8),
        foreign=~pl.col("language").str.contains("^(en|mul)(-|$)").fill_null(True),
    )
    plain = naming.filter("literal").select(NODE, "rank", "foreign", label=OBJECT)
    # SKOS-XL and BIBFRAME put the text one node further on.
    indirect = naming.select(NODE, "rank", "next").join(plain.drop("rank"), left_on="next", right_on="node")
    both = pl.concat([plain, indirect.select(plain.columns)])
    return both.sort(pl.all()).filter(NODE.is_first_distinct()).select(NODE, "label")


def endings(iris: pl.Series) -> pl.Series:
    """The last part of each IRI, as readable text."""
    ending = iris.str.strip_chars_end("/#").str.extract("[^/#]*$", 0)
    return ending.replace({text: unquote(text) for text in ending.filter(ending.str.contains("%")).unique()})


def wordlike(iris: pl.Series) -> pl.Series:
    """The last part of each IRI where that is a name, and null elsewhere."""
    ending = pl.lit(endings(iris))
    spaced = ending.str.replace_all(r"(\p{Ll})(\p{Lu}\p{Ll})", "$1 $2").str.replace_all("_", " ")
    return pl.select(pl.when(~ending.str.contains(OPAQUE)).then(spaced)).to_series()
