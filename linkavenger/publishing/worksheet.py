"""The doubtful pairs, and any relations, as tables to fill in. One that was typed in is never replaced."""

import hashlib
import json
import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import polars as pl

from linkavenger.errors import PublishError, SourceError
from linkavenger.profiles.profile import Records
from linkavenger.publishing.formats import LABELS, PROBABILITY, SOURCE, TARGET, as_text
from linkavenger.resolution.linkset import Linkset
from linkavenger.resolution.pairs import REVIEWER
from linkavenger.resolution.relations import DISMISSED, MEANINGS, RELATION
from linkavenger.resolution.verdicts import SIDES
from linkavenger.runs.folder import IMPORTED, RECORD, REVIEW
from linkavenger.runs.stored import StoredRun
from linkavenger.runs.tables import read_table
from linkavenger.sources.archives import reading

DETAILS = 5  # values of an entity
WORKSHEETS = {"worksheet": REVIEW, "relations_worksheet": "relations.csv"}  # by their keys in the record
NAMES = r"(review|relations)(-[0-9]+)?\.csv"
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
    """Refuse to go on while a table has changes that were typed and then forgotten."""
    for file in _edited(folder, run.record):
        raise PublishError(
            f"{file} has changes that are not imported. Run: linkavenger review {folder} --import {file}\n"
            "If you do not want them, delete the file."
        )


def put_away(imported: Path, folder: Path) -> None:
    """Keep a table that was imported, and free the names of those in the folder that say the same."""
    (folder / IMPORTED).mkdir(exist_ok=True)

    def said(file: Path) -> set[tuple[object, ...]] | None:
        with suppress(SourceError):
            return None if (rows := read_table(file)) is None else set(rows.drop("line").rows())
        return None

    taken = said(imported)
    with reading(imported):
        shutil.copy(imported, kept := folder / IMPORTED / "incoming.csv")
        kept.replace(kept.with_stem(sha256(kept)[:16]))
    for file in _edited(folder, json.loads((folder / RECORD).read_bytes())):
        if said(file) == taken:
            file.replace(folder / IMPORTED / f"{sha256(file)[:16]}.csv")


def _edited(folder: Path, record: Mapping[str, Any]) -> list[Path]:
    """A spreadsheet program may save a table again after it was imported and its name was given up."""
    written = {
        name: digest for key in WORKSHEETS for name, digest in record.get(key, UNWRITTEN)["sha256"].items()
    }
    files = (file for file in sorted(folder.glob("*.csv")) if re.fullmatch(NAMES, file.name))
    return [file for file in files if sha256(file) != written.get(file.name)]


def _write(
    table: pl.DataFrame | None, usual: str, earlier: dict[str, str], folder: Path, staged: Path
) -> dict[str, Any]:
    """Write under the first name that is free. Gives that name, and the hashes of all written so far."""

    def is_free(name: str) -> bool:
        file = folder / name
        return not file.exists() or sha256(file) == earlier.get(name)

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


def sha256(file: Path) -> str:
    """The hash of a file's bytes."""
    return hashlib.sha256(file.read_bytes()).hexdigest()
