"""What OpenAI's service and thinking models do, imitated: neither can be run in a test."""

import json
import math
import sqlite3
from contextlib import closing

import pytest

from linkavenger.ensemble import replies
from linkavenger.llm.servers import THINKING, Call, Reply, TooLongError, connect
from tests.servers import pick

ONE = ("--llm", "a", "--voting", "majority")


def completion(text, finish="stop", read=100, **message):
    """A reply in the form of both APIs."""
    message = {"content": text, **message}
    choices = [{"message": message, "finish_reason": finish}]
    return {"message": message, "done_reason": finish, "choices": choices, "usage": {"prompt_tokens": read}}


def schema_of(body):
    return body["response_format"]["json_schema"]["schema"]


@pytest.mark.parametrize("flags", [(), ("--refinement", "match"), ("--refinement", "compare")])
def test_every_schema_has_an_object_at_its_root(ask, server, flags):
    def reply(_, prompt, body):
        if schema_of(body)["type"] != "object":
            return 401, "the root of a schema must be an object"
        if "enum" in schema_of(body)["properties"]["answer"]:
            return json.dumps({"answer": "yes" if "East" in prompt else "no"})
        return f'{{"answer": {pick(prompt, "East") if "Candidates:" in prompt else [1]}}}'

    server.reply = reply
    assert ask(*ONE, "--llm-url", server.url + "/v1", *flags) == [("East", 1)]


@pytest.mark.parametrize(
    ("refused", "kept"),
    [
        ({"max_tokens", "temperature", "logprobs"}, {"max_completion_tokens", "response_format", "seed"}),
        ({"max_completion_tokens"}, {"max_tokens", "response_format", "temperature", "logprobs"}),
    ],
)
def test_only_the_parameters_that_a_server_refuses_are_left_out(server, refused, kept):
    def reply(_, __, body):
        unknown = sorted(refused & body.keys())
        advice = " Use 'max_completion_tokens' instead." * (unknown[:1] == ["max_tokens"])
        return (400, f"Unsupported parameter: '{unknown[0]}'.{advice}") if unknown else "[1]"

    server.reply, client = reply, connect(server.url + "/v1", 4096, 5)
    for _ in range(2):
        assert client.chat("a", Call("Which?", {"type": "integer"}, 48)).text == "[1]"
    assert kept <= server.calls[-1].keys()
    assert len(server.calls) == len(refused) + 2


@pytest.mark.parametrize("length", [512, 1024, 3000])
def test_a_whole_prompt_of_a_round_length_is_not_taken_for_cut(server, length):
    server.reply = lambda _, prompt, __: completion("[1]", read=len(prompt.split()))
    assert connect(server.url + "/v1", 4096, 5).chat("a", Call("word " * length, None, 8)).text == "[1]"


@pytest.mark.parametrize("context", [2048, 3000, 12288])
def test_a_cut_is_noticed_at_any_round_context_and_checked_once(server, context):
    server.reply = lambda _, prompt, __: completion("[1]", read=min(context, len(prompt.split())))
    client = connect(server.url + "/v1", 4096, 5)
    for _ in range(2):
        with pytest.raises(TooLongError):
            client.chat("a", Call("word " * 20_000, None, 8))
    assert len(server.calls) == 3


def limit(body):
    return body["options"]["num_predict"] if "options" in body else body["max_tokens"]


@pytest.mark.parametrize(
    ("path", "unfinished"),
    [
        ("", completion("", "length", thinking="Is it [1]")),
        ("", completion("<think>Is it [1]", "length")),
        ("/v1", completion('{"ans', "length", reasoning_content="Is it [1]?")),
        ("/v1", completion(None, "length")),
    ],
)
def test_a_model_that_always_thinks_gets_room_to_answer(ask, server, path, unfinished):
    server.reply = lambda _, prompt, body: unfinished if limit(body) < 900 else pick(prompt, "East")
    ours = ["Saint Peter Church Hall", "Saint Peter Church Yard"]
    ask(*ONE, "--llm-url", server.url + path, "--llm-concurrency", 1, ours=ours)
    assert ask.tables["votes"]["choice"].count() == 2
    assert len(server.calls) == 3  # only the first finds out


@pytest.mark.parametrize("path", ["", "/v1"])
def test_a_model_that_never_stops_thinking_is_reported(ask, server, path):
    server.reply = lambda *_: completion("", "length", thinking="Hm")
    ask(*ONE, "--llm-url", server.url + path, status=1)
    assert "still thinking after 4,096 tokens" in ask.result.stderr


def test_gpt_oss_is_told_to_think_little_and_its_thoughts_fit_the_context(ask, server):
    server.shown = {"details": {"family": "gptoss"}, "capabilities": ["completion", "thinking"]}
    server.reply = lambda _, prompt, body: pick(prompt, "East") if body["think"] == "low" else ""
    assert ask(*ONE) == [("East", 1)]
    assert [call["options"]["num_ctx"] for call in server.calls] == [4096 + THINKING]


def test_thinking_is_not_read_as_the_answer():
    tokens = [("Is", {}), (" 1", {" 1": math.log(0.3), " 2": math.log(0.7)})]
    assert replies.shares(Reply("[1]", tokens), "1", "012") == {}
    assert replies.shares(Reply("Is 1", tokens), "1", "012") == pytest.approx({"1": 0.3, "2": 0.7})
    assert replies.number(Reply("The answer is [1]? No.</think>[2]", []), range(3)) == 2


def test_stored_replies_of_either_form_are_kept_and_one_with_no_answer_is_asked_again(ask, server):
    flags = (*ONE, "--llm-url", server.url + "/v1")
    server.reply = lambda _, prompt, __: pick(prompt, "East")  # a bare array, as earlier versions asked
    assert ask(*flags) == ask(*flags) == [("East", 1)]
    assert len(server.calls) == 1
    with closing(sqlite3.connect("run/state/cache.sqlite")) as cache, cache:
        cache.execute("UPDATE cache SET value = ?", [json.dumps(["The answer is [1]?</think>", []]).encode()])
    assert ask(*flags) == [("East", 1)]
    assert len(server.calls) == 2
