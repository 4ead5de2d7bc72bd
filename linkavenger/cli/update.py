"""`linkavenger update`."""

from pathlib import Path

import click

import linkavenger
from linkavenger.cli.display import files, outcomes, printable, progress_bars
from linkavenger.cli.options import PATH

NEEDS_A_PERSON = 3


@click.command()
@click.argument("run", type=PATH)
@click.option("--source", metavar="NEW", help="Read this in place of the run's source.")
@click.option("--target", metavar="NEW", help="Read this in place of the run's target.")
@click.option("--refit", is_flag=True, help="Train a new model, and decide every entity again.")
@click.option("--refresh", is_flag=True, help="If the target is looked up, search for every entity again.")
def update(run: Path, source: str | None, target: str | None, refit: bool, refresh: bool) -> None:
    """Bring the links of RUN up to date.

    The inputs are read again, and only the entities that are new or have changed, and their rivals, are
    decided again. The run's settings, model and verdicts stay. The exit status is 3 if a refit is due.

    \b
    Examples:
      linkavenger update run
      linkavenger update run --source catalogue-march.csv
    """
    with progress_bars() as progress:
        done = linkavenger.update(run, source, target, refit=refit, refresh=refresh, progress=progress)
    for note in done.linkset.notes:
        click.echo(f"Note: {printable(note)}", err=True)
    for side, counts in done.entities.items():
        click.echo(f"Entities of the {side}: {', '.join(f'{n:,} {name}' for name, n in counts.items())}.")
    click.echo("Changes to the links:" if len(done.changes) else "No link has changed.")
    causes = done.changes.with_columns(done.changes["why"].str.replace(r"(replaced) .*| since .*", "$1"))
    for change, why, count in causes.group_by("change", "why", maintain_order=True).len().rows():
        click.echo(f"{count:>9,} {change}: {why}")
    click.echo("\n".join([*outcomes(done.linkset), *files(run)]))
    if done.linkset.counts["error"]:
        raise click.ClickException(
            "The run is incomplete, since some calls failed. Update it again to finish."
        )
    if done.misfits:
        advice = (
            f"The links were updated with the old model. To train a new one: linkavenger update {run} --refit"
        )
        click.echo("\n".join([*map(printable, done.misfits), advice]), err=True)
        click.get_current_context().exit(NEEDS_A_PERSON)
