"""The flags, in the groups that `--help` shows. Their values are checked by `Settings`."""

import re
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from typing import Any

import click

import linkavenger

PATH = click.Path(path_type=Path, readable=False)

# A flag with its value's name, then its help. `...` marks one that can be repeated.
GROUPS = {
    "What to link": {
        "--source-class CLASS...": "Link only these entities of the source.",
        "--target-class CLASS...": "Link only these entities of the target.",
        "--ignore PREDICATE...": "Leave a predicate out.",
        "--known FILE...": "Links that you already have. They are kept, and the model learns from them.",
        "--cardinality KIND": "auto (default), 1:1, 1:n, n:1 or n:m. 1:n allows several targets a source.",
        "--min-probability P": "The probability that every link must have. Default 0.85.",
        "--precision SHARE": "The share of links that should be right. Default 0.9.",
        "--relations": "Also propose broader and narrower matches, for entities that have no link.",
        "--min-relation-probability P": "The probability that every relation must have. Default 0.5.",
        "--lookup SERVICE": "Search a big target: wikidata, gnd, ulan, aat, tgn, dbpedia, a URL or a query.",
        "--embedder MODEL": "Also search by meaning. A sentence-transformers model's hub name or folder.",
    },
    "Tables": {
        f"--{side}-{usage}": text
        for side in ("source", "target")
        for usage, text in (
            ("id COLUMN", "The column that identifies each row. Default the evident one."),
            ("base IRI", "What comes before each id. For RDF, the base for relative IRIs."),
            ("sheet NAME", "The sheet of a workbook."),
            ("split TEXT", "What separates several values in one cell, such as ';'."),
        )
    },
    "The model": {
        "--model FILE": "Use the model.json of an earlier run, without training.",
        "--align FIELD=FIELD...": "This field of the source corresponds to that field of the target.",
        "--must-agree FIELD...": "No match has a conflict in this field.",
    },
    "Reading": {
        "--limit N": "A pilot run: the first N source entities against the whole target.",
        "--language TAG...": "Prefer text in this language. Untagged and mul text is always kept.",
        "--context FILE...": "A copy of a remote JSON-LD context. Of several, each is ADDRESS=FILE.",
        "--lookup-prefix IRI": "What turns a reconciliation service's ids into the endpoint's IRIs.",
        "--prepared DIR": "Where a large target is kept for later runs. Default in the run folder.",
        "--cluster ADDRESS": "Spread the work over the workers of this Dask scheduler.",
        "--refresh": "Fetch again what the run folder has a copy of.",
        "--timeout SECONDS": "For each request to a source. Default 90.",
        **{
            f"--{side}-{usage}": text
            for side in ("source", "target")
            for usage, text in (
                ("format NAME", "If the name does not tell: ttl, nt, rdf, jsonld, csv, xlsx, endpoint…"),
                ("graph IRI", "On an endpoint, read only this named graph."),
                ("where PATTERN", "On an endpoint, link only what ?entity matches in this graph pattern."),
            )
        },
    },
    "Language models": {
        "--llm MODEL...": "Ask this model about the least sure entities. hf:DIR runs in this process.",
        "--judge MODEL": "Ask this model about what the others dispute.",
        "--llm-url URL...": "Ollama's address (default OLLAMA_HOST), or an OpenAI-compatible one with /v1.",
        "--llm-budget SHARE": "The share of entities to ask about. Default 0.12.",
        "--llm-context TOKENS": "The longest prompt and reply. Default 4096.",
        "--llm-timeout SECONDS": "For each call. Default 300.",
        "--llm-concurrency N": "Calls at once to each server. Default 4.",
    },
    "The AvengER method": {
        "--preset NAME": "avenger: the paper's pipeline. Other flags override its parts.",
        "--lexical/--no-lexical": "Whether to search by words as well as with the embedder.",
        "--top-k K": "Search from both sides, and keep K candidates an entity.",
        "--refinement NAME": "model (default), cosine, compare, reciprocal, match or hybrid.",
        "--refiner MODEL": "The model that compares, matches and summarizes. Default the first --llm.",
        "--top-n N": "Options left by a ranking refinement. Default 4.",
        "--serialization NAME": "schema-aware (default), schema-agnostic or summary.",
        "--prompt NAME": "select, explain or confidence. The default suits the voting.",
        "--few-shot/--zero-shot": "Whether to show two examples first.",
        "--voting NAME": "evidence (default), majority, weighted, confidence, aggregated, judge or hybrid.",
        "--theta SHARE": "Hybrid voting asks the judge below this share. Default 0.6.",
        "--permutations N": "Times that aggregated voting asks each model. Default 3.",
    },
}
HEADINGS = {usage.split()[0].split("/")[0]: heading for heading, flags in GROUPS.items() for usage in flags}


class GroupedCommand(click.Command):
    """A command whose help lists the flags under headings."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        flags = [p for p in self.get_params(ctx) if isinstance(p, click.Option)]
        flags.sort(key=lambda flag: flag.opts[0] in HEADINGS)
        for heading, group in groupby(flags, lambda flag: HEADINGS.get(flag.opts[0], "Options")):
            with formatter.section(heading):
                formatter.write_dl([record for flag in group if (record := flag.get_help_record(ctx))])


output_option = click.option(
    "-o", "--output", type=PATH, metavar="RUN", required=True, help="The folder for the results."
)


def settings_from(config: Path | None, **flags: Any) -> linkavenger.Settings:
    """The settings in a file, overridden by the flags that were given."""
    given = {name: value for name, value in flags.items() if value not in (None, ())}
    return linkavenger.Settings.from_toml(config, **given) if config else linkavenger.Settings(**given)


def setting_options[Command: Callable[..., Any]](wanted: str = "") -> Callable[[Command], Command]:
    """The settings file, and the flags whose names match a pattern."""
    options = [
        click.option(
            "--config", type=PATH, metavar="FILE.toml", help="Settings from a file. Flags override it."
        ),
    ]
    for usage, text in (flag for flags in GROUPS.values() for flag in flags.items()):
        name, _, value = usage.partition(" ")
        if re.match(wanted, name):
            options.append(
                click.option(
                    name,
                    metavar=value or None,
                    is_flag=not value,
                    multiple=value.endswith("..."),
                    default=None,
                    help=text,
                )
            )

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate
