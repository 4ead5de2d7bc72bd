"""Take verdicts from a filled-in table, or from another run's log. All of them, or none."""

import getpass
import shutil
from os import PathLike
from pathlib import Path

import polars as pl

from linkavenger.errors import SourceError
from linkavenger.progress import LOG
from linkavenger.publishing.results import current
from linkavenger.publishing.worksheet import imported_copy
from linkavenger.resolution.linkset import Linkset
from linkavenger.resolution.relations import RELATION, standing
from linkavenger.resolution.verdicts import (
    DECIDED,
    PAIR,
    SIDES,
    VERDICT,
    Verdict,
    Via,
    in_force,
    latest,
)
from linkavenger.runs.log import VerdictLog, now, read_log
from linkavenger.runs.tables import HEADINGS, read_table
from linkavenger.sources.dump import reading


def import_verdicts(run: str | PathLike[str], file: str | PathLike[str], reviewer: str | None = None) -> int:
    """Add the verdicts in a filled-in table or a `verdicts.jsonl` to a run. Gives how many were new.

    A table's verdicts are recorded under `reviewer`, by default the name of this user.
    """
    run, file = Path(run), Path(file)
    linkset, log = current(run).linkset, VerdictLog(run)
    logged = log.read()[0], VerdictLog(run, on_relations=True).read()[0]
    if file.suffix.lower() == ".jsonl":
        earlier = pl.concat(logged, how="diagonal")
        new = _carried(file, linkset).join(earlier, on=earlier.columns, how="anti", nulls_equal=True)
    else:
        typed = _typed(file, linkset, reviewer or getpass.getuser())
        said = latest(linkset.located(in_force(logged[0]))), standing(linkset.oriented(in_force(logged[1])))
        earlier = pl.concat(said, how="diagonal")
        new = typed.join(
            earlier, on=[*HEADINGS, "relation"], how="anti", nulls_equal=True, maintain_order="left"
        )
    if len(new):
        log.add(new)
    if file.suffix.lower() != ".jsonl":
        with reading(file):
            (copy := run / imported_copy(file)).parent.mkdir(exist_ok=True)
            shutil.copyfile(file, copy)
    current(run)
    return len(new)


def _carried(file: Path, linkset: Linkset) -> pl.DataFrame:
    """The data may have changed, so verdicts on entities that it lacks are kept for when they return."""
    rows = pl.concat([read_log(file), read_log(file, on_relations=True)], how="diagonal")
    found = linkset.located(rows)
    if found.is_empty():
        raise SourceError(f"No verdict in {file} is about a source and a target entity of this run.")
    if len(found) < len(rows):
        LOG.warning(
            f"Note: verdicts on entities that this run lacks, kept for later: {len(rows) - len(found):,}."
        )
    return rows


def _typed(file: Path, linkset: Linkset, reviewer: str) -> pl.DataFrame:
    if (rows := read_table(file)) is None:
        raise SourceError(
            f"{file} has no row with the headings source, target and verdict. Save review.csv as CSV."
        )
    if rows.is_empty():
        raise SourceError(
            f"{file} has no verdicts. Type accept or reject in its verdict column, and save it."
        )
    on_relations = bool(rows["relation"].count())
    if on_relations and not linkset.proposals:
        raise SourceError(
            f"{file} has verdicts on relations, and this run has none. Link again with --relations."
        )
    if on_relations and rows["relation"].has_nulls():
        raise SourceError(f"Some rows of {file} end before their relation. Nothing was imported.")
    found = linkset.oriented(rows) if on_relations else linkset.located(rows)
    for line, source, target, *_ in rows.join(found, on="line", how="anti").sort("line").head(1).rows():
        lacking = target if source in linkset.entities[0]["iri"] else source
        side = SIDES[lacking is target]
        raise SourceError(
            f"Row {line} of {file}: {lacking!r} is not a {side} entity of this run. Nothing was imported."
        )
    accepted = VERDICT == Verdict.ACCEPT
    both_ways = accepted & (RELATION.filter(accepted).n_unique().over(PAIR) > 1)
    torn = found.filter((VERDICT.n_unique().over(*PAIR, RELATION) > 1) | both_ways).sort(*SIDES, "line")
    if len(torn):
        lines = " and ".join(map(str, torn["line"][:2]))
        raise SourceError(f"Rows {lines} of {file} give one pair different verdicts. Nothing was imported.")
    via = Via.TABLE if found.filter(DECIDED)["verdict"].n_unique() > 1 else Via.LIST
    stamp = {"reviewer": reviewer, "time": now(), "via": via.value, "of": None}
    return (standing if on_relations else latest)(found).with_columns(
        **{name: pl.lit(value, pl.String) for name, value in stamp.items()}
    )
