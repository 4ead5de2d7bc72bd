import random

import numpy as np
import polars as pl
import pytest
import scipy.sparse as sp

from linkavenger import Settings
from linkavenger.assignment import Pairs, compete
from linkavenger.ensemble.ballots import NONE, Vote
from linkavenger.ensemble.panel import Panel, as_table, consult
from linkavenger.ensemble.planning import Agenda
from linkavenger.matching.matcher import Scores

SIZE, UNSURE = 1000, 60


class Rule:
    def __init__(self, name, choose):
        self.name, self.choose, self.asked = name, choose, []

    def vote(self, questions):
        self.asked += questions
        return [Vote(self.name, question, self.choose(question)) for question in questions]


def oracle(name="oracle"):
    return Rule(name, lambda q: 2 * q.entity if 2 * q.entity in q.options else NONE)


def cascade(*members, judge=None, **settings):
    """Entity k matches target 2k. The local model slightly prefers 2k + 1 for the first few."""
    pairs = Pairs(np.repeat(np.arange(SIZE), 2), np.arange(2 * SIZE), (SIZE, 2 * SIZE))
    log_odds = np.where(pairs.source < UNSURE, np.tile([1.0, 1.3], SIZE), np.tile([9.0, -3], SIZE))
    no, single = np.zeros(2 * SIZE, bool), np.zeros((2, 2 * SIZE))
    scores = Scores(
        pairs,
        np.tile([0.8, 0.7], SIZE),
        log_odds,
        no,
        single,
        compete(pairs, log_odds, single),
        [],
        np.zeros((0, 2 * SIZE)),
        np.zeros(2 * SIZE, int),
    )
    names = [pl.Series(map(str, range(n))) for n in pairs.shape]
    table = as_table(scores, sp.eye_array(2 * SIZE, format="csr"))
    result = consult(
        scores,
        Agenda(table, table),
        Panel(members, judge),
        Settings(llm="x", **settings),
        names,
    )
    return result, result.scores.probability[: 2 * UNSURE : 2], scores.probability[0]


def test_a_good_voter_settles_the_least_sure_within_the_budget():
    voter = oracle()
    result, right, _ = cascade(voter)
    assert len(voter.asked) <= 0.12 * SIZE
    assert {q.entity for q in voter.asked if q.expected is None} == set(range(UNSURE))
    assert (result.reliability[0].hit_rate, result.reliability[0].false_pick_rate) == (1, 0)
    assert (right > 0.6).all()


def test_options_are_shuffled():
    voter = oracle()
    cascade(voter)
    assert 0.3 < np.mean([q.options[0] % 2 for q in voter.asked if len(q.options) == 2]) < 0.7


@pytest.mark.parametrize(
    "choose",
    [lambda q: q.options[0], lambda q: random.Random(q.entity).choice([NONE, *q.options]), lambda q: NONE],
)
def test_a_useless_voter_changes_nothing(choose):
    _, right, before = cascade(Rule("useless", choose))
    assert right == pytest.approx(before, abs=0.02)


def test_a_voter_with_too_few_controls_gets_a_low_weight():
    result, right, _ = cascade(oracle(), llm_budget=0.02)
    assert (result.reliability[0].hit_rate, result.reliability[0].if_chosen) == (None, 1.2)
    assert right.max() < 0.5


def test_the_judge_sees_only_what_is_disputed():
    judge, doubter = oracle("judge"), Rule("doubter", lambda q: NONE if q.entity < 5 else oracle().choose(q))
    cascade(oracle(), doubter, judge=judge)
    assert {q.entity for q in judge.asked} == set(range(5))
    assert all(len(q.opinions) == 2 for q in judge.asked)
