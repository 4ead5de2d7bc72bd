"""Compare numbers and dates."""

import numpy as np

from linkavenger.arrays import Matrix, crossed, group_max
from linkavenger.assignment import Pairs
from linkavenger.matching.comparison import VALUES_CROSSED, Column, Comparison
from linkavenger.matching.text import best_spelling
from linkavenger.profiles.kinds import Kind
from linkavenger.profiles.lexicon import Lexicon

CHANCE_PAIRS = 4000  # random pairs of values that tell how wide a gap usually is
SERIAL = 4  # digits from which a whole number may be a code, in which digits get mistyped
NEAR = 0.02  # the share of chance gaps under which two measurements agree


class QuantityComparator:
    """A date covers an interval, so 1961 agrees with 1961-10-02, though it says less."""

    def __init__(self, a: Column, b: Column, kind: Kind, lexicon: Lexicon) -> None:
        self.a, self.b, self.kind, self.lexicon = a, b, kind, lexicon
        self.low, self.high = np.full((2, len(lexicon.texts)), np.nan)
        for values in (a.values, b.values):
            self.low[values["text_id"]], self.high[values["text_id"]] = values["low"], values["high"]
        ids = np.r_[a.texts.indices, b.texts.indices]
        self.rarity = 1 - np.log1p(np.bincount(ids, minlength=len(self.low))) / np.log(len(ids) + 2)
        draw = np.random.default_rng(0).choice
        gaps = np.abs(
            self.low[draw(a.texts.indices, CHANCE_PAIRS)] - self.low[draw(b.texts.indices, CHANCE_PAIRS)]
        )
        self.chance = np.sort(gaps)
        whole = a.values["text"].str.contains(rf"^\d{{{SERIAL},}}$")
        self.serial = kind == Kind.NUMBER and whole.sum() > len(whole) / 2

    def __call__(self, pairs: Pairs, _common: Matrix, /) -> Comparison:
        x, y = self.a.texts[pairs.source], self.b.texts[pairs.target]
        row, u, v = crossed(x, y, VALUES_CROSSED)
        s, t = x.indices[u], y.indices[v]
        gap = np.maximum(np.maximum(self.low[s] - self.high[t], self.low[t] - self.high[s]), 0)
        # Zero often stands for "unknown", so it can agree with a number but cannot conflict.
        known = np.isfinite(gap) & ((gap == 0) | (self.low[s] * self.low[t] != 0))
        row, s, t, gap = row[known], s[known], t[known], gap[known]
        usual = np.searchsorted(self.chance, gap, "right") / CHANCE_PAIRS
        measures = [gap == 0, (s == t) * self.rarity[s], 1 - usual, -np.log(usual + 0.003) / 6]
        agreement = gap == 0
        if self.kind == Kind.NUMBER:
            size = np.maximum(np.maximum(np.abs(self.low[s]), np.abs(self.low[t])), 1e-30)
            measures.append(np.maximum(1 - gap / size, 0))
            agreement |= (usual < NEAR) & (not self.serial)
        features = [group_max(row, measure, len(pairs)) for measure in measures]
        if self.serial:
            features.append(best_spelling(self.a, self.b, pairs, self.lexicon))
        # A set too large to cross may still hold an equal value.
        features[0][np.diff(x.multiply(y).indptr) > 0] = 1
        agreed = np.fmax(features[0], group_max(row, agreement, len(pairs)))
        exact = self.kind == Kind.DATE or self.serial
        return Comparison(agreed, (1 - agreed) * (1 if exact else 1 - features[2]), features)
