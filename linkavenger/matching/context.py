"""Evidence that is not in an entity's own values: its class, its linked neighbours and its meaning."""

import numpy as np
import polars as pl
from scipy.special import log_ndtr

from linkavenger.arrays import Ints, entry_rows, group_max, with_data
from linkavenger.assignment import Pairs
from linkavenger.blocking.candidates import Blocker
from linkavenger.blocking.neighbours import Neighbours
from linkavenger.matching.cells import IMPOSSIBLE, LEVELS, NEW, RATES, Cells
from linkavenger.matching.text import DEPENDENT
from linkavenger.namespaces import OWL, TYPE
from linkavenger.profiles.profile import Profile

CLASSES = 16  # the largest classes of a side that are told apart
SAYS_NOTHING = [OWL + "Thing", OWL + "NamedIndividual"]
CHANCE_PAIRS = 4000
SPREAD, WORTH = 0.2, 100  # how much strangers' likeness is presumed to vary, and the pairs that this is worth
RARITIES = np.array([3.0, 5.5, 8, 10.5])  # the log rarity at which each level of like meaning starts


def classes_of(side: Profile) -> tuple[list[str], Ints]:
    """The side's classes after an empty name for none, and the narrowest of them for each entity."""
    field = side.fields["path"].index_of(TYPE)
    typed = side.values.filter(pl.col("field").eq_missing(field), ~pl.col("iri").is_in(SAYS_NOTHING))
    largest = typed["iri"].value_counts().sort(-pl.col("count").cast(int), "iri").head(CLASSES)
    members = typed.join(largest.with_row_index("class", 1), on="iri")
    narrowest = group_max(members["entity"].to_numpy(), members["class"], len(side), 0)
    return ["", *largest["iri"]], narrowest.astype(np.int8)


def neighbour_cells(neighbours: Neighbours, pairs: Pairs) -> tuple[Cells, Cells]:
    """A link between neighbours counts like a word that both have: a hub for little, a rare one for much."""
    ends = neighbours.source[pairs.source], neighbours.target[pairs.target]
    both = ends[0].multiply(with_data(ends[1], 1))
    pair, size = entry_rows(both), len(pairs)
    surprise = sum(pairs.shape) / (np.maximum(neighbours.holders[both.indices] - 2, 0) + NEW)
    shared, linked = np.bincount(pair, both.data, size), [end.sum(axis=1) for end in ends]
    gains = [np.bincount(pair, np.log(1 - r + r * (1 + both.data * (surprise - 1))), size) for r in RATES]
    found = Cells.empty(1, size), Cells.empty(1, size)
    for cells, count in zip(found, linked, strict=True):
        ratio = gains + np.log1p(-RATES)[:, None] * (count - shared)
        cells.compared[0] = np.minimum(*linked) > 0
        ratio = np.where(ratio > 0, ratio * np.maximum(shared, 1) ** (DEPENDENT - 1), ratio)
        cells.same[:, 0] = cells.changed[:, 0] = ratio * cells.compared
        cells.agreement[0] = np.where(cells.compared, shared / np.maximum(count, 1e-9), 1)
    return found


class Meaning:
    """How alike an embedder finds two entities, against how alike it finds strangers."""

    def __init__(self, blocker: Blocker, shape: tuple[int, int]) -> None:
        # The same draw for either side, so that it does not matter which is the source.
        draws = np.random.default_rng(0).random((2, CHANCE_PAIRS))
        i, j = (np.c_[draws, draws[::-1]] * np.array(shape)[:, None]).astype(int)
        # The likest may be matches, which are a large share of all pairs if the sides are small.
        strangers = np.sort(blocker.similarity(Pairs(i, j, shape)))[: len(i) - len(i) // max(*shape, 2)]
        weights = [shape[0] * shape[1], WORTH]
        self.blocker = blocker
        self.spread = np.sqrt(np.average([2 * np.mean(strangers**2), SPREAD**2], weights=weights))

    def cells(self, pairs: Pairs) -> Cells:
        similarity = self.blocker.similarity(pairs)
        level = np.searchsorted(RARITIES, -log_ndtr(-similarity / self.spread))
        cells = Cells.empty(1, len(pairs))
        rarity = np.r_[0, RARITIES][level]
        cells.same[:, 0] = np.where(np.arange(LEVELS)[:, None] == level, rarity, IMPOSSIBLE)
        cells.changed[:], cells.compared[0], cells.agreement[0] = cells.same, True, similarity
        return cells
