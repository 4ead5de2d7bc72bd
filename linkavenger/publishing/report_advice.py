"""What the report advises: the commands to run next, and why a run has no links. The template words it."""

import shlex
from collections.abc import Mapping
from enum import StrEnum, auto
from typing import Any, NamedTuple

import polars as pl

from linkavenger.ensemble.consultation import JUDGE, VOTE
from linkavenger.resolution.linkset import Linkset
from linkavenger.resolution.outcomes import DOUBT, likely
from linkavenger.resolution.verdicts import IDS, VERDICT, Verdict, latest

LICENCE = "https://creativecommons.org/publicdomain/zero/1.0/"


class Step(NamedTuple):
    """Something to do. An ellipsis in the command stands for the rest of what the user typed."""

    name: str
    command: str


class Reason(StrEnum):
    """Why nothing was linked."""

    FAILED = auto()
    NO_ENTITIES = auto()
    NO_CANDIDATES = auto()
    REJECTED = auto()
    UNDER_FLOOR = auto()
    UNDER_PRECISION = auto()
    OUTVOTED = auto()
    TIED = auto()
    UNALIGNED = auto()
    UNLIKELY = auto()


def next_steps(record: Mapping[str, Any], linkset: Linkset, folder: str) -> list[Step]:
    """All that is left to do, in order. There is always something."""
    run = shlex.quote("./" * folder.startswith("-") + folder)
    again = f"linkavenger {'dedupe' if linkset.rules.alone else 'link'} … -o {run}"
    if linkset.counts["error"]:
        return [Step("finish", again)]
    steps = [Step("review", f"linkavenger review {run}")] * _awaits_review(linkset)
    if not record["links"]:
        return steps or [Step("inspect", "linkavenger inspect SOURCE")]
    if record["pilot"]:
        return [Step("whole", again), *steps]
    steps += [Step("audit", f"linkavenger review {run} --audit")] * (not linkset.audit)
    publish = (
        f"linkavenger publish {run} -o {'published' if folder == 'site' else 'site'} --license {LICENCE}"
    )
    if linkset.cardinality_inferred and linkset.cardinality != "1:1":  # or else `publish` refuses
        publish += f" --cardinality {linkset.cardinality}"
    return [*steps, Step("publish", publish)]


def _awaits_review(linkset: Linkset) -> bool:
    """A case that a reviewer was unsure of stays doubtful, and must not hold up the steps after it."""
    unsure = latest(linkset.verdicts).filter(VERDICT == Verdict.UNSURE)
    doubtful = linkset.table.filter(outcome="doubtful")
    seen = pl.concat([unsure[end] for end in IDS[: 1 + linkset.rules.alone]]).implode()
    return not doubtful.filter(~pl.col(IDS[0]).is_in(seen)).is_empty()


def why_no_links(linkset: Linkset) -> Reason | None:
    """The first stage at which the run came to nothing, or None if it has links."""
    table, rules = linkset.table, linkset.rules
    if linkset.counts["linked"]:
        return None
    probability = table["probability"].to_numpy()
    clear, best = likely(rules.pairs(table), probability), probability.max(initial=0)
    reaching = clear & (probability >= rules.min_probability)
    rejected = (latest(linkset.verdicts)["verdict"] == Verdict.REJECT).any()
    asked = table["decided_by"].cast(pl.String).is_in([VOTE, JUDGE]).to_numpy()
    rivals = table.filter(outcome="doubtful").select(pl.any_horizontal(pl.col(IDS).is_duplicated()).any())
    tests = {
        Reason.FAILED: linkset.counts["error"],
        Reason.NO_ENTITIES: min(rules.shape) <= rules.alone,
        Reason.NO_CANDIDATES: table.is_empty(),
        Reason.REJECTED: rejected and best < DOUBT,
        Reason.OUTVOTED: (asked & (probability == best)).any() and not (clear & ~asked).any(),
        Reason.UNDER_PRECISION: reaching.any() and best < rules.precision,
        Reason.UNDER_FLOOR: clear.any() and not reaching.any(),
        Reason.TIED: rivals.item() and not rules.alone,
        Reason.UNALIGNED: not linkset.aligned,
    }
    return next((reason for reason, holds in tests.items() if holds), Reason.UNLIKELY)
