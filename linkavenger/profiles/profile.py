"""Both sides' descriptions as sparse vectors over one vocabulary."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from linkavenger.arrays import Ints, Matrix, matrix, sizes, unit, with_data
from linkavenger.namespaces import OWL
from linkavenger.parallel import side_by_side
from linkavenger.profiles.descriptions import describe
from linkavenger.profiles.headings import with_life_dates
from linkavenger.profiles.identifiers import counters
from linkavenger.profiles.kinds import typed
from linkavenger.profiles.lexicon import Lexicon, build_lexicon
from linkavenger.profiles.names import field_names
from linkavenger.profiles.places import join_coordinates
from linkavenger.profiles.roles import Role, role_of
from linkavenger.profiles.scope import Scope, Selection

SHORT = 10  # words in a value above which its field counts less: long text is mostly filler
NORM_POWER = 0.75  # under 1, so that a value with more to say weighs a little more
NAME_WEIGHT = 1.3
REFERENCE_WEIGHT = 0.6  # a neighbour's name says less about an entity than its own does


@dataclass(frozen=True)
class Records:
    """One side's entities with their typed values, as a run folder keeps them."""

    entities: pl.DataFrame
    """iri, label, named. An entity that is not named is labelled by its most telling value."""
    fields: pl.DataFrame
    """path, name, words, sparql, kind, filled, distinctness, length (in words), is_key, is_serial, role,
    weight."""
    values: pl.DataFrame
    """entity, field, text, iri, low, high, and while linking text_id. Sorted."""

    def __len__(self) -> int:
        return len(self.entities)


@dataclass(frozen=True)
class Profile(Records):
    """One side's records, with a vector for each."""

    edges: pl.DataFrame
    """entity, neighbour."""
    vectors: Matrix
    """Entities by words: TF-IDF, of length one."""


@dataclass(frozen=True)
class Profiles:
    """The two sides, and the lexicon in which their values compare. To dedupe, they are one object."""

    source: Profile
    target: Profile
    lexicon: Lexicon
    apart: pl.DataFrame
    """source, target: ids of the pairs that a source declares to be different."""
    pooled: bool = False
    """Whether the target's entities were found by their names, so that there may be few or none."""

    @property
    def alone(self) -> bool:
        """Whether one source is deduplicated."""
        return self.source is self.target


@dataclass(frozen=True)
class _Typed:
    entities: pl.DataFrame
    edges: pl.DataFrame
    fields: pl.DataFrame
    values: pl.DataFrame


def build_profiles(scope: Scope) -> Profiles:
    """Type and split every value, and weigh short fields with many distinct values most."""
    alone = scope.source is scope.target
    typed_sides = side_by_side(_typed, [scope.source] if alone else [scope.source, scope.target])
    ours, theirs = typed_sides[0], typed_sides[-1]
    lexicon, ids = build_lexicon(ours.values, theirs.values, len(scope.source.iris) + len(scope.target.iris))
    sides = (ours, ids[: len(ours.values)]), (theirs, ids[len(ours.values) :])
    built = side_by_side(lambda side: _profile(*side, lexicon, alone), sides[: len(typed_sides)])
    a, b = built[0], built[-1]
    return Profiles(
        a, b, lexicon, declared_apart(scope.identities, a.entities, b.entities), scope.target.triples.pooled
    )


def declared_apart(identities: pl.DataFrame, *entities: pl.DataFrame) -> pl.DataFrame:
    """source, target: the ids of the two sides' entities that `owl:differentFrom` joins."""
    denied = identities.filter(predicate=OWL + "differentFrom")
    apart = pl.concat(
        [denied.select(source="subject", target="object"), denied.select(source="object", target="subject")]
    )
    for end, side in zip(("source", "target"), entities, strict=True):
        ids_of = side.select("iri").with_row_index()
        apart = apart.join(ids_of, left_on=end, right_on="iri").drop(end).rename({"index": end})
    return apart


def _typed(selection: Selection) -> _Typed:
    described = describe(selection)
    values = with_life_dates(join_coordinates(described.values))
    paths = values["path"].unique().sort()
    field = pl.col("path").cast(pl.Enum(paths)).to_physical().cast(pl.UInt32).alias("field")
    values = _sorted(values.select("entity", field, "text", "iri", "core"))
    names = field_names(paths, selection.triples)
    sparql = ("<" + paths.str.replace_all(" ", ">/<") + ">").str.replace_all("<^", "^<", literal=True)
    return _Typed(
        described.entities,
        described.edges,
        pl.DataFrame([paths, *names, sparql.alias("sparql")]),
        typed(values.with_columns(text="core")).with_columns(values["text"]).drop("core"),
    )


