import itertools
import json

import pytest
import rdflib

from linkavenger.ensemble.ballots import NONE, Question, Vote
from linkavenger.ensemble.reliability import measure
from linkavenger.ensemble.voting import tally
from linkavenger.publishing.terms import VOCABULARY
from tests.servers import options, pick

THREE = ("--llm", "a", "--llm", "b", "--llm", "c")


def choosing(**words):
    return lambda model, prompt, _: json.dumps(
        {"answer": pick(prompt, words[model]), "reason": f"{words[model]} fits"}
    )


@pytest.mark.parametrize(
    ("a", "b", "c", "links", "outcome"),
    [
        ("South", "South", "North", [("South", 0.6667)], "linked"),
        ("South", "East", "North", [], "doubtful"),
        ("nothing", "nothing", "North", [], "no_match"),
    ],
)
def test_majority_needs_over_half_and_none_is_a_vote(ask, server, a, b, c, links, outcome):
    server.reply = choosing(a=a, b=b, c=c)
    assert ask(*THREE, "--voting", "majority") == links
    assert ask.counts[outcome] == 1


def test_confidence_weighs_each_reply(ask, server):
    said = {"a": ("East", "Certain"), "b": ("North", "Uncertain"), "c": ("South", "Moderately-certain")}
    server.reply = lambda model, prompt, _: f"{pick(prompt, said[model][0])} {said[model][1]}"
    assert ask(*THREE, "--voting", "confidence") == [("East", round(1 / 2.25, 4))]
    assert all("Certain, Moderately-certain, Uncertain" in prompt for prompt in server.prompts())


def test_aggregated_majority_counts_by_entity_over_permutations(ask, server):
    server.reply = choosing(a="East", b="East", c="North")
    assert ask(*THREE, "--voting", "aggregated", "--permutations", 5) == [("East", 0.6667)]
    assert len(ask.tables["votes"]) == 15
    assert len({tuple(options(prompt)) for prompt in server.prompts("a")}) > 1


def test_the_judge_decides_after_seeing_reasons_but_no_names(ask, server):
    server.reply = choosing(a="South", b="South", c="South", judge="East")
    assert ask(*THREE, "--voting", "judge", "--judge", "judge") == [("East", 0.25)]
    (prompt,) = server.prompts("judge")
    assert prompt.count(f"A model chose {pick(prompt, 'South')}. South fits") == 3
    lav, graph = rdflib.Namespace(VOCABULARY), rdflib.Graph().parse("run/provenance.ttl")
    ruling = graph.value(None, rdflib.RDF.type, lav.Ruling)
    assert [str(graph.value(ruling, term)) for term in (lav.chose, lav.reason)] == [
        "http://b.example/2",
        "East fits",
    ]
    assert len(list(graph.subjects(rdflib.RDF.type, lav.Vote))) == 3


@pytest.mark.parametrize(
    ("theta", "links", "calls"), [(0.6, [("South", 0.6667)], 0), (0.7, [("North", 0.5)], 1)]
)
def test_hybrid_asks_the_judge_only_below_theta(ask, server, theta, links, calls):
    server.reply = choosing(a="South", b="South", c="North", judge="North")
    assert ask(*THREE, "--voting", "hybrid", "--judge", "judge", "--theta", theta) == links
    assert len(server.prompts("judge")) == calls


def test_weighted_voting_follows_f1_on_the_controls():
    def votes(voter, *answers):
        return [Vote(voter, Question(0, (1, 2), expected), choice) for expected, choice in answers]

    good = measure("good", votes("good", (1, 1), (2, 2), (NONE, NONE), (NONE, 1)), {}).f1
    poor = measure("poor", votes("poor", (1, 1), (2, 1), (1, NONE), (NONE, 1)), {}).f1
    assert (good, poor) == pytest.approx((0.8, 1 / 3))  # precision 2/3, recall 1; both 1/3
    cast = [*votes("good", (None, 1)), *votes("poor", (None, 2), (None, 2))]
    ruling = tally(cast, "weighted", {"good": good, "poor": poor})
    assert (ruling.winner, ruling.shares[1]) == (1, pytest.approx(6 / 11))


def test_weighted_voting_from_the_command_line(ask, server):
    names = [
        f"{given} {family}"
        for given, family in itertools.product(("Ann", "Bob", "Eve"), ("Ash", "Oak", "Elm", "Yew", "Fir"))
    ]
    server.reply = lambda model, prompt, _: (
        pick(prompt, prompt.split("Query: ")[1].split("\n")[0]) if model == "a" else "[0]"
    )
    assert len(ask(*THREE, "--voting", "weighted", ours=names, theirs=names)) == 15


def test_two_entities_cannot_win_one_target(ask, server):
    server.reply = choosing(a="North")
    assert not ask("--llm", "a", "--voting", "majority", ours=["Saint Peter Hall", "Saint Peter Gate"])
    assert ask.counts["doubtful"] == 2


@pytest.mark.parametrize("voting", ["majority", "evidence"])
def test_a_vote_cannot_pick_between_identical_candidates(ask, server, voting):
    server.reply = lambda *_: "[1]"
    assert not ask("--llm", "a", "--voting", voting, ours=["Congo"], theirs=["Congo", "Congo"])
    assert ask.counts["doubtful"] == 1


def test_a_vote_cannot_take_the_partner_of_an_entity_that_was_not_asked_about(ask, server):
    server.reply, theirs = lambda _, prompt, __: pick(prompt, "Hall"), ["Saint Peter Hall", "Peru", "Chad"]
    ask(
        "--llm",
        "a",
        "--voting",
        "majority",
        "--llm-budget",
        0.25,
        ours=[*theirs, "Saint Peter Hall East"],
        theirs=theirs,
    )
    assert ask.tables["pairs"].filter(outcome="linked")["source"].str.tail(1).to_list() == ["0", "1", "2"]
