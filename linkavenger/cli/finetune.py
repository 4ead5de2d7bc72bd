"""`linkavenger finetune`."""

from pathlib import Path
from typing import Any

import click

import linkavenger
from linkavenger.cli.display import progress_bars
from linkavenger.cli.options import PATH, GroupedCommand, setting_options, settings_from

PAIR: dict[str, Any] = {"nargs": 3, "multiple": True, "metavar": "SOURCE TARGET LINKS"}
TRAINING = "max_steps", "epochs", "learning_rate", "rank", "alpha", "batch_size", "accumulation"


@click.command(cls=GroupedCommand)
@click.option("--pair", **PAIR, help="Two sources and a file of true links between them.")
@click.option("--run", multiple=True, metavar="RUN", help="A run, for its verdicts and surest links.")
@click.option("--test-pair", **PAIR, help="Assess on these, not on a tenth of the training entities.")
@click.option("--base-model", metavar="MODEL", help="A chat model's hub name or folder.")
@click.option("-o", "--output", type=PATH, metavar="DIR", help="The folder for the model.")
@click.option("--ollama", metavar="NAME", help="Create the model in Ollama too, under this name.")
@click.option("--export", type=PATH, metavar="FILE.jsonl", help="Write the examples. Alone, train nothing.")
@click.option("--max-steps", metavar="N", help="Train for so many steps, whatever the epochs.")
@click.option("--epochs", metavar="N", help="Default 3.")
@click.option("--learning-rate", metavar="RATE", help="Default 0.0002.")
@click.option("--rank", metavar="N", help="LoRA's rank. Default 16.")
@click.option("--alpha", metavar="N", help="LoRA's alpha. Default 16.")
@click.option("--batch-size", metavar="N", help="Examples at once. Default 2.")
@click.option("--accumulation", metavar="N", help="Batches in a step. Default 4.")
@setting_options("--(.*-class|ignore|language|llm-url|llm-context|top-n|serialization)")
def finetune(
    pair: Any,
    run: Any,
    test_pair: Any,
    base_model: str | None,
    output: Path | None,
    ollama: str | None,
    export: Path | None,
    **flags: Any,
) -> None:
    """Train a language model to vote on candidates.

    --pair, --run and --test-pair can be repeated. The same command again resumes a stopped training.

    \b
    Example:
      linkavenger finetune --pair a.ttl b.ttl links.nt --base-model MODEL -o voter
    """
    if bool(base_model) != bool(output) or not (output or (export and not ollama)):
        raise click.UsageError("Give --base-model and -o to train, or --export for the examples alone.")
    options = {name: value for name in TRAINING if (value := flags.pop(name)) is not None}
    examples = linkavenger.select_examples(pair, run, test_pair, settings_from(**flags))
    click.echo(
        f"Examples: {len(examples.training):,} to train on, {len(examples.validation):,} to assess on."
    )
    if export:
        examples.write(export)
    if not (base_model and output):
        return
    with progress_bars() as progress:
        done = linkavenger.finetune(examples, base_model, output, ollama=ollama, progress=progress, **options)
    from linkavenger.training.assessment import MEASURES

    click.echo(f"Steps: {done.steps:,}. A guess has an accuracy of {done.after.chance:.3f}.\nbefore  after")
    for key, text in MEASURES.items():
        click.echo(f" {getattr(done.before, key):.3f}  {getattr(done.after, key):.3f}  {text}")
    prompts = examples.settings.model_dump(include={"llm_context", "serialization"}, exclude_defaults=True)
    as_trained = "".join(f" --{name.replace('_', '-')} {value}" for name, value in prompts.items())
    click.echo(f"To vote in this process:  --llm hf:{output}")
    if ollama:
        urls = "".join(f" --llm-url {url}" for url in examples.settings.llm_url)
        click.echo(f"To vote through Ollama:   --llm {ollama}{urls}{as_trained}")
    else:
        click.echo("To vote through Ollama:   run this again with --ollama NAME, which trains nothing more.")
