"""One pair's odds, term by term."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linkavenger.arrays import Floats
from linkavenger.matching.evidence import Comparer, Evidence
from linkavenger.matching.model import FEATURES, OVERALL, Model
from linkavenger.matching.weights import prior_odds, weigh, weight_vector

type Ends = tuple[int, int]


class Term(NamedTuple):
    """A log likelihood ratio, or the prior log odds."""

    name: str
    weight: float
    values: tuple[Sequence[str], Sequence[str]] = (), ()
    """What the source's entity and the target's have."""


@dataclass(frozen=True)
class Sums:
    """For each other explanation, the terms that add up to the log odds of a match against it."""

    against: Mapping[str, Sequence[Term]]
    """The first term of each is its prior. A contradiction is left out where nothing conflicts."""
    log_odds: float
    """Against all of them together."""


def sums_of(model: Model, comparer: Comparer, evidence: Evidence) -> Sums:
    """Lay out the evidence on a single pair."""
    weights, pairs = weigh(model, comparer, evidence), evidence.pairs
    ends, prior = (int(pairs.source[0]), int(pairs.target[0])), prior_odds(model, pairs.asking)
    matched, size = model.sides[pairs.asking].matched, pairs.shape[1 - pairs.asking]

    def by_field(rows: Sequence[Floats]) -> list[Term]:
        return _by_field(comparer, ends, rows)

    def summing_to(total: float, first: str, *terms: Term) -> list[Term]:
        shown = [term for term in terms if round(term.weight, 2)]
        return [Term(first, float(total - sum(term.weight for term in shown))), *shown]

    x, kinds = weights.features[:, 0].copy(), weights.kinds[:, 0].astype(float)
    for rows in (sides := np.split(x[len(OVERALL) :], [model.sides[0].weights.size])):
        # Full agreement is what the first term presumes, so these count as far as they fall short.
        rows.reshape(len(FEATURES), -1)[[FEATURES.index("agreement"), FEATURES.index("codes")]] -= 1
    x *= weight_vector(model)
    overall = dict(zip(OVERALL, x.tolist(), strict=False))
    ours, theirs = (
        [names[k] for k in (of[end],) if k] for (names, of), end in zip(comparer.classes, ends, strict=True)
    )
    against = {
        "a stranger": summing_to(
            weights.stranger[0] + prior,
            f"prior ({matched:.0%} have a match, among {size:,} entities)",
            *by_field([side[:, 0] for side in weights.fields]),
            Term("classes", kinds[0], (ours, theirs)),
            Term("which fields are filled", kinds[1:].sum()),
        ),
        "a sibling": summing_to(
            weights.sibling[0] + prior,
            "prior",
            Term("how siblings differ within each source", overall["siblings"]),
            Term("likeness as a whole", overall["similarity"]),
            *by_field([rows.reshape(len(FEATURES), -1).sum(axis=0) for rows in sides]),
            Term("classes", overall["classes"], (ours, theirs)),
        ),
    }
    if np.isfinite(weights.contradiction[0]):
        against["a contradiction"] = summing_to(
            weights.contradiction[0],
            "prior",
            *by_field([-side[:, 0] for side in weights.conflicts.fields]),
            Term("classes", -float(weights.conflicts.classes[0]), (ours, theirs)),
            Term("the other fields that agree", float(weights.conflicts.corroboration[0])),
        )
    return Sums(against, float(weights.log_odds(prior)[0]))


def _by_field(comparer: Comparer, ends: Ends, weights: Sequence[Floats]) -> list[Term]:
    """Join the two sides' rows. One with several partners is counted with the first."""
    names, rests = [comparer.names(k) for k in (0, 1)], [len(rows) for rows in comparer.alignment.rows]
    left, terms = [side.astype(float) for side in weights], []
    for p, q in dict.fromkeys(comparer.places):
        values = _values(comparer, 0, ends[0], p), _values(comparer, 1, ends[1], q)
        terms.append(Term(f"{names[0][p]} ~ {names[1][q]}", left[0][p] + left[1][q], values))
        left[0][p] = left[1][q] = 0
    further = zip(names[0][rests[0] :], left[0][rests[0] :], left[1][rests[1] :], strict=True)
    return terms + [Term(name, a + b) for name, a, b in further]


def _values(comparer: Comparer, k: int, entity: int, row: int) -> list[str]:
    values = comparer.sides[k].values.filter(entity=entity)
    return values.filter(values["field"].is_in(list(comparer.alignment.rows[k][row])))["text"].to_list()
