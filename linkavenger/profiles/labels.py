"""A label for each entity that no predicate names."""

import polars as pl

from linkavenger.values.predicates import phrase
from linkavenger.values.roles import GIVEN_NAME

FAMILY_NAME = r"(family|last|sur) ?names?|nachname|familienname|nom de famille|achternaam|apellidos?"
NAMING = r"^[^/]*(name|title|label)s?( \w+)?$"
PROSE = 10  # the mean number of words from which a field holds notes


def labelled(entities: pl.DataFrame, values: pl.DataFrame, fields: pl.DataFrame) -> pl.DataFrame:
    """Add `named`, and label the others: by any kind of name that they have, and last of all by a note."""
    words, text = pl.Series([phrase(words) for words in fields["words"]], dtype=pl.String), pl.col("text")
    given, family = (words.str.contains(f"^(?:{pattern})$") for pattern in (GIVEN_NAME, FAMILY_NAME))
    # Here a field that is known to name can only hold a variant, or the entity would have a label.
    order = [
        words.str.contains(NAMING) & ~(given | family | fields["is_name"]),
        given | family,
        fields["is_name"],
    ]
    rank = pl.coalesce(
        *(pl.when(pl.lit(test)).then(k) for k, test in enumerate(order)), 3 + (pl.col("length") > PROSE)
    )
    about = fields.select("weight", rank=rank, given=given, family=family).with_row_index("field")
    nameless = entities["label"].is_null().arg_true().to_frame("entity")
    own = values.join(nameless, on="entity").join(about.filter(pl.col("weight") > 0), on="field")
    own = own.sort(
        "entity",
        pl.col("iri").is_not_null(),
        "rank",
        pl.col("low").is_not_null(),
        -pl.col("weight"),
        "field",
        text,
    )
    joined = pl.concat_str(
        *(text.filter(part).first() for part in ("given", "family")), separator=" ", ignore_nulls=True
    )
    best = own.group_by("entity").agg(pl.col("rank", "text").first(), joined=joined)
    label = best.select(pl.when(rank=1).then("joined").otherwise(text)).to_series()
    return entities.with_columns(
        entities["label"].clone().scatter(best["entity"], label), named=pl.col("label").is_not_null()
    )
