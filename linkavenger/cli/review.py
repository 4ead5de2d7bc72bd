"""`linkavenger review`."""

import getpass
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

import linkavenger
from linkavenger.cli.display import files, outcomes, printable, progress_bars
from linkavenger.cli.options import PATH

if TYPE_CHECKING:
    from linkavenger.resolution.changes import Changes

LISTED = 20  # changes of each kind that are named
ENDS_AUDIT = "The audit is of the links as they are, so its precision would no longer be given."


@click.command()
@click.argument("run", type=PATH)
@click.option(
    "--import",
    "file",
    type=PATH,
    metavar="FILE",
    help="A filled-in review.csv or relations.csv, or a verdicts.jsonl.",
)
@click.option("--audit", is_flag=True, help="Measure the precision on a random sample of the links.")
@click.option("--refit", is_flag=True, help="Learn from the verdicts. Shows what would change, and asks.")
@click.option("--undo-refit", is_flag=True, help="Go back to the model from before the last refit.")
@click.option("--yes", is_flag=True, help="Apply a refit, or undo one, without asking.")
@click.option("--reviewer", metavar="NAME", help="Who decides. Default your user name.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="Default any free port.")
@click.option(
    "--browser/--no-browser", default=True, help="Whether to open the page, if run from a terminal."
)
def review(
    run: Path,
    file: Path | None,
    audit: bool,
    refit: bool,
    undo_refit: bool,
    yes: bool,
    reviewer: str | None,
    port: int,
    browser: bool,
) -> None:
    """Decide the doubtful cases of RUN, on a page or by import.

    A verdict outranks every model, changes only the links of its own entities, and is kept in
    RUN/verdicts.jsonl. The model learns from verdicts only when you ask for a refit.

    \b
    Examples:
      linkavenger review run
      linkavenger review run --import run/review.csv
      linkavenger review run --refit
    """
    if audit + undo_refit + (refit or bool(file)) > 1:
        raise click.UsageError(
            "Of --import, --refit, --undo-refit and --audit, only the first two go together."
        )
    reviewer = reviewer or getpass.getuser()
    if file:
        _import(run, file, reviewer)
    if refit or undo_refit:
        _refit(run, undo_refit, yes)
    elif not file:
        _serve(run, reviewer, port, "?show=audit" * audit, browser and sys.stdout.isatty())
    from linkavenger.publishing.results import current

    click.echo("\n".join([*outcomes(current(run).linkset), *files(run)]))


def _import(run: Path, file: Path, reviewer: str) -> None:
    from linkavenger.review.imports import imported

    done = imported(run, file, reviewer)
    replaced = [
        f"{_pair(row['source'], row['source_label'], row['target'], row['target_label'])}: "
        f"{row['verdict']} by {row['reviewer']}, now {row['now']}"
        for row in done.replaced.head(LISTED).to_dicts()
    ]
    click.echo(f"New verdicts: {done.verdicts:,}.")
    if replaced:
        _list("Earlier verdicts replaced", replaced, len(done.replaced))
    _show(done.links, "Links gained", "Links lost")
    click.echo("The imported audit takes the place of the earlier one.\n" * done.links.ends_audit, nl=False)


def _refit(run: Path, undo: bool, yes: bool) -> None:
    with progress_bars() as watcher:
        found = linkavenger.refit(run, undo=undo, progress=watcher)
    _show(found, "Links that would be gained", "Links that would be lost")
    if found.ends_audit:
        click.echo(ENDS_AUDIT)
    if yes or (sys.stdin.isatty() and click.confirm("Apply this?")):
        found.apply()
        click.echo("Undone." if undo else f"Applied. To take it back: linkavenger review {run} --undo-refit")
    else:
        click.echo("Nothing was changed. To apply it without being asked, add --yes.")


def _show(change: Changes, gained: str, lost: str) -> None:
    for heading, links in (gained, change.gained), (lost, change.lost):
        named = [_pair(k.source, k.source_label, k.target, k.target_label) for k in links[:LISTED]]
        _list(heading, named, len(links))


def _list(heading: str, named: list[str], count: int) -> None:
    more = [f"and {count - len(named):,} more"] * (count > len(named))
    click.echo("\n  ".join([f"{heading}: {count:,}.", *map(printable, named), *more]))


def _pair(source: str, ours: str | None, target: str, theirs: str | None) -> str:
    return f"{ours or '':.50} <{source}> and {theirs or '':.50} <{target}>"


def _serve(run: Path, reviewer: str, port: int, query: str, browser: bool) -> None:
    from linkavenger.review.server import LOOPBACK, serving
    from linkavenger.review.session import Review

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with serving(Review(run, reviewer), port) as server, suppress(KeyboardInterrupt):
        address = f"http://{LOOPBACK}:{server.socket.getsockname()[1]}/{query}"
        click.echo(f"Review at {address}\nEach verdict is saved at once. Press Ctrl+C when you are done.")
        if browser:
            click.launch(address)
        server.serve_forever()
