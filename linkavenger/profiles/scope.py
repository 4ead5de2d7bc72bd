"""Choose a source's entities, and drop the predicates that the user rules out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from enum import StrEnum

import polars as pl

from linkavenger.errors import SettingsError, SourceError
from linkavenger.namespaces import EQUATING, OWL, SAME_AS, TYPE, column_iri, expand, is_iri, shorten
from linkavenger.profiles.schema_terms import schema_terms
from linkavenger.profiles.withdrawn import REPLACED_BY, REPLACES, withdrawals
from linkavenger.settings import Settings
from linkavenger.sources.neighbourhood import with_subclasses
from linkavenger.sources.triples import BLANK, Census, Origin, Triples

PLAINLY_VALID_IRI = r"^https?://[A-Za-z0-9.-]+/[A-Za-z0-9_./~:(),+-]*$"
LOCAL_NAME = "[^/#:]+$"
DESCRIBED = 0.02  # the share of a predicate's objects that must be entities, for the rest to be so too
CLASSES_LISTED = 12
LITTLE_ELSE = 4  # classes for each other entity, from which a source is an ontology whose classes are linked

SUBJECT, PREDICATE, OBJECT = pl.col("subject"), pl.col("predicate"), pl.col("object")


class Excluded(StrEnum):
    """Why a subject is no link end."""

    SCHEMA = "a class, property, ontology or label"
    CLASS = "not in the chosen classes"
    MALFORMED = "a relative or invalid IRI"
    WITHDRAWN = "withdrawn or replaced by its source"
    NEIGHBOUR = "read only to describe the chosen entities"
    PILOT = "beyond the limit of a pilot run"
    SHARED = "the same IRI on both sides, which needs no link"


@dataclass(frozen=True)
class Selection:
    """One side's statements, and the sorted IRIs that may be link ends."""

    triples: Triples
    iris: pl.Series
    excluded: pl.DataFrame
    """iri, reason."""
    cited: pl.Series
    """The IRIs that the other side already calls the same as something of its own."""


@dataclass(frozen=True)
class Scope:
    """What is to be linked, and notes on the entities that were left out."""

    source: Selection
    target: Selection
    identities: pl.DataFrame
    """The `owl:sameAs` and `owl:differentFrom` statements of both sides. They hold even if ignored."""
    notes: tuple[str, ...]


def choose(source: Triples, target: Triples, settings: Settings) -> Scope:
    """Apply the settings. An entity that both sides describe is matched already, so it is no link end."""
    identities, kept = (
        _identities(source, target),
        _without(settings.ignore, *[source, target][source is target :]),
    )
    ours = _subjects(source, kept[0], settings.source_class, target, settings.limit)
    if source is target:
        (source,) = kept
        alone = _selection(source, ours, _cited(source))
        return Scope(alone, alone, identities, _notes(alone))
    theirs = _subjects(target, kept[1], settings.target_class, source)
    iri, reason = pl.col("iri"), pl.col("reason")
    shared = ours.join(theirs, on="iri").filter(reason.is_null(), pl.col("reason_right").is_null())["iri"]
    marked = (
        pl.when(iri.is_in(shared.implode()))
        .then(pl.lit(Excluded.SHARED.value))
        .otherwise(reason)
        .alias("reason")
    )
    source, target = kept
    a = _selection(source, ours.with_columns(marked), _cited(target))
    b = _selection(target, theirs.with_columns(marked), _cited(source))
    return Scope(a, b, identities, _notes(a, Excluded.SHARED) + _notes(b))


def chosen_again(
    sides: Sequence[tuple[pl.DataFrame, pl.Series]],
    identities: pl.DataFrame,
    pooled: bool,
    census: Census | None,
) -> Scope:
    """The scope of a stored run, from the statements and the entities of its two sides or of its one."""
    triples = [Triples(frame, Origin("", None, "", {})) for frame, _ in sides]
    triples[-1] = replace(triples[-1], pooled=pooled, census=census)
    found = [
        Selection(own, iris, pl.DataFrame(), _cited(other))
        for own, other, (_, iris) in zip(triples, triples[::-1], sides, strict=True)
    ]
    return Scope(found[0], found[-1], identities, ())


