"""What the command shows while it links, and after."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from linkavenger.progress import Watcher, unwatched

if TYPE_CHECKING:
    from linkavenger import Linkset
    from linkavenger.ensemble.reliability import Reliability

CARDINALITIES = {
    "1:1": "no entity was found to have two matches",
    "1:n": "the target holds duplicates",
    "n:1": "the source holds duplicates",
    "n:m": "both sides hold duplicates",
}


@contextmanager
def progress_bars() -> Iterator[Watcher]:
    """A bar for each step, on a terminal only."""
    if not sys.stderr.isatty():
        yield unwatched
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskID, TimeElapsedColumn, TimeRemainingColumn

    tasks: dict[str, TaskID] = {}
    columns = "{task.description}", BarColumn(), TimeElapsedColumn(), TimeRemainingColumn(), "left"
    with Progress(*columns, console=Console(stderr=True), transient=True) as bars:

        def show(step: str, share: float) -> None:
            if step not in tasks:
                tasks[step] = bars.add_task(step, total=None)
            if share:
                bars.update(tasks[step], total=1, completed=share)

        yield show


def printable(text: str) -> str:
    """Data on one line, with nothing that a terminal would obey."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def summary(linkset: Linkset, folder: Path) -> str:
    """The outcome of a run, for people."""
    read = f"{linkset.source_entities:,}"
    if linkset.target_entities is not None:
        read += f" source and {linkset.target_entities:,} target"
    lines = [f"Read {read} entities.", *outcomes(linkset)]
    if linkset.cardinality_inferred:
        lines.append(f"Cardinality: {linkset.cardinality}, as {CARDINALITIES[linkset.cardinality]}.")
    lines.append("Aligned fields:" if linkset.aligned else "No fields could be aligned.")
    lines += [f"  {printable(fields.name)}" for fields in linkset.aligned]
    lines += ["Aligned relations between entities:"] * bool(linkset.aligned_edges)
    lines += [f"  {printable(edges.name)}" for edges in linkset.aligned_edges]
    target = _record(folder)["inputs"].get("target", {})
    if target.get("searched"):
        lines.append(f"Names were sent to {target['searched']}, and identifiers to {target['location']}.")
    if len(linkset.votes):
        where = (
            f"Descriptions were sent to {', '.join(linkset.llm_hosts)}"
            if linkset.llm_hosts
            else "Models were run here"
        )
        lines.append(f"{where}, for {len(linkset.votes):,} votes.")
    return "\n".join([*lines, *map(_trust, linkset.voters), *files(folder)])


def outcomes(linkset: Linkset) -> list[str]:
    """How many entities and links there are of each kind."""
    width, links = len(f"{linkset.source_entities:,}"), linkset.table.filter(outcome="linked")["decided_by"]
    lines = ["Entities:" if linkset.target_entities is None else "Source entities:"]
    lines += [
        f"  {n:>{width},} {outcome}" for outcome, n in linkset.counts.items() if n or outcome != "error"
    ]
    if linkset.estimated_precision is None:
        lines.append(
            "Nothing was linked" + ("." if linkset.counts["error"] else ": no pair is likely enough.")
        )
    else:
        lines.append(
            f"Links: {len(links):,}, with an estimated precision of {linkset.estimated_precision:.3f}."
        )
    for name, text in (("reviewer", "accepted by a reviewer"), ("known links", "known beforehand")):
        lines += [f"  {count:>{width},} {text}" for count in [(links == name).sum()] if count]
    if linkset.overlinked:
        lines.append(
            f"Verdicts give {linkset.overlinked:,} entities more links than {linkset.cardinality} allows. "
            "Reject some, or publish with another --cardinality."
        )
    lines += [f"Audited precision: {linkset.audit}."] * bool(linkset.audit)
    if linkset.proposals:
        lines.append("Relations:")
        lines += [f"  {count:>{width},} {kind}" for kind, count in linkset.relation_counts.items()]
    return lines


def files(folder: Path) -> list[str]:
    """Where the results are."""
    record = _record(folder)
    worksheets = [record[key] for key in ("worksheet", "relations_worksheet") if key in record]
    names = [
        ("Links", "links.nt"),
        ("Relations", record.get("relations") and "relations.nt"),
        ("Your table", record.get("table") and "matched.csv"),
        ("Changes", record.get("update") and "changes.csv"),
        ("Provenance", "provenance.ttl"),
        ("Report", "report.html"),
        *(("To review", worksheet["file"]) for worksheet in worksheets),
    ]
    return [f"{what:<12}{folder / name}" for what, name in names if name] + [
        f"Your edits are kept. To apply them: linkavenger review {folder} --import {folder / name}"
        for worksheet in worksheets
        for name in worksheet["sha256"]
        if name != worksheet["file"]
    ]


def _record(folder: Path) -> Any:
    return json.loads((folder / "run.json").read_bytes())


def _trust(voter: Reliability) -> str:
    measured = f"too few control questions ({voter.controls}), so it has a low weight"
    if voter.hit_rate is not None:
        measured = f"{voter.hit_rate:.0%} hits and {voter.false_pick_rate:.0%} false picks"
        measured += f" on {voter.controls} controls"
    worth = f"Its pick multiplies the odds by {voter.if_chosen:.2f}, its 'none' by {voter.if_none:.2f}."
    if voter.weight is not None:
        return f"  {voter.voter}: weighs {voter.weight}, its F1 on {voter.controls} controls."
    return f"  {voter.voter}: {measured}. {worth}"
