"""What the command shows while it links, and after."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from linkavenger.progress import Watcher, unwatched

if TYPE_CHECKING:
    from linkavenger import Linkset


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


def summary(linkset: "Linkset", folder: Path) -> str:
    """The outcome of a run, for people."""
    counts = linkset.counts
    width = len(f"{linkset.source_entities:,}")
    lines = [
        f"Read {linkset.source_entities:,} source and {linkset.target_entities:,} target entities.",
        "Source entities:",
        *(f"  {count:>{width},} {outcome}" for outcome, count in counts.items()),
        "Aligned fields:" if linkset.aligned else "No fields could be aligned.",
        *(f"  {fields.name}" for fields in linkset.aligned),
        f"Links       {folder / 'links.nt'}",
        f"Provenance  {folder / 'provenance.ttl'}",
        f"To review   {folder / 'review.csv'}",
        *(f"Your edits  {edited}" for edited in sorted(folder.glob("review-edited-*.csv"))),
    ]
    return "\n".join(lines)