def _selection(triples: Triples, subjects: pl.DataFrame, cited: pl.Series) -> Selection:
    return Selection(
        triples, subjects.filter(pl.col("reason").is_null())["iri"], subjects.drop_nulls(), cited
    )


def _notes(selection: Selection, *reasons: Excluded) -> tuple[str, ...]:
    """Mention the entities that a user would expect to be linked."""
    left_out = {
        r: selection.excluded.filter(reason=r.value)["iri"]
        for r in (Excluded.MALFORMED, Excluded.WITHDRAWN, *reasons)
    }
    return tuple(
        f"Left out of {selection.triples.origin.name} ({reason}): {len(iris):,}, such as {iris[0]!r}."
        for reason, iris in left_out.items()
        if len(iris)
    )


def _cited(triples: Triples) -> pl.Series:
    return triples.frame.filter(PREDICATE.is_in(EQUATING))["object"]


def _identities(*sources: Triples) -> pl.DataFrame:
    stated = PREDICATE.is_in([SAME_AS, OWL + "differentFrom"]) & ~pl.col("literal")
    blank = SUBJECT.str.starts_with(BLANK) | OBJECT.str.starts_with(BLANK)
    return pl.concat(
        triples.frame.filter(stated, ~blank).select(SUBJECT, PREDICATE, OBJECT) for triples in sources
    )


def _without(ignore: Sequence[str], *sources: Triples) -> list[Triples]:
    """The sources less the ignored predicates. A name that fits none is a slip, so it is refused."""
    if not ignore:
        return list(sources)
    used = {p for triples in sources for p in triples.frame["predicate"].unique()}
    dropped: set[str] = set()
    for name in ignore:
        meant = {iri for triples in sources for iri in expand(name, triples.origin.prefixes)}
        meant.add(column_iri(name))
        if meant.isdisjoint(used) and not sources[-1].pooled:
            raise unknown_predicate(name, *sources)
        dropped |= meant
    return [replace(t, frame=t.frame.filter(~PREDICATE.is_in(dropped))) for t in sources]


def unknown_predicate(name: str, *sources: Triples) -> SettingsError:
    """The error for a predicate that the sources lack."""
    names = {shorten(p, t.origin.prefixes) for t in sources for p in t.frame["predicate"].unique()}
    nearest = ", ".join(get_close_matches(name, names, cutoff=0))
    return SettingsError(f"Nothing that was read has the predicate {name}. Nearest: {nearest}")


