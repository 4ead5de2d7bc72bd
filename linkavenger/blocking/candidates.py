"""The pairs worth comparing, from any number of blockers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import Protocol

import numpy as np
import polars as pl

from linkavenger.arrays import Floats, Ints, Mask
from linkavenger.assignment import Pairs, best, place
from linkavenger.blocking import search
from linkavenger.blocking.focus import Focus
from linkavenger.blocking.nearby import nearby
from linkavenger.profiles.profile import Profiles
from linkavenger.progress import Advance, unwatched
from linkavenger.settings import Cardinality
from linkavenger.values.roles import Role

FOUND, FOUND_IN_CLUSTERS = 12, 100  # results a query: recall against the cost of scoring them
FOUND_AMONG_MANY = 4
ALWAYS = 3  # places kept for every entity: the model learns from the runners-up
AT_MOST = 8  # places kept for an entity with many close candidates: recall against time
CLOSE = 0.5  # the share of the best similarity that makes a candidate close
CLUSTERED = 0.3  # the least similarity of a close candidate where an entity may have any number
ASKED = 2  # the mark of a verdict that might have gone either way, unlike a link that was handed in


class Blocker(Protocol):
    """One way to find entities that are alike."""

    by_meaning: bool
    """Whether its similarity is evidence that neither the fields nor the neighbours give."""

    def search(self, from_source: bool, depth: int, advance: Advance, /) -> tuple[Ints, Ints]:
        """Source ids and target ids: up to `depth` pairs for each entity of the side that asks."""

    def similarity(self, pairs: Pairs, /) -> Floats:
        """From 0 to 1, for any pairs."""


@dataclass(frozen=True)
class Search:
    """How many matches the search allows for, and whether it is the target that searches the source."""

    cardinality: Cardinality
    asking: bool

    @classmethod
    def of(cls, profiles: Profiles, cardinality: Cardinality) -> Search:
        """The side with one match each searches, or else the smaller, whichever of them is the source."""
        ours, theirs = (
            (len(s), s.entities["iri"].head(1).to_list()) for s in (profiles.source, profiles.target)
        )
        one_sided = {Cardinality.MANY_TO_ONE: False, Cardinality.ONE_TO_MANY: True}
        return cls(
            cardinality,
            one_sided.get(cardinality, ours > theirs and not (profiles.pooled or profiles.target.census)),
        )


@dataclass(frozen=True)
class Candidates:
    """Pairs, and how alike blocking found them."""

    pairs: Pairs
    signals: Floats
    """Blockers by pairs, from 0 to 1."""
    known: Ints
    """1 or `ASKED` for a pair that is known to be a match, the negative if it is known not to be, else 0."""
    forced: Mask
    """The pairs that must be compared, however unlike they are."""

    @cached_property
    def similarity(self) -> Floats:
        """The blockers together. One that sees nothing takes nothing from the others."""
        return np.asarray(
            self.signals[0] if len(self.signals) == 1 else 1 - np.prod(1 - 0.9 * self.signals, axis=0)
        )

    @property
    def in_text(self) -> Floats:
        """The first blocker's signal, which rests on the entities' own text."""
        return np.asarray(self.signals[0])

    def __getitem__(self, chosen: Ints | Mask | slice) -> Candidates:
        return Candidates(
            self.pairs[chosen],
            self.signals[:, chosen],
            self.known[chosen],
            self.forced[chosen],
        )


def find_candidates(
    profiles: Profiles,
    blockers: Sequence[Blocker],
    how: Search,
    known: pl.DataFrame,
    top_k: int = 0,
    advance: Advance = unwatched,
    focus: Focus | None = None,
) -> Candidates:
    """Pool what the blockers find, and keep each entity's best. Tied pairs stay or go together.

    With `top_k`, both sides search, and every entity keeps at least so many pairs.
    The `known` pairs (source_id, target_id, same, asked) are always kept, and so are those with one
    identifier or in one spot. A known row with one id is an entity whose other pairs are no matches.
    With a `focus`, there are only the pairs of changed entities, and their earlier rivals.
    """
    shape = len(profiles.source), len(profiles.target)
    cardinality, asking = how.cardinality, int(how.asking)
    clusters = cardinality == Cardinality.MANY_TO_MANY
    # Among very many, the search ranks better than the similarity does, so all of its first results stay.
    many = shape[asking] >= search.MANY and not clusters
    depth = max(top_k, FOUND_IN_CLUSTERS if clusters else FOUND_AMONG_MANY if many else FOUND)
    ways = (True, False) if top_k else (not asking,)
    found = [
        focus.search(blocker, way, depth, advance) if focus else blocker.search(way, depth, advance)
        for blocker in blockers
        for way in ways
    ]
    given = [column.to_numpy() for column in known.drop_nulls().drop("asked")]
    keyed = np.concatenate([_with_one_identifier(profiles), nearby(profiles, asking)], axis=1)
    i, j = np.concatenate([*found, given[:2], keyed], axis=1).astype(np.int64)
    if focus:
        i, j = focus.narrowed(i, j)
        keyed = np.concatenate([keyed, rivals := focus.rivals(i, j)], axis=1)
        i, j = np.concatenate([(i, j), rivals], axis=1)
    if profiles.alone:  # an entity is no match for itself, and a pair has no direction
        i, j = np.r_[i[i != j], j[i != j]], np.r_[j[i != j], i[i != j]]
    keys = np.sort(i * shape[1] + j)
    apart = profiles.apart["source"].cast(int) * shape[1] + profiles.apart["target"]
    i, j = np.divmod(keys[(np.diff(keys, prepend=-1) > 0) & ~np.isin(keys, apart)], max(shape[1], 1))
    pairs = Pairs(i, j, shape, cardinality, asking, profiles.alone, profiles.target.unlisted)
    signals = np.array([blocker.similarity(pairs) for blocker in blockers])
    marks = _marks(pairs, known.drop_nulls())
    forced = (marks != 0) | (pairs.marks(keyed[0], keyed[1], np.ones(len(keyed[0]), bool)) > 0)
    marks = np.where(marks, marks, _without_match(pairs, known))
    pool = Candidates(pairs, signals, marks, forced)
    keep = _shortlisted(pairs, pool.similarity, 0 if many else CLOSE) | pool.forced
    for signal in signals if len(signals) > 1 else ():  # a weak signal may still be the only right one
        keep |= (place(pairs.ends[0], signal) < ALWAYS - 1) & (signal > 0)
    if top_k:
        keep |= np.minimum(*(place(group, pool.similarity) for group in pairs.ends)) < top_k
    return pool[keep]


def _marks(pairs: Pairs, known: pl.DataFrame) -> Ints:
    i, j, same, asked = (column.to_numpy() for column in known)
    marks = np.zeros(len(pairs), np.int8)
    for at in (pairs.find(i, j), pairs.find(j, i))[: 1 + pairs.alone]:
        marks[at[at >= 0]] = (np.where(same, 1, -1) * np.where(asked, ASKED, 1))[at >= 0]
    return marks


def _without_match(pairs: Pairs, known: pl.DataFrame) -> Ints:
    marks = np.zeros((2, max(pairs.shape)), np.int8)
    for k, (end, other) in enumerate(permutations(known.columns[:2])):
        rows = known.filter(pl.col(other).is_null())
        marks[k, rows[end]] = -np.where(rows["asked"], ASKED, 1)
    return np.asarray(np.minimum(marks[0, pairs.source], marks[int(not pairs.alone), pairs.target]))


def _with_one_identifier(profiles: Profiles) -> tuple[Ints, Ints]:
    a, b = (
        side.values.filter((side.fields["role"] == Role.IDENTITY).gather(side.values["field"]))
        .select("entity", "text_id")
        .filter(pl.len().over("text_id") <= AT_MOST)
        for side in (profiles.source, profiles.target)
    )
    both = a.join(b, on="text_id")
    return both["entity"].to_numpy(), both["entity_right"].to_numpy()


def _shortlisted(pairs: Pairs, similarity: Floats, share: float) -> Mask:
    asking = pairs.ends[0]
    close = similarity >= share * best(asking, similarity)
    if not pairs.exclusive:
        close = similarity >= CLUSTERED
        return close | (place(asking, np.where(close, -1, similarity)) < ALWAYS)
    if not share and np.bincount(asking).max(initial=0) <= AT_MOST:
        return close
    rank = place(asking, similarity)
    return (rank < ALWAYS) | (close & (rank < AT_MOST))