def _sorted(values: pl.DataFrame) -> pl.DataFrame:
    """In order, and each once. Text is slow to sort, so only that of one entity's field is."""
    cell = values["entity"].to_numpy().astype(np.int64) << 32 | values["field"].to_numpy()
    order = np.argsort(cell, kind="stable")
    same = np.diff(cell[order]) == 0
    crowded = np.flatnonzero(np.r_[False, same] | np.r_[same, False])
    several = values[order[crowded]].with_columns(row=order[crowded]).sort(pl.all())
    order[crowded] = several["row"]
    repeated = ~several.select(pl.struct(values.columns).is_first_distinct()).to_series().to_numpy()
    return values[np.delete(order, crowded[repeated])]


def _profile(side: _Typed, ids: Ints, lexicon: Lexicon, alone: bool) -> Profile:
    values, entities = side.values.with_columns(text_id=ids), side.entities
    identifying = pl.col("canonical").str.contains(r"^[\w./:-]*\d{4}[\w/:-]*$") & pl.col("kind").is_in(
        ["text", "number"]
    )
    statistics = (
        values.with_columns(length=sizes(lexicon.words_of)[ids])
        .group_by("field")
        .agg(
            pl.col("kind").first(),
            filled=pl.col("entity").n_unique(),
            distinctness=pl.col("text_id").n_unique() / pl.len(),
            length=pl.col("length").sum() / pl.len(),
            is_key=(pl.col("text_id").n_unique() >= 0.95 * pl.len()) & (identifying.mean() >= 0.9),
            is_serial=(pl.col("kind").first() == "number")
            & (pl.col("canonical").str.contains(r"^\d{4,}$").mean() > 0.5),
            references=pl.col("iri").count() / pl.len(),
        )
        .sort("field")
    )
    weight = (pl.col("distinctness") * SHORT / pl.col("length").clip(SHORT)).sqrt()
    weight *= 1 - (1 - REFERENCE_WEIGHT) * pl.col("references")
    # Row numbers find no candidates. They count only if alignment shows them to agree on matches.
    role = pl.Series(
        "role",
        list(map(role_of, side.fields["path"], side.fields["words"], statistics["kind"], strict=False)),
        pl.Enum(Role),
    )
    if alone:  # among duplicates a name repeats, and is no less telling for that
        weight *= pl.when(role == Role.NAME).then(NAME_WEIGHT / pl.col("distinctness").sqrt()).otherwise(1)
    weight *= (role == Role.IDENTITY) | ((role != Role.CLASS) & ~statistics["field"].is_in(counters(values)))
    fields = side.fields.hstack(statistics.with_columns(role, weight=weight).drop("field", "references"))
    norm = np.maximum(np.sqrt(lexicon.words_of @ lexicon.idf**2), 1e-6)
    cell = values.select(pl.struct("entity", "field").rle_id()).to_series().to_numpy()
    siblings = np.bincount(cell)[cell]
    share = fields["weight"].to_numpy()[values["field"]] / norm[ids] ** NORM_POWER / np.sqrt(siblings)
    x = matrix(values["entity"], ids, (len(entities), len(lexicon.texts)), share) @ lexicon.words_of
    vectors = unit(with_data(x, x.data * lexicon.idf[x.indices]))
    return Profile(
        _labelled(entities, values, fields),
        fields,
        values.drop("canonical", "kind"),
        side.edges,
        vectors,
    )


def _labelled(entities: pl.DataFrame, values: pl.DataFrame, fields: pl.DataFrame) -> pl.DataFrame:
    nameless = entities.with_row_index("entity").filter(pl.col("label").is_null())
    telling = (
        values.join(nameless.select("entity"), on="entity")
        .with_columns(weight=pl.lit(fields["weight"]).gather("field"))
        .filter(pl.col("weight") > 0)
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
    return entities.with_columns(
        entities["label"].clone().scatter(telling["entity"], telling["text"]),
        named=pl.col("label").is_not_null(),
    )
