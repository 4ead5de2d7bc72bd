"""Find candidates by the meaning of their descriptions."""

import numpy as np

from linkavenger.arrays import Floats, Ints
from linkavenger.assignment import Pairs
from linkavenger.blocking.embedding import Embedder
from linkavenger.blocking.lexical import shares_little_text
from linkavenger.cache import Cache
from linkavenger.parallel import shards
from linkavenger.profiles.profile import Profiles
from linkavenger.profiles.serialization import facts, serialize
from linkavenger.progress import Advance, unwatched

TOKENS = 64  # of a description: time against detail
NAME = 80  # letters up to which a text is a name
PROSE = 0.3  # the share of longer text in the likeness of two entities
EXACT = 2e9  # pairs up to which comparing them all is no slower than building an index
PROBES = 24  # cells of an approximate index that a query visits: recall against time
SHARD = 8192


class DenseBlocker:
    """A `Blocker` over unit vectors, a row for each entity of each side."""

    def __init__(self, source: Floats, target: Floats, by_meaning: bool = False) -> None:
        self.source, self.target, self.by_meaning = source, target, by_meaning
        # Models differ in how alike they find unrelated texts. That level becomes zero.
        self.unrelated = min(float(source.mean(axis=0) @ target.mean(axis=0)), 0.8)
        self._found: dict[tuple[bool, int], tuple[Ints, Ints]] = {}

    def search(self, from_source: bool, depth: int, advance: Advance = unwatched) -> tuple[Ints, Ints]:
        if (from_source, depth) not in self._found:
            queries, rows = (self.source, self.target) if from_source else (self.target, self.source)
            nearest = _nearest(queries, rows, depth, advance)
            asked, found = np.nonzero(nearest >= 0)[0], nearest[nearest >= 0]
            self._found[from_source, depth] = (asked, found) if from_source else (found, asked)
        return self._found[from_source, depth]

    def similarity(self, pairs: Pairs) -> Floats:
        parts = [
            (self.source[pairs.source[s]] * self.target[pairs.target[s]]).sum(axis=1)
            for s in shards(len(pairs), SHARD)
        ]
        return np.asarray(np.clip((np.concatenate(parts) - self.unrelated) / (1 - self.unrelated), 0, 1))


def dense_blocker(profiles: Profiles, embedder: Embedder, cache: Cache, advance: Advance) -> DenseBlocker:
    """Embed both sides: each entity as a whole, or across languages its name apart from its other text."""
    sides = profiles.source, profiles.target
    known = [list(facts(side, range(len(side)), own_text=True).values()) for side in sides]

    def embedded(texts: list[str]) -> list[Floats]:
        return np.split(
            embedder(texts, cache, advance) * np.array([[bool(t)] for t in texts]), [len(sides[0])]
        )

    # In one language, an embedder finds strangers' names alike, and must not excuse their conflict.
    if not shares_little_text(profiles):
        source, target = embedded(
            [serialize(own, TOKENS, with_fields=False) for side in known for own in side]
        )
        return DenseBlocker(source, target)
    vectors = embedded(
        [name for side in sides for name in side.entities["label"].fill_null("").str.head(NAME)]
    )
    prose = [
        [serialize([f for f in own if len(f.text) > NAME], TOKENS, False) for own in side] for side in known
    ]
    if all(2 * sum(map(bool, side)) > len(side) for side in prose):
        # Centred, so that an entity is not liker every other for having such text.
        vectors = [
            np.hstack(
                [(1 - PROSE) ** 0.5 * names, PROSE**0.5 * (text - text[has].mean(axis=0)) * has[:, None]]
            )
            for names, text, has in zip(
                vectors, embedded(prose[0] + prose[1]), (np.array(side) != "" for side in prose), strict=True
            )
        ]
    return DenseBlocker(vectors[0], vectors[1], by_meaning=True)


def _nearest(queries: Floats, rows: Floats, depth: int, advance: Advance) -> Ints:
    import faiss

    exact, cells = len(queries) * len(rows) <= EXACT, int(2 * len(rows) ** 0.5)
    index = faiss.index_factory(
        rows.shape[1], "Flat" if exact else f"IVF{cells},Flat", faiss.METRIC_INNER_PRODUCT
    )
    if not exact:
        index.train(rows)
        faiss.extract_index_ivf(index).nprobe = PROBES
    index.add(rows)
    found = []
    for shard in shards(len(queries), SHARD):
        found.append(index.search(queries[shard], depth)[1])
        advance(min(shard.stop / len(queries), 1))
    return np.concatenate(found)
