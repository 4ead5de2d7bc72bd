"""Find which fields of the two sides say the same thing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from rapidfuzz import fuzz, process, utils

from linkavenger.arrays import Floats, Ints, Matrix, entry_rows, matrix, pattern, sizes, unit, with_data
from linkavenger.assignment import Pairs, leader, settle
from linkavenger.blocking.candidates import Candidates
from linkavenger.profiles.lexicon import Lexicon
from linkavenger.profiles.profile import Profile, Profiles
from linkavenger.values.kinds import Kind
from linkavenger.values.roles import DECISIVE, Role

SEEDS = 1000  # likely matches on which fields are aligned: rare fields against time
ALIKE = 0.7  # the share of the best seeds' similarity that the others reach
FIELDS = 60  # the fullest fields of a side that may be aligned; the others still count as words
ALIGNED = 16  # field pairs compared: each costs time and a few weights to learn
MIN_LIFT = 0.1  # false alignments against weak ones
SECOND_LIFT = 0.3  # the same for a field that has a partner already
LONGER = 1.5  # how many times longer than a name another form of it may be
DISTINCT = 0.5  # the share of distinct values from which a field may hold names
PRESUMED = 2  # the seeds that the likeness of two fields' names and values is worth


@dataclass(frozen=True)
class FieldPair:
    """A source field and a target field that hold the same fact."""

    source: int
    target: int
    lift: float
    """How much better they agree on likely matches than by chance, from 0 to 1."""
    kind: Kind
    """How they are compared."""


@dataclass(frozen=True)
class Alignment:
    """Which fields are compared."""

    pairs: Sequence[FieldPair]
    """The best first."""
    rows: Sequence[Sequence[Sequence[int]]]
    """Each side's aligned fields. Those with other forms of one name, such as aliases, share a row."""

    @property
    def places(self) -> list[tuple[int, int]]:
        """The rows of each pair's two fields."""
        ours, theirs = ({field: k for k, row in enumerate(rows) for field in row} for rows in self.rows)
        return [(ours[pair.source], theirs[pair.target]) for pair in self.pairs]


@dataclass(frozen=True)
class _Cells:
    """What the seeds hold in one side's fields."""

    fields: Ints
    words: Matrix
    """A row for each field and seed."""
    filled: Floats
    numbers: Floats
    vocabulary: Matrix
    """Fields by words, over the whole side."""


def align(profiles: Profiles, candidates: Candidates, stated: Sequence[tuple[int, int]]) -> Alignment:
    """Pair the `stated` fields, and those that agree much better on likely matches than by chance."""
    ours, theirs = _kinds(profiles.source.fields), _kinds(profiles.target.fields)
    found = [
        FieldPair(p, q, 1, Kind(ours[p] if ours[p] == theirs[q] else Kind.TEXT))
        for p, q in dict.fromkeys(stated)
    ]
    if profiles.conceptual:  # any label or synonym of one concept may be any of another
        a, b = (_name_fields(side.fields) for side in (profiles.source, profiles.target))
        names = dict.fromkeys([*((p, q) for p in a for q in b[:1]), *((p, q) for p in a[:1] for q in b)])
        found += [FieldPair(*ends, 1, Kind.TEXT) for ends in names if ends not in stated][
            : ALIGNED - len(found)
        ]
    stated, seeds = [(f.source, f.target) for f in found], _seeds(candidates)
    for pair, lift in _ranked(profiles, seeds) if len(seeds) else ():
        new = all(f.source != pair.source for f in found), all(f.target != pair.target for f in found)
        # Identifiers of one scheme may stand under any of the predicates that hold identifiers.
        roles = {profiles.source.fields["role"][pair.source], profiles.target.fields["role"][pair.target]}
        itself = (profiles.alone and pair.source == pair.target) or roles == {Role.IDENTITY}
        # Text may have a second partner, such as an alias beside a name, if the seeds clearly show it.
        further = pair.kind == Kind.TEXT and ((any(new) and lift > SECOND_LIFT) or itself)
        if (all(new) or further) and len(found) < ALIGNED and (pair.source, pair.target) not in stated:
            found.append(pair)
    return Alignment(found, [_rows(profiles, found, k) for k in (0, 1)])


