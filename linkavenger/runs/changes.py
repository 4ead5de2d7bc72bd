"""The changes that updates have made to a run's links."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import polars as pl

from linkavenger.resolution.verdicts import SIDES, TIME


class Change(StrEnum):
    """In the order in which they come up for review."""

    WITHDRAWN = "withdrawn"
    MOVED = "moved"
    GONE = "end gone"
    JUDGED = "verdict kept"
    ADDED = "added"


CHANGE = pl.col("change")
COLUMNS = {"change": pl.Enum(Change)} | dict.fromkeys(
    (*SIDES, "source_label", "target_label", "why", "time"), pl.String
)
NO_CHANGES = pl.DataFrame(schema=COLUMNS)


@dataclass(frozen=True)
class Account:
    """All that a run keeps of its last update."""

    time: str
    changes: pl.DataFrame
    """Its own, and earlier ones that still wait for a verdict."""
    entities: Mapping[str, Mapping[str, int]]
    misfits: Sequence[str]
    trained_on: Mapping[str, Any] | None
    """An outline of the data from which the model learned, unless that is today's."""

    def record(self) -> dict[str, Any]:
        """Its part of `run.json`."""
        own = self.changes.filter(time=self.time)["change"]
        counts = {kind.value: int((own == kind).sum()) for kind in Change}
        update = {"time": self.time, "entities": self.entities, "changes": counts, "misfits": self.misfits}
        return {"update": update, "trained_on": self.trained_on}


def waiting(changes: pl.DataFrame, verdicts: pl.DataFrame) -> pl.DataFrame:
    """The changes since which nobody has given a verdict on their source entity."""
    last = verdicts.unpivot(SIDES, index="time").group_by(source="value").agg(said=TIME.max())
    rows = changes.join(last, on="source", how="left", maintain_order="left")
    return rows.filter((pl.col("said") < TIME).fill_null(True)).drop("said")
