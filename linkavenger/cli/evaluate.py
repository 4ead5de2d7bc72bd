"""`linkavenger evaluate`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from linkavenger.cli.options import PATH

if TYPE_CHECKING:
    from linkavenger.evaluation.measures import Evaluation, Measures
    from linkavenger.evaluation.paper import PaperEvaluation


@click.command()
@click.argument("run", type=PATH)
@click.argument("reference", type=PATH)
@click.option("--unmatched", type=PATH, metavar="FILE", help="IRIs known to have no match, one a line.")
@click.option(
    "--protocol",
    type=click.Choice(["paper"]),
    help="The AvengER paper's sample, blocking curves and voter habits.",
)
@click.option(
    "--relations", is_flag=True, help="Score the broader and narrower matches instead of the links."
)
@click.option("--json", "as_json", is_flag=True, help="Print the measures as JSON.")
def evaluate(
    run: Path, reference: Path, unmatched: Path | None, protocol: str | None, relations: bool, as_json: bool
) -> None:
    """Score RUN against the true links in REFERENCE.

    RUN is a run folder or a file of links. A file of links is RDF, the Alignment format, or CSV
    with two columns of IRIs.

    The strict measures count every link outside the reference as wrong. The judged ones leave out
    a link if the reference knows neither of its ends, and a relation if it does not know the source.
    """
    from linkavenger.evaluation import measures, paper
    from linkavenger.evaluation.relations import evaluate_relations

    if protocol and relations:
        raise click.UsageError("The paper's protocol measures links, so it takes no --relations.")
    if relations:
        related = evaluate_relations(run, reference, unmatched)
        heading = f"{related.relations:,} relations against {related.reference:,} in the reference"
        lines = [heading, *_table(strict=related.strict, judged=related.judged)]
        click.echo(json.dumps(asdict(related)) if as_json else "\n".join(lines))
    elif protocol:
        sampled = paper.evaluate_as_paper(run, reference)
        click.echo(json.dumps(asdict(sampled)) if as_json else _paper(sampled))
    else:
        whole = measures.evaluate(run, reference, unmatched)
        click.echo(json.dumps(asdict(whole)) if as_json else _whole(whole))


def _table(**rows: Measures) -> list[str]:
    lines = [
        f"{name}  {m.precision:9.4f}  {m.recall:6.4f}  {m.f1:6.4f}  {m.wrong:6,}" for name, m in rows.items()
    ]
    return ["        precision  recall      F1   wrong", *lines]


def _whole(result: Evaluation) -> str:
    lines = [f"{result.links:,} links against {result.reference:,} in the reference"]
    lines += _table(strict=result.strict, judged=result.judged)
    if result.blocking_recall is not None:
        lines.append(f"Recall of blocking: {result.blocking_recall:.4f}")
    return "\n".join(lines)


def _paper(result: PaperEvaluation) -> str:
    lines = [
        f"{result.with_match} entities with their match among the candidates, and {result.without} without"
    ]
    lines += [*_table(sample=result.sample), "", "Blocking: precision, recall and F1 of the top k"]
    lines.append(" k" + "".join(f"{name:>21}" for name in result.blocking))
    for k, row in enumerate(zip(*result.blocking.values(), strict=True), 1):
        lines.append(f"{k:2}" + "".join(f"    {m.precision:.3f} {m.recall:.3f} {m.f1:.3f}" for m in row))
    for v in result.voters:
        lines += ["", f"{v.voter}: {v.replies:,} replies of {v.mean_length:.1f} characters on average"]
        if v.first_position is not None:
            lines.append(
                f"  first option: {v.first_position:.0%} of its picks (chance: {v.first_by_chance:.0%})"
            )
        if v.position_bias is not None:
            lines.append(f"  position bias, as the spread of F1 over permutations: {v.position_bias:.4f}")
    return "\n".join(lines)
