"""What a trained adapter needs around it: a model card, and a copy that Ollama can import."""

import shutil
from pathlib import Path, PureWindowsPath
from typing import Any

from linkavenger.errors import ModelError
from linkavenger.extras import loading
from linkavenger.llm.library import Library
from linkavenger.llm.local import Chat, load_weights
from linkavenger.progress import Advance
from linkavenger.training.assessment import MEASURES

MERGED = "merged"


def write_for_ollama(folder: Path, chat: Chat) -> None:
    """Merge the adapter into the base weights, and write the Modelfile."""
    from huggingface_hub import snapshot_download
    from peft import PeftModel

    # Ollama keeps float16, whose finer steps also hold more of the adapter's small changes.
    merged = PeftModel.from_pretrained(load_weights(chat.name, "float16", "cpu"), folder).merge_and_unload()
    merged.save_pretrained(folder / MERGED)
    # Ollama misreads the configuration that transformers 5 writes, and then answers junk.
    with loading(chat.name):
        patterns = ["*.json", "tokenizer.model"]
        base = (
            chat.name if Path(chat.name).is_dir() else snapshot_download(chat.name, allow_patterns=patterns)
        )
    for file in (file for pattern in patterns for file in Path(base).glob(pattern)):
        if not file.name.endswith(".index.json"):
            shutil.copyfile(file, folder / MERGED / file.name)
    (folder / "Modelfile").write_text(
        f'FROM ./{MERGED}\nTEMPLATE """{_template(chat)}"""\nPARAMETER stop "{chat.tokenizer.eos_token}"\n',
        encoding="utf-8",
        newline="\n",
    )


def create_in(library: Library, name: str, folder: Path, chat: Chat, advance: Advance) -> None:
    """Give an Ollama server the merged model, as the Modelfile describes it."""
    files = sorted(file for file in (folder / MERGED).glob("[!.]*") if file.is_file())
    if not files:
        raise ModelError(f"{folder / MERGED} has no model to give Ollama. Train into another folder.")
    library.create(name, files, _template(chat), chat.tokenizer.eos_token, advance)


def _template(chat: Chat) -> str:
    """Left to guess the template, Ollama drops the system turn that the model was trained with."""
    template, tokenizer = chat.framed("{{ .Prompt }}"), chat.tokenizer
    if tokenizer.bos_token and tokenizer("")["input_ids"][:1] == [tokenizer.bos_token_id]:
        return template.removeprefix(tokenizer.bos_token)  # Ollama adds it too
    return template


def write_card(folder: Path, recipe: dict[str, Any]) -> None:
    """`README.md`, in the form of the Hugging Face hub. It quotes no record and no local path."""
    base = recipe["base_model"]
    base = PureWindowsPath(base).name if Path(base).is_absolute() else base
    before, after = recipe["before"], recipe["after"]
    table = "".join(f"| {text} | {before[key]} | {after[key]} |\n" for key, text in MEASURES.items())
    settings = ", ".join(
        f"{key} {value}" for key, value in (recipe["options"] | recipe["prompts"]).items() if value
    )
    data = "".join(f"- {line}\n" for line in recipe["data"])
    (folder / "README.md").write_text(
        f"""---
base_model: {base}
library_name: peft
tags: [lora, entity-resolution, linkavenger]
---

# A SELECT voter from {base}

A LoRA adapter that picks which numbered candidate, if any, is the same entity as a query record.
linkavenger {recipe["linkavenger"]} trained it for {recipe["steps"]:,} steps
on {recipe["examples"]:,} examples from:

{data}
Settings: {settings}.

On {after["entities"]:,} entities that it was not trained on,
where a guess has an accuracy of {after["chance"]}:

| | before | after |
|---|---|---|
{table}
The base model's licence applies. The adapter may have memorised parts of the records.
""",
        encoding="utf-8",
    )
