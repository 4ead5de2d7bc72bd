"""Choose a source's entities, and drop the predicates that the user rules out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

import polars as pl
import pyoxigraph as ox

from linkavenger.errors import SettingsError, SourceError
from linkavenger.namespaces import OWL, RDF, RDFS, TYPE, expand, shorten
from linkavenger.settings import Settings
from linkavenger.sources.triples import BLANK, Triples

SUBCLASS = RDFS + "subClassOf"
SCHEMA_CLASSES = [
    RDF + "Property",
    *(RDFS + name for name in ("Class", "Datatype")),
    *(OWL + name for name in ("Class", "Ontology", "Restriction", "DeprecatedClass")),
    *(
        f"{OWL}{kind}Property"
        for kind in (
            *("Object", "Datatype", "Annotation", "Ontology", "Deprecated"),
            *("Functional", "InverseFunctional", "Symmetric", "Transitive"),
        )
    ),
]
SCHEMA_PREDICATES = [
    *(RDFS + name for name in ("subClassOf", "subPropertyOf", "domain", "range")),
    *(OWL + name for name in ("equivalentClass", "equivalentProperty", "disjointWith", "inverseOf")),
]
PLAINLY_VALID_IRI = r"^https?://[A-Za-z0-9.-]+/[A-Za-z0-9_./~:(),+-]*$"
CLASSES_LISTED = 12

SUBJECT, PREDICATE, OBJECT = pl.col("subject"), pl.col("predicate"), pl.col("object")


@dataclass(frozen=True)
class Selection:
    """One side's statements, and the sorted IRIs that may be link ends."""

    triples: Triples
    iris: pl.Series


@dataclass(frozen=True)
class Scope:
    """What is to be linked, and notes on the entities that were left out."""

    source: Selection
    target: Selection
    notes: tuple[str, ...]


def choose(source: Triples, target: Triples, settings: Settings) -> Scope:
    """Apply the settings. An entity that both sides describe is matched already, so it is no link end."""
    ours, our_notes = _entities(source, settings.source_class, target)
    theirs, their_notes = _entities(target, settings.target_class, source)
    shared = ours.filter(ours.is_in(theirs.implode()))
    notes = [*our_notes, *their_notes]
    if len(shared):
        notes.append(
            f"Entities with the same IRI on both sides need no link: {len(shared):,}, such as {shared[0]}."
        )
    ours, theirs = (iris.filter(~iris.is_in(shared.implode())) for iris in (ours, theirs))
    source, target = _without(settings.ignore, source, target)
    return Scope(Selection(source, ours), Selection(target, theirs), tuple(notes))


def _without(ignore: Sequence[str], *sources: Triples) -> list[Triples]:
    """The sources less the ignored predicates. A name that fits none is a slip, so it is refused."""
    if not ignore:
        return list(sources)
    used = {p: triples for triples in sources for p in triples.frame["predicate"].unique()}
    dropped: set[str] = set()
    for name in ignore:
        meant = {iri for triples in sources for iri in expand(name, triples.origin.prefixes)}
        if meant.isdisjoint(used):
            names = [shorten(p, triples.origin.prefixes) for p, triples in used.items()]
            nearest = ", ".join(get_close_matches(name, names, cutoff=0))
            raise SettingsError(f"Neither source has the predicate {name} to ignore. Nearest: {nearest}")
        dropped |= meant
    return [replace(t, frame=t.frame.filter(~PREDICATE.is_in(dropped))) for t in sources]


def _entities(triples: Triples, classes: Sequence[str], other: Triples) -> tuple[pl.Series, list[str]]:
    """The sorted IRIs that may be link ends, and a note if some are malformed.

    One list of classes may serve both sides, so a class that only the `other` side uses is no slip.
    """
    frame, name = triples.frame, triples.origin.name
    if frame.is_empty():
        raise SourceError(f"{name} is empty: it holds no RDF statements.")
    subjects = frame["subject"].unique().sort()
    subjects = subjects.filter(~subjects.str.starts_with(BLANK) & ~subjects.is_in(_schema_terms(frame)))
    if classes:
        members = {name: _members(triples, name) for name in classes}
        chosen = subjects.filter(subjects.is_in(pl.concat(members.values()).implode()))
        for wanted, found in members.items():
            if chosen.is_empty() or (found.is_empty() and _members(other, wanted).is_empty()):
                raise _no_members(triples, subjects, wanted)
        subjects = chosen
    if subjects.is_empty():
        raise SourceError(f"{name} has nothing to link: it describes only blank nodes and schema terms.")
    malformed = [
        iri for iri in subjects.filter(~subjects.str.contains(PLAINLY_VALID_IRI)) if not _is_iri(iri)
    ]
    if len(malformed) == len(subjects):
        raise SourceError(
            f"{name} has no entity with a valid, absolute IRI; the first is {malformed[0]!r}. "
            "If its IRIs are relative, state their base in the file (@base or xml:base)."
        )
    notes = [
        f"Entities of {name} that cannot be linked, as their IRIs are relative or invalid: "
        f"{len(malformed):,}, such as {first!r}."
        for first in malformed[:1]
    ]
    return subjects.filter(~subjects.is_in(malformed)), notes


def _schema_terms(frame: pl.DataFrame) -> list[str]:
    typed, axioms = frame.filter(PREDICATE == TYPE), frame.filter(PREDICATE.is_in(SCHEMA_PREDICATES))
    declared = typed.filter(OBJECT.is_in(SCHEMA_CLASSES))["subject"]
    terms = [declared, typed["object"], axioms["subject"], axioms["object"], frame["predicate"]]
    return pl.concat([column.unique() for column in terms]).to_list()


def _members(triples: Triples, name: str) -> pl.Series:
    """The subjects typed with a class or with any subclass that the source declares."""
    hierarchy, wanted = triples.frame.filter(PREDICATE == SUBCLASS), expand(name, triples.origin.prefixes)
    while narrower := set(hierarchy.filter(OBJECT.is_in(wanted))["subject"]) - wanted:
        wanted |= narrower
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


def _is_iri(text: str) -> bool:
    try:
        ox.NamedNode(text)
    except ValueError:
        return False
    return True
