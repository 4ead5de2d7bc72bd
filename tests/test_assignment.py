import itertools

import numpy as np
import pytest

from linkavenger.assignment import Pairs, compete, lead, place

CHAIN = Pairs(np.array([0, 0, 1, 1]), np.array([0, 1, 1, 2]), (2, 3))


def test_competition_is_exact_where_rivals_form_no_cycle():
    odds = np.array([2.0, 5.0, 3.0, 0.5])
    worlds = [
        np.array(world)
        for world in itertools.product([False, True], repeat=4)
        if not any(world[k] and world[k + 1] for k in range(3))
    ]
    weights = np.array([odds[world].prod() for world in worlds])
    assert compete(CHAIN, np.log(odds), np.zeros((2, 4))) == pytest.approx(
        weights @ np.array(worlds) / weights.sum()
    )


def test_a_rival_takes_only_the_share_of_the_odds_that_does_not_stand_as_a_copy():
    pairs, log_odds = Pairs(np.array([0, 0]), np.array([0, 1]), (1, 2)), np.log([100.0, 100.0])
    chances = [compete(pairs, log_odds, np.array([[share] * 2, [0, 0]]))[0] for share in (0, 0.1, 1)]
    assert chances == pytest.approx([100 / 201, 1100 / 1201, 100 / 101])


def test_ties_share_a_place_and_have_no_lead():
    score = np.array([0.5, 0.5, 0.1, 0.4])
    assert place(CHAIN.source, score).tolist() == [0, 0, 1, 0]
    assert lead(CHAIN, score) == pytest.approx([0, 0, -0.4, 0.3])


def test_a_pair_between_two_sure_matches_needs_a_copy_on_each_side():
    pairs = Pairs(np.array([0, 0, 1]), np.array([0, 1, 1]), (2, 2))
    chances = compete(pairs, np.array([20.0, 5, 20]), np.full((2, 3), 0.02))
    assert chances[1] < 0.1 < 0.99 < chances[[0, 2]].min()
