"""`linkavenger publish`."""

from pathlib import Path
from typing import Any

import click

import linkavenger
from linkavenger.cli.display import printable
from linkavenger.cli.options import PATH

VERDICTS = {True: "yes", False: "no", None: "cannot tell"}


@click.command()
@click.argument("runs", metavar="RUN...", type=PATH, nargs=-1, required=True)
@click.option("-o", "--output", type=PATH, metavar="DIR", required=True, help="The folder to publish into.")
@click.option(
    "--license",
    metavar="IRI",
    required=True,
    help="The links' licence, such as https://creativecommons.org/publicdomain/zero/1.0/",
)
@click.option("--base", metavar="IRI", help="The web address that the folder will have.")
@click.option("--creator", metavar="IRI|NAME", help="Who publishes the links.")
@click.option("--source-dataset", metavar="IRI", multiple=True, help="The IRI of the source data set.")
@click.option("--target-dataset", metavar="IRI", multiple=True, help="The IRI of the target data set.")
@click.option(
    "--predicate",
    metavar="IRI",
    multiple=True,
    help="For every link. By default skos:exactMatch between concepts, "
    "owl:equivalentClass between classes, and owl:sameAs between other things.",
)
@click.option(
    "--relations/--no-relations",
    default=True,
    help="Whether to publish the run's relations too, if it has any.",
)
@click.option(
    "--cardinality",
    metavar="KIND",
    multiple=True,
    help="1:1, 1:n, n:1 or n:m. Needed if the run inferred other than 1:1.",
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
@click.option(
    "--allow-withdrawals", is_flag=True, help="Go on even if many of the earlier links would be withdrawn."
)
def publish(runs: tuple[Path, ...], output: Path, **flags: Any) -> None:
    """Validate the links of each RUN, and write them ready for the web.

    A violation publishes nothing. The validation report stays in RUN/validation.

    If more than 3% of an earlier linkset would be withdrawn, nothing is published and the exit status is 3.

    Several runs make one site, with a linkset for each. Give --source-dataset, --target-dataset,
    --predicate and --cardinality once for all of them, or once for each in their order.
    """
    from linkavenger.namespaces import shorten

    try:
        done = linkavenger.publish(
            runs, output, **{name: value for name, value in flags.items() if value is not None}
        )
    except (linkavenger.ViolationError, linkavenger.WithdrawalError) as error:
        _show(error.summary)
        raise
    _show(done.validation)
    click.echo(f"Published in {output}: {_counted(done.links, done.relations)}.")
    for predicate, count in done.predicates.items():
        click.echo(f"  {count:>7,} {shorten(predicate, {})}")
    for linkset in done.linksets:
        indent = "  " * bool(linkset.name)
        if linkset.name:
            click.echo(
                f"{output / linkset.name}: {_counted(linkset.links, linkset.relations)} from {linkset.run}."
            )
        if linkset.audit:
            click.echo(f"{indent}Recorded the audited precision: {linkset.audit}.")
        if linkset.held_back:
            listed = linkset.run / "validation" / "held-back.csv"
            click.echo(f"{indent}Held back: {linkset.held_back:,}, listed in {listed}")
    if done.changes:
        click.echo(f"Since {flags['since']}: {done.changes[0]:,} added, {done.changes[1]:,} withdrawn.")
    if done.withdrawn:
        listed = runs[0] / "validation" / "withdrawals.csv"
        click.echo(f"Withdrawn: {sum(done.withdrawn.values()):,}, listed in {listed}")
        for cause, count in done.withdrawn.items():
            click.echo(f"  {count:>7,} {cause}")
    if flags["to"]:
        click.echo(f"Uploaded into the graph {flags['graph']}")
    click.echo("LOD Cloud criteria:")
    for criterion, met in done.lod_cloud.items():
        click.echo(f"  {VERDICTS[met]:<12} {criterion}")


def _counted(links: int, relations: int) -> str:
    return f"{links:,} links" + f" and {relations:,} relations" * bool(relations)


def _show(text: str) -> None:
    click.echo("\n".join(map(printable, text.split("\n"))))
