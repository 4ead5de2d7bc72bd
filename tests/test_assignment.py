import itertools

import numpy as np
import pytest

from linkavenger.assignment import Pairs, assign, compete, lead, place

CHAIN = Pairs(np.array([0, 0, 1, 1]), np.array([0, 1, 1, 2]), (2, 3))


def test_competition_is_exact_where_rivals_form_no_cycle():
    odds = np.array([2.0, 5.0, 3.0, 0.5])
    worlds = [
        np.array(world)
        for world in itertools.product([False, True], repeat=4)
        if not any(world[k] and world[k + 1] for k in range(3))
    ]
    weights = np.array([odds[world].prod() for world in worlds])
    assert compete(CHAIN, np.log(odds)) == pytest.approx(weights @ np.array(worlds) / weights.sum())


def test_assignment_gives_a_displaced_entity_its_next_choice():
    assert assign(CHAIN, np.array([0.5, 0.8, 0.9, 0.1])).tolist() == [True, False, True, False]


def test_ties_share_a_place_and_have_no_lead():
    score = np.array([0.5, 0.5, 0.1, 0.4])
    assert place(CHAIN.source, score).tolist() == [0, 0, 1, 0]
    assert lead(CHAIN, score) == pytest.approx([0, 0, -0.4, 0.3])
