"""llama.cpp's real server, with the tiny model that Ollama converted."""

import json
import re
import shutil
import subprocess

import pytest
from ollama import Client

from linkavenger import Settings, link
from linkavenger.ensemble import replies
from linkavenger.ensemble.prompts import answer_schema
from linkavenger.llm.servers import Call, TooLongError, connect
from tests.servers import free_port, wait_until
from tests.support import ROOT, diagonal, ends, people, records


@pytest.fixture(scope="module")
def llama(ollama, tmp_path_factory):
    if not (
        program := shutil.which("llama-server", path=ROOT / ".venv/llama/bin") or shutil.which("llama-server")
    ):
        pytest.skip("needs llama.cpp")
    with Client(ollama) as client:
        weights = re.search(r"(?m)^FROM (.*)", client.show("smol").modelfile)[1]
    port, log = free_port(), tmp_path_factory.mktemp("llama") / "log"
    flags = f"--alias smol --host 127.0.0.1 --port {port} --ctx-size 1024 --parallel 1 --chat-template chatml"
    with (
        log.open("w") as file,
        subprocess.Popen([program, "--model", weights, *flags.split()], stdout=file, stderr=file) as process,
    ):
        try:
            wait_until(lambda: "listening on" in log.read_text() or process.poll() is not None)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def test_the_cascade(llama):
    names = [person["name"] for person in people(4, 1)]
    linkset = link(
        records("a", names[:3]), records("b", names), Settings(llm="smol", llm_url=llama, llm_budget=1)
    )
    assert linkset.votes["error"].to_list() == [None] * 3
    assert ends(linkset.links) == diagonal(3)


def test_answers_are_constrained_and_come_with_probabilities(llama):
    server = connect(llama, 1024, 120)
    reply = server.chat("smol", Call("Pick 1 or 2.", answer_schema(range(3)), 48))
    [answer] = json.loads(reply.text)["answer"]
    assert len(replies.shares(reply, str(answer), list("012"))) > 1
    assert server.refused == {"smol": set()}


def test_the_length_of_a_reply_is_limited(llama):
    assert (
        0 < len(connect(llama, 1024, 120).chat("smol", Call("Tell a long story.", None, 3)).text.split()) <= 3
    )


def test_a_prompt_is_never_cut_unnoticed(llama):
    with pytest.raises(TooLongError):
        connect(llama, 1024, 120).chat("smol", Call("1 2 " * 1500, None, 1))
