"""The relations that wait for a reviewer, and the verdicts on them."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from linkavenger.errors import SettingsError
from linkavenger.publishing.worksheet import details
from linkavenger.relations.proposals import Kind
from linkavenger.resolution.relations import DISMISSED, KEY, RELATION_COLUMNS, standing
from linkavenger.resolution.verdicts import ANSWERS, IDS, SIDES, VERDICT, Verdict, Via, in_force
from linkavenger.review.desk import Desk
from linkavenger.runs.log import VerdictLog, now


@dataclass(frozen=True)
class RelationDesk:
    """Verdicts go straight to the log, and the `Desk` refits the run as it does for links."""

    desk: Desk

    def waiting(self) -> pl.DataFrame:
        """The proposed and doubtful relations with no verdict in the log right now, the likeliest first."""
        linkset = self.desk.snapshot.run.linkset
        said = standing(linkset.oriented(self._verdicts()))
        rows = linkset.relation_table.filter(pl.col("outcome") != DISMISSED).join(said, on=KEY, how="anti")
        rows = rows.join(said.filter(VERDICT == Verdict.ACCEPT), on=IDS, how="anti")
        return rows.sort(-pl.col("probability"), *KEY)

    def described(self, rows: pl.DataFrame) -> list[dict[str, Any]]:
        """Rows of `waiting`, with a few values of each end."""
        run = self.desk.snapshot.run
        return rows.with_columns(
            details(run.records(side), rows[f"{side}_id"]).alias(f"{side}_details") for side in SIDES
        ).to_dicts()

    def decide(self, source: str, relation: str, target: str, verdict: str) -> None:
        """Save a verdict."""
        if relation not in Kind or verdict not in ANSWERS:
            raise SettingsError("That is no verdict on a relation. Nothing was saved.")
        cells = source, target, verdict, self.desk.reviewer, now(), Via.PAGE, None, relation
        row = pl.DataFrame([cells], RELATION_COLUMNS, orient="row")
        if self.desk.snapshot.run.linkset.oriented(row).is_empty():
            raise SettingsError(f"{source} and {target} are not both in this run. Nothing was saved.")
        self._log.add(row)

    def last(self) -> dict[str, Any] | None:
        """This reviewer's latest verdict on the page, with the labels of its ends."""
        linkset = self.desk.snapshot.run.linkset
        own = linkset.oriented(self._verdicts().filter(via=Via.PAGE, reviewer=self.desk.reviewer)).tail(1)
        return next(own.with_columns(linkset.ends(own)).iter_rows(named=True), None)

    def undo(self, time: str) -> None:
        """Take back the verdict of that time."""
        undoing = {"verdict": Verdict.UNDO, "reviewer": self.desk.reviewer, "time": now(), "of": time}
        rows = self._verdicts().filter(time=time)
        self._log.add(rows.with_columns(**{name: pl.lit(str(value)) for name, value in undoing.items()}))
        self.desk.refit()  # or a rejected relation would not come back at once

    @property
    def _log(self) -> VerdictLog:
        return VerdictLog(self.desk.folder, on_relations=True)

    def _verdicts(self) -> pl.DataFrame:
        return in_force(self._log.read()[0])
