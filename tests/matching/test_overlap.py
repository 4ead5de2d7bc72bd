import random

import pytest

from linkavenger import Settings, link
from tests.support import diagonal, ends, people, records, words

PEOPLE = people(10_000, 6)


@pytest.mark.parametrize("common", [0, 50])
def test_strangers_with_one_birthday_are_not_linked(common):
    ours, theirs = PEOPLE[:5000], PEOPLE[:common] + PEOPLE[5000:]
    assert len({p["born"] for p in ours} & {p["born"] for p in PEOPLE[5000:]}) > 300
    assert ends(link(records("a", ours), records("b", theirs)).links) == diagonal(common)


def test_strangers_in_one_street_are_not_linked_where_nothing_matches():
    rng, parts = random.Random(1), words(6000, "streets")
    pools = {name: words(size, name) for name, size in (("given", 60), ("family", 300), ("town", 200))}
    pools["street"] = [" ".join(parts[k : k + 3]) for k in range(0, len(parts), 3)]
    rows = [{name: rng.choice(pool) for name, pool in pools.items()} for _ in range(1200)]
    assert not link(records("a", rows[:600]), records("b", rows[600:])).links


def test_a_name_that_a_target_writes_twice_is_linked_where_few_entities_match(shared):
    """Its words count once, but neither field leaves room for a sibling that differs there."""
    task = shared / "tasks" / "moma-nga"
    assert len(link(task / "source.nt.gz", task / "target.nt.gz", Settings(limit=500)).links) >= 23
