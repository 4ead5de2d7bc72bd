import time
from pathlib import Path

import pytest

from linkavenger import Settings, link
from tests.servers import ScriptedServer, free_port, pick
from tests.support import CONCERTS, LIBRARY, people, records

ONE = ("--llm", "a", "--voting", "majority")


def test_a_missing_server_or_model_stops_the_run_before_any_reading(command, server):
    for url, model, advice in (
        (f"127.0.0.1:{free_port()}", "a", "ollama serve"),
        (server.url, "z", "ollama pull z"),
    ):
        result = command("link", "unread.ttl", "unread.ttl", "-o", "run", "--llm", model, "--llm-url", url)
        assert (result.exit_code, advice in result.stderr) == (1, True)
    assert not Path("run").exists()


def test_the_server_comes_from_ollama_host(command, server, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", server.url.removeprefix("http://"))
    result = command("link", CONCERTS, LIBRARY, "-o", "run", "--llm", "a", "--llm-budget", 1)
    assert f"Descriptions were sent to 127.0.0.1:{server.server_port}" in result.stdout
    assert f"Calls to a: {len(server.calls)}." in result.stderr
    assert "more minutes" in result.stderr


@pytest.mark.parametrize("voting", ["majority", "evidence"])
@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (lambda *_: "", "empty"),
        (lambda *_: "[9]", "out of range"),
        (lambda *_: {}, "malformed"),
        (lambda *_: time.sleep(0.6) or "[1]", "time-out"),
    ],
)
def test_a_failed_call_is_retried_then_an_error_and_asked_again_next_time(ask, server, voting, reply, cause):
    server.reply, flags = reply, ("--llm", "a", "--voting", voting)
    ask(*flags, "--llm-timeout", 0.3, theirs=["Peter Pan Flying Club"], status=1)
    assert (len(server.calls), ask.counts["error"], ask.counts["no_match"]) == (3, 1, 0)
    assert cause in ask.result.stderr
    server.reply = lambda *_: "[0]"
    ask(*flags, theirs=["Peter Pan Flying Club"])
    assert (len(server.calls), ask.counts["no_match"]) == (4, 1)


def test_a_busy_server_is_asked_again_and_a_rerun_asks_nothing(ask, server):
    server.reply = lambda _, prompt, __: (503, "busy") if len(server.calls) == 1 else pick(prompt, "East")
    assert ask(*ONE) == ask(*ONE) == [("East", 1)]
    assert len(server.calls) == 2


def test_models_are_asked_one_after_another(ask, server):
    ask(*ONE, "--llm", "b", ours=[f"Saint Peter {k}" for k in "VWXYZ"])
    assert "".join(call["model"] for call in server.calls) == "aaaaabbbbb"


@pytest.mark.parametrize(
    ("path", "too_long"),
    [
        ("", (400, "the input length exceeds the context length")),
        ("/v1", {"usage": {"prompt_tokens": 2048}, "choices": [{"message": {"content": "[0]"}}]}),
    ],
)
def test_a_prompt_that_the_server_would_cut_is_shortened(ask, server, path, too_long):
    server.reply = lambda _, prompt, __: too_long if len(prompt) > 3000 else pick(prompt, "X")
    theirs = [{"name": f"Saint Peter {k}", "note": "a story " * 200, "more": "a tale " * 200} for k in "WXYZ"]
    assert len(ask(*ONE, "--llm-url", server.url + path, theirs=theirs)) == 1
    assert len(server.prompts()[0]) > 3000 > len(server.prompts()[-1])


def test_a_server_that_refuses_constraints_is_read_as_free_text(ask, server):
    server.reply = lambda _, prompt, body: (
        (400, "unsupported") if "response_format" in body else f"I choose {pick(prompt, 'East')}."
    )
    assert ask(*ONE, "--llm-url", server.url + "/v1") == [("East", 1)]


def test_the_key_goes_to_the_server_and_nowhere_else(ask, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "not-ours")
    ask(*ONE)
    assert "Authorization" not in server.headers[0]
    monkeypatch.setenv("LINKAVENGER_LLM_KEY", "sesame")
    for status in (400, 401):
        server.reply = lambda *_, status=status: (status, "bad key sesame")
        ask("--llm", "b", "--voting", "majority", status=1)
        assert server.headers[-1]["Authorization"] == "Bearer sesame"
        assert "sesame" not in ask.result.output
    ask(*ONE, "--llm-url", "http://me:sesame@127.0.0.1/v1", status=2)
    assert "sesame" not in ask.result.output
    assert not any(b"sesame" in file.read_bytes() for file in Path("run").rglob("*.*"))


def test_calls_are_shared_among_servers_and_outlive_one(server):
    names = [person["name"] for person in people(30, 1)]
    with ScriptedServer() as other:

        def last_reply(*_):
            if len(other.calls) == 3:
                other.shutdown()
                other.socket.close()
            return "[0]"

        other.reply = last_reply
        settings = Settings(llm="a", llm_url=[server.url, other.url], llm_budget=1, llm_concurrency=1)
        linkset = link(records("a", names), records("b", names), settings)
    assert len(other.calls) >= 3 <= len(server.calls)
    assert (len(linkset.llm_hosts), linkset.votes["error"].count()) == (2, 0)
