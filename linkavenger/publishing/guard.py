"""Stop a publication that would withdraw many of the links that others depend on."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from linkavenger.errors import PublishError, WithdrawalError
from linkavenger.namespaces import shorten
from linkavenger.publishing.causes import Cause, explained, without_run
from linkavenger.publishing.earlier import Earlier
from linkavenger.publishing.formats import STATEMENT, as_text
from linkavenger.publishing.gate.passage import Passage
from linkavenger.publishing.gate.report import WITHDRAWALS
from linkavenger.publishing.mappings import IS_RELATION
from linkavenger.publishing.names import successors
from linkavenger.publishing.publishable import Publishable

PERCENT = 3  # of a linkset, which may go unasked: a month's corrections against a damaged export
FEW = 2  # links that a small linkset may lose all the same, as long as they are no more than a tenth of it
EXAMPLES = 3
UNCOUNTED = Cause.MOVED, Cause.NO_RELATIONS
"""The first has a successor, and the publisher asked for the second."""
CAUSE = pl.col("cause")
COUNTED = ~CAUSE.is_in([cause.value for cause in UNCOUNTED])


def allowance(size: int) -> int:
    """How many links a linkset may lose without a question."""
    return max(size * PERCENT // 100, min(FEW, size // 10))


@dataclass(frozen=True)
class Loss:
    """What one earlier linkset would lose."""

    place: str
    before: pl.DataFrame
    links: pl.DataFrame
    """Those that would go, each with its cause."""

    @property
    def size(self) -> int:
        return len(self.before)

    @property
    def counted(self) -> int:
        return len(self.links.filter(COUNTED))

    @property
    def is_excessive(self) -> bool:
        return self.counted > allowance(self.size)

    def __str__(self) -> str:
        lines = [
            f"{self.place} would lose {self.counted:,} of its {self.size:,} links "
            f"({self.counted / self.size:.1%}). The limit is {allowance(self.size):,}."
        ]
        old = self.before.filter(~IS_RELATION)["predicate"].unique()
        for cause, number in _counts(self.links).items():
            rows = self.links.filter(cause=cause)
            lines.append(f"  {number:>7,} {cause}{' (not counted)' * (cause in UNCOUNTED)}")
            lines += [f"            {_example(row)}" for row in rows.head(EXAMPLES).to_dicts()]
            if cause == Cause.PREDICATE and len(old) == 1:
                lines.append(f"          To keep the earlier one, give --predicate {shorten(old[0], {})}")
        return "\n".join(lines)


def guard(
    earlier: Sequence[Earlier], runs: Sequence[Publishable], passages: Sequence[Passage]
) -> dict[str, int]:
    """List the withdrawals in the first run's folder, and count them by cause.

    Raises `WithdrawalError` if a linkset would lose too many, unless the publisher allows it.
    """
    losses: list[Loss] = []
    for publication in earlier:
        for loss in _losses(publication, runs, passages):
            # A folder and a graph mostly hold the same links, and once is enough to read.
            if not any(loss.size == seen.size and loss.links.equals(seen.links) for seen in losses):
                losses.append(loss)
    file = runs[0].reports / WITHDRAWALS
    if not losses:
        return {}
    _write(file, losses)
    links = pl.concat(loss.links for loss in losses).unique(STATEMENT, keep="first")
    if any(loss.is_excessive for loss in losses) and not runs[0].options.allow_withdrawals:
        raise WithdrawalError(
            f"Nothing was published, since too many links would be withdrawn. They are listed in {file}. "
            "If the inputs are whole and the links should go, add --allow-withdrawals.",
            "\n".join(map(str, losses)),
            _counts(links),
        )
    return _counts(links)


def _losses(earlier: Earlier, runs: Sequence[Publishable], passages: Sequence[Passage]) -> list[Loss]:
    """Each linkset is judged alone, or a small one could vanish beside a large one."""
    now = pl.concat(passage.sound.select(STATEMENT) for passage in passages)
    gone = earlier.links.join(now, on=STATEMENT, how="anti")
    if gone.is_empty():
        return []
    continued, losses = successors(earlier.links, [run.links for run in runs]), []
    for name in gone["linkset"].unique().sort():
        rows, k = gone.filter(linkset=name), continued.get(name)
        rows = (
            without_run(rows) if k is None else explained(rows, runs[k], passages[k].sound, passages[k].held)
        )
        place = f"The linkset {name} in {earlier.place}" if name else f"The linkset in {earlier.place}"
        losses.append(Loss(place, earlier.links.filter(linkset=name), rows.sort(STATEMENT)))
    return losses


def _counts(links: pl.DataFrame) -> dict[str, int]:
    return dict(links["cause"].value_counts().sort("count", "cause", descending=[True, False]).rows())


def _example(row: dict[str, str | None]) -> str:
    source, target = (
        " ".join([*(row[f"{side}_label"] or "")[:40].split(), f"<{row[side]}>"])
        for side in ("source", "target")
    )
    return f"{source} and {target}" + (f": {row['detail']}" if row["detail"] else "")


def _write(file: Path, losses: Sequence[Loss]) -> None:
    table = pl.concat(loss.links.sort(CAUSE, *STATEMENT) for loss in losses).unique(
        STATEMENT, keep="first", maintain_order=True
    )
    text = as_text(pl.col("source_label", "target_label"))
    columns = CAUSE, text, *STATEMENT, as_text(pl.col("detail")), "linkset"
    try:
        with file.open("wb") as opened:
            table.select(columns).write_csv(opened, include_bom=True)
    except OSError as error:
        raise PublishError(f"Cannot write {file}: {error.strerror or error}") from error
