"""From sources and links to a folder with a voter in it."""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from linkavenger.cache import key_of
from linkavenger.errors import ModelError, SettingsError, SourceError
from linkavenger.extras import require
from linkavenger.llm.library import Library, libraries
from linkavenger.llm.local import RECIPE, Chat, LocalModel
from linkavenger.pipeline import link
from linkavenger.progress import LOG, Steps, Watcher, unwatched
from linkavenger.publishing.results import current
from linkavenger.runs.stored import DESCRIPTIONS, StoredRun
from linkavenger.settings import Settings
from linkavenger.sources import Source
from linkavenger.training import lora
from linkavenger.training.assessment import Assessment, assess
from linkavenger.training.examples import Example, examples_of, given_links, surest_links, write_examples
from linkavenger.training.export import create_in, write_card, write_for_ollama
from linkavenger.training.options import TrainingOptions
from linkavenger.version import __version__

FEWEST = 20  # entities, under which neither the training nor its assessment means anything
HELD_OUT, ASSESSED = 0.1, 240  # the share of entities kept for validation, and the most that are assessed
Location = str | PathLike[str]
Pair = tuple[Source, Source, Location]


@dataclass(frozen=True)
class Examples:
    """What to train on and what to assess on. No entity is in both."""

    training: Sequence[Example]
    validation: Sequence[Example]
    origins: Sequence[str]
    settings: Settings

    def write(self, path: Location) -> None:
        """Export them as JSON Lines."""
        with _reported(Path(path)):
            if Path(path).is_file() and Path(path).read_bytes()[:10] not in (b"", b'{"prompt":'):
                raise ModelError(f"{path} holds something other than examples. Choose another name.")
            write_examples(Path(path), {"train": self.training, "validation": self.validation})


@dataclass(frozen=True)
class Finetuned:
    """What training changed."""

    steps: int
    before: Assessment
    after: Assessment


def select_examples(
    pairs: Sequence[Pair] = (),
    runs: Sequence[Location] = (),
    test_pairs: Sequence[Pair] = (),
    settings: Settings | None = None,
) -> Examples:
    """Examples from (source, target, file of links) and from run folders.

    They are assessed on the `test_pairs`, or else on a tenth of their own entities.
    """
    settings = settings or Settings()
    if settings.serialization == "summary":
        raise SettingsError("Training takes the schema-aware or the schema-agnostic serialization.")
    if not (pairs or runs):
        raise SettingsError("There is nothing to learn from. Give --pair SOURCE TARGET LINKS, or --run RUN.")
    parts = [*(_of_pair(*pair, settings) for pair in pairs), *(_of_run(Path(run), settings) for run in runs)]
    examples = [example for _, part in parts for example in part]
    if (count := len({example.entity for example in examples})) < FEWEST:
        raise SourceError(f"The links give examples for {count} entities, and training needs {FEWEST}.")
    tests = [example for pair in test_pairs for example in _of_pair(*pair, settings)[1]]
    if test_pairs and not tests:
        raise SourceError("The test pairs give no example to assess on.")
    drawn = sorted({example.entity for example in tests or examples}, key=lambda iri: key_of("held", iri))
    held = set(drawn[: min(ASSESSED, len(drawn) if tests else round(HELD_OUT * len(drawn)))])
    return Examples(
        [example for example in examples if example.entity not in held],
        [example for example in tests or examples if example.entity in held],
        [origin for origin, _ in parts],
        settings,
    )


