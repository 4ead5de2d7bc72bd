"""The doubtful pairs, and any relations, as tables to fill in. One that was typed in is never replaced."""

import hashlib
import json
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

import polars as pl

from linkavenger.errors import PublishError
from linkavenger.profiles.profile import Records
from linkavenger.publishing.formats import LABELS, PROBABILITY, SOURCE, TARGET, as_text
from linkavenger.resolution.decisions import REVIEWER
from linkavenger.resolution.linkset import Linkset
from linkavenger.resolution.relations import DISMISSED, KEY, MEANINGS, RELATION
from linkavenger.resolution.verdicts import SIDES
from linkavenger.runs.folder import IMPORTED, RECORD, REVIEW
from linkavenger.runs.stored import StoredRun
from linkavenger.runs.tables import read_table

DETAILS = 5  # values of an entity
WORKSHEETS = {"worksheet": REVIEW, "relations_worksheet": "relations.csv"}  # by their keys in the record
UNWRITTEN: dict[str, Any] = {"file": None, "sha256": {}}
LIKELIEST_FIRST = -PROBABILITY.max().over("source"), SOURCE, -PROBABILITY, TARGET
BLANK = pl.lit(None, pl.String).alias("verdict")


def write_worksheets(
    linkset: Linkset, sides: Sequence[Records], folder: Path, staged: Path
) -> dict[str, Any]:
    """Write the tables. Gives their entries for the run's record."""
    record = json.loads((folder / RECORD).read_bytes()) if (folder / RECORD).exists() else {}
    tables = _doubtful(linkset, sides), _relations(linkset, sides) if linkset.proposals else None
    return {
        key: _write(table, name, record.get(key, UNWRITTEN)["sha256"], folder, staged)
        for (key, name), table in zip(WORKSHEETS.items(), tables, strict=True)
    }


def check_imported(folder: Path, run: StoredRun) -> None:
    """Refuse to go on without verdicts that were typed and then forgotten."""
    for key in WORKSHEETS:
        for name, written in run.record.get(key, UNWRITTEN)["sha256"].items():
            file = folder / name
            edited = file.exists() and sha256(file) != written and not (folder / imported_copy(file)).exists()
            if edited and (typed := read_table(file)) is not None and _has_news(typed, run.linkset):
                raise PublishError(
                    f"{file} has verdicts that are not imported. "
                    f"Run: linkavenger review {folder} --import {file}"
                )


def _has_news(typed: pl.DataFrame, linkset: Linkset) -> bool:
    news = len(linkset.located(typed.filter(RELATION.is_null())).join(linkset.verdicts, on=SIDES, how="anti"))
    if linkset.proposals:
        on_relations = linkset.oriented(typed.drop_nulls("relation"))
        news += len(on_relations.join(linkset.proposals.verdicts, on=KEY, how="anti"))
    return bool(news)


def _write(
    table: pl.DataFrame | None, usual: str, earlier: dict[str, str], folder: Path, staged: Path
) -> dict[str, Any]:
    """Write under the first name that is free. Gives that name, and the hashes of all written so far."""

    def is_free(name: str) -> bool:
        file = folder / name
        return (
            not file.exists() or sha256(file) == earlier.get(name) or (folder / imported_copy(file)).exists()
        )

    name, written = None, {}
    if table is not None:
        name = next(filter(is_free, (usual.replace(".", f"-{k}.") if k > 1 else usual for k in count(1))))
        table.write_csv(staged / name, include_bom=True)  # without the mark, Excel garbles every accent
        written = {name: sha256(staged / name)}
    outdated = [other for other in earlier if other != name and is_free(other)]
    for other in outdated:
        (folder / other).unlink(missing_ok=True)
    kept = {other: digest for other, digest in earlier.items() if other not in outdated}
    return {"file": name, "sha256": kept | written}


def _doubtful(linkset: Linkset, sides: Sequence[Records]) -> pl.DataFrame:
    rows = linkset.named(linkset.table.filter(outcome="doubtful")).sort(LIKELIEST_FIRST)
    agreed = as_text(pl.col("agreed").list.join("; "))
    return rows.select(as_text(LABELS), PROBABILITY, BLANK, SOURCE, TARGET, agreed, *_described(rows, sides))


def _relations(linkset: Linkset, sides: Sequence[Records]) -> pl.DataFrame:
    """Proposed ones too, since they are far less sure than links."""
    rows = linkset.relation_table.filter(pl.col("outcome") != DISMISSED, pl.col("decided_by") != REVIEWER)
    rows = rows.sort(*LIKELIEST_FIRST, RELATION)
    ours, theirs = (as_text(pl.col(f"{side}_label")) for side in SIDES)
    sentence = ours, RELATION.replace(MEANINGS).alias("meaning"), theirs
    return rows.select(
        *sentence,
        PROBABILITY,
        BLANK,
        SOURCE,
        RELATION,
        TARGET,
        "outcome",
        "evidence",
        *_described(rows, sides),
    )


def _described(rows: pl.DataFrame, sides: Sequence[Records]) -> list[pl.Expr]:
    return [
        as_text(pl.lit(details(records, rows[f"{side}_id"]))).alias(f"{side}_details")
        for side, records in zip(SIDES, sides, strict=True)
    ]


def details(records: Records, entities: pl.Series) -> pl.Series:
    """A few values besides the label, since namesakes cannot be told apart without."""
    values = records.values.filter(pl.col("entity").is_in(entities.implode()))
    values = values.with_columns(
        weight=records.fields["weight"].gather(values["field"]),
        label=records.entities["label"].gather(values["entity"]),
    )
    telling = values.filter(pl.col("weight") > 0, pl.col("text").ne_missing(pl.col("label")))
    joined = telling.group_by("entity").agg(
        pl.col("text").sort_by(-pl.col("weight"), "field", "text").head(DETAILS).str.head(60).str.join("; ")
    )
    return entities.to_frame("entity").join(joined, on="entity", how="left", maintain_order="left")["text"]


def imported_copy(file: Path) -> Path:
    """Where in a run folder an imported table is kept, with whatever else was typed in it."""
    return Path(IMPORTED, f"{sha256(file)[:16]}.csv")


def sha256(file: Path) -> str:
    """The hash of a file's bytes."""
    return hashlib.sha256(file.read_bytes()).hexdigest()
