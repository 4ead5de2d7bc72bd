"""Both sides' descriptions as sparse vectors over one vocabulary."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from linkavenger.arrays import Ints, Matrix, matrix, sizes, unit, with_data
from linkavenger.parallel import spread
from linkavenger.profiles.descriptions import Descriptions, describe
from linkavenger.profiles.kinds import typed
from linkavenger.profiles.lexicon import Lexicon, build_lexicon
from linkavenger.profiles.scope import Scope

SHORT = 10  # words in a value above which its field counts less: long text is mostly filler
NORM_POWER = 0.75  # under 1, so that a value with more to say weighs a little more


@dataclass(frozen=True)
class Profile:
    """One side: its `Descriptions`, with more columns, and a vector for each entity."""

    entities: pl.DataFrame
    """iri, label. An entity with no naming field is labelled by its most telling value."""
    fields: pl.DataFrame
    """path, name, kind, filled (entities), distinctness, length (words a value), weight."""
    values: pl.DataFrame
    """entity, field, text, iri, low, high, text_id."""
    edges: pl.DataFrame
    vectors: Matrix
    """Entities by words: TF-IDF, of length one."""

    def __len__(self) -> int:
        return len(self.entities)


@dataclass(frozen=True)
class Profiles:
    """The two sides, and the lexicon in which their values compare."""

    source: Profile
    target: Profile
    lexicon: Lexicon


def build_profiles(scope: Scope) -> Profiles:
    """Type and split every value, and weigh short fields with many distinct values most."""
    source, target = spread(describe, (scope.source, scope.target))
    ours, theirs = spread(typed, (source.values, target.values))
    lexicon, ids = build_lexicon(ours, theirs, len(source.entities) + len(target.entities))
    sides = (source, ours, ids[: len(ours)]), (target, theirs, ids[len(ours) :])
    a, b = spread(lambda side: _profile(*side, lexicon), sides)
    return Profiles(a, b, lexicon)


def _profile(side: Descriptions, values: pl.DataFrame, ids: Ints, lexicon: Lexicon) -> Profile:
    values = values.with_columns(text_id=ids)
    statistics = (
        values.with_columns(length=sizes(lexicon.words_of)[ids])
        .group_by("field")
        .agg(
            pl.col("kind").first(),
            filled=pl.col("entity").n_unique(),
            distinctness=pl.col("text_id").n_unique() / pl.len(),
            length=pl.col("length").sum() / pl.len(),
        )
        .sort("field")
    )
    weight = (pl.col("distinctness") * SHORT / pl.col("length").clip(SHORT)).sqrt()
    fields = side.fields.hstack(statistics.drop("field")).with_columns(weight=weight)
    norm = np.maximum(np.sqrt(lexicon.words_of @ lexicon.idf**2), 1e-6)
    siblings = values.select(pl.len().over("entity", "field")).to_series().to_numpy()
    share = fields["weight"].to_numpy()[values["field"]] / norm[ids] ** NORM_POWER / np.sqrt(siblings)
    x = matrix(values["entity"], ids, (len(side.entities), len(lexicon.texts)), share) @ lexicon.words_of
    vectors = unit(with_data(x, x.data * lexicon.idf[x.indices]))
    entities = _labelled(side.entities, values, fields)
    return Profile(entities, fields, values.drop("canonical", "kind"), side.edges, vectors)


def _labelled(entities: pl.DataFrame, values: pl.DataFrame, fields: pl.DataFrame) -> pl.DataFrame:
    nameless = entities.with_row_index("entity").filter(pl.col("label").is_null())
    telling = (
        values.join(nameless.select("entity"), on="entity")
        .with_columns(weight=pl.lit(fields["weight"]).gather("field"))
        .sort(
            "entity",
            pl.col("iri").is_not_null(),
            pl.col("low").is_not_null(),
            -pl.col("weight"),
            "field",
            "text",
        )
        .filter(pl.col("entity").is_first_distinct())
    )
    return entities.with_columns(entities["label"].clone().scatter(telling["entity"], telling["text"]))
