"""`linkavenger link`."""

from pathlib import Path
from typing import Any

import click

import linkavenger
from linkavenger.cli.display import progress_bars, summary

PATH = click.Path(path_type=Path, readable=False)


@click.command()
@click.argument("source", type=PATH)
@click.argument("target", type=PATH)
@click.option("-o", "--output", type=PATH, metavar="RUN", required=True, help="The folder for the results.")
@click.option(
    "--source-class", metavar="CLASS", multiple=True, help="Link only these entities of the source."
)
@click.option(
    "--target-class", metavar="CLASS", multiple=True, help="Link only these entities of the target."
)
@click.option("--ignore", metavar="PREDICATE", multiple=True, help="Leave a predicate out, on both sides.")
@click.option("--config", type=PATH, metavar="FILE.toml", help="Settings from a file. Flags override it.")
def link(source: Path, target: Path, output: Path, config: Path | None, **flags: Any) -> None:
    """Link the entities of SOURCE to those of TARGET.

    Each is an RDF file: N-Triples, N-Quads, Turtle, TriG, RDF/XML or JSON-LD, plain or compressed.
    A CLASS or PREDICATE is an IRI or a prefixed name, and those options can be repeated.

    \b
    Examples:
      linkavenger link catalogue.ttl authorities.nt.gz -o run
      linkavenger link a.ttl b.rdf -o run --source-class schema:Person
    """
    given = {name: value for name, value in flags.items() if value not in (None, ())}
    settings = linkavenger.Settings.from_toml(config, **given) if config else linkavenger.Settings(**given)
    with progress_bars() as progress:
        linkset = linkavenger.link(source, target, settings, output=output, progress=progress)
    for note in linkset.notes:
        click.echo(f"Note: {note}", err=True)
    click.echo(summary(linkset, output))
