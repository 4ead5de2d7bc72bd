"""Let links spread through two graphs that have only names and edges, by a rough and quick score.

The model then weighs the candidates that were found, with the last round's links as evidence.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from linkavenger.arrays import Floats, Ints, group_max
from linkavenger.assignment import Pairs, place
from linkavenger.blocking.candidates import Blocker
from linkavenger.blocking.glossary import Glossary
from linkavenger.blocking.neighbours import NO_LINKS, Graph, NeighbourBlocker, Neighbours
from linkavenger.progress import Advance, unwatched

ROUNDS, SETTLED = 16, 0.003  # at most; and the share of new links under which one more is not worth its time
TRANSLATING = 3  # rounds that one glossary serves
SCALE, UNMATCHED = 20, 8  # log odds: of a score of one, and of no match
TRANSLATED, EMBEDDED = 0.75, 0.5  # what these cosines count beside half of the letters'
BY_NAME, BY_EDGES = 6, 5  # candidates for each entity of each side
RIVALS = 3  # an entity's best pairs, which stay however unlikely
KEPT, FIRM = 0.02, 0.995  # probabilities: to speak for the neighbours, and to need no further rivals
BALANCING = 25  # rounds of scaling


@dataclass(frozen=True)
class RoughScore:
    """How alike two entities are in names and neighbours, as far as some links show."""

    names: Sequence[Blocker]
    """By their letters, and by any embedder."""
    translation: Blocker | None = None
    edges: NeighbourBlocker | None = None

    def by_names(self, pairs: Pairs) -> Floats:
        letters, *meanings = (blocker.similarity(pairs) for blocker in self.names)
        further = [EMBEDDED * m for m in meanings] + (
            [TRANSLATED * self.translation.similarity(pairs)] if self.translation else []
        )
        return np.asarray(np.maximum(letters, letters / 2 + sum(further) / max(len(further), 1) ** 0.5))

    def __call__(self, pairs: Pairs) -> Floats:
        return self.by_names(pairs) + (self.edges.scores(pairs) if self.edges else 0)


@dataclass(frozen=True)
class Spread:
    """A `Blocker` with the pairs of the last round."""

    pairs: Pairs
    score: Floats
    probability: Floats
    by_meaning = False

    @property
    def links(self) -> pl.DataFrame:
        """source_id, target_id, probability."""
        at = self.probability > KEPT
        columns = [self.pairs.source[at], self.pairs.target[at], self.probability[at]]
        return pl.DataFrame(columns, NO_LINKS.schema, orient="col")

    def search(self, from_source: bool, depth: int, _: Advance = unwatched) -> tuple[Ints, Ints]:
        at = (self.probability > KEPT) | (
            place((self.pairs.target, self.pairs.source)[from_source], self.score) < RIVALS
        )
        return self.pairs.source[at], self.pairs.target[at]

    def similarity(self, pairs: Pairs) -> Floats:
        at = self.pairs.find(pairs.source, pairs.target)
        return np.where(at >= 0, np.tanh(self.score[at] / 2), 0).astype(np.float32)


def spread_links(
    graphs: tuple[Graph, Graph],
    glossary: Glossary,
    names: Sequence[Blocker],
    nothing: Pairs,
    known: pl.DataFrame,
    advance: Advance,
) -> Spread:
    """Begin with the names and the `known` pairs. `nothing` is no pairs, of the right shape."""
    given = [known[name].to_numpy() for name in known.columns]
    by_name = [blocker.search(way, BY_NAME, unwatched) for blocker in names for way in (True, False)]
    always = nothing.joined(*by_name, (given[0], given[1]))
    rough, pairs, firm = RoughScore(names), always, np.zeros((2, max(nothing.shape)), bool)
    named, found = rough.by_names(always), Spread(nothing, np.zeros(0), np.zeros(0))
    for turn in range(ROUNDS):
        if turn:
            links, translation = found.links, rough.translation
            if turn % TRANSLATING == 2:
                translation = glossary.by_translation(links)
            edges = NeighbourBlocker(Neighbours.of(graphs, links))
            rough, fresh = RoughScore(names, translation, edges), translation is not rough.translation
            by_edges = [edges.search(not k, BY_EDGES, among=~firm[k, : nothing.shape[k]]) for k in (0, 1)]
            is_open = ~(firm[0, always.source] & firm[1, always.target])
            kept = found.pairs[
                (found.probability > KEPT) | (place(found.pairs.ends[0], found.score) < RIVALS)
            ]
            pairs = always[is_open].joined(*by_edges, (kept.source, kept.target), (given[0], given[1]))
            at = found.pairs.find(pairs.source, pairs.target) if not fresh else np.full(len(pairs), -1)
            named = named[at]
            named[at < 0] = rough.by_names(pairs[at < 0])
        score = named + (rough.edges.scores(pairs) if rough.edges else 0)
        log_odds = SCALE * score - UNMATCHED + 4 * SCALE * pairs.marks(*given).astype(float)
        before, found = found.pairs[found.probability > 0.5], Spread(pairs, score, _balanced(pairs, log_odds))
        firm = np.array(
            [
                group_max(end, found.probability, firm.shape[1], 0) > FIRM
                for end in (pairs.source, pairs.target)
            ]
        )
        sure = pairs[found.probability > 0.5]
        advance(turn / ROUNDS)
        if (before.find(sure.source, sure.target) < 0).sum() <= SETTLED * len(sure):
            break
    return found


def _balanced(pairs: Pairs, log_odds: Floats) -> Floats:
    """Sinkhorn's scaling, with leave to stay unmatched. Rivals stay in play longer than in `compete`."""
    odds, (i, j) = np.exp(np.minimum(log_odds, 200), dtype=float), pairs.ends
    v = 1 / np.sqrt(1 + np.bincount(j, odds))
    for _ in range(BALANCING):
        u = 1 / (1 + np.bincount(i, odds * v[j]))
        v = 1 / (1 + np.bincount(j, odds * u[i]))
    return np.asarray(odds * u[i] * v[j])
