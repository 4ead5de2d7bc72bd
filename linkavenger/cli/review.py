"""`linkavenger review`."""

import getpass
import signal
import sys
from contextlib import suppress
from pathlib import Path

import click

import linkavenger
from linkavenger.cli.options import PATH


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
@click.option("--reviewer", metavar="NAME", help="Who decides. Default your user name.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="Default any free port.")
@click.option(
    "--browser/--no-browser", default=True, help="Whether to open the page, if run from a terminal."
)
def review(run: Path, file: Path | None, audit: bool, reviewer: str | None, port: int, browser: bool) -> None:
    """Decide the doubtful cases of RUN, on a page or by import.

    Verdicts outrank every model, teach it, and are kept in RUN/verdicts.jsonl.

    \b
    Examples:
      linkavenger review run
      linkavenger review run --import run/review.csv
    """
    if file:
        click.echo(f"New verdicts: {linkavenger.import_verdicts(run, file, reviewer):,}.")
    else:
        _serve(
            run, reviewer or getpass.getuser(), port, "?show=audit" * audit, browser and sys.stdout.isatty()
        )
    from linkavenger.cli.display import files, outcomes
    from linkavenger.publishing.results import current

    stored = current(run)
    click.echo("\n".join([*outcomes(stored.linkset), *files(run)]))


def _serve(run: Path, reviewer: str, port: int, query: str, browser: bool) -> None:
    from linkavenger.review.desk import Desk
    from linkavenger.review.server import LOOPBACK, serving

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with serving(Desk(run, reviewer), port) as server, suppress(KeyboardInterrupt):
        address = f"http://{LOOPBACK}:{server.socket.getsockname()[1]}/{query}"
        click.echo(f"Review at {address}\nEach verdict is saved at once. Press Ctrl+C when you are done.")
        if browser:
            click.launch(address)
        server.serve_forever()
