"""Train a run's model again with its verdicts, show what that would change, and apply it or take it back."""

import shutil
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path

import numpy as np
import polars as pl

from linkavenger.assignment import compete
from linkavenger.ensemble.consultation import Consultation
from linkavenger.errors import RunFolderError, SettingsError
from linkavenger.matching.matcher import Scores
from linkavenger.matching.model_file import ModelFile
from linkavenger.parquet import write_parquet
from linkavenger.progress import Steps, Watcher, unwatched
from linkavenger.publishing.results import current, revise
from linkavenger.resolution.changes import Changes, changes
from linkavenger.resolution.decisions import decide
from linkavenger.resolution.linkset import Linkset
from linkavenger.resolution.pairs import VOTED
from linkavenger.resolution.resolve import aligned_edges, resolve
from linkavenger.resolution.verdicts import DECIDED, IDS, VIA, Via
from linkavenger.review.rescoring import Scorer
from linkavenger.runs.folder import MODEL, RunFolder, before_refit
from linkavenger.runs.log import now
from linkavenger.runs.run import fit_of
from linkavenger.runs.stored import DESCRIPTIONS, StoredRun
from linkavenger.scoring import score

TABLES = "pairs", "neighbours"  # what a refit replaces, besides the model


@dataclass(frozen=True)
class Refit(Changes):
    """What another model would change. Nothing has changed until it is applied."""

    _folder: Path = field(repr=False)
    _replaced: str = field(repr=False)
    """The fit that the changes were measured against."""
    _after: StoredRun = field(repr=False)
    _model: ModelFile = field(repr=False)

    def apply(self) -> Linkset:
        """Make this the run's model, and give the links. Verdicts that came meanwhile count too."""
        with RunFolder(self._folder).reading():
            run = current(self._folder, "neighbours")
            if run.fit != self._replaced:
                raise RunFolderError(f"{self._folder} has had another model since this preview. Ask again.")
            then, afterwards = (len(state.record.get("refits", ())) for state in (run, self._after))
            kept = self._folder / before_refit(max(then, afterwards))
            if afterwards > then:
                kept.mkdir(exist_ok=True)
                shutil.copyfile(self._folder / MODEL, kept / MODEL)
                for name, table in zip(TABLES, (run.linkset.table, run.tables["neighbours"]), strict=True):
                    write_parquet(table, kept / f"{name}.parquet")
            linkset = revise(
                self._folder, self._after, self._model, neighbours=self._after.tables["neighbours"]
            )
            if afterwards < then:
                shutil.rmtree(kept)
        return linkset


def refit(run: str | PathLike[str], *, undo: bool = False, progress: Watcher = unwatched) -> Refit:
    """Train the model of the run in this folder again, with its verdicts. No language model is asked again.

    With `undo`, go back to the model from before the last refit. Either way, every verdict stays.
    """
    folder = Path(run)
    before = current(folder, *DESCRIPTIONS)
    after, model = _earlier(folder, before) if undo else _retrained(folder, before, Steps(progress))
    change = changes(before.linkset, after.linkset)
    return Refit(change.gained, change.lost, change.ends_audit, folder, before.fit, after, model)


def _retrained(folder: Path, run: StoredRun, step: Steps) -> tuple[StoredRun, ModelFile]:
    before = run.linkset
    if run.record["format"] == 1:
        raise SettingsError(
            f"{folder} was made by version 0.1.0. Link again, which learns from its verdicts."
        )
    if before.verdicts.filter(~VIA.is_in([Via.AUDIT, Via.KNOWN]), DECIDED).is_empty():
        raise SettingsError("This run has no verdicts to learn from yet. Those of an audit do not count.")
    scorer = Scorer.load(folder, to_train=True)
    scoring = score(scorer.profiles, scorer.blockers, scorer.settings, step, before.verdicts)
    unsearched = before.entities[0].filter("unsearched")["iri"].to_list()
    found = resolve(scorer.profiles, _voted(scoring.scores, before), scorer.settings, before.log, unsearched)
    edges = aligned_edges(scorer.profiles, scoring.aligned_edges)
    after = replace(before, table=found.table, rules=found.rules, aligned=found.aligned, aligned_edges=edges)
    refits = [
        *run.record.get("refits", ()),
        {"time": now(), "before": fit_of(before) | {"trained_on": run.record.get("trained_on")}},
    ]
    record = run.record | fit_of(after) | {"refits": refits, "trained_on": None}
    return StoredRun(record, after, run.tables | {"neighbours": scoring.neighbours}), scoring.model


def _earlier(folder: Path, run: StoredRun) -> tuple[StoredRun, ModelFile]:
    if not (refits := run.record.get("refits")):
        raise SettingsError("This run has had no refit since it was linked, so there is none to undo.")
    kept, record = (
        folder / before_refit(len(refits)),
        run.record | refits[-1]["before"] | {"refits": refits[:-1]},
    )
    with RunFolder(folder).reading():
        tables = {name: pl.read_parquet(kept / f"{name}.parquet", glob=False) for name in TABLES}
    tables["pairs"] = decide(
        tables["pairs"], run.linkset.verdicts, StoredRun.of(record, run.tables).linkset.rules
    )
    return StoredRun.of(record, run.tables | tables), ModelFile.read(kept / MODEL)


def _voted(scores: Scores, before: Linkset) -> Consultation:
    """The new scores, with what the votes said of the same pairs."""
    asked = before.table.filter((pl.col("decider").to_physical() > 0) | pl.col("failed"))
    if before.rules.alone:  # there each pair is scored both ways round
        asked = pl.concat([asked, asked.with_columns(source_id="target_id", target_id="source_id")])
    pairs = pl.DataFrame(
        [scores.pairs.source, scores.pairs.target], dict.fromkeys(IDS, pl.UInt32), orient="col"
    )
    rows = pairs.join(asked, on=IDS, how="left", maintain_order="left").select(
        pl.col("decider").to_physical(), "won", "failed", "vote_odds", "model_probability", voted=VOTED
    )
    decider, won, failed, shift, shares, voted = (c.fill_null(strategy="zero").to_numpy() for c in rows)
    if len(asked):
        competed = compete(scores.pairs, scores.log_odds + shift, scores.copies)
        scores = replace(
            scores, log_odds=scores.log_odds + shift, probability=np.where(voted, shares, competed)
        )
    return Consultation(scores, decider, won, failed, shift=shift)
