"""What is known of entities beyond their own values, prepared once for every round of matching."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl

from linkavenger.assignment import Pairs
from linkavenger.blocking.candidates import Blocker, Search
from linkavenger.blocking.glossary import Glossary
from linkavenger.blocking.neighbours import NO_LINKS, Graph, NeighbourBlocker, Neighbours
from linkavenger.blocking.search import SparseBlocker
from linkavenger.blocking.spreading import RoughScore, Spread, spread_links
from linkavenger.matching.evidence import MEANING, NEIGHBOURS, Context
from linkavenger.matching.model_file import ModelFile
from linkavenger.matching.statements import Statements
from linkavenger.profiles.profile import Profiles
from linkavenger.progress import Advance
from linkavenger.settings import Cardinality


class Surroundings:
    """The two graphs and the blockers, of which the first is the lexical one if there is one."""

    def __init__(self, profiles: Profiles, blockers: Sequence[Blocker]) -> None:
        self.profiles, self.blockers = profiles, blockers
        self.asking = int(Search.of(profiles, Cardinality.ONE_TO_ONE).asking)
        self.has_neighbours = not (profiles.source.edges.is_empty() or profiles.target.edges.is_empty())
        self.is_bare = profiles.bare and isinstance(blockers[0], SparseBlocker)

    def spread(self, known: pl.DataFrame, advance: Advance) -> Spread:
        """The likely pairs of two bare graphs."""
        shape, nobody = (len(self.profiles.source), len(self.profiles.target)), np.zeros(0, int)
        nothing = Pairs(nobody, nobody, shape, asking=self.asking)
        return spread_links(self._graphs, self._glossary, self._names, nothing, known, advance)

    def context(self, given: ModelFile | Statements, links: pl.DataFrame | None) -> Context:
        """The neighbours under these links, and the embedding, if a saved model has a place for them."""
        embedding = next((blocker for blocker in self.blockers if blocker.by_meaning), None)
        if isinstance(given, ModelFile):
            embedding = embedding if MEANING in given.source.further else None
            links = (NO_LINKS if links is None else links) if NEIGHBOURS in given.source.further else None
        if links is None:
            return Context(None, embedding)
        neighbours = Neighbours.of(self._graphs, links)
        if not self.is_bare:
            return Context(neighbours, embedding)
        rough = RoughScore(self._names, self._glossary.by_translation(links), NeighbourBlocker(neighbours))
        return Context(neighbours, embedding, rough)

    @cached_property
    def _graphs(self) -> tuple[Graph, Graph]:
        return Graph(self.profiles.source), Graph(self.profiles.target)

    @cached_property
    def _glossary(self) -> Glossary:
        return Glossary(self.profiles, self.asking)

    @cached_property
    def _names(self) -> list[Blocker]:
        return [self._glossary.by_letters(), *self.blockers[1:]]
