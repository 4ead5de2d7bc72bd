"""`linkavenger link` and `linkavenger dedupe`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

import linkavenger
from linkavenger.cli.display import progress_bars, summary
from linkavenger.cli.options import PATH, GroupedCommand, run_options


@click.command(cls=GroupedCommand)
@click.argument("source", type=PATH)
@click.argument("target", type=PATH)
@run_options()
def link(source: Path, target: Path, **flags: Any) -> None:
    """Link the entities of SOURCE to those of TARGET.

    Each is an RDF file: N-Triples, N-Quads, Turtle, TriG, RDF/XML or JSON-LD, plain or compressed.
    A CLASS or PREDICATE is an IRI or a prefixed name. A flag shown with ... can be repeated.

    \b
    Examples:
      linkavenger link catalogue.ttl authorities.nt.gz -o run
      linkavenger link a.ttl b.rdf -o run --source-class schema:Person
      linkavenger link a.ttl b.rdf -o run --llm qwen2.5:32b
    """
    _run(partial(linkavenger.link, source, target), **flags)


@click.command(cls=GroupedCommand)
@click.argument("source", type=PATH)
@run_options("--target-class", "--cardinality", "--preset", "--voting", "--theta", "--permutations")
def dedupe(source: Path, **flags: Any) -> None:
    """Link the duplicates within SOURCE.

    Every pair of each cluster is written once.
    """
    _run(partial(linkavenger.dedupe, source), **flags)


def _run(run: Callable[..., "linkavenger.Linkset"], output: Path, config: Path | None, **flags: Any) -> None:
    given = {name: value for name, value in flags.items() if value not in (None, ())}
    settings = linkavenger.Settings.from_toml(config, **given) if config else linkavenger.Settings(**given)
    with progress_bars() as progress:
        linkset = run(settings, output=output, progress=progress)
    for note in linkset.notes:
        click.echo(f"Note: {note}", err=True)
    click.echo(summary(linkset, output))
    if linkset.counts["error"]:
        raise click.ClickException("The run is incomplete, since some calls failed. Run it again to finish.")
