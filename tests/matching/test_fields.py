import random

import numpy as np

from linkavenger import link
from linkavenger.matching.regression import fit
from tests.support import diagonal, ends, people, records, words


def test_fields_are_aligned_by_their_values_and_not_their_names():
    ours = people(100, 1)
    theirs = [{"town": p["name"], "year": p["born"][:4], "name": p["town"]} for p in ours]
    linkset = link(records("a", ours), records("b", theirs))
    assert {fields.name for fields in linkset.aligned} == {"name ~ town", "born ~ year", "town ~ name"}
    assert len(linkset.links[0].agreed) == 3


def twins(field, ours, theirs):
    """Entities whose names come in equal twos, so that only one field can tell those apart."""
    names = words(60, 1) + words(20, 2) * 2
    sides = ([{"name": n, field: v} for n, v in zip(names, values, strict=True)] for values in (ours, theirs))
    return ends(link(*(records(side, rows) for side, rows in zip("ab", sides, strict=True))).links)


def test_numbers_need_only_be_near():
    prices = [10 * 1.3 ** (k * 7 % 30) + k / 7 for k in range(100)]
    assert twins("price", [round(p, 2) for p in prices], [round(p * 1.02, 2) for p in prices]) == diagonal(
        100
    )


def test_a_year_agrees_with_a_day_in_it():
    years = random.Random(1).sample(range(1500, 2000), 100)
    assert twins("born", [f"{y}-06-{y % 27 + 1:02}" for y in years], [str(y) for y in years]) == diagonal(100)


def test_many_values_compare_as_a_set():
    pool = words(2000, 3)
    sets = [pool[k : k + 20] for k in range(0, 2000, 20)]
    assert twins("alias", sets, [sorted(values)[-3:] for values in sets]) == diagonal(100)


def test_more_similarity_never_lowers_the_odds():
    positive = np.r_[np.ones(50), np.zeros(50)]
    x = np.array([positive, 1 - positive, np.ones(100)], np.float32)
    prior, floor = (np.zeros(3), np.ones(3)), np.array([0, 0, -np.inf])
    weights = fit(x, np.full(100, 20.0), (positive, 1 - positive), np.zeros(3), prior, floor)
    assert weights[0] > 2
    assert weights[1] == 0
