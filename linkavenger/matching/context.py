"""Evidence that is not in an entity's own values: its class, its linked neighbours and its meaning."""

import numpy as np
import polars as pl

from linkavenger.arrays import Ints, entry_rows, group_max
from linkavenger.assignment import Pairs, leader, place
from linkavenger.blocking.candidates import Blocker
from linkavenger.blocking.neighbours import Neighbours
from linkavenger.matching.cells import NEW, RATES, Cells, Conflict
from linkavenger.matching.hierarchy import Coherence
from linkavenger.matching.text import DEPENDENT
from linkavenger.namespaces import OWL, TYPE
from linkavenger.profiles.profile import Profile
from linkavenger.progress import unwatched

CLASSES = 16  # the largest classes of a side that are told apart
SAYS_NOTHING = [OWL + "Thing", OWL + "NamedIndividual"]
BACKGROUND = 4  # the place among an entity's likest from which they are all strangers
# The presumed gain in likeness that makes a stranger e times rarer, and the entities that this is worth.
SPREAD, WORTH = 0.06, 20
# At each level but the first, a match's log rarity beyond the likest stranger's, and how far that varies.
LEADS, BLUR = np.array([-2, 0, 2.5, 6]), 1.6
# The expected lead of each place over the last is the spread divided by this.
SHAPE = 1 / np.cumsum(1 / np.arange(BACKGROUND - 1, 0, -1))[::-1]


def classes_of(side: Profile) -> tuple[list[str], Ints]:
    """The side's classes after an empty name for none, and the narrowest of them for each entity."""
    field = side.fields["path"].index_of(TYPE)
    typed = side.values.filter(pl.col("field").eq_missing(field), ~pl.col("iri").is_in(SAYS_NOTHING))
    largest = typed["iri"].value_counts().sort(-pl.col("count").cast(int), "iri").head(CLASSES)
    members = typed.join(largest.with_row_index("class", 1), on="iri")
    narrowest = group_max(members["entity"].to_numpy(), members["class"], len(side), 0)
    return ["", *largest["iri"]], narrowest.astype(np.int8)


def neighbour_cells(neighbours: Neighbours, coherence: Coherence, pairs: Pairs) -> tuple[Cells, Cells]:
    """A shared role counts like a word that both have: towards a hub for little, and a rare one for much."""
    both = neighbours.bridges[0][pairs.source].multiply(neighbours.bridges[1][pairs.target])
    pair, bridge, size = entry_rows(both), both.indices, len(pairs)
    own = neighbours.free[0][pairs.source] + neighbours.free[1][pairs.target]
    surprise = sum(pairs.shape) / (np.maximum(neighbours.free_holders[bridge] - own[pair], 0) + NEW)
    surprise = 1 + neighbours.strength[bridge] * (surprise - 1)
    # Two relations to one neighbour are one piece of evidence.
    link = neighbours.link[bridge]
    at = leader(
        np.unique(pair * np.int64(len(neighbours.links)) + link, return_inverse=True)[1],
        surprise,
        surprise > 0,
    )
    pair, surprise = pair[at], surprise[at]
    linked = [count[end] for count, end in zip(neighbours.linked, (pairs.source, pairs.target), strict=True)]
    weight = np.bincount(pair, neighbours.links["probability"].to_numpy()[link[at]], size)
    most = np.minimum(*linked)
    shared = np.minimum(weight, most)
    gains = [np.bincount(pair, np.log(1 - r + r * surprise), size) for r in RATES]
    incoherent = coherence.against(pairs) > 0.5
    found = Cells.empty(1, size), Cells.empty(1, size)
    for cells, count in zip(found, linked, strict=True):
        ratio = gains + np.log1p(-RATES)[:, None] * (count - shared)
        cells.compared[0] = (np.minimum(*linked) > 0) | incoherent
        ratio = np.where(ratio > 0, ratio * np.maximum(shared, 1) ** (DEPENDENT - 1), ratio)
        cells.same[:, 0] = cells.changed[:, 0] = ratio * cells.compared
        cells.agreement[0] = np.where(cells.compared, shared / np.maximum(count, 1e-9), 1)
        cells.conflict[0] = incoherent * Conflict.UNRELATED
    return found


class Meaning:
    """How alike an embedder finds two entities, against how alike it finds each of them to its strangers.

    Beyond an entity's few likest, strangers thin out exponentially. That tells how many of them would
    be as alike as a pair is.
    """

    def __init__(self, blocker: Blocker, shape: tuple[int, int]) -> None:
        self.blocker, self.floors, gaps = blocker, [], [np.full(WORTH, SPREAD)]
        self.depths = np.minimum(shape[::-1], BACKGROUND)
        for k, depth in enumerate(self.depths):
            pairs = Pairs(*blocker.search(not k, BACKGROUND, unwatched), shape)
            own, similarity = (pairs.source, pairs.target)[k], blocker.similarity(pairs)
            self.floors.append(-group_max(own, -similarity, shape[k], 0))
            rank = place(own, similarity)
            at = (rank > 0) & (rank < depth - 1)  # the first may be the match
            gaps.append((similarity - self.floors[k][own])[at] * SHAPE[rank[at]])
        self.spread = float(np.concatenate(gaps).mean())

    def cells(self, pairs: Pairs) -> Cells:
        similarity, ends = self.blocker.similarity(pairs), (pairs.source, pairs.target)
        rarities = [
            np.log(others / depth) + (similarity - floor[end]) / self.spread
            for others, depth, floor, end in zip(
                pairs.shape[::-1], self.depths, self.floors, ends, strict=True
            )
        ]
        others = np.log(max(pairs.shape))
        rarity = np.clip(np.average(rarities, 0, self.depths - 0.99), 0, others + LEADS[-1] + BLUR)
        cells = Cells.empty(1, len(pairs))
        cells.same[1:, 0] = (
            rarity - ((rarity - others - LEADS[:, None]) / BLUR) ** 2 / 2 - np.log(BLUR * np.sqrt(2 * np.pi))
        )
        cells.changed[:], cells.compared[0], cells.agreement[0] = cells.same, True, similarity
        return cells
