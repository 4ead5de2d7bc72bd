"""`linkavenger link` and `linkavenger dedupe`."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

import linkavenger
from linkavenger.cli.display import printable, progress_bars, summary
from linkavenger.cli.options import GroupedCommand, output_option, setting_options, settings_from


@click.command(cls=GroupedCommand)
@click.argument("source")
@click.argument("target")
@output_option
@setting_options()
def link(source: str, target: str, **flags: Any) -> None:
    """Link the entities of SOURCE to those of TARGET.

    Each is a file of RDF, a table (CSV, Excel, Parquet or GeoJSON), an archive, a folder, a quoted pattern
    such as 'parts/*.nt', - for standard input, a file's URL or a SPARQL endpoint's URL.
    A CLASS or PREDICATE is an IRI or a prefixed name. A flag shown with ... can be repeated.

    \b
    Examples:
      linkavenger link catalogue.ttl authorities.nt.gz -o run
      linkavenger link people.xlsx b.rdf -o run --source-base https://a.example/person/
      linkavenger link a.ttl b.rdf -o run --source-class schema:Person
      linkavenger link https://a.example/sparql https://b.example/sparql -o run
      linkavenger link a.ttl https://big.example/sparql -o run --lookup find.rq
      linkavenger link a.ttl b.rdf -o run --llm qwen2.5:32b
    """
    _run(partial(linkavenger.link, source, target), **flags)


@click.command(cls=GroupedCommand)
@click.argument("source")
@output_option
@setting_options("--(?!target|relations|min-relation|lookup|cardinality|preset|voting|theta|permutations)")
def dedupe(source: str, **flags: Any) -> None:
    """Link the duplicates within SOURCE.

    Every pair of each cluster is written once.
    """
    _run(partial(linkavenger.dedupe, source), **flags)


def _run(run: Callable[..., linkavenger.Linkset], output: Path, **flags: Any) -> None:
    settings = settings_from(**flags)
    if settings.llm and sys.stdin and sys.stdin.isatty() and sys.stderr.isatty():
        _offer_to_pull(settings)
    with progress_bars() as progress:
        linkset = run(settings, output=output, progress=progress)
    for note in linkset.notes:
        click.echo(f"Note: {printable(note)}", err=True)
    click.echo(summary(linkset, output))
    if linkset.counts["error"]:
        raise click.ClickException("The run is incomplete, since some calls failed. Run it again to finish.")


def _offer_to_pull(settings: linkavenger.Settings) -> None:
    """Models are large, so none is pulled until a person has agreed to them all."""
    from linkavenger.llm.library import missing

    lacking = missing(settings)
    for library, model in lacking:
        click.echo(f"Ollama at {library.host} has no model {model}.", err=True)
    if lacking and click.confirm("Download now? A model can take many gigabytes.", err=True):
        with progress_bars() as progress:
            for library, model in lacking:
                progress(step := f"pulling {model} to {library.host}", 0)
                library.pull(model, partial(progress, step))
