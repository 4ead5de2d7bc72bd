"""`linkavenger evaluate`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from linkavenger.cli.link import PATH


@click.command()
@click.argument("run", type=PATH)
@click.argument("reference", type=PATH)
@click.option("--unmatched", type=PATH, metavar="FILE", help="IRIs known to have no match, one a line.")
@click.option("--json", "as_json", is_flag=True, help="Print the measures as JSON.")
def evaluate(run: Path, reference: Path, unmatched: Path | None, as_json: bool) -> None:
    """Score RUN against the true links in REFERENCE.

    RUN is a run folder or a file of links. A file of links is RDF, the Alignment format, or CSV
    with two columns of IRIs.

    The strict measures count every link outside the reference as wrong. The judged ones leave out
    a link if the reference knows neither of its ends.
    """
    from linkavenger.evaluation import measures

    result = measures.evaluate(run, reference, unmatched)
    if as_json:
        click.echo(json.dumps(asdict(result)))
        return
    click.echo(f"{result.links:,} links against {result.reference:,} in the reference")
    click.echo("        precision  recall      F1   wrong")
    for name, m in (("strict", result.strict), ("judged", result.judged)):
        click.echo(f"{name}  {m.precision:9.4f}  {m.recall:6.4f}  {m.f1:6.4f}  {m.wrong:6,}")
    if result.blocking_recall is not None:
        click.echo(f"Recall of blocking: {result.blocking_recall:.4f}")
