"""`linkavenger publish`."""

from pathlib import Path
from typing import Any

import click

import linkavenger
from linkavenger.cli.display import printable
from linkavenger.cli.options import PATH

VERDICTS = {True: "yes", False: "no", None: "cannot tell"}


@click.command()
@click.argument("run", type=PATH)
@click.option("-o", "--output", type=PATH, metavar="DIR", required=True, help="The folder to publish into.")
@click.option(
    "--license",
    metavar="IRI",
    required=True,
    help="The links' licence, such as https://creativecommons.org/publicdomain/zero/1.0/",
)
@click.option("--base", metavar="IRI", help="The web address that the folder will have.")
@click.option("--creator", metavar="IRI|NAME", help="Who publishes the links.")
@click.option("--source-dataset", metavar="IRI", help="The IRI of the source data set.")
@click.option("--target-dataset", metavar="IRI", help="The IRI of the target data set.")
@click.option(
    "--predicate",
    metavar="IRI",
    help="For every link. By default skos:exactMatch between concepts, "
    "owl:equivalentClass between classes, and owl:sameAs between other things.",
)
@click.option(
    "--relations/--no-relations",
    default=True,
    help="Whether to publish the run's relations too, if it has any.",
)
@click.option(
    "--cardinality", metavar="KIND", help="1:1, 1:n, n:1 or n:m. Needed if the run inferred other than 1:1."
)
@click.option("--shapes", type=PATH, metavar="FILE...", multiple=True, help="Your own SHACL shapes.")
@click.option(
    "--shapes-timeout", type=float, default=300, metavar="SECONDS", help="For each of those. Default 300."
)
@click.option(
    "--drop-invalid", is_flag=True, help="Hold back the links that violate a shape, and publish the rest."
)
@click.option("--name-reviewers", is_flag=True, help="Give the reviewers' names in the provenance.")
@click.option(
    "--since", type=PATH, metavar="OLD_DIR", help="Also write what has changed since that publication."
)
@click.option("--to", metavar="URL", help="Also upload, to this Graph Store Protocol address.")
@click.option("--graph", metavar="IRI", help="The graph to upload into.")
def publish(run: Path, output: Path, **flags: Any) -> None:
    """Validate the links of RUN, and write them ready for the web.

    A violation publishes nothing. The validation report stays in RUN/validation.
    """
    from linkavenger.namespaces import shorten

    try:
        done = linkavenger.publish(
            run, output, **{name: value for name, value in flags.items() if value is not None}
        )
    except linkavenger.ViolationError as error:
        _show(error.summary)
        raise
    _show(done.validation)
    relations = f" and {done.relations:,} relations" * bool(done.relations)
    click.echo(f"Published in {output}: {done.links:,} links{relations}.")
    for predicate, count in done.predicates.items():
        click.echo(f"  {count:>7,} {shorten(predicate, {})}")
    if done.audit:
        click.echo(f"Recorded the audited precision: {done.audit}.")
    if done.held_back:
        click.echo(f"Held back: {done.held_back:,}, listed in {run / 'validation' / 'held-back.csv'}")
    if done.changes:
        click.echo(f"Since {flags['since']}: {done.changes[0]:,} added, {done.changes[1]:,} withdrawn.")
    if flags["to"]:
        click.echo(f"Uploaded into the graph {flags['graph']}")
    click.echo("LOD Cloud criteria:")
    for criterion, met in done.lod_cloud.items():
        click.echo(f"  {VERDICTS[met]:<12} {criterion}")


def _show(text: str) -> None:
    click.echo("\n".join(map(printable, text.split("\n"))))
