"""Time the embedder, a local voter and fine-tuning on a GPU, with random weights.

Random weights take as long as trained ones, and say nothing of quality. Only the configuration and the
tokenizer of CHAT_MODEL are read. The embedder has the shape of BERT base, with that tokenizer.
"""

import json
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click
import torch

from linkavenger import Settings, finetune, link, select_examples
from linkavenger.training import lora

LLAMA_8B = {
    "hidden_size": 4096,
    "intermediate_size": 14336,
    "num_hidden_layers": 32,
    "num_attention_heads": 32,
    "num_key_value_heads": 8,
    "head_dim": 128,
    "vocab_size": 128256,
    "tie_word_embeddings": False,
}


def write_random(folder: Path, chat_model: str, shape: dict[str, int] | None) -> str:
    """A chat model with these changes to its shape, or with None an embedder."""
    from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, BertConfig, BertModel

    tokenizer = AutoTokenizer.from_pretrained(chat_model)
    torch.manual_seed(0)
    with torch.device("cuda" if torch.cuda.is_available() else "cpu"):
        if shape is None:
            weights = BertModel(BertConfig(vocab_size=len(tokenizer)))
        else:
            config = AutoConfig.from_pretrained(chat_model, **shape)
            weights = AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)
    weights.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


@contextmanager
def measured(job: str) -> Iterator[Callable[[str, float], None]]:
    """Gives a watcher, and prints the seconds of each long step with the most memory that the GPU held."""
    started, seconds, start = {}, {}, time.perf_counter()

    def watch(step: str, _share: float) -> None:
        seconds[step] = time.perf_counter() - started.setdefault(step, time.perf_counter())

    if torch.cuda.is_available():
        torch.cuda.reset_peak_memory_stats()
    yield watch
    steps = ", ".join(f"{step} {took:.1f} s" for step, took in seconds.items() if took > 0.5)
    peak = torch.cuda.max_memory_allocated() / 2**30
    click.echo(f"{job}: {time.perf_counter() - start:.1f} s ({steps}), {peak:.1f} GiB")


@click.command(help=__doc__)
@click.argument("task", type=click.Path(exists=True, path_type=Path))
@click.argument("chat_model")
@click.argument("jobs", nargs=-1, required=True, type=click.Choice(["embed", "vote", "train"]))
@click.option("--large", is_flag=True, help="Give the chat model the shape of Llama 3.1 8b.")
@click.option("--steps", default=30, help="Of training.")
def main(task: Path, chat_model: str, jobs: tuple[str, ...], large: bool, steps: int) -> None:
    source, target, reference = (task / f"{name}.nt.gz" for name in ("source", "target", "reference"))
    device = torch.cuda.get_device_name() if torch.cuda.is_available() else "no GPU"
    click.echo(f"{device}, torch {torch.__version__}, {'Unsloth' if lora.unsloth() else 'peft'}")

    def vote(job: str, model: str) -> None:
        with measured(job) as watch:
            votes = link(source, target, Settings(llm=f"hf:{model}"), progress=watch).votes
        click.echo(f"  {len(votes):,} votes, {votes['error'].count()} errors")

    with tempfile.TemporaryDirectory() as scratch:
        if "embed" in jobs:
            settings = Settings(embedder=write_random(Path(scratch, "embedder"), chat_model, None))
            with measured("embedder") as watch:
                linkset = link(source, target, settings, progress=watch)
            click.echo(f"  {linkset.source_entities + linkset.target_entities:,} entities")
        if {"vote", "train"}.isdisjoint(jobs):
            return
        base = write_random(Path(scratch, Path(chat_model).name), chat_model, LLAMA_8B if large else {})
        if "vote" in jobs:
            vote("voter", base)
        if "train" in jobs:
            examples, voter = select_examples([(source, target, reference)]), Path(scratch, "voter")
            with measured(f"fine-tuning, {steps} steps") as watch:
                finetune(examples, base, voter, progress=watch, max_steps=steps)
            recipe = json.loads((voter / "training.json").read_bytes())
            click.echo(f"  before {recipe['before']}\n  after {recipe['after']}")
            vote("fine-tuned voter", str(voter))


if __name__ == "__main__":
    main()
