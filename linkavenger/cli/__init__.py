"""The `linkavenger` command: parse, call the API, show. Heavy imports wait until a command runs."""

import gc
import logging
import os
import sys
from typing import Any

import click

from linkavenger.cli.evaluate import evaluate
from linkavenger.cli.explain import explain
from linkavenger.cli.finetune import finetune
from linkavenger.cli.inspect import inspect
from linkavenger.cli.link import dedupe, link
from linkavenger.cli.publish import publish
from linkavenger.cli.review import review
from linkavenger.cli.update import update
from linkavenger.errors import LinkavengerError, MisfitError, SettingsError, WithdrawalError
from linkavenger.progress import LOG
from linkavenger.version import __version__

STATUSES = {SettingsError: 2, WithdrawalError: 3, MisfitError: 3}
"""2 is a wrong call, and 3 needs a person. Any other error exits with 1."""


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)  # looked up each time: progress bars replace it


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        LOG.handlers, LOG.propagate = [_Messages()], False
        LOG.setLevel(logging.INFO)
        try:
            return super().invoke(ctx)
        except LinkavengerError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(next((status for kind, status in STATUSES.items() if isinstance(error, kind)), 1))


@click.group(
    cls=_Commands,
    commands=[link, dedupe, inspect, explain, evaluate, review, update, publish, finetune],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="linkavenger")
def cli() -> None:
    """Find which entities in two RDF sources are the same thing."""


def main() -> None:
    """Run the command in a process of its own."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle BLAS threads spin while imports run
    gc.set_threshold(200_000)  # the data is in arrays, so collecting would only rescan the imports
    try:
        cli(prog_name="linkavenger")
    finally:
        if "triton" not in sys.modules:  # it would report its objects as leaked
            gc.freeze()
