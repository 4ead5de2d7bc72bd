"""How two sets of links differ."""

from dataclasses import dataclass

from linkavenger.resolution.linkset import Link, Linkset
from linkavenger.resolution.outcomes import Outcome
from linkavenger.resolution.verdicts import IDS


@dataclass(frozen=True)
class Changes:
    """The links that one step adds and removes, sorted."""

    gained: tuple[Link, ...]
    lost: tuple[Link, ...]
    """With the probabilities that they had."""
    ends_audit: bool
    """Whether an audit was of the links before, and is not of those after."""


def changes(before: Linkset, after: Linkset) -> Changes:
    """Compare two linksets of the same entities."""

    def only(ours: Linkset, theirs: Linkset) -> tuple[Link, ...]:
        a, b = (side.table.filter(outcome=Outcome.LINKED) for side in (ours, theirs))
        return ours.as_links(a.join(b, on=IDS, how="anti", maintain_order="left"))

    return Changes(only(after, before), only(before, after), bool(before.audit and not after.audit))
