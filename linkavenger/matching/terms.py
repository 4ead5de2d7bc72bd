"""One pair's odds, term by term."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linkavenger.arrays import Floats
from linkavenger.assignment import Pairs
from linkavenger.matching.evidence import Comparer, Evidence
from linkavenger.matching.model import FEATURES, OVERALL, Model
from linkavenger.matching.weights import Weights, prior_odds, weigh, weight_vector

type Ends = tuple[int, int]


class Term(NamedTuple):
    """A log likelihood ratio, or the prior log odds."""

    name: str
    weight: float
    values: tuple[Sequence[str], Sequence[str]] = (), ()
    """What the source's entity and the target's have."""
    paths: tuple[str, str] | None = None
    """The property paths of the two aligned fields that it weighs."""


@dataclass(frozen=True)
class Sums:
    """For each other explanation, the terms that add up to the log odds of a match against it."""

    against: Mapping[str, Sequence[Term]]
    """The first term of each is its prior. A contradiction is left out where nothing conflicts."""
    log_odds: float
    """Against all of them together."""

    @property
    def decisive(self) -> dict[str, Sequence[Term]]:
        """The first sum, and the weakest if that is another."""
        weakest = min(self.against, key=lambda name: sum(term.weight for term in self.against[name]))
        return {name: self.against[name] for name in (next(iter(self.against)), weakest)}


def sums_of(model: Model, comparer: Comparer, evidence: Evidence) -> list[Sums]:
    """Lay out the evidence on each pair."""
    weights, names = weigh(model, comparer, evidence), [comparer.names(k) for k in (0, 1)]
    return [_sums(model, comparer, names, weights, evidence.pairs, at) for at in range(len(evidence.pairs))]


def _sums(
    model: Model, comparer: Comparer, names: Sequence[list[str]], weights: Weights, pairs: Pairs, at: int
) -> Sums:
    ends, prior = (int(pairs.source[at]), int(pairs.target[at])), prior_odds(model, pairs.asking)
    matched, size = model.sides[pairs.asking].matched, pairs.populations[1 - pairs.asking]
    blank = _blank_terms(comparer, names, ends)

    def by_field(rows: Sequence[Floats]) -> list[Term]:
        return _by_field(comparer, names, blank, rows)

    def summing_to(total: float, first: str, *terms: Term) -> list[Term]:
        shown = [term for term in terms if round(term.weight, 2)]
        return [Term(first, float(total - sum(term.weight for term in shown))), *shown]

    x, kinds = weights.features[:, at].copy(), weights.kinds[:, at].astype(float)
    for rows in (sides := np.split(x[len(OVERALL) :], [model.sides[0].weights.size])):
        # Full agreement is what the first term presumes, so these count as far as they fall short.
        rows.reshape(len(FEATURES), -1)[[FEATURES.index("agreement"), FEATURES.index("codes")]] -= 1
    x *= weight_vector(model)
    overall = dict(zip(OVERALL, x.tolist(), strict=False))
    ours, theirs = (
        [known[k] for k in (of[end],) if k] for (known, of), end in zip(comparer.classes, ends, strict=True)
    )
    against = {
        "a stranger": summing_to(
            weights.stranger[at] + prior,
            f"prior ({matched:.0%} have a match, among {size:,} entities)",
            *by_field([side[:, at] for side in weights.fields]),
            Term("classes", kinds[0], (ours, theirs)),
            Term("which fields are filled", kinds[1:].sum()),
        ),
        "a sibling": summing_to(
            weights.sibling[at] + prior,
            "prior",
            Term("how siblings differ within each source", overall["siblings"]),
            Term("likeness as a whole", overall["similarity"]),
            *by_field([rows.reshape(len(FEATURES), -1).sum(axis=0) for rows in sides]),
            Term("classes", overall["classes"], (ours, theirs)),
        ),
    }
    if np.isfinite(weights.contradiction[at]):
        against["a contradiction"] = summing_to(
            weights.contradiction[at],
            "prior",
            *by_field([-side[:, at] for side in weights.conflicts.fields]),
            Term("classes", -float(weights.conflicts.classes[at]), (ours, theirs)),
            Term("the other fields that agree", float(weights.conflicts.corroboration[at])),
        )
    return Sums(against, float(weights.log_odds(prior)[at]))


def _blank_terms(comparer: Comparer, names: Sequence[list[str]], ends: Ends) -> dict[Ends, Term]:
    """For each two aligned rows, a term that lacks only its weight."""
    terms, values = dict[Ends, Term](), [side.of(end) for side, end in zip(comparer.sides, ends, strict=True)]
    for pair, (p, q) in zip(comparer.alignment.pairs, comparer.places, strict=True):
        ours, theirs = (
            [text for field, text, *_ in own if field in rows[row]]
            for own, rows, row in zip(values, comparer.alignment.rows, (p, q), strict=True)
        )
        paths = (
            comparer.sides[0].fields["sparql"][pair.source],
            comparer.sides[1].fields["sparql"][pair.target],
        )
        terms.setdefault((p, q), Term(f"{names[0][p]} ~ {names[1][q]}", 0, (ours, theirs), paths))
    return terms


def _by_field(
    comparer: Comparer, names: Sequence[list[str]], blank: Mapping[Ends, Term], weights: Sequence[Floats]
) -> list[Term]:
    """Join the two sides' rows. One with several partners is counted with the first."""
    rests, left, terms = (
        [len(rows) for rows in comparer.alignment.rows],
        [w.astype(float) for w in weights],
        [],
    )
    for (p, q), term in blank.items():
        terms.append(term._replace(weight=left[0][p] + left[1][q]))
        left[0][p] = left[1][q] = 0
    further = zip(names[0][rests[0] :], left[0][rests[0] :], left[1][rests[1] :], strict=True)
    return terms + [Term(name, a + b) for name, a, b in further]
