"""Precision, recall and F1 of a run or a file of links."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from linkavenger.errors import SourceError
from linkavenger.evaluation.references import Pair, read_iris, read_links, undirected
from linkavenger.runs.folder import LINKS, PAIRS, RunFolder


@dataclass(frozen=True)
class Measures:
    """Some links against the reference."""

    precision: float
    recall: float
    f1: float
    wrong: int

    @classmethod
    def of(cls, links: frozenset[Pair], reference: frozenset[Pair]) -> "Measures":
        """Count every link outside the reference as wrong."""
        right = len(links & reference)
        f1 = 2 * right / (len(links) + len(reference))
        return cls(right / max(len(links), 1), right / len(reference), f1, len(links) - right)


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
    truth, blocking_recall = read_links(reference), None
    if not truth.same:
        raise SourceError(
            f"{reference} holds no links: no owl:sameAs or SKOS matches, Alignment cells or rows of two IRIs."
        )
    if run.is_dir():
        with RunFolder(run).reading():
            links = read_links(run / LINKS).same
            compared = undirected(pl.read_parquet(run / PAIRS, columns=["source", "target"]))
        blocking_recall = len(compared & truth.same) / len(truth.same)
    else:
        links = read_links(run).same
    known = {end for pair in truth.same for end in pair} | (read_iris(unmatched) if unmatched else set())
    judged = frozenset(pair for pair in links if pair in truth.different or not known.isdisjoint(pair))
    strict, lenient = Measures.of(links, truth.same), Measures.of(judged, truth.same)
    return Evaluation(len(links), len(truth.same), strict, lenient, blocking_recall)
