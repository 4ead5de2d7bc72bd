"""What the command shows while it links, and after."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from linkavenger.progress import Watcher, unwatched

if TYPE_CHECKING:
    from linkavenger import Linkset
    from linkavenger.ensemble.reliability import Reliability

CARDINALITIES = {
    "1:1": "neither side shows many duplicates",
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
    from rich.progress import BarColumn, Progress, TaskID, TimeElapsedColumn

    tasks: dict[str, TaskID] = {}
    columns = "{task.description}", BarColumn(), TimeElapsedColumn()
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


def summary(linkset: "Linkset", folder: Path) -> str:
    """The outcome of a run, for people."""
    read, width = f"{linkset.source_entities:,}", len(f"{linkset.source_entities:,}")
    if linkset.target_entities is not None:
        read += f" source and {linkset.target_entities:,} target"
    lines = [f"Read {read} entities.", "Entities:" if linkset.target_entities is None else "Source entities:"]
    lines += [
        f"  {n:>{width},} {outcome}" for outcome, n in linkset.counts.items() if n or outcome != "error"
    ]
    if linkset.estimated_precision is None:
        lines.append(
            "Nothing was linked" + ("." if linkset.counts["error"] else ": no pair is likely enough.")
        )
    else:
        lines.append(
            f"Links: {len(linkset.to_polars()):,}, "
            f"with an estimated precision of {linkset.estimated_precision:.3f}."
        )
    if linkset.cardinality_inferred:
        lines.append(f"Cardinality: {linkset.cardinality}, as {CARDINALITIES[linkset.cardinality]}.")
    lines.append("Aligned fields:" if linkset.aligned else "No fields could be aligned.")
    lines += [f"  {printable(fields.name)}" for fields in linkset.aligned]
    if linkset.llm_host:
        lines.append(f"Descriptions were sent to {linkset.llm_host}, for {len(linkset.votes):,} votes.")
    lines += map(_trust, linkset.voters)
    files = {"Links": "links.nt", "Provenance": "provenance.ttl", "To review": "review.csv"}
    lines += [f"{what:<12}{folder / name}" for what, name in files.items()]
    lines += [f"Your edits  {edited}" for edited in sorted(folder.glob("review-edited-*.csv"))]
    return "\n".join(lines)


def _trust(voter: "Reliability") -> str:
    measured = f"too few control questions ({voter.controls}), so it has a low weight"
    if voter.hit_rate is not None:
        measured = f"{voter.hit_rate:.0%} hits and {voter.false_pick_rate:.0%} false picks"
        measured += f" on {voter.controls} controls"
    worth = f"Its pick multiplies the odds by {voter.if_chosen:.2f}, its 'none' by {voter.if_none:.2f}."
    if voter.weight is not None:
        return f"  {voter.voter}: weighs {voter.weight}, its F1 on {voter.controls} controls."
    return f"  {voter.voter}: {measured}. {worth}"
