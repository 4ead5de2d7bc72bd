"""Find which fields of the two sides say the same thing."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from linkavenger.arrays import Floats, Ints, Matrix, entry_rows, matrix, pattern, sizes, unit, with_data
from linkavenger.assignment import Pairs
from linkavenger.namespaces import local_name
from linkavenger.profiles.kinds import Kind
from linkavenger.profiles.lexicon import Lexicon
from linkavenger.profiles.profile import Profile, Profiles

FIELDS = 60  # the fullest fields of a side that may be aligned; the others still count as words
ALIGNED = 16  # field pairs compared: each costs time and a dozen weights to learn
MIN_LIFT = 0.1
MIN_SUPPORT = 8  # seeds that must have both fields, where there are many seeds
SAME_NAME = 1.0  # seeds' worth of trust in two fields that are called the same


@dataclass(frozen=True)
class FieldPair:
    """A source field and a target field that hold the same fact."""

    source: int
    target: int
    lift: float
    """How much better they agree on likely matches than by chance, from 0 to 1."""


@dataclass(frozen=True)
class _Cells:
    """What the seeds hold in one side's fields."""

    fields: Ints
    words: Matrix
    """A row for each field and seed."""
    filled: Floats
    numbers: Floats


def align(profiles: Profiles, seeds: Pairs) -> list[FieldPair]:
    """Pair the fields that agree much better on the seeds than on the same entities mismatched."""
    n = len(seeds)
    if not n:
        return []
    a = _cells(profiles.source, seeds.source, profiles.lexicon)
    b = _cells(profiles.target, seeds.target, profiles.lexicon)
    ours, theirs = profiles.source.fields[a.fields], profiles.target.fields[b.fields]
    support = a.filled @ b.filled.T
    lift = _agreement(a, b, 0) - (_agreement(a, b, n // 2) if n > 1 else 0)
    kinds = ours["kind"].to_numpy()[:, None], theirs["kind"].to_numpy()
    for p, q in np.argwhere((kinds[0] == kinds[1]) & (kinds[0] != Kind.TEXT) & (support >= MIN_SUPPORT)):
        lift[p, q] = max(lift[p, q], _closeness(a.numbers[p], b.numbers[q]))
    names = [np.array([local_name(path).lower() for path in side["path"]]) for side in (ours, theirs)]
    trust = SAME_NAME * (names[0][:, None] == names[1])
    doubt = min(5, n / 4)
    strength = (lift * support + trust) / (support + trust + doubt) * (support >= min(MIN_SUPPORT, n / 4))
    found: list[FieldPair] = []
    for p, q in zip(
        *np.unravel_index(np.argsort(-strength, axis=None, kind="stable"), lift.shape), strict=True
    ):
        if strength[p, q] <= MIN_LIFT or len(found) == ALIGNED:
            break
        pair = FieldPair(int(a.fields[p]), int(b.fields[q]), round(float(strength[p, q]), 3))
        if all(f.source != pair.source for f in found) or all(f.target != pair.target for f in found):
            found.append(pair)
    return found


def _cells(side: Profile, entities: Ints, lexicon: Lexicon) -> _Cells:
    n = len(entities)
    values = pl.DataFrame({"entity": entities}, {"entity": pl.UInt32}).with_row_index("seed")
    values = values.join(side.values, on="entity").sort("field", "seed", "text_id")
    fullness = np.bincount(values.unique(["field", "seed"])["field"])
    fields = np.sort(np.argsort(-fullness, kind="stable")[: min(FIELDS, np.count_nonzero(fullness))])
    values = values.filter(pl.col("field").is_in(fields.tolist()))
    cell = np.searchsorted(fields, values["field"]) * n + values["seed"].to_numpy()
    words = pattern(matrix(cell, values["text_id"], (len(fields) * n, len(lexicon.texts))) @ lexicon.words_of)
    numbers = np.full(len(fields) * n, np.nan)
    numbers[cell] = ((values["low"] + values["high"]) / 2).to_numpy()
    filled = (sizes(words) > 0).astype(float).reshape(-1, n)
    return _Cells(fields, unit(with_data(words, lexicon.idf[words.indices])), filled, numbers.reshape(-1, n))


def _agreement(a: _Cells, b: _Cells, shift: int) -> Floats:
    """Fields by fields: the mean cosine, with the target's seeds moved along by `shift`."""
    n, width = a.filled.shape[1], a.words.shape[1]
    (p, seed_a), (q, seed_b) = np.divmod(entry_rows(a.words), n), np.divmod(entry_rows(b.words), n)
    seeds = np.r_[seed_a, (seed_b + shift) % n].astype(np.int64)
    keys, column = np.unique(seeds * width + np.r_[a.words.indices, b.words.indices], return_inverse=True)
    x = matrix(p, column[: len(p)], (len(a.fields), len(keys)), a.words.data)
    y = matrix(q, column[len(p) :], (len(b.fields), len(keys)), b.words.data)
    return np.asarray((x @ y.T).toarray() / np.maximum(a.filled @ np.roll(b.filled, shift, 1).T, 1))


def _closeness(x: Floats, y: Floats) -> float:
    """How much nearer matched numbers lie than mismatched ones, by rank. Prices seldom agree exactly."""
    known = np.isfinite(x + y)
    x, y = x[known], y[known]
    chance = np.sort(np.abs(x - np.roll(y, len(y) // 2)))
    gained = np.searchsorted(chance, chance) - np.searchsorted(chance, np.abs(x - y))
    return float(gained.sum() / max(len(x), 1) ** 2)
