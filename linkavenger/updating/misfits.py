"""Whether today's data is still like that from which the model learned."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from linkavenger.errors import MisfitError
from linkavenger.profiles.profile import Profiles, Records
from linkavenger.resolution.linkset import Linkset
from linkavenger.resolution.verdicts import IDS, SIDES
from linkavenger.updating.earlier import Earlier

FILLED = 0.2  # the share of a side's entities from which a field matters
ODDS = 2.0  # the factor by which the odds of having a link may drift: needless refits against a stale prior
SLACK = 15  # entities added to the linked and the others alike, so that a small run raises no false alarm
type Outline = dict[str, Any]


def outline(linkset: Linkset, sides: Sequence[Records]) -> Outline:
    """Of each side: its usual fields by their paths, its entities, and those that the model links."""
    links = linkset.table.select(*IDS, "fitted_link").filter("fitted_link")
    return {
        side: {
            "fields": dict(
                records.fields.filter(records.fields["filled"] >= FILLED * len(records))
                .select("path", "name")
                .rows()
            ),
            "all_fields": records.fields["path"].to_list(),
            "entities": len(records),
            "linked": links[end].n_unique(),
        }
        for side, end, records in list(zip(SIDES, IDS, sides, strict=True))[: 2 - linkset.rules.alone]
    }


def trained_on(earlier: Earlier) -> Outline:
    """The outline of the data when the model was last trained."""
    run = earlier.run
    return run.record.get("trained_on") or outline(run.linkset, [run.records(side) for side in SIDES])


def check_fields(earlier: Earlier, profiles: Profiles) -> None:
    """Without a field that the model compares, most links would be withdrawn for no fault of theirs."""
    for side, then in trained_on(earlier).items() if earlier.model else ():
        compared = {getattr(pair, side) for pair in earlier.model.aligned} if earlier.model else set()
        now = getattr(profiles, side).fields["path"]
        if lost := [name for path, name in then["fields"].items() if path in compared and path not in now]:
            raise MisfitError(
                f"The {side} no longer has fields that the model compares: {', '.join(lost)}. "
                "Nothing was changed. If the export is right, train a new model: "
                f"linkavenger update {earlier.folder} --refit"
            )


def misfits(then: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    """The differences between two outlines that a new model would learn from."""
    found = []
    for side, before in then.items():
        after = now[side]
        if new := [name for path, name in after["fields"].items() if path not in before["all_fields"]]:
            found.append(f"The {side} has fields that the model does not know: {', '.join(new)}.")
        odds = [(s["linked"] + SLACK) / (s["entities"] - s["linked"] + SLACK) for s in (before, after)]
        if abs(math.log(odds[0] / odds[1])) > math.log(ODDS):
            shares = [s["linked"] / max(s["entities"], 1) for s in (before, after)]
            found.append(
                f"The model was trained when {shares[0]:.0%} of the {side} had a link, "
                f"and now {shares[1]:.0%} have."
            )
    return found
