"""From candidates to probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linkavenger.arrays import Floats
from linkavenger.assignment import Pairs, best, compete, lead, leader, place
from linkavenger.blocking.candidates import Candidates
from linkavenger.matching.alignment import FieldPair, align
from linkavenger.matching.evidence import Evidence, compare
from linkavenger.matching.regression import Design
from linkavenger.matching.self_training import learn
from linkavenger.profiles.profile import Profiles
from linkavenger.progress import Advance, unwatched

SEEDS = 1000  # likely matches on which fields are aligned: rare fields against time
CLEAR_LEAD = 0.08, 0.23  # the lead in similarity at which belief in a pair starts, and is full
UNLIKELY = 4.0  # nats of shared words beyond what the best of random entities would share
ALIKE = 2.0  # the rule of thumb that makes a pair notable however few its words are


@dataclass(frozen=True)
class Scores:
    """The model's view of each candidate pair."""

    pairs: Pairs
    log_odds: Floats
    """On the pair's own evidence."""
    probability: Floats
    """Once the pairs that share an end have competed."""
    aligned: Sequence[FieldPair]
    agreement: Floats
    """Aligned fields by pairs, from 0 to 1, or NaN where an entity lacks the field."""


def match(profiles: Profiles, candidates: Candidates, advance: Advance = unwatched) -> Scores:
    """Align the fields, compare the candidates on them, and train a model on the result."""
    pairs, similarity = candidates.pairs, candidates.similarity
    if not len(pairs):
        return Scores(pairs, np.zeros(0), np.zeros(0), [], np.zeros((0, 0)))
    ahead = _lead_over_others(candidates)
    aligned = align(profiles, _seeds(candidates, ahead))
    evidence = compare(profiles, pairs, aligned, advance)
    asking, _ = pairs.ends
    background = best(asking, similarity, place(asking, similarity) >= 2, 0)
    design = Design.of([similarity, similarity - background, *evidence.features])
    rule_of_thumb = _rule_of_thumb(profiles, similarity, aligned, evidence)
    log_odds = learn(candidates, design, _clear(candidates, ahead, evidence, rule_of_thumb), rule_of_thumb)
    return Scores(pairs, log_odds, compete(pairs, log_odds), aligned, evidence.agreement)


def _lead_over_others(candidates: Candidates) -> Floats:
    """Each pair's lead over its rivals. Exact copies count as one, so that they too can teach."""
    pairs, similarity = candidates.pairs, candidates.similarity
    first = np.ones(len(pairs), bool)
    for group in pairs.ends:
        first &= leader(group, similarity, first) | (similarity < best(group, similarity))
    ahead = np.full(len(pairs), -1.0)
    ahead[first] = lead(pairs[first], similarity[first])
    return ahead


def _seeds(candidates: Candidates, ahead: Floats) -> Pairs:
    """A sample of the third of the mutually best pairs that stand out most."""
    mutual = np.flatnonzero(ahead > 0)
    order = np.argsort(-(ahead + candidates.similarity / 2)[mutual], kind="stable")
    surest = mutual[order[: max(20, len(mutual) // 3)]]
    return candidates.pairs[np.random.default_rng(0).permutation(surest)[:SEEDS]]


def _clear(candidates: Candidates, ahead: Floats, evidence: Evidence, rule_of_thumb: Floats) -> Floats:
    """The first belief: in pairs far ahead of their rivals, and more alike than chance explains."""
    similarity = candidates.similarity
    typical = np.median(similarity[ahead > 0]) if (ahead > 0).any() else 1
    notable = (evidence.information > np.log(max(candidates.pairs.shape)) + UNLIKELY) | (
        rule_of_thumb > ALIKE
    )
    return np.asarray(np.interp(ahead, CLEAR_LEAD, (0, 1)) * (notable & (similarity >= typical)))


def _rule_of_thumb(
    profiles: Profiles, similarity: Floats, aligned: Sequence[FieldPair], evidence: Evidence
) -> Floats:
    """A log likelihood ratio that needs no training: alike as a whole, with no field in conflict."""
    weight = np.array([f.lift * profiles.source.fields["weight"][f.source] for f in aligned])[:, None]
    heard = (weight * np.isfinite(evidence.agreement)).sum(0)
    mean = (np.nansum(weight * evidence.agreement, 0) + similarity / 4) / (heard + 1 / 4)
    conflict = np.nansum(weight * evidence.conflict**2, 0)
    return np.asarray(14 * (np.maximum(similarity, mean) - 0.5) - 16 * conflict)
