"""Write a run into its folder, and keep that in step with the verdicts."""

import json
import shutil
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import call
from pathlib import Path
from typing import Any

import polars as pl

from linkavenger.errors import RunFolderError
from linkavenger.matching.model_file import ModelFile
from linkavenger.parallel import side_by_side
from linkavenger.parquet import write_parquet
from linkavenger.profiles.profile import Records
from linkavenger.publishing.formats import LABELS, as_text, statements, write_lines
from linkavenger.publishing.mappings import IS_RELATION, last_verdicts, mappings_of
from linkavenger.publishing.matched import write_matched
from linkavenger.publishing.provenance import Provenance
from linkavenger.publishing.report import write_report
from linkavenger.publishing.worksheet import write_worksheets
from linkavenger.resolution.linkset import Linkset
from linkavenger.resolution.verdicts import SIDES
from linkavenger.runs.folder import (
    CHANGES,
    LINKS,
    MATCHED,
    MODEL,
    PROVENANCE,
    RECORD,
    RELATIONS,
    REPORT,
    RunFolder,
    before_refit,
)
from linkavenger.runs.log import VerdictLog
from linkavenger.runs.run import Run, results_of
from linkavenger.runs.stored import DESCRIPTIONS, StoredRun, fit_id


def save(run: Run, folder: RunFolder, replaced: str | None = None) -> Linkset:
    """Replace the folder's results with this run's. Gives them, with any verdicts that came meanwhile.

    An update names the fit that it `replaced`, which must still be the folder's.
    """
    tables = {"votes": run.linkset.votes, "identities": run.scope.identities, "neighbours": run.neighbours}
    for side, entities in zip(SIDES, run.linkset.entities, strict=True):
        profile, selection = getattr(run.profiles, side), getattr(run.scope, side)
        tables[f"{side}-entities"], tables[f"{side}-fields"] = entities, profile.fields
        tables[f"{side}-values"] = profile.values.drop("text_id", "scheme")
        tables[f"{side}-excluded"], tables[f"{side}-statements"] = selection.excluded, selection.triples.frame
    if run.linkset.rows:
        tables |= {"cells": run.linkset.rows[1].cells, "row-iris": run.linkset.rows[1].iris.to_frame()}
    if census := run.scope.target.triples.census:
        tables |= {"sample": census.sample.to_frame("iri"), "holders": census.holders}
    with folder.replacing({} if replaced else run.origins) as staged:
        if replaced and replaced != fit_id(json.loads((folder.path / RECORD).read_bytes())):
            raise RunFolderError(f"{folder.path} was changed while it was being updated. Update it again.")
        if run.account:
            tables["changes"] = run.account.changes
            own = run.account.changes.filter(time=run.account.time).drop("time")
            own.with_columns(as_text(LABELS), as_text(pl.col("why"))).write_csv(
                staged / CHANGES, include_bom=True
            )
        sides = run.profiles.source, run.profiles.target
        _write(run.record(), run.linkset, run.model, sides, tables, folder.path, staged)
    for outdated in folder.path.glob(before_refit("*")):
        shutil.rmtree(outdated, ignore_errors=True)
    unchanged = VerdictLog(folder.path).fingerprint() == run.verdicts_sha256
    return run.linkset if unchanged else current(folder.path).linkset


def current(path: Path, *names: str) -> StoredRun:
    """Load a run, having first applied to its folder any verdicts that its results do not reflect."""
    with RunFolder(path).reading() as record:
        if record["verdicts_sha256"] != VerdictLog(path).fingerprint():
            revise(path, StoredRun.load(path, *DESCRIPTIONS))
        return StoredRun.load(path, *names)


def revise(path: Path, run: StoredRun, model: ModelFile | None = None, **tables: pl.DataFrame) -> Linkset:
    """Write a run's results anew, under its log as it stands. The caller holds the folder still."""
    (log, fingerprint), sides = VerdictLog(path).read(), [run.records(side) for side in SIDES]
    linkset = run.linkset.under(log, VerdictLog(path, on_relations=True).read()[0])
    model = model or (ModelFile.read(path / MODEL) if run.record["format"] > 1 else None)
    with RunFolder(path).replacing({}) as staged:
        _write(run.record | {"verdicts_sha256": fingerprint}, linkset, model, sides, tables, path, staged)
    return linkset


def _write(
    record: dict[str, Any],
    linkset: Linkset,
    model: ModelFile | None,
    sides: Sequence[Records],
    tables: Mapping[str, pl.DataFrame],
    folder: Path,
    staged: Path,
) -> None:
    record = record | results_of(linkset)
    links, provenance = mappings_of(linkset), Provenance(record, f"{record['id']}#")
    state = {**tables, "pairs": linkset.table, "verdicts": linkset.log}
    if model:
        (staged / MODEL).write_text(model.text(), "utf-8")
    if linkset.proposals:
        state |= {"proposals": linkset.proposals.rows, "relation-verdicts": linkset.proposals.verdicts}
        write_lines(staged / RELATIONS, statements(links.filter(IS_RELATION)))
    about = provenance.of_votes(linkset.votes) + provenance.of_verdicts(last_verdicts(linkset), named=True)
    jobs: list[Callable[[], object]] = [
        lambda: write_lines(staged / PROVENANCE, provenance.of_links(links), provenance.of_run(), about),
        lambda: write_report(staged / REPORT, record, linkset, model, folder.resolve().name),
        lambda: write_lines(staged / LINKS, statements(links.filter(~IS_RELATION))),
        *(
            partial(write_parquet, table, staged / "state" / f"{name}.parquet")
            for name, table in state.items()
        ),
    ]
    if linkset.rows:
        jobs.append(partial(write_matched, staged / MATCHED, linkset.to_table(), linkset.rows[1].separator))
    side_by_side(call, jobs)
    # Last, so that a table which was saved in the meantime is seen to be edited.
    record |= write_worksheets(linkset, sides, folder, staged)
    (staged / RECORD).write_text(json.dumps(record, indent=2) + "\n")
