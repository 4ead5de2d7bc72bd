"""What links between neighbours say: they find candidates, and are evidence for them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from linkavenger.arrays import (
    Floats,
    Ints,
    Mask,
    Matrix,
    crossed,
    entry_rows,
    group_max,
    looked_up,
    matrix,
    pattern,
    with_data,
)
from linkavenger.assignment import Pairs, best, leader
from linkavenger.blocking.products import top
from linkavenger.blocking.search import SparseBlocker
from linkavenger.profiles.edges import NARROWER
from linkavenger.profiles.profile import Profile
from linkavenger.progress import Advance, unwatched

NO_LINKS = pl.DataFrame(schema={"source_id": pl.Int64, "target_id": pl.Int64, "probability": pl.Float64})
ROLES = 40  # relations at one entity that are tried against those at its match
RARITY = 0.25  # a role that n entities have counts 1 / n to this power, on each side
DEGREE = 0.25  # a score is divided by each end's degree to this power
CROWD = 3000  # pairs across a bridge, above which it finds none of them
TAKEN = 0.05  # how much an entity that is surely linked still counts as a stranger to others
SHOWN = 8, 0.2  # pairs of relations in a summary, and their least correspondence
FAINT = 0.01  # the strength under which a bridge is not worth its time


class Graph:
    """One side's edges. A role is to have one relation to one neighbour, such as "born in Ulm"."""

    def __init__(self, side: Profile) -> None:
        self.size = len(side)
        self.relations: list[str] = side.edges["relation"].unique().sort().cast(pl.String).to_list()
        self.entity, self.neighbour, self.relation = (
            side.edges[name].to_physical().to_numpy().astype(np.int64)
            for name in ("entity", "neighbour", "relation")
        )
        width = max(len(self.relations), 1)
        roles, role, self.holders = np.unique(
            self.neighbour * width + self.relation, return_inverse=True, return_counts=True
        )
        at, self.role_relation = np.divmod(roles, width)
        self.roles_at = matrix(at, np.arange(len(roles)), (self.size, len(roles)))
        """Entities by the roles towards them."""
        self.playing = matrix(role, self.entity, (len(roles), self.size))
        """Roles by the entities that have them."""
        self.degree = self.holders ** (-2 * RARITY) @ self.playing
        """For each entity, its roles, of which a common one counts little."""

    def by(self, relation: str) -> Matrix:
        """Entities by their neighbours under one relation."""
        at = self.relation == (self.relations.index(relation) if relation in self.relations else -1)
        return matrix(self.entity[at], self.neighbour[at], (self.size, self.size))

    @cached_property
    def adjacency(self) -> Matrix:
        return pattern(matrix(self.entity, self.neighbour, (self.size, self.size)))


@dataclass(frozen=True)
class Neighbours:
    """A bridge is a role of each side: towards the two ends of a link, by relations that correspond."""

    graphs: tuple[Graph, Graph]
    links: pl.DataFrame
    """source_id, target_id, probability."""
    correspondence: Matrix
    """The source's relations by the target's: how often one joins two links that the other joins."""
    roles: tuple[Ints, Ints]
    link: Ints
    strength: Floats
    """These three have an entry for each bridge."""

    @classmethod
    def of(cls, graphs: tuple[Graph, Graph], links: pl.DataFrame) -> Neighbours:
        (a, b), (i, j, probability) = graphs, (links[name].to_numpy() for name in NO_LINKS.columns)
        correspondence = _correspondence(a, b, i, j, probability)
        x, y = a.roles_at[i], b.roles_at[j]
        link, u, v = crossed(x, y, ROLES)
        u, v = x.indices[u], y.indices[v]
        strength = probability[link] * looked_up(correspondence, a.role_relation[u], b.role_relation[v])
        at = strength > FAINT
        return cls(graphs, links, correspondence, (u[at], v[at]), link[at], strength[at])

    def aligned(self) -> list[tuple[str, str, float]]:
        """The commonest relations of the source, each with its counterpart and how often the two agree."""
        (a, b), found = self.graphs, self.correspondence.tocoo()
        joins = np.bincount(
            a.relation, self.taken[0][a.entity] * self.taken[0][a.neighbour], len(a.relations)
        )
        used = np.bincount(b.relation, self.taken[1][b.entity] * self.taken[1][b.neighbour], len(b.relations))
        most = np.minimum(joins[found.row], used[found.col])
        together = found.data * most
        forward = np.array([not name.startswith("^") and name != NARROWER for name in a.relations], bool)
        at = np.flatnonzero(leader(found.row, together, forward[found.row] & (found.data >= SHOWN[1])))
        at = at[np.argsort(-together[at], kind="stable")[: SHOWN[0]]]
        return [
            (a.relations[found.row[k]], b.relations[found.col[k]], round(float(found.data[k]), 3)) for k in at
        ]

    @cached_property
    def holders(self) -> Ints:
        """For each side and bridge, how many entities have its role."""
        return np.array([graph.holders[role] for graph, role in zip(self.graphs, self.roles, strict=True)])

    @cached_property
    def bridges(self) -> list[Matrix]:
        """For each side, entities by the bridges that they have."""
        return [graph.playing[role].T.tocsr() for graph, role in zip(self.graphs, self.roles, strict=True)]

    @cached_property
    def taken(self) -> list[Floats]:
        """For each side and entity, the probability that it is the end of a link."""
        return [
            np.minimum(np.bincount(self.links[end], self.links["probability"], graph.size), 1)
            for graph, end in zip(self.graphs, ("source_id", "target_id"), strict=True)
        ]

    @cached_property
    def linked(self) -> list[Floats]:
        """For each side and entity, how many of its neighbours are linked."""
        return [graph.adjacency @ taken for graph, taken in zip(self.graphs, self.taken, strict=True)]

    @cached_property
    def free(self) -> list[Floats]:
        """For each side and entity, how far it could be a stranger's candidate, since no link claims it."""
        return [
            1 - (1 - TAKEN) * group_max(self.links[end].to_numpy(), self.links["probability"], graph.size, 0)
            for graph, end in zip(self.graphs, ("source_id", "target_id"), strict=True)
        ]

    @cached_property
    def free_holders(self) -> Floats:
        """For each bridge, the entities of both sides that have it, as far as they are free."""
        sides = zip(self.graphs, self.free, self.roles, strict=True)
        ours, theirs = ((graph.playing @ free)[role] for graph, free, role in sides)
        return np.asarray(ours + theirs)


