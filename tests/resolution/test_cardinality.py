import itertools

import numpy as np
import polars as pl
import pytest

from linkavenger import Settings, dedupe, link
from linkavenger.assignment import Pairs
from linkavenger.evaluation.references import read_reference
from linkavenger.resolution.clusters import cluster
from linkavenger.resolution.outcomes import most_that_meet
from tests.support import diagonal, ends, people, records, words

PEOPLE = people(200, 1)
COPIES = [p | {"born": p["born"][:4]} for p in PEOPLE[:100]]
BOTH = diagonal(200) | {(k, k + 200) for k in range(100)}


@pytest.mark.parametrize("stated", [False, True])
@pytest.mark.parametrize(
    ("ours", "theirs", "cardinality", "expected"),
    [
        (PEOPLE, PEOPLE + COPIES, "1:n", BOTH),
        (PEOPLE + COPIES, PEOPLE, "n:1", {(b, a) for a, b in BOTH}),
        (PEOPLE + COPIES, PEOPLE + COPIES, "n:m", BOTH | {(b, a) for a, b in BOTH} | diagonal(300)),
    ],
    ids=["1:n", "n:1", "n:m"],
)
def test_duplicates_are_all_linked(ours, theirs, cardinality, expected, stated):
    linkset = link(
        records("a", ours), records("b", theirs), Settings(cardinality=cardinality if stated else "auto")
    )
    assert (linkset.cardinality, linkset.cardinality_inferred) == (cardinality, not stated)
    assert ends(linkset.links) == expected


@pytest.mark.parametrize("bare", [False, True])
def test_homonyms_are_not_duplicates(bare):
    namesakes = [
        {"name": p["name"]} if bare else q | {"name": p["name"]}
        for p, q in zip(PEOPLE, people(200, 2), strict=True)
    ]
    linkset = link(records("a", PEOPLE), records("b", PEOPLE + namesakes))
    assert linkset.cardinality == "1:1"
    assert ends(linkset.links) == diagonal(200)


def test_dedupe_writes_every_pair_of_each_cluster_once(command):
    records("a", PEOPLE + COPIES[:30] + PEOPLE[:10]).serialize("a.nt", "nt", encoding="utf-8")
    clusters = [[k, k + 200, k + 230][: 2 + (k < 10)] for k in range(30)]
    linkset = dedupe("a.nt")
    assert sorted(map(sorted, ends(linkset.links))) == sorted(
        list(p) for c in clusters for p in itertools.combinations(c, 2)
    )
    assert linkset.counts["linked"] == 70
    assert "Links: 50," in command("dedupe", "a.nt", "-o", "run").stdout


@pytest.mark.parametrize(
    ("names", "expected"),
    [(["Peru"], set()), (["Peru", "Chad"], set()), (["Peru", "Chad", "Perú"], {(0, 2)})],
)
def test_dedupe_of_a_few(names, expected):
    assert ends(dedupe(records("a", names)).links) == expected


def test_one_link_cannot_chain_two_clusters():
    i, j = np.array([(0, 1), (0, 2), (1, 2), (3, 4), (2, 3)]).T
    probability, apart = np.array([0.99, 0.99, 0.99, 0.99, 0.9]), pl.DataFrame(schema=["source", "target"])
    found, _ = cluster(Pairs(i, j, (5, 5)), probability, np.zeros(5, bool), apart, (0.5, 0.5))
    assert set(zip(found.source, found.target, strict=True)) == {(0, 1), (0, 2), (1, 2), (3, 4)}


@pytest.mark.parametrize(("precision", "count"), [(0.995, 0), (0.95, 2), (0.85, 2), (0.8, 4), (0.7, 5)])
def test_the_largest_set_that_meets_the_precision_never_splits_a_tie(precision, count):
    probability = np.array([0.99, 0.95, 0.7, 0.7, 0.55])  # running means: .99, .97, (.88), .835, .778
    assert most_that_meet(precision, probability, probability > 0.5).tolist() == [k < count for k in range(5)]


@pytest.mark.parametrize("size", [30, 200])
def test_dedupe_invents_no_duplicates_and_keeps_fathers_from_sons(size):
    sons = [p | {"born": f"{int(p['born'][:4]) + 30}-02-03"} for p in PEOPLE[:10]]
    assert not dedupe(records("a", PEOPLE[:size])).links
    assert not dedupe(records("a", PEOPLE[:size] + sons)).links


def test_dedupe_does_not_trust_a_placeholder():
    assert not dedupe(records("a", ["Untitled"] * 20)).links


def test_a_name_that_recurs_is_no_cluster():
    rows = [{"name": p["name"], "born": p["born"]} for p in people(80, 1)]
    found = dedupe(records("a", [{"name": "Episode 1", "number": "1"}] * 20 + rows + rows[:30]))
    links = {tuple(sorted(pair)) for pair in ends(found.links)}
    assert links >= {(20 + k, 100 + k) for k in range(30)}
    assert min(links) == (20, 100)


def test_a_series_of_variants_is_no_cluster():
    series, codes = words(120, 1), words(180, 2)
    rows = [f"{series[k // 3]} {series[60 + k // 3]} camera {code}" for k, code in enumerate(codes)]
    copies = [f"new {row}" for row in rows]
    assert ends(
        link(records("a", rows), records("b", copies), Settings(cardinality="n:m")).links
    ) == diagonal(180)
    found = {tuple(sorted(pair)) for pair in ends(dedupe(records("a", rows + copies)).links)}
    assert found == {(k, k + 180) for k in range(180)}


def test_real_product_series_are_no_clusters(shared):
    """Each shop lists a product once, beside others of its series that differ in a code."""
    task = shared / "tasks" / "abt-buy"
    sides = [task / "source.nt.gz", task / "target.nt.gz"]
    true = read_reference(task / "reference.nt.gz").same
    for linkset in (link(*sides, Settings(cardinality="n:m")), dedupe(sides)):
        found = {
            (min(pair), max(pair)) for pair in linkset.to_polars().select("source", "target").iter_rows()
        }
        assert len(found & true) > max(0.85 * len(found), 0.7 * len(true))
