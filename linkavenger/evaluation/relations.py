"""Precision, recall and F1 of broader and narrower matches."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from linkavenger.errors import SourceError
from linkavenger.evaluation.measures import Measures
from linkavenger.evaluation.references import Mapping, Pair, read_iris, read_mappings
from linkavenger.publishing.results import current
from linkavenger.relations.proposals import Kind


@dataclass(frozen=True)
class RelationEvaluation:
    """How good some relations are."""

    relations: int
    reference: int
    strict: Measures
    judged: Measures
    """Over the relations of the source entities that the reference says anything about."""


def evaluate_relations(run: Path, reference: Path, unmatched: Path | None = None) -> RelationEvaluation:
    """Score a run folder or a file of relations. `unmatched` lists further entities that were looked at."""
    stated = read_mappings(reference)
    if not (truth := _upward(stated)):
        raise SourceError(f"{reference} holds no {' or '.join(Kind)} to measure against.")
    proposed = _proposed(run)
    # A reference may have been written from the target's side.
    known = {end for a, _, b in stated for end in (a, b)} | (read_iris(unmatched) if unmatched else set())
    found, judged = _upward(proposed), _upward(row for row in proposed if row[0] in known)
    return RelationEvaluation(len(found), len(truth), Measures.of(found, truth), Measures.of(judged, truth))


def _proposed(run: Path) -> list[Mapping]:
    if not run.is_dir():
        return read_mappings(run)
    linkset = current(run).linkset
    if not linkset.proposals:
        raise SourceError(f"The run in {run} has no relations. Link again with --relations.")
    return [(found.source, Kind(found.relation).iri, found.target) for found in linkset.relations]


def _upward(mappings: Iterable[Mapping]) -> frozenset[Pair]:
    """Each relation as its narrower and its broader end."""
    broad, narrow = Kind.BROAD.iri, Kind.NARROW.iri
    return frozenset(
        (a, b) if kind == broad else (b, a) for a, kind, b in mappings if kind in (broad, narrow)
    )