def finetune(
    examples: Examples,
    base_model: str,
    output: Location,
    *,
    ollama: str | None = None,
    progress: Watcher = unwatched,
    **options: Any,
) -> Finetuned:
    """Train a LoRA adapter on `base_model`, into the folder `output`. The same call again resumes.

    With `ollama`, the result is created under that name on the Ollama servers of the examples' settings.
    The other keywords are those of `TrainingOptions`.
    """
    chosen, folder, step = TrainingOptions(**options), Path(output), Steps(progress)
    servers = _servers_for(ollama, examples.settings) if ollama else []
    require("train", "Training")
    lora.unsloth()
    chat = Chat(str(Path(base_model).resolve()) if Path(base_model).is_dir() else base_model)
    rows, held = (lora.encoded(part, chat) for part in (examples.training, examples.validation))
    plan = {
        "base_model": chat.name,
        "options": chosen.model_dump(),
        "prompts": examples.settings.model_dump(include={"llm_context", "serialization"}),
        "examples": len(rows),
        "examples_sha256": key_of(rows, held),
    }
    with _reported(folder):
        recipe = _earlier(folder, plan) or {**plan, "linkavenger": __version__, "data": examples.origins}
        if "after" not in recipe:
            longest = max(len(row["input_ids"]) for row in (*rows, *held))
            model = LocalModel(lora.adapted(chat.name, chosen, longest), chat)
            if "before" not in recipe:
                with step("assessing the base model") as advance:
                    recipe["before"] = asdict(assess(model, examples.validation, advance))
                _keep(folder, recipe)
            with step("training") as advance:
                recipe["steps"] = lora.train(
                    model.weights, chat, rows, chosen, folder / "checkpoints", advance
                )
            model.weights.save_pretrained(folder)
            with step("assessing") as advance:
                recipe["after"] = asdict(assess(model, examples.validation, advance))
            del model
            with step("merging"):
                write_for_ollama(folder, chat)
            write_card(folder, recipe)
            _keep(folder, recipe)
            shutil.rmtree(folder / "checkpoints")
    for library in servers:
        with step(f"creating {ollama} at {library.host}") as advance:
            create_in(library, str(ollama), folder, chat, advance)
    return Finetuned(recipe["steps"], Assessment(**recipe["before"]), Assessment(**recipe["after"]))


def _servers_for(name: str, settings: Settings) -> list[Library]:
    """Each is asked now, so that a slip costs no long work."""
    if not (servers := libraries(settings)):
        raise SettingsError("A model is created through Ollama's own API. Give --llm-url without /v1.")
    for library in servers:
        if library.digest(name):
            LOG.warning(f"Note: Ollama at {library.host} has a model {name}, which will be replaced.")
    return servers


def _of_pair(
    source: Source, target: Source, links: Location, settings: Settings
) -> tuple[str, list[Example]]:
    # One candidate more than is shown, so that a list is still full once its match is withheld.
    deep = settings.model_copy(update={"top_k": max(settings.top_k or 0, settings.top_n + 1)})
    with TemporaryDirectory() as scratch:
        link(source, target, deep, output=scratch)
        run = current(Path(scratch), *DESCRIPTIONS)
    origin = f"{_names(run)}, with the links in {Path(links).name}"
    return origin, examples_of(run, given_links(run, Path(links)), settings)


def _of_run(folder: Path, settings: Settings) -> tuple[str, list[Example]]:
    run = current(folder, *DESCRIPTIONS)
    origin = f"{_names(run)}, with a run's verdicts and its surest links, which are model-labelled"
    return origin, examples_of(run, surest_links(run), settings)


def _names(run: StoredRun) -> str:
    return " and ".join(origin["name"] for origin in run.record["inputs"].values())


def _earlier(folder: Path, plan: dict[str, Any]) -> dict[str, Any] | None:
    """What the same training has done so far. A folder with anything else in it is refused."""
    if not folder.exists() or not any(folder.iterdir()):
        return None
    recipe = json.loads((folder / RECIPE).read_bytes()) if (folder / RECIPE).exists() else {}
    if any(recipe.get(key) != value for key, value in plan.items()):
        held = "a training on other examples or settings" if recipe else "other files"
        raise ModelError(f"{folder} holds {held}. Choose another folder, or delete that one.")
    return dict(recipe)


def _keep(folder: Path, recipe: dict[str, Any]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (partial := folder / f".{RECIPE}").write_text(json.dumps(recipe, indent=2) + "\n")
    partial.replace(folder / RECIPE)


@contextmanager
def _reported(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ModelError(f"Cannot write {path}: {error.strerror or error}") from error