def _ranked(profiles: Profiles, seeds: Pairs) -> Iterator[tuple[FieldPair, float]]:
    """The pairs of fields that may correspond, the likeliest first, each with its lift on the seeds alone."""
    n = len(seeds)
    a = _cells(profiles.source, seeds.source, profiles.lexicon)
    b = _cells(profiles.target, seeds.target, profiles.lexicon)
    ours, theirs = profiles.source.fields[a.fields], profiles.target.fields[b.fields]
    support = a.filled @ b.filled.T
    lift = _agreement(a, b, 0) - (_agreement(a, b, n // 2) + _agreement(a, b, n - n // 2)) / 2 * (n > 1)
    kinds = _kinds(ours)[:, None], _kinds(theirs)
    kind = np.where(kinds[0] == kinds[1], kinds[1], Kind.TEXT)
    for p, q in np.argwhere(
        (kind != Kind.TEXT) & (support > 2 * PRESUMED) & (np.outer(ours["weight"], theirs["weight"]) > 0)
    ):
        lift[p, q] = max(lift[p, q], _closeness(a.numbers[p], b.numbers[q]))
    role = np.where(ours["role"].to_numpy()[:, None] == theirs["role"].to_numpy(), theirs["role"], Role.OTHER)
    named = (
        process.cdist(
            *(f["words"].to_list() for f in (ours, theirs)),
            scorer=fuzz.ratio,
            processor=utils.default_process,
        )
        / 100
    )
    # The seeds may all be siblings, whose dates would seem to be unrelated fields.
    alike = _overlap(a, b) * np.where(kind == Kind.DATE, (1 + named) / 2, named**2)
    presumed = np.where(role != Role.OTHER, 1, alike)
    lift = np.maximum(lift, 2 * MIN_LIFT * np.isin(role, DECISIVE))
    doubt = min(5, n / 4)
    strength = (lift * support + PRESUMED * presumed / 2) / (support + PRESUMED + doubt)
    strength = np.maximum(strength, 2 * MIN_LIFT * (role == Role.IDENTITY))
    # If nothing matches, the seeds are coincidences in one field, and only the other fields can refute them.
    strength = np.where((strength <= MIN_LIFT) & (alike > ALIKE) & (support > n / 2), alike / 2, strength)
    if profiles.alone:  # a field holds the same fact as itself, whatever the seeds say
        strength = np.maximum(strength, 2 * MIN_LIFT * (a.fields[:, None] == b.fields))
        numbering = ((ours["weight"] == 0) & (ours["distinctness"] == 1)).to_numpy()  # it can never agree
        strength *= ~(numbering[:, None] | numbering)
    order = np.argsort(-strength.round(6), axis=None, kind="stable")[: np.count_nonzero(strength > MIN_LIFT)]
    for p, q in zip(*np.unravel_index(order, lift.shape), strict=True):
        ends = int(a.fields[p]), int(b.fields[q])
        yield FieldPair(*ends, round(float(strength[p, q]), 3), Kind(kind[p, q])), lift[p, q]


def _rows(profiles: Profiles, aligned: Sequence[FieldPair], k: int) -> list[list[int]]:
    """One side's rows: quantities first, and then the most distinctive."""
    ours, theirs = (profiles.source.fields, profiles.target.fields)[:: 1 - 2 * k]
    rows: list[list[int]] = []
    forms: dict[int, list[int]] = {}  # for a field of the other side, the row with the forms of its values
    for pair in aligned:
        own, other = (pair.source, pair.target)[:: 1 - 2 * k]
        lengths = ours["length"][own], theirs["length"][other]
        is_form = pair.kind == Kind.TEXT and max(lengths) < LONGER * min(lengths)
        is_form &= ours["distinctness"][own] >= DISTINCT
        is_form |= ours["role"][own] == theirs["role"][other] == Role.IDENTITY
        is_form |= profiles.conceptual and ours["is_name"][own] and theirs["is_name"][other]
        row = next((row for row in rows if own in row), None)
        if row is None:
            row = forms.get(other, []) if is_form else []
            rows += [] if row else [row]
            row.append(own)
        if is_form:
            forms.setdefault(other, row)
    measured = {(pair.source, pair.target)[k] for pair in aligned if pair.kind != Kind.TEXT}
    return sorted(rows, key=lambda row: min((f not in measured, -ours["weight"][f], f) for f in row))


def _seeds(candidates: Candidates) -> Pairs:
    """A sample of the most alike among the pairs that are each other's best."""
    pairs, similarity = (
        candidates.pairs,
        settle(candidates.pairs, candidates.similarity, candidates.known, 1, 0),
    )
    best = np.flatnonzero(
        leader(pairs.ends[1], similarity, leader(pairs.ends[0], similarity, similarity > 0))
    )
    best = best[np.argsort(pairs.ends[0][best])]
    if len(best):
        level = ALIKE * np.quantile(candidates.in_text[best], 0.95)
        best = best[(candidates.in_text[best] >= level) | (candidates.known[best] > 0)]
    return pairs[np.random.default_rng(0).permutation(best)[:SEEDS]]


def _name_fields(fields: pl.DataFrame) -> list[int]:
    """The fullest few, with a preferred name first."""
    named = (
        fields.with_row_index()
        .filter("is_name")
        .sort(pl.col("role") != Role.NAME, -pl.col("filled").cast(int), "index")
    )
    return named["index"].head(ALIGNED // 3).to_list()


def _kinds(fields: pl.DataFrame) -> np.ndarray:
    return np.asarray(
        fields.select(
            pl.when("is_serial").then(pl.lit(Kind.TEXT.value)).otherwise(pl.col("kind").cast(pl.String))
        )
        .to_series()
        .to_numpy()
    )


def _cells(side: Profile, entities: Ints, lexicon: Lexicon) -> _Cells:
    n = len(entities)
    values = pl.DataFrame({"entity": entities}, {"entity": pl.UInt32}).with_row_index("seed")
    values = values.join(side.values, on="entity").sort("field", "seed", "text")
    role = side.fields["role"].to_numpy()
    fullness = np.bincount(values.unique(["field", "seed"])["field"], minlength=len(role))
    fullness = (fullness + n * (role == Role.IDENTITY)) * ~np.isin(role, [Role.CLASS, Role.EDGE])
    fields = np.sort(np.argsort(-fullness, kind="stable")[: min(FIELDS, np.count_nonzero(fullness))])
    values = values.filter(pl.col("field").is_in(fields.tolist()))
    cell = np.searchsorted(fields, values["field"]) * n + values["seed"].to_numpy()
    words = pattern(matrix(cell, values["text_id"], (len(fields) * n, len(lexicon.texts))) @ lexicon.words_of)
    numbers = np.full(len(fields) * n, np.nan)
    numbers[cell] = ((values["low"] + values["high"]) / 2).to_numpy()
    filled = (sizes(words) > 0).astype(float).reshape(-1, n)
    some = side.values.head(100 * SEEDS)
    vocabulary = (
        matrix(some["field"], some["text_id"], (len(role), len(lexicon.texts)))[fields] @ lexicon.words_of
    )
    return _Cells(
        fields, unit(with_data(words, lexicon.idf[words.indices])), filled, numbers.reshape(-1, n), vocabulary
    )


def _overlap(a: _Cells, b: _Cells) -> Floats:
    """Fields by fields: the greater share of one's words that occurs anywhere in the other."""
    x, y = a.vocabulary, b.vocabulary
    ours = (x @ with_data(y, 1).T).toarray() / np.maximum(x.sum(axis=1), 1)[:, None]
    return np.asarray(np.maximum(ours, (with_data(x, 1) @ y.T).toarray() / np.maximum(y.sum(axis=1), 1)))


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
    chance = np.sort(np.abs(np.r_[x - np.roll(y, len(y) // 2), y - np.roll(x, len(y) // 2)]))
    gained = np.searchsorted(chance, chance).sum() / 2 - np.searchsorted(chance, np.abs(x - y)).sum()
    return float(gained / 2 / max(len(x), 1) ** 2)
