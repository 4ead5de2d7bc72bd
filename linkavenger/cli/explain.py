"""`linkavenger explain`."""

from pathlib import Path

import click

from linkavenger.cli.display import printable
from linkavenger.cli.options import PATH

DETAILED = 3  # candidates that are shown field by field


@click.command()
@click.argument("run", type=PATH)
@click.argument("iri")
def explain(run: Path, iri: str) -> None:
    """Show why the entity IRI was linked, or where it was lost.

    The entity may be from either side of the run in the folder RUN.
    """
    from linkavenger.review import explanation

    found = explanation.explain(run, iri)
    lines = [
        f"{found.iri}  {_short([found.label or ''])}",
        f"A {found.side} entity: {found.outcome}. {found.why}",
    ]
    for place, candidate in enumerate(found.candidates):
        lines += ["", f"{candidate.probability:.3f}  {candidate.iri}  {_short([candidate.label or ''])}"]
        lines += [f"       {candidate.why}"] * (place > 0)
        for field in candidate.fields if place < DETAILED else ():
            agreement = "   -" if field.agreement is None else f"{field.agreement:4.0%}"
            ours, theirs = (_short(values) or "(none)" for values in (field.ours, field.theirs))
            lines.append(f"  {agreement} {field.name}: {ours} | {theirs}")
    lines += ["", "Votes:"] * bool(found.votes)
    for vote in found.votes:
        said = f"failed: {vote['error']}" if vote["error"] else f"chose {vote['choice'] or 'none'}"
        lines.append(
            f"  {vote['voter']} ({vote['role']}) {said}  {vote['confidence'] or vote['reason'] or ''}"
        )
    click.echo("\n".join(printable(line).rstrip() for line in lines))


def _short(values: list[str]) -> str:
    text = "; ".join(values)
    return text if len(text) <= 70 else text[:69] + "…"
