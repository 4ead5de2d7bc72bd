"""What the page knows of a run beyond its results. It changes with the model, and never with a verdict."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from linkavenger.errors import LinkavengerError
from linkavenger.matching.terms import Sums
from linkavenger.profiles.edges import BROADER
from linkavenger.resolution.verdicts import IDS, SIDES
from linkavenger.review.explanation import NO_MODEL
from linkavenger.review.rescoring import Scorer
from linkavenger.review.search import Index
from linkavenger.runs.stored import StoredRun


class Insight:
    """The model's terms, the hierarchy of concepts, and the text to search."""

    def __init__(self, folder: Path, run: StoredRun) -> None:
        self.fit, self.indexes = run.fit, [Index(run.records(side)) for side in SIDES]
        self.note: str | None = NO_MODEL
        """Why there are no terms, if there are none."""
        self._scorer: Scorer | None = None
        self._sums: dict[tuple[int, int], Sums] = {}
        self._parents: list[dict[int, list[str]]] = [{}, {}]
        try:
            if run.record["format"] > 1:
                self._scorer, self.note = Scorer.load(folder), None
        except LinkavengerError as error:  # a colleague who reviews may lack the embedder
            self.note = f"What each value weighs cannot be shown. {error}"
        for k, side in enumerate(
            (self._scorer.profiles.source, self._scorer.profiles.target) if self._scorer else ()
        ):
            upward = side.edges.filter(pl.col("relation").cast(pl.String) == BROADER)
            labels = upward.with_columns(side.entities["label"].gather(upward["neighbour"])).drop_nulls()
            self._parents[k] = dict(labels.group_by("entity").agg("label").rows())

    def sums(self, pairs: Sequence[tuple[int, int]]) -> dict[tuple[int, int], Sums]:
        """The terms for these pairs of ids, if the model is at hand."""
        if not self._scorer:
            return {}
        new = [pair for pair in pairs if pair not in self._sums]
        wanted = pl.DataFrame(new, dict.fromkeys(IDS, pl.UInt32), orient="row")
        self._sums.update(zip(new, self._scorer.sums(wanted), strict=True))
        return {pair: self._sums[pair] for pair in pairs}

    def parents(self, side: int, entity: int) -> list[str]:
        """The labels of the concepts that are directly broader."""
        return self._parents[side].get(entity, [])
