"""A real training of a tiny model for a few steps. It proves the plumbing, not the quality."""

import json
import os
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from ollama import Client

from linkavenger import ModelError, Settings, SettingsError, finetune, link, select_examples
from linkavenger.ensemble import replies
from linkavenger.ensemble.prompts import answer_schema
from linkavenger.llm.local import Chat, LocalModel
from linkavenger.llm.servers import Call, connect
from linkavenger.training import lora
from tests.servers import free_port
from tests.support import CONCERTS, LIBRARY, REFERENCE

pytest.importorskip("trl", reason="needs the extra `train`")
BASE = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUICK = {"max_steps": 6, "accumulation": 1, "learning_rate": 0.002}
PEOPLE = {"source_class": "schema:Person", "llm_context": 576}


@pytest.fixture(scope="module")
def examples():
    found = select_examples([(CONCERTS, LIBRARY, REFERENCE)], settings=Settings(**PEOPLE))
    return replace(found, validation=found.validation[:6])


@pytest.fixture(scope="module")
def trained(examples, tmp_path_factory):
    """Stopped after the third step, and resumed from the second."""
    folder, shares = tmp_path_factory.mktemp("voter"), []

    def watch(step, share):
        if step == "training" and share:
            shares.append(round(6 * share))
            if shares == [1, 2, 3]:
                raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lora, "CHECKPOINT_STEPS", 2)
        with pytest.raises(KeyboardInterrupt):
            finetune(examples, BASE, folder, progress=watch, **QUICK)
        with pytest.raises(ModelError, match="unfinished"):
            LocalModel.load(str(folder))
        finetune(examples, BASE, folder, progress=watch, **QUICK)
    assert shares[:7] == [1, 2, 3, 3, 4, 5, 6]
    return folder


def test_the_folder_has_the_adapter_and_a_card_and_is_not_trained_over(trained, examples):
    adapter = json.loads((trained / "adapter_config.json").read_text())
    assert (adapter["r"], adapter["lora_alpha"], adapter["lora_dropout"]) == (16, 16, 0)
    assert "| accuracy |" in (trained / "README.md").read_text()
    with pytest.raises(ModelError, match="other examples or settings"):
        finetune(examples, BASE, trained)


def test_a_server_that_cannot_take_the_model_is_reported_before_training(examples, tmp_path):
    for path, error, advice in (("", ModelError, "ollama serve"), ("/v1", SettingsError, "without /v1")):
        served = replace(examples, settings=Settings(llm_url=f"127.0.0.1:{free_port()}{path}", **PEOPLE))
        with pytest.raises(error, match=advice):
            finetune(served, BASE, tmp_path / "voter", ollama="tuned", **QUICK)
    assert not (tmp_path / "voter").exists()


def test_ollama_gives_the_same_probabilities_and_links_the_samples(trained, examples, ollama):
    served = replace(examples, settings=Settings(llm_url=ollama, **PEOPLE))
    finetune(served, BASE, trained, ollama="tuned", **QUICK)
    create = ["ollama", "create", "from-file", "-f", trained / "Modelfile"]
    subprocess.run(create, env=os.environ | {"OLLAMA_HOST": ollama}, check=True, capture_output=True)
    with Client(ollama) as client:
        made, from_file = (client.show(name) for name in ("tuned", "from-file"))
    assert (made.template, made.parameters) == (from_file.template, from_file.parameters)
    prompts, server, theirs = [e.prompt for e in examples.validation], connect(ollama, 576, 120), []
    for prompt in prompts:
        reply = server.chat("tuned", Call(prompt, answer_schema(range(5)), 8))
        shares = replies.shares(reply, str(replies.number(reply, range(5))), list("01234"))
        theirs.append([shares.get(str(k), 0) for k in range(5)])
    ours, untrained = (
        np.array(LocalModel.load(name).shares(prompts, [4] * 6)) for name in (str(trained), BASE)
    )
    assert np.abs(ours - theirs).max() < 0.08 < 0.2 < np.abs(ours - untrained).max()
    linkset = link(CONCERTS, LIBRARY, Settings(llm="tuned", llm_url=ollama, **PEOPLE))
    assert len(linkset.votes) > linkset.votes["error"].count() == 0
    assert len(linkset.links) > 60


def test_it_votes_in_process_with_no_server(trained, tmp_path):
    linkset = link(CONCERTS, LIBRARY, Settings(llm=f"hf:{trained}", **PEOPLE), output=tmp_path)
    assert len(linkset.votes) > linkset.votes["error"].count() == len(linkset.llm_hosts) == 0
    assert str(trained.parent) not in (tmp_path / "provenance.ttl").read_text()


def test_padding_and_two_digit_answers_do_not_change_the_shares():
    model = LocalModel.load(BASE)
    prompts = "Write 12 in square brackets.", "Pick a number, as in [1] or [2], and say nothing else at all."
    together = model.shares(prompts, [12, 2])
    alone = [model.shares([prompt], [n])[0] for prompt, n in zip(prompts, [12, 2], strict=True)]
    assert [len(shares) for shares in together] == [13, 3]
    assert np.allclose(np.concatenate(together), np.concatenate(alone), atol=0.05)


def test_loss_is_on_the_answer_only(examples):
    chat = Chat(BASE)
    labels = lora.encoded(examples.training[:1], chat)[0]["labels"]
    assert (
        chat.tokenizer.decode([t for t in labels if t >= 0]) == f"[{examples.training[0].answer}]<|im_end|>"
    )


@pytest.mark.parametrize(
    ("file", "change", "error", "message"),
    [
        ("tokenizer_config.json", {"chat_template": None}, ModelError, "no chat template"),
        ("config.json", {"max_position_embeddings": 100}, SettingsError, "takes 100. Lower --llm-context"),
    ],
)
def test_an_unfit_model_is_reported_before_training(
    trained, examples, tmp_path, file, change, error, message
):
    base = shutil.copytree(
        trained / "merged", tmp_path / "base", ignore=shutil.ignore_patterns("*.safetensors")
    )
    (base / file).write_text(json.dumps(json.loads((base / file).read_text()) | change))
    with pytest.raises(error, match=message):
        finetune(examples, str(base), tmp_path / "voter")
    assert not (tmp_path / "voter").exists()
