"""What a node is called: its label, or else the words in its IRI."""

import re
from urllib.parse import unquote

import polars as pl

from linkavenger.namespaces import RDFS, local_name, shorten
from linkavenger.sources.triples import Triples
from linkavenger.values.predicates import naming_rank

# A counter (`person_17`), a hash or UUID, or too few letters to be a word.
OPAQUE = r"^[A-Za-z_-]*\d[\d_.-]*[Xx]?$|\d[A-Za-z]+\d|^[0-9a-fA-F-]{8,}$|^[A-Za-z0-9]{0,2}$"

NODE, PREDICATE, OBJECT = pl.col("node"), pl.col("predicate"), pl.col("object")
FOREIGN = ~pl.col("language").str.contains("^(en|mul)(-|$)").fill_null(True)


def naming_ranks(predicates: pl.Series) -> dict[str, int]:
    """The predicates that give a name, each with its rank as a label."""
    return {p: rank for p in predicates if (rank := naming_rank(local_name(p))) is not None}


def labels(names: pl.DataFrame, references: pl.DataFrame, ranks: dict[str, int]) -> pl.DataFrame:
    """One label for each node that has any of the `names`, English or untagged if there is one."""
    rank = PREDICATE.replace_strict(ranks, return_dtype=pl.Int8).alias("rank")
    plain = names.select(NODE, rank, foreign=FOREIGN, label=OBJECT)
    # SKOS-XL and BIBFRAME put the text one node further on.
    naming = references.filter(PREDICATE.is_in(list(ranks))).select(NODE, rank, "next")
    both = pl.concat(
        [plain, naming.join(plain.drop("rank"), left_on="next", right_on="node").select(plain.columns)]
    )
    return both.sort(pl.all()).filter(NODE.is_first_distinct()).select(NODE, "label")


def field_names(paths: pl.Series, triples: Triples) -> tuple[pl.Series, pl.Series]:
    """Each field as people see it (`schema:birthPlace/schema:name`), and in words (`birthPlace/name`).

    A predicate that is only a code, such as `wdt:P569`, is known by its English label if it has one.
    """
    predicates = {step.removeprefix("^") for path in paths for step in path.split(" ")}
    coded = [
        predicate for predicate in predicates if re.fullmatch(r"[A-Za-z_]{0,5}\d+", local_name(predicate))
    ]
    stated = triples.frame.head(len(triples.frame) * bool(coded)).filter(
        PREDICATE == RDFS + "label",
        pl.col("subject").is_in(coded),
        pl.col("language").str.starts_with("en").fill_null(True),
    )
    label = dict(stated.select("subject", OBJECT.str.replace_all("/", " ")).sort("object").iter_rows())

    def name(step: str) -> str:
        predicate = step.removeprefix("^")
        short = shorten(predicate, triples.origin.prefixes)
        short = "^" * (step != predicate) + (local_name(predicate) if short == predicate else short)
        return f"{short} ({label[predicate]})" if predicate in label else short

    def words(step: str) -> str:
        return str(label.get(step.removeprefix("^")) or local_name(step))

    names, worded = (["/".join(map(how, path.split(" "))) for path in paths] for how in (name, words))
    return pl.Series("name", names, pl.String), pl.Series("words", worded, pl.String)


def endings(iris: pl.Series) -> pl.Series:
    """The last part of each IRI, as readable text."""
    ending = iris.str.strip_chars_end("/#").str.extract("[^/#]*$", 0)
    return ending.replace({text: unquote(text) for text in ending.filter(ending.str.contains("%")).unique()})


def wordlike(iris: pl.Series) -> pl.Series:
    """The last part of each IRI where that is a name, and null elsewhere."""
    ending = pl.lit(endings(iris))
    spaced = ending.str.replace_all(r"(\p{Ll})(\p{Lu}\p{Ll})", "$1 $2").str.replace_all("_", " ")
    return pl.select(pl.when(~ending.str.contains(OPAQUE)).then(spaced)).to_series()
