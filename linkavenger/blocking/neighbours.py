"""Find candidates whose neighbours are linked."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from linkavenger.arrays import Ints, Matrix, matrix, pattern, unit, with_data
from linkavenger.blocking.search import SparseBlocker
from linkavenger.profiles.profile import Profile, Profiles

NO_LINKS = pl.DataFrame(schema={"source_id": pl.Int64, "target_id": pl.Int64, "probability": pl.Float64})


@dataclass(frozen=True)
class Neighbours:
    """For each side, entities by the links that their neighbours are ends of, at those links' probability."""

    source: Matrix
    target: Matrix
    holders: Ints
    """For each link, how many neighbours its two ends have."""

    @classmethod
    def of(cls, profiles: Profiles, links: pl.DataFrame) -> Neighbours:
        ids, probability = np.arange(len(links)), links["probability"]
        a, b = (
            _graph(side) @ matrix(ends, ids, (len(side), len(links)), probability)
            for side, ends in ((profiles.source, links["source_id"]), (profiles.target, links["target_id"]))
        )
        return cls(a, b, np.bincount(np.r_[a.indices, b.indices], minlength=len(links)))

    def blocker(self) -> SparseBlocker:
        """A hub is everyone's neighbour, so it says little."""
        a, b = (
            unit(with_data(x, np.sqrt(x.data / self.holders[x.indices]))) for x in (self.source, self.target)
        )
        return SparseBlocker(a, b)


def has_neighbours(profiles: Profiles) -> bool:
    """Whether entities refer to one another on both sides."""
    return not (profiles.source.edges.is_empty() or profiles.target.edges.is_empty())


def _graph(side: Profile) -> Matrix:
    graph = matrix(side.edges["entity"], side.edges["neighbour"], (len(side), len(side)))
    return pattern(graph + graph.T.tocsr())