class NeighbourBlocker:
    """A `Blocker` by the bridges that two entities share. A hub, which all share, says little."""

    by_meaning = False

    def __init__(self, neighbours: Neighbours) -> None:
        weight = np.sqrt(neighbours.strength) * neighbours.holders.astype(float) ** -RARITY
        self.vectors = [
            with_data(bridges, own[bridges.indices] / graph.degree[entry_rows(bridges)] ** DEGREE)
            for graph, bridges, own in zip(neighbours.graphs, neighbours.bridges, weight, strict=True)
        ]
        self.telling = np.flatnonzero(neighbours.holders.prod(axis=0) <= CROWD)

    def search(
        self, from_source: bool, depth: int, _: Advance = unwatched, among: Mask | None = None
    ) -> tuple[Ints, Ints]:
        a, b = self.vectors[:: 1 if from_source else -1]
        asking = np.arange(a.shape[0]) if among is None else np.flatnonzero(among)
        found = top(a[asking][:, self.telling], b.T.tocsr()[self.telling], depth)
        ours, theirs = asking[entry_rows(found)], found.indices
        return (ours, theirs) if from_source else (theirs, ours)

    def scores(self, pairs: Pairs) -> Floats:
        """From 0, and about 1 for two entities with a few rare neighbours in common."""
        return np.sqrt(SparseBlocker(self.vectors[0], self.vectors[1]).similarity(pairs))

    def similarity(self, pairs: Pairs) -> Floats:
        return np.tanh(self.scores(pairs))


def _correspondence(a: Graph, b: Graph, i: Ints, j: Ints, probability: Floats) -> Matrix:
    """Counted on the links that both of their ends like best."""
    first = (probability >= best(i, probability)) & (probability >= best(j, probability))
    first &= (np.bincount(i, first)[i] == 1) & (np.bincount(j, first)[j] == 1)
    keys, weights = [], []
    for graph, end in (a, i[first]), (b, j[first]):
        link, sure = np.zeros(graph.size, np.int64), np.zeros(graph.size)
        link[end], sure[end] = np.arange(len(end)), probability[first]
        keys.append(link[graph.entity] * len(end) + link[graph.neighbour])
        weights.append(sure[graph.entity] * sure[graph.neighbour])
    at = [np.flatnonzero(weight) for weight in weights]
    joined, which = np.unique(np.r_[keys[0][at[0]], keys[1][at[1]]], return_inverse=True)
    ours = matrix(a.relation[at[0]], which[: len(at[0])], (len(a.relations), len(joined)), weights[0][at[0]])
    both = ours @ matrix(which[len(at[0]) :], b.relation[at[1]], (len(joined), len(b.relations)))
    seen = [
        np.bincount(g.relation, weight, len(g.relations)) for g, weight in zip((a, b), weights, strict=True)
    ]
    return with_data(
        both, np.minimum(both.data / (np.minimum(seen[0][entry_rows(both)], seen[1][both.indices]) + 1), 1)
    )
