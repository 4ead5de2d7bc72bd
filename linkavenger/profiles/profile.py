"""Both sides' descriptions as sparse vectors over one vocabulary."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import polars as pl

from linkavenger.arrays import Floats, Ints, Matrix, matrix, sizes, unit, with_data
from linkavenger.namespaces import OWL, SKOS
from linkavenger.parallel import side_by_side
from linkavenger.profiles.census import weights_of
from linkavenger.profiles.descriptions import Descriptions, describe
from linkavenger.profiles.edges import BROADER, DISJOINT, NARROWER, is_bare_graph, is_vocabulary, relation_of
from linkavenger.profiles.labels import labelled
from linkavenger.profiles.lexicon import Lexicon, build_lexicon
from linkavenger.profiles.names import field_names
from linkavenger.profiles.scope import Scope, Selection
from linkavenger.sources.triples import Census
from linkavenger.values.identifiers import counters
from linkavenger.values.reading import read_values
from linkavenger.values.roles import Role
from linkavenger.values.table import Table

SHORT = 10  # words in a value above which its field counts less: long text is mostly filler
NORM_POWER = 0.75  # under 1, so that a value with more to say weighs a little more
NAME_WEIGHT = 1.3
NUMBERED = 20  # records from which codes that never recur are taken for record numbers
REFERENCE_WEIGHT = 0.6  # a neighbour's name says less about an entity than its own does


@dataclass(frozen=True)
class Records:
    """One side's entities with their typed values, as a run folder keeps them."""

    entities: pl.DataFrame
    """iri, label, named. An entity that is not named is labelled by one of its values."""
    fields: pl.DataFrame
    """path, name, words, sparql, kind, role, filled, distinctness, length (in words), is_key, is_serial,
    is_name, weight."""
    values: pl.DataFrame
    """entity, field, text, iri, low, high, and while linking text_id and scheme, as a number. Sorted."""

    def __len__(self) -> int:
        return len(self.entities)

    def of(self, entity: int) -> list[tuple[int, str, str | None, float | None, float | None]]:
        """An entity's values: field, text, iri, low, high."""
        start, stop = self.values["entity"].search_sorted(pl.Series([entity, entity + 1], dtype=pl.UInt32))
        columns = (
            self.values[name][start:stop].to_list() for name in ("field", "text", "iri", "low", "high")
        )
        return list(zip(*columns, strict=True))


@dataclass(frozen=True)
class Profile(Records):
    """One side's records, with a vector for each."""

    edges: pl.DataFrame
    """entity, neighbour, relation: each edge from both of its ends. See `edges` for hierarchies."""
    vectors: Matrix
    """Entities by words: TF-IDF, of length one."""
    alternatives: pl.DataFrame
    """entity, field, low, high: the further readings of ambiguous dates."""
    set_aside: pl.DataFrame
    """field, value, count, reason: what was read as missing, the commonest first."""
    notes: tuple[str, ...]
    census: Census | None = None
    """If these entities are only a shortlist."""

    @property
    def unlisted(self) -> int:
        return self.census.unlisted if self.census else 0

    @property
    def population(self) -> int:
        """How many entities the side has in all."""
        return len(self) + self.unlisted

    @cached_property
    def stands_for(self) -> Floats | None:
        """How many entities each stands for, unless all are here."""
        return weights_of(self.entities["iri"], self.census) if self.census else None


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
    bare: bool = False
    """Whether both sides are graphs with little but names and edges."""
    conceptual: bool = False
    """Whether both sides are vocabularies, of concepts or classes."""

    @property
    def alone(self) -> bool:
        """Whether one source is deduplicated."""
        return self.source is self.target

    @property
    def notes(self) -> tuple[str, ...]:
        """On how the values were read."""
        return self.source.notes + self.target.notes * (not self.alone)