def _subjects(
    triples: Triples, kept: Triples, classes: Sequence[str], other: Triples, limit: int | None = None
) -> pl.DataFrame:
    """The sorted IRIs that the source describes, each with the reason why it is no link end, if any.

    One list of classes may serve both sides, so a class that only the `other` side uses is no slip.
    A withdrawal counts only if it is `kept`, and not ignored.
    """
    frame, name = triples.frame, triples.origin.name
    if frame.is_empty() and not triples.pooled:
        raise SourceError(f"{name} is empty: it holds no RDF statements.")
    iris = frame["subject"].rle().struct["value"].unique(maintain_order=True).sort().alias("iri")
    iris = iris.filter(~iris.str.starts_with(BLANK))
    own_classes, other_terms = schema_terms(frame)
    members = {name: _members(triples, name) for name in classes}
    if not (classes or triples.is_part or other.pooled):
        data = iris.filter(~iris.is_in(pl.concat([own_classes, other_terms]).implode()))
        undescribed = _only_objects(kept.frame, data)
        iris = pl.concat([iris, undescribed]).unique().sort() if len(undescribed) else iris
    schema, is_class = iris.is_in(other_terms.implode()), iris.is_in(own_classes.implode())
    if not classes and is_class.sum() < LITTLE_ELSE * (~schema & ~is_class).sum():
        schema |= is_class
    if schema.all() and not triples.pooled:
        raise SourceError(f"{name} has nothing to link: it describes only blank nodes and properties.")
    chosen = ~schema
    if classes:
        chosen &= iris.is_in(pl.concat(members.values()).implode())
        for wanted, found in () if triples.pooled else members.items():
            if not chosen.any() or (found.is_empty() and _members(other, wanted).is_empty()):
                raise _no_members(triples, iris.filter(~schema), wanted)
    malformed = [
        iri for iri in iris.filter(chosen & ~iris.str.contains(PLAINLY_VALID_IRI)) if not is_iri(iri)
    ]
    if malformed and len(malformed) == chosen.sum():
        raise SourceError(
            f"{name} has no entity with a valid, absolute IRI; the first is {malformed[0]!r}. "
            "If its IRIs are relative, state their base with --source-base or --target-base."
        )
    tests = {Excluded.SCHEMA: schema, Excluded.CLASS: ~chosen, Excluded.MALFORMED: iris.is_in(malformed)}
    withdrawn = withdrawals(kept.frame)
    tests[Excluded.WITHDRAWN] = iris.is_in(withdrawn["old"].implode())
    if (tests[Excluded.WITHDRAWN] | ~chosen).all() and not triples.pooled:
        raise SourceError(
            f"{name} has nothing to link: it marks all of its entities as withdrawn or replaced."
        )
    if triples.chosen is not None:  # a search may find only the withdrawn record
        found = withdrawn.filter(pl.col("old").is_in(triples.chosen.implode()), triples.is_part)["new"]
        tests[Excluded.NEIGHBOUR] = ~iris.is_in(pl.concat([triples.chosen, found]).implode())
    if limit:
        tests[Excluded.PILOT] = (~pl.select(pl.any_horizontal(tests.values())).to_series()).cum_sum() > limit
    return pl.select(
        iris, reason=pl.coalesce(pl.when(test).then(pl.lit(r.value)) for r, test in tests.items())
    )


def _only_objects(frame: pl.DataFrame, subjects: pl.Series) -> pl.Series:
    """What the source refers to in its own namespaces and does not describe, as it does others of that kind.

    Its images and web pages are never described, so they stay values.
    """
    telling = ~pl.col("literal") & ~PREDICATE.is_in([TYPE, *EQUATING, *REPLACED_BY, REPLACES])
    described = OBJECT.is_in(subjects.implode())
    edges = frame.filter(telling).select(PREDICATE, OBJECT)
    objects = (
        edges.filter(~described, described.mean().over(PREDICATE) >= DESCRIBED)["object"]
        .unique()
        .alias("iri")
    )
    if objects.is_empty():
        return objects
    own = subjects.str.replace(LOCAL_NAME, "").unique().implode()
    return objects.filter(objects.str.contains(LOCAL_NAME) & objects.str.replace(LOCAL_NAME, "").is_in(own))


def _members(triples: Triples, name: str) -> pl.Series:
    """The subjects typed with a class or with any subclass that the source declares."""
    wanted = with_subclasses([name], triples.origin.prefixes, triples.frame)
    return triples.frame.filter(PREDICATE == TYPE, OBJECT.is_in(wanted))["subject"]


def _no_members(triples: Triples, subjects: pl.Series, name: str) -> SettingsError:
    typed = triples.frame.filter(PREDICATE == TYPE, SUBJECT.is_in(subjects.implode()))
    counts = typed.group_by("object").agg(SUBJECT.n_unique()).sort(-SUBJECT.cast(int), OBJECT)
    sizes = {shorten(iri, triples.origin.prefixes): size for iri, size in counts.iter_rows()}
    listed = ", ".join(f"{c} ({sizes[c]:,})" for c in list(sizes)[:CLASSES_LISTED])
    if len(sizes) > CLASSES_LISTED:
        listed += f" and {len(sizes) - CLASSES_LISTED:,} more"
    advice = f"Its classes are {listed}." if sizes else "It gives no entity a class."
    advice += "".join(f" Did you mean {c}?" for c in get_close_matches(name, sizes, n=1))
    return SettingsError(f"{triples.origin.name} has no entities of class {name}. {advice}")
