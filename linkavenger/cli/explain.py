"""`linkavenger explain`."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from linkavenger.cli.display import printable
from linkavenger.cli.options import PATH

if TYPE_CHECKING:
    from linkavenger.matching.terms import Sums, Term
    from linkavenger.review.explanation import Explanation

DETAILED = 3  # candidates that are shown field by field
AGAINST = -0.5  # the weight from which a term is named as speaking against a pair


@click.command()
@click.argument("run", type=PATH)
@click.argument("iri")
@click.argument("other_iri", required=False)
def explain(run: Path, iri: str, other_iri: str | None) -> None:
    """Show why the entity IRI was linked, or where it was lost.

    The entity may be from either side of the run in the folder RUN. The odds of its likeliest candidate
    are shown term by term. With OTHER_IRI they are those of that pair, even if the run never compared it.
    """
    from linkavenger.review import explanation

    found = explanation.explain(run, iri, other_iri)
    case, what = found.case, "This pair" if other_iri and found.case.candidates else f"A {found.side} entity"
    lines = [
        f"{case.iri}  {_short([case.label or ''])}",
        f"{what}: {found.outcome}. {found.why}",
        *_candidates(found),
    ]
    if case.candidates:
        lines += ["", *(_odds(found, found.sums) if found.sums else [explanation.NO_MODEL])]
    lines += ["", "Votes:"] * bool(case.votes)
    for vote in case.votes:
        said = f"failed: {vote['error']}" if vote["error"] else f"chose {vote['choice'] or 'none'}"
        lines.append(
            f"  {vote['voter']} ({vote['role']}) {said}  {vote['confidence'] or vote['reason'] or ''}"
        )
    click.echo("\n".join(printable(line).rstrip() for line in lines))


def _candidates(found: Explanation) -> list[str]:
    lines = []
    for place, candidate in enumerate(found.case.candidates, 1):
        probability = f"{candidate.probability:.3f}" if found.compared else "    -"
        lines += ["", f"{probability}  {candidate.iri}  {_short([candidate.label or ''])}"]
        lines += [f"       {candidate.why}"] * (place > 1)
        for name, _, cells in found.case.rows if place <= DETAILED else ():
            ours, theirs = (_short([value.text for value in cells[k][0]]) for k in (0, place))
            agreement = "   -" if cells[place][1] is None else f"{cells[place][1]:4.0%}"
            lines += [f"  {agreement} {name}: {ours or '(none)'} | {theirs or '(none)'}"] * bool(
                ours or theirs
            )
    return lines


def _odds(found: Explanation, sums: Sums) -> list[str]:
    lines = [f"The log odds that it is the same thing as {found.case.candidates[0].iri}"]
    for name, terms in sums.against.items():
        lines += [
            f"Against {name}:",
            *map(_term, terms),
            f"{sum(term.weight for term in terms):+9.2f}  in all",
        ]
    alone = (1 + math.tanh(sums.log_odds / 2)) / 2
    lines.append(f"Against all of these: {sums.log_odds:+.2f}, a probability of {alone:.3f}.")
    if found.compared and abs((final := found.case.candidates[0].probability) - alone) >= 0.001:
        lines.append(f"With its rivals, and any votes and verdicts: {final:.3f}.")
    adverse = [term for terms in sums.against.values() for term in terms[1:] if term.weight <= AGAINST]
    names = dict.fromkeys(term.name for term in sorted(adverse, key=lambda term: term.weight))
    return [*lines, f"What speaks against the pair: {'; '.join(names) or 'no field does'}."]


def _term(term: Term) -> str:
    values = " | ".join(_short(side) or "(none)" for side in term.values)
    return f"{term.weight:+9.2f}  {term.name}" + f": {values}" * any(term.values)


def _short(values: Sequence[str]) -> str:
    text = "; ".join(values)
    return text if len(text) <= 70 else text[:69] + "…"
