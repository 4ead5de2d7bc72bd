"""A real Ollama with a tiny model. It answers at chance, so these prove the plumbing only."""

import json
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from ollama import Client

from linkavenger import Settings, link
from linkavenger.llm.servers import Call, TooLongError, connect
from tests.servers import wait_until
from tests.support import diagonal, ends, people, records

NAMES = [person["name"] for person in people(12, 1)]
OURS, THEIRS = records("a", NAMES[:10]), records("b", NAMES)


@pytest.mark.parametrize("path", ["", "/v1"])
def test_the_cascade(ollama, path):
    linkset = link(OURS, THEIRS, Settings(llm="smol", llm_url=ollama + path, llm_budget=1))
    assert linkset.votes["error"].to_list() == [None] * len(linkset.votes)
    assert len(linkset.votes) == 10
    assert ends(linkset.links) == diagonal(10)


@pytest.mark.parametrize("path", ["", "/v1"])
def test_the_preset(ollama, embedder, path):
    settings = Settings(
        preset="avenger",
        embedder=embedder,
        llm=["smol", "smol:latest"],
        judge="smol",
        llm_url=ollama + path,
        top_k=3,
    )
    linkset = link(OURS, THEIRS, settings)
    members = linkset.votes.filter(role="member")
    assert (len(members), members["error"].count(), members["reason"].count()) == (20, 0, 20)
    assert {found.decided_by for found in linkset.links} <= {"ensemble", "judge"}


@pytest.mark.parametrize("path", ["", "/v1"])
def test_answers_are_constrained_and_come_with_probabilities(ollama, path):
    schema = {"type": "array", "items": {"enum": [7]}, "minItems": 1, "maxItems": 1}
    reply = connect(ollama + path, 4096, 120).chat("smol", Call("Say hello.", schema, 20))
    assert json.loads(reply.text) == ({"answer": [7]} if path else [7])
    assert len(reply.tokens[0][1]) > 10


@pytest.mark.parametrize("path", ["", "/v1"])
def test_a_prompt_is_never_cut_unnoticed(ollama, path):
    with Client(ollama) as client:
        client.create("short", from_="smol", parameters={"num_ctx": 512})
    with pytest.raises(TooLongError):
        connect(ollama + path, 512, 300).chat("short", Call("1 2 " * 300, None, 1))


@pytest.mark.parametrize("path", ["", "/v1"])
def test_the_length_of_a_reply_is_limited(ollama, path):
    reply = connect(ollama + path, 4096, 120).chat("smol", Call("Tell a long story.", None, 3))
    assert 0 < len(reply.text.split()) <= 3


def test_a_killed_run_resumes_with_no_repeated_call(ollama, server, command):
    answered = []

    def forward(_, prompt, body):
        if len(server.calls) == 5:  # held until the client is dead
            wait_until(lambda: process.poll() is not None)
            return ""
        answered.append(prompt)
        return httpx.post(f"{ollama}/api/chat", json=body | {"model": "smol"}, timeout=120).json()

    server.reply = forward
    OURS.serialize("a.nt", "nt", encoding="utf-8")
    THEIRS.serialize("b.nt", "nt", encoding="utf-8")
    call = f"link a.nt b.nt -o run --llm a --llm-url {server.url} --llm-budget 1 --llm-concurrency 1".split()
    with subprocess.Popen([sys.executable, "-m", "linkavenger", *call]) as process:
        wait_until(lambda: len(server.calls) == 5)
        process.kill()
    assert not Path("run/links.nt").exists()
    assert command(*call).exit_code == 0
    assert len(answered) == len(set(answered)) == 10


def test_the_report_shows_what_each_voter_did_on_its_controls(ollama, browser, axe, tmp_path):
    names = [person["name"] for person in people(60, 1)]
    ours, theirs = records("a", names), records("b", [*names, names[0]])
    settings = Settings(llm="smol", llm_url=ollama, llm_budget=0.95)  # the controls, and the one tie
    [voter] = link(ours, theirs, settings, output=tmp_path).voters
    page = browser.new_page(viewport={"width": 400, "height": 800})
    page.goto((tmp_path / "report.html").as_uri())
    name, controls, hits, false_picks, worth = page.locator("#voters tbody tr > *").all_inner_texts()
    assert (name, controls) == ("smol", str(voter.controls))
    assert (hits, false_picks) == (f"{voter.hit_rate:.0%}", f"{voter.false_pick_rate:.0%}")
    assert f"odds by {voter.if_chosen:.2f}" in worth
    assert (page.evaluate("document.documentElement.scrollWidth"), axe(page)) == (400, {})
