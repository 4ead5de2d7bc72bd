import random

import pytest
from rdflib import RDFS, Graph, Literal, Namespace

from linkavenger import Settings, link
from tests.support import diagonal, ends, turtle, words

A, B = Namespace("http://a.example/"), Namespace("http://b.example/")
NAMES, SIZE = words(300, 1), 300


def graphs(name=lambda k: NAMES[k], turned=False):
    """Two copies of one random graph. The second has other predicates, and may state one backwards."""
    a, b, draw = Graph(), Graph(), random.Random(1).randrange
    for k in range(SIZE):
        a.add((A[str(k)], RDFS.label, Literal(NAMES[k])))
        if name(k):
            b.add((B[str(k)], RDFS.label, Literal(name(k))))
        teacher, rival = draw(SIZE), draw(SIZE)
        a.add((A[str(k)], A.teacher, A[str(teacher)])).add((A[str(k)], A.rival, A[str(rival)]))
        b.add((B[str(teacher)], B.P802, B[str(k)]) if turned else (B[str(k)], B.P1066, B[str(teacher)]))
        b.add((B[str(k)], B.P7047, B[str(rival)]))
    return a, b


@pytest.mark.parametrize("others", [words(SIZE, "elsewhere"), [None] * SIZE], ids=["other names", "no names"])
def test_neighbours_alone_carry_a_link(others):
    found = ends(link(*graphs(lambda k: NAMES[k] if k % 2 else others[k])).links)
    assert found <= diagonal(SIZE)
    assert len(found) > 0.95 * SIZE


def test_relations_are_aligned_with_their_direction_and_shown(command, tmp_path):
    for name, graph in zip("ab", graphs(turned=True), strict=True):
        graph.serialize(tmp_path / f"{name}.nt", "nt", encoding="utf-8")
    summary = command("link", "a.nt", "b.nt", "-o", "run").stdout
    assert "  teacher ~ ^P802\n" in summary
    assert "  rival ~ P7047\n" in summary
    assert "teacher ~ ^P802" in (tmp_path / "run/report.html").read_text()
    assert "linked neighbours" in command("explain", "run", A["1"], B["1"]).stdout


def test_the_direction_of_an_edge_tells_a_teacher_from_a_pupil():
    a, b = graphs()
    for graph, terms, relation in ((a, A, A.teacher), (b, B, B.P1066)):
        for name, other in ("elder", "2"), ("younger", "3"):
            graph.add((terms[name], RDFS.label, Literal("Jan Brueghel")))
            graph.add(
                (terms[name], relation, terms["1"]) if other == "3" else (terms["1"], relation, terms[name])
            )
    assert {("elder", "elder"), ("younger", "younger")} <= ends(link(a, b).links)


def test_a_hub_says_little_and_a_rare_neighbour_much():
    a, b = graphs()
    for graph, terms, teacher, rival in ((a, A, A.teacher, A.rival), (b, B, B.P1066, B.P7047)):
        for k in range(100):
            graph.add((terms[f"pupil{k}x{'ab'[terms == B]}9"], teacher, terms["0"]))
        graph.add((terms["n1"], teacher, terms["1"])).add((terms["n1"], rival, terms["2"]))
    assert ends(link(a, b).links) - diagonal(SIZE) == {("n1", "n1")}


def test_an_iri_that_is_only_an_object_is_linked_unless_it_is_another_sites():
    a, b = graphs()
    for graph, terms, relation in ((a, A, A.rival), (b, B, B.P7047)):
        for k in "123":
            graph.add((terms[k], relation, terms["n1"]))
            graph.add(
                (terms[k], relation, Namespace(str(terms).replace("example", "elsewhere.example"))["n2"])
            )
    assert ends(link(a, b).links) - diagonal(SIZE) == {("n1", "n1")}


def test_images_stay_values():
    a, b = graphs()
    for graph, terms in (a, A), (b, B):
        for k in range(20):
            graph.add((terms[str(k)], terms.image, terms[f"IMG_{k:04}.jpg"]))
    assert link(a, b).source_entities == SIZE


def test_a_saved_model_gives_the_same_links(tmp_path):
    a, b = graphs(lambda k: NAMES[k] if k % 2 else None)
    first = link(a, b, output=tmp_path / "run")
    assert link(a, b, Settings(model=str(tmp_path / "run/model.json"))).to_polars().equals(first.to_polars())


def test_graphs_with_nothing_in_common_give_no_links():
    assert not link(turtle("a:1 a:p a:2 . a:2 a:p a:3 ."), turtle("b:1 b:q b:2 . b:3 b:q b:2 .")).links
