"""Take verdicts from a filled-in table, or from another run's log. All of them, or none."""

import getpass
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import polars as pl

from linkavenger.errors import SourceError
from linkavenger.progress import LOG
from linkavenger.publishing.results import current, revise
from linkavenger.publishing.worksheet import put_away
from linkavenger.resolution.changes import Changes, changes
from linkavenger.resolution.linkset import Linkset
from linkavenger.resolution.relations import KEY, RELATION, standing
from linkavenger.resolution.verdicts import (
    DECIDED,
    IDS,
    PAIR,
    SIDES,
    VERDICT,
    VIA,
    Verdict,
    Via,
    in_force,
    latest,
    on_pairs,
    undoing,
)
from linkavenger.runs.folder import RunFolder
from linkavenger.runs.log import VerdictLog, now, read_log
from linkavenger.runs.stored import DESCRIPTIONS
from linkavenger.runs.tables import read_table


@dataclass(frozen=True)
class Imported:
    """What an import did."""

    verdicts: int
    """How many were new."""
    replaced: pl.DataFrame
    """The earlier decisions that no longer stand: the labels of both ends, verdict, reviewer, and `now`."""
    links: Changes


def import_verdicts(run: str | PathLike[str], file: str | PathLike[str], reviewer: str | None = None) -> int:
    """Add the verdicts in a filled-in table or a `verdicts.jsonl` to a run. Gives how many were new.

    A table's verdicts are recorded under `reviewer`, by default the name of this user.
    """
    return imported(Path(run), Path(file), reviewer or getpass.getuser()).verdicts


def imported(folder: Path, file: Path, reviewer: str) -> Imported:
    """As `import_verdicts`, with what that changed."""
    log, is_log = VerdictLog(folder), file.suffix.lower() == ".jsonl"
    with RunFolder(folder).reading():
        run = current(folder, *DESCRIPTIONS)
        before = run.linkset
        with log.held():
            logged = pl.concat(
                [log.read()[0], VerdictLog(folder, on_relations=True).read()[0]], how="diagonal"
            )
            if is_log:
                new = _carried(file, before).join(logged, on=logged.columns, how="anti", nulls_equal=True)
            else:
                new = _news(_typed(file, before, reviewer), in_force(logged), before)
            if len(new):
                log.add(new)
        if not is_log:
            put_away(file, folder)
        after = revise(folder, run)
    said = len(new) if is_log else len(new.filter(VERDICT != Verdict.UNDO))
    return Imported(said, _replaced(before, after), changes(before, after))


def _standing(linkset: Linkset, verdicts: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    """The last word on each pair, these `pairs` included, and on each relation."""
    on_links = on_pairs(linkset.located(verdicts.filter(RELATION.is_null())), pairs, linkset.rules.alone)
    return pl.concat([on_links, standing(linkset.oriented(verdicts.drop_nulls("relation")))], how="diagonal")


def _news(typed: pl.DataFrame, logged: pl.DataFrame, linkset: Linkset) -> pl.DataFrame:
    """The rows that differ from what stands. "Unsure" takes back what this reviewer imported earlier."""
    reviewer, time = typed.select("reviewer", "time").row(0)
    earlier = logged.filter(DECIDED, VIA.is_in([Via.TABLE, Via.LIST]), reviewer=reviewer)
    about = [*SIDES, "relation"]
    withdrawn = earlier.join(typed.filter(~DECIDED), on=about, how="semi", nulls_equal=True)
    logged = logged.join(withdrawn, on=[*about, "time"], how="anti", nulls_equal=True, maintain_order="left")
    stands = _standing(linkset, logged, typed)
    # Where a decision stands, "unsure" would change nothing.
    void = pl.concat([stands, stands.with_columns(verdict=pl.lit(Verdict.UNSURE.value))])
    new = typed.join(void, on=[*KEY, "verdict"], how="anti", nulls_equal=True, maintain_order="left")
    return pl.concat([undoing(withdrawn, reviewer, time), new], how="diagonal")


def _replaced(before: Linkset, after: Linkset) -> pl.DataFrame:
    def decisions(linkset: Linkset) -> pl.DataFrame:
        related = [linkset.proposals.verdicts] if linkset.proposals else []
        rows = pl.concat(
            [linkset.verdicts.with_columns(relation=pl.lit(None, pl.String)), *related], how="diagonal"
        )
        return _standing(linkset, rows, after.verdicts.drop_nulls(IDS)).select(*KEY, VERDICT, "reviewer")

    now_said = decisions(after).select(*KEY, now=VERDICT)
    both = decisions(before).filter(DECIDED).join(now_said, on=KEY, how="left", nulls_equal=True)
    both = both.filter(VERDICT.ne_missing(pl.col("now"))).sort(KEY)
    return both.with_columns(*before.ends(both), pl.col("now").fill_null("no verdict"))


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
