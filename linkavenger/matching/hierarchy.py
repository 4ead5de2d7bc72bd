"""Links that cannot both be right: they turn a hierarchy upside down, or join disjoint classes."""

import numpy as np
import scipy.sparse as sp

from linkavenger.arrays import Floats, Matrix, matrix, pattern
from linkavenger.assignment import Pairs
from linkavenger.blocking.neighbours import Graph, Neighbours
from linkavenger.profiles.edges import BROADER, DISJOINT

DEPTH = 12  # levels above a concept that count as its ancestors
ANCESTORS = 200  # of an average concept, above which no further level is followed


class Coherence:
    """How much the links among ancestors and descendants speak against a pair."""

    def __init__(self, neighbours: Neighbours) -> None:
        links, ids = neighbours.links, np.arange(len(neighbours.links))
        above, below, apart = [], [], []
        for graph, end in zip(neighbours.graphs, ("source_id", "target_id"), strict=True):
            linked = matrix(
                links[end], ids, (graph.size, len(links)), np.sqrt(links["probability"].to_numpy())
            )
            ancestors = _ancestors(graph)
            within = ancestors + sp.eye_array(graph.size, dtype=np.float32, format="csr")
            above.append(ancestors @ linked)
            below.append(ancestors.T.tocsr() @ linked)
            apart.append(pattern(within @ graph.by(DISJOINT)) @ linked)
        self.clashes = [
            (above[0], below[1]),
            (below[0], above[1]),
            (above[0], apart[1]),
            (apart[0], above[1]),
        ]

    def against(self, pairs: Pairs) -> Floats:
        """The summed probability of the links that each pair cannot stand with."""
        found = np.zeros(len(pairs))
        for ours, theirs in self.clashes:
            if ours.nnz and theirs.nnz:
                found += ours[pairs.source].multiply(theirs[pairs.target]).sum(axis=1)
        return found


def _ancestors(graph: Graph) -> Matrix:
    found = parents = graph.by(BROADER)
    for _ in range(DEPTH):
        if found.nnz > ANCESTORS * graph.size or (more := pattern(found + found @ parents)).nnz == found.nnz:
            break
        found = more
    # In a cycle, nothing is above anything else.
    found = found - found.multiply(found.T)
    found.eliminate_zeros()
    return sp.csr_array(found)