def build_profiles(scope: Scope) -> Profiles:
    """Type and split every value, and weigh short fields with many distinct values most."""
    alone = scope.source is scope.target
    selections = [scope.source, scope.target][: 2 - alone]
    conceptual = all(map(is_vocabulary, selections))
    bare = not alone and all(map(is_bare_graph, selections))
    described, unread = zip(
        *side_by_side(partial(_described, bare=bare, conceptual=conceptual), selections), strict=True
    )
    tables = read_values(unread, conceptual)
    ours, theirs = (
        t.values.with_columns(is_name=t.naming.gather(t.values["field"])) for t in (tables[0], tables[-1])
    )
    census = scope.target.triples.census
    lexicon, ids = build_lexicon(ours, theirs, len(scope.source.iris), scope.target.iris, census)
    text_ids, schemes = np.split(ids, [len(ours)]), _scheme_ids(ours["scheme"], theirs["scheme"])
    built = side_by_side(
        lambda k: _profile(described[k], tables[k], text_ids[k], schemes[k], lexicon, alone),
        range(len(tables)),
    )
    a, b = built[0], replace(built[-1], census=census) if census else built[-1]
    return Profiles(
        a,
        b,
        lexicon,
        declared_apart(scope.identities, a.entities, b.entities),
        scope.target.triples.pooled,
        bare,
        conceptual,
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


def _described(selection: Selection, bare: bool, conceptual: bool) -> tuple[Descriptions, Table]:
    described = describe(selection, joints=not (bare or conceptual))
    paths = described.values["path"].unique().sort()
    field = pl.col("path").cast(pl.Enum(paths)).to_physical().cast(pl.UInt32).alias("field")
    fields = pl.DataFrame([paths, *field_names(paths, selection.triples)])
    values = described.values.select("entity", field, "text", "iri")
    # These count as linked neighbours, and not again as text.
    is_edge = np.array(
        [
            bare
            or relation_of(path.split(" ")[0]) in (BROADER, NARROWER, DISJOINT)
            or path == SKOS + "related"
            for path in paths
        ],
        bool,
    )
    if is_edge.any():
        own = values["iri"].is_in(selection.iris.implode()).fill_null(False)
        is_edge &= 2 * np.bincount(values["field"], own) > np.bincount(values["field"])
    fields = fields.with_columns(is_edge=is_edge)
    return replace(described, values=values.clear()), Table.of(selection.triples.origin.name, fields, values)


def _scheme_ids(*sides: pl.Series) -> list[pl.Series]:
    """0 for no scheme, 1 or 2 for one that only the source or the target uses, and up to 63 for others."""
    shared = sorted(set(sides[0].unique().drop_nulls()).intersection(sides[1].unique()))
    ids = {scheme: min(k, 63) for k, scheme in enumerate(shared, 3)}
    return [
        side.replace_strict(ids | {None: 0}, default=k, return_dtype=pl.UInt8)
        for k, side in enumerate(sides, 1)
    ]


def _profile(
    described: Descriptions, side: Table, ids: Ints, schemes: pl.Series, lexicon: Lexicon, alone: bool
) -> Profile:
    kinds, role, entities = side.fields["kind"], side.fields["role"], described.entities
    values = side.values.with_columns(schemes, text_id=ids, kind=kinds.gather(side.values["field"]))
    is_code = pl.col("canonical").str.contains(r"^[\w./:-]*\d{4}[\w/:-]*$") | pl.col("key").is_not_null()
    identifying = is_code & pl.col("kind").is_in(["text", "number"])
    statistics = (
        values.with_columns(length=sizes(lexicon.words_of)[ids])
        .group_by("field")
        .agg(
            filled=pl.col("entity").n_unique(),
            distinctness=pl.col("text_id").n_unique() / pl.len(),
            length=pl.col("length").sum() / pl.len(),
            is_key=(pl.col("text_id").n_unique() >= 0.95 * pl.len()) & (identifying.mean() >= 0.9),
            is_serial=(pl.col("kind").first() == "number")
            & (pl.col("canonical").str.contains(r"^\d{4,}$").mean() > 0.5),
            is_coded=pl.lit(False)
            if not alone
            else pl.col("kind").is_in(["text", "number"]).all()
            & (pl.col("canonical").str.contains(r"^\D{0,12}\d\S*( \S+)?$").mean() >= 0.9),
            references=pl.col("iri").count() / pl.len(),
        )
        .sort("field")
    )
    weight = (pl.col("distinctness") * SHORT / pl.col("length").clip(SHORT)).sqrt()
    weight *= 1 - (1 - REFERENCE_WEIGHT) * pl.col("references")
    # Row numbers find no candidates. They count only if alignment shows them to agree on matches.
    if alone:  # among duplicates a name repeats, and is no less telling for that
        weight *= pl.when(role == Role.NAME).then(NAME_WEIGHT / pl.col("distinctness").sqrt()).otherwise(1)
        # Every record has a number of its own, duplicate or not, so that two differ says nothing.
        own_number = (
            (pl.col("distinctness") == 1)
            & (pl.col("filled") >= max(0.9 * len(entities), NUMBERED))
            & pl.col("is_coded")
        )
        weight *= ~(own_number & (role == Role.OTHER))
    weight *= (role == Role.IDENTITY) | (
        ~role.is_in([Role.CLASS, Role.EDGE]) & ~statistics["field"].is_in(counters(values))
    )
    sparql = ("<" + pl.col("path").str.replace_all(" ", ">/<") + ">").str.replace_all(
        "<^", "^<", literal=True
    )
    fields = side.fields.drop("is_edge").with_columns(side.naming, sparql=sparql)
    fields = fields.hstack(statistics.with_columns(weight=weight).drop("field", "references", "is_coded"))
    norm = np.maximum(np.sqrt(lexicon.words_of @ lexicon.idf**2), 1e-6)
    cell = values.select(pl.struct("entity", "field").rle_id()).to_series().to_numpy()
    siblings = np.bincount(cell)[cell]
    share = fields["weight"].to_numpy()[values["field"]] / norm[ids] ** NORM_POWER / np.sqrt(siblings)
    x = matrix(values["entity"], ids, (len(entities), len(lexicon.texts)), share) @ lexicon.words_of
    vectors = unit(with_data(x, x.data * lexicon.idf[x.indices]))
    return Profile(
        labelled(entities, values, fields),
        fields,
        values.select("entity", "field", "text", "iri", "low", "high", "text_id", "scheme"),
        described.edges,
        vectors,
        side.alternatives,
        side.set_aside,
        side.notes,
    )
