"""Whatever is said or taken back, the links of other entities stay as they are."""

import random
from itertools import combinations

import pytest

from linkavenger import Settings, dedupe, link, refit
from linkavenger.publishing.results import current
from linkavenger.resolution.verdicts import Verdict
from linkavenger.review.conflicts import Answer
from linkavenger.review.session import Review, Said
from tests.support import people, records

STEPS = 40


def crowd(rng, size):
    """People with copies and look-alikes, so that many pairs compete."""
    rows = people(60, 1)
    return rows + [rng.choice(rows[:25]) | rng.choice([{}, {"town": "Elsewhere"}]) for _ in range(size)]


def links_of(review):
    return {found[:2]: found.probability for found in review.snapshot().run.linkset.links}


def act(rng, review, standing):
    """Give a random verdict or undo one. Gives the entities that it is about."""
    if standing and rng.random() < 0.3:
        time, about = standing.pop(rng.randrange(len(standing)))
        review.undo(time)
        return about
    linkset = review.snapshot().run.linkset
    pairs = linkset.to_polars(rng.choice(["linked", "doubtful", None])).select("source", "target").rows()
    source, target = rng.choice(pairs or list(links_of(review)))
    if rng.random() < 0.15:  # as a search would find it
        target = rng.choice([iri for iri in linkset.entities[1]["iri"] if iri != source])
    verdict = rng.choice([Verdict.ACCEPT, Verdict.REJECT, Verdict.REJECT, Verdict.UNSURE])
    if verdict != Verdict.ACCEPT and rng.random() < 0.3:
        target = None
    time = review.decide([Said(source, target, verdict)], answer=Answer.OVERRULE)
    standing.append((time, {source, target}))
    return {source, target}


@pytest.mark.parametrize(("seed", "cardinality"), list(enumerate(["1:1", "1:1", "n:1", "1:n", "n:m"])))
def test_a_verdict_changes_only_the_links_of_its_own_entities(tmp_path, seed, cardinality):
    rng, standing, changes = random.Random(seed), [], 0
    link(
        records("a", crowd(rng, 20)),
        records("b", crowd(rng, 20)),
        Settings(cardinality=cardinality),
        output=tmp_path,
    )
    review = Review(tmp_path, "first")
    for step in range(STEPS):
        if step == STEPS // 2:  # it holds as well for undoing what the model has learned from
            refit(tmp_path).apply()
            review.reload()
        before = links_of(review)
        about = act(rng, review, standing)
        changed = {pair for pair, _ in before.items() ^ links_of(review).items()}
        assert all(about.intersection(pair) for pair in changed)
        changes += len(changed)
    assert changes > 5
    assert links_of(review) == {found[:2]: found.probability for found in current(tmp_path).linkset.links}


@pytest.mark.parametrize("seed", range(3))
def test_a_verdict_on_duplicates_changes_only_its_own_groups(tmp_path, seed):
    rng, standing, changes = random.Random(seed), [], 0
    dedupe(records("a", crowd(rng, 60)), output=tmp_path)
    review = Review(tmp_path, "first")
    first = links_of(review)
    for _ in range(STEPS):
        before, count = links_of(review), len(standing)
        own = act(rng, review, standing)
        after = links_of(review)
        own |= {end for pair in [*before, *after] if own.intersection(pair) for end in pair}
        # Later verdicts may have built on one that is undone, so then their groups are its groups too.
        while len(standing) < count and (
            more := {
                end
                for ends in [*first, *before, *(e for _, e in standing)]
                if own & set(ends) - {None}
                for end in ends
            }
            - own
        ):
            own |= more
        assert all(own.issuperset(pair) for pair in before.keys() ^ after.keys())
        changes += before.keys() != after.keys()
        groups = {
            end: frozenset(e for pair in after if end in pair for e in pair) for pair in after for end in pair
        }
        assert len(after) == sum(len(list(combinations(group, 2))) for group in set(groups.values()))
    assert changes > 5
    for time, _ in standing:
        review.undo(time)
    assert links_of(review) == first
