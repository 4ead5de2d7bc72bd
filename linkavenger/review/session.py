"""One reviewer's work on one run. A verdict goes straight to the log, and the run in memory follows that."""

import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import polars as pl

from linkavenger.arrays import Ints
from linkavenger.errors import SettingsError
from linkavenger.publishing.results import current
from linkavenger.resolution.audit import Sample
from linkavenger.resolution.relations import RELATION, RELATION_COLUMNS
from linkavenger.resolution.verdicts import SIDES, Verdict, Via, in_force, undoing
from linkavenger.review import conflicts, queue
from linkavenger.review.conflicts import Answer, Conflicts, OverturnError
from linkavenger.runs.changes import waiting
from linkavenger.runs.log import VerdictLog, now
from linkavenger.runs.stored import DESCRIPTIONS, StoredRun


class Said(NamedTuple):
    """A verdict to save. Without a target it is on all pairs of the source entity."""

    source: str
    target: str | None
    verdict: Verdict
    relation: str | None = None


@dataclass(frozen=True)
class Snapshot:
    """The run under one state of the log."""

    run: StoredRun
    log_sha256: str

    @cached_property
    def case_ids(self) -> Ints:
        return queue.case_ids(self.run.linkset)

    def group_key(self, entity: int) -> str:
        """As in `cases`."""
        first = int(self.case_ids[entity])
        return f"{self.run.linkset.entities[0]['iri'][first]} {(self.case_ids == first).sum()}"

    @cached_property
    def open_pairs(self) -> pl.DataFrame:
        return queue.open_pairs(self.run.linkset)

    @cached_property
    def changes(self) -> pl.DataFrame:
        """What updates have done that nobody has given a verdict on since."""
        return waiting(self.run.changes, self.run.linkset.verdicts)

    @cached_property
    def cases(self) -> pl.DataFrame:
        return queue.ranked(self.run.linkset, self.open_pairs, self.case_ids, self.changes)

    @cached_property
    def sample(self) -> Sample:
        """The audit that is under way, or a new one."""
        linkset = self.run.linkset
        links = linkset.table.filter(outcome="linked")
        return linkset.audited or Sample.of(links.with_columns(linkset.ends(links)))


class Review:
    """Safe to use from several threads, and beside other reviewers of the same folder."""

    def __init__(self, folder: Path, reviewer: str) -> None:
        self.folder, self.reviewer = folder, reviewer
        self.log, self._on_relations = VerdictLog(folder), VerdictLog(folder, on_relations=True)
        self._deciding = threading.Lock()
        self.reload()

    def reload(self) -> None:
        """Take up the model of a rerun or a refit."""
        run = current(self.folder, *DESCRIPTIONS)
        with self._deciding:
            self.stored, self._snapshot = run, Snapshot(run, run.record["verdicts_sha256"])

    def snapshot(self) -> Snapshot:
        """The run with every verdict so far, whoever gave it. Its files may lag a moment behind."""
        with self._deciding:
            if self._snapshot.log_sha256 != self.log.fingerprint():
                (log, fingerprint), run = self.log.read(), self.stored
                linkset = run.linkset.under(
                    log, self._on_relations.read()[0] if run.linkset.proposals else None
                )
                self._snapshot = Snapshot(replace(run, linkset=linkset), fingerprint)
            return self._snapshot

    def decide(
        self,
        said: Sequence[Said],
        seen: Collection[str] = (),
        answer: Answer | None = None,
        audit: str | None = None,
        groups: Collection[str] = (),
    ) -> str:
        """Save the verdicts of one action, and give their time.

        They overturn only those verdicts whose times were `seen`, unless there is an `answer` to that.
        `audit` is the fingerprint of the sample that they are on, and `groups` has the keys of the groups.
        """
        linkset = self.stored.linkset
        with self.log.held():
            if audit and audit != self.snapshot().sample.fingerprint:
                raise SettingsError("The links have changed since this sample was drawn. Nothing was saved.")
            if groups and not self.snapshot().cases["key"].is_in(list(groups)).sum() == len(set(groups)):
                raise SettingsError("One of its groups has been merged or split since it was shown.")
            stamp = self.reviewer, now(), Via.AUDIT if audit else Via.PAGE, audit
            rows = pl.DataFrame(
                [(*row[:3], *stamp, row.relation) for row in said], RELATION_COLUMNS, orient="row"
            )
            found = self._conflicts(rows)
            if not answer and len(unseen := found.unseen(seen)):
                raise OverturnError(
                    unseen.with_columns(linkset.ends(unseen)),
                    found.opposite.is_empty() and not linkset.rules.alone,
                    bool(said[0].relation),
                )
            if not answer and found.moot:
                raise SettingsError('A decision on it stands, and "unsure" takes none back. Undo that first.')
            if answer != Answer.KEEP_BOTH:
                more = found.overruling()
                more = more.with_columns(linkset.ends(more)).select(*SIDES, "verdict")
                rows = pl.concat([more.join(rows.head(1).drop(more.columns), how="cross"), rows])
            self.log.add(rows)
        return stamp[1]

    def saved_last(self, said: Sequence[Said]) -> str | None:
        """The time of this reviewer's last action if it was this one, as when only its reply was lost."""
        own = self._own()
        last = own.filter(time=own["time"].last()) if len(own) else own
        saved = {(frozenset(row[:2]), *row[2:]) for row in last.select(Said._fields).rows()}
        return last["time"][0] if saved >= {(frozenset(row[:2]), *row[2:]) for row in said} else None

    def undo(self, time: str) -> None:
        """Take back this reviewer's action of that time, if it still stands."""
        with self.log.held():
            if len(rows := self._own().filter(time=time)):
                self.log.add(undoing(rows, self.reviewer, now()))

    def _own(self) -> pl.DataFrame:
        log = pl.concat([self.log.read()[0], self._on_relations.read()[0]], how="diagonal")
        return in_force(log).filter(pl.col("via").is_in([Via.PAGE, Via.AUDIT]), reviewer=self.reviewer)

    def _conflicts(self, rows: pl.DataFrame) -> Conflicts:
        linkset, related = self.stored.linkset, rows["relation"].count()
        found = linkset.oriented(rows) if related else linkset.located(rows.drop("relation"))
        if rows.is_empty() or len(found) < len(rows) or related not in (0, len(rows)):
            raise SettingsError("That verdict is not about entities of this run. Nothing was saved.")
        if len(rows.filter(pl.col("target").is_null(), RELATION.is_not_null() | conflicts.ACCEPTED)):
            raise SettingsError("That verdict lacks its second entity. Nothing was saved.")
        if related:
            return conflicts.of_relations(found, linkset.oriented(in_force(self._on_relations.read()[0])))
        verdicts = in_force(linkset.with_known(self.log.read()[0]))
        return conflicts.of_links(
            found, verdicts, linkset, self.snapshot().case_ids if linkset.rules.alone else None
        )
