"""Find candidates whose neighbours are linked."""

import numpy as np

from linkavenger.arrays import Floats, Matrix, matrix, pattern, sizes, unit, with_data
from linkavenger.assignment import Pairs
from linkavenger.blocking.search import SparseBlocker
from linkavenger.profiles.profile import Profile, Profiles


def has_neighbours(profiles: Profiles) -> bool:
    """Whether entities refer to one another on both sides."""
    return not (profiles.source.edges.is_empty() or profiles.target.edges.is_empty())


def neighbour_blocker(profiles: Profiles, links: Pairs, probability: Floats) -> SparseBlocker:
    """Describe each entity by the links that its neighbours are ends of."""
    ids = np.arange(len(links))
    ours = matrix(links.source, ids, (links.shape[0], len(links)), np.sqrt(probability))
    theirs = matrix(links.target, ids, (links.shape[1], len(links)), np.sqrt(probability))
    a, b = _neighbourhoods(profiles.source) @ ours, _neighbourhoods(profiles.target) @ theirs
    return SparseBlocker(unit(a), unit(b), by_words=False)


def _neighbourhoods(side: Profile) -> Matrix:
    """Entities by neighbours. A hub is everyone's neighbour, so it says little."""
    graph = matrix(side.edges["entity"], side.edges["neighbour"], (len(side), len(side)))
    graph = pattern(graph + graph.T.tocsr())
    return unit(with_data(graph, (sizes(graph)[graph.indices] + 1.0) ** -0.5))
