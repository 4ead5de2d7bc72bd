"""Precision, recall and F1 of a run or a file of links."""

from dataclasses import dataclass
from pathlib import Path

from linkavenger.evaluation.references import Pair, read_iris, read_links, read_reference, undirected
from linkavenger.publishing.results import current


@dataclass(frozen=True)
class Measures:
    """Some links against the reference."""

    precision: float
    recall: float
    f1: float
    wrong: int

    @classmethod
    def of(cls, links: frozenset[Pair], reference: frozenset[Pair]) -> Measures:
        """Count every link outside the reference as wrong."""
        right = len(links & reference)
        f1 = 2 * right / max(len(links) + len(reference), 1)
        return cls(right / max(len(links), 1), right / max(len(reference), 1), f1, len(links) - right)


@dataclass(frozen=True)
class Evaluation:
    """How good some links are."""

    links: int
    reference: int
    strict: Measures
    judged: Measures
    """Over the links of which the truth is known, since few references are complete."""
    blocking_recall: float | None
    """The share of the reference that was compared at all. Only a run folder can tell."""


def evaluate(run: Path, reference: Path, unmatched: Path | None = None) -> Evaluation:
    """Score a run folder or a file of links. `unmatched` lists entities known to have no match."""
    truth, blocking_recall = read_reference(reference), None
    if run.is_dir():
        pairs = current(run).linkset.to_polars(None)
        links = undirected(pairs.filter(outcome="linked").select("source", "target"))
        blocking_recall = len(undirected(pairs.select("source", "target")) & truth.same) / len(truth.same)
    else:
        links = read_links(run).same
    known = {end for pair in truth.same for end in pair} | (read_iris(unmatched) if unmatched else set())
    judged = frozenset(pair for pair in links if pair in truth.different or not known.isdisjoint(pair))
    strict, lenient = Measures.of(links, truth.same), Measures.of(judged, truth.same)
    return Evaluation(len(links), len(truth.same), strict, lenient, blocking_recall)
