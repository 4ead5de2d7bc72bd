"""The verdicts of a run folder: one line of JSON each, only ever added to."""

import hashlib
import json
import os
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path

import polars as pl
from filelock import FileLock

from linkavenger.errors import RunFolderError, SourceError
from linkavenger.relations.proposals import Kind
from linkavenger.resolution.relations import RELATION, RELATION_COLUMNS
from linkavenger.resolution.verdicts import COLUMNS, ON_ENTITY, SIDES, Verdict, Via
from linkavenger.runs.folder import VERDICTS, VERDICTS_LOCK
from linkavenger.sources.archives import reading


def now() -> str:
    """The time of an action. It also tells that action's verdicts from all others."""
    return datetime.now(UTC).isoformat(timespec="microseconds")


def read_log(path: Path, on_relations: bool = False) -> pl.DataFrame:
    """A file's verdicts on links, or on relations. A last line that a kill cut short is left out."""
    with reading(path):
        return _parsed(path.read_bytes(), path, on_relations)


class VerdictLog:
    """The verdicts on links, or those on relations, which share the file.

    Safe to use from several threads and processes, and while a run is written.
    """

    def __init__(self, folder: Path, on_relations: bool = False) -> None:
        self.on_relations = on_relations
        self.path, self.lock = folder / VERDICTS, folder / VERDICTS_LOCK

    def fingerprint(self) -> str:
        return hashlib.sha256(self._content()).hexdigest()

    def read(self) -> tuple[pl.DataFrame, str]:
        """The rows, and the fingerprint of the file as they were read."""
        content = self._content()
        return _parsed(content, self.path, self.on_relations), hashlib.sha256(content).hexdigest()

    def held(self) -> AbstractContextManager[object]:
        """Keep other writers out, so that what is read is still all there is when a row is added."""
        return FileLock(self.lock.resolve(), is_singleton=True)

    def add(self, rows: pl.DataFrame) -> None:
        """When this returns, the rows are on the disk."""
        rows = rows.with_columns(source=pl.coalesce(SIDES), target=pl.when(~ON_ENTITY).then("target"))
        lines = [
            json.dumps({key: value for key, value in row.items() if value}, ensure_ascii=False) + "\n"
            for row in rows.select(*COLUMNS, pl.col("^relation$")).iter_rows(named=True)
        ]
        try:
            with self.held(), self.path.open("a+b") as file:
                whole = _whole(self._content())
                file.truncate(len(whole))
                file.write(b"\n" * (whole[-1:] not in b"\n") + "".join(lines).encode())
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise RunFolderError(f"Cannot save verdicts in {self.path}: {error.strerror}") from error

    def _content(self) -> bytes:
        with reading(self.path):
            return self.path.read_bytes() if self.path.exists() else b""


def _whole(content: bytes) -> bytes:
    start = content.rfind(b"\n") + 1
    return (
        content[:start]
        if content[start:].startswith(b"{") and not content.rstrip().endswith(b"}")
        else content
    )


def _parsed(content: bytes, path: Path, on_relations: bool) -> pl.DataFrame:
    rows = []
    for number, line in enumerate(_whole(content).split(b"\n"), 1):
        try:
            if line.strip():
                row = json.loads(line)
                verdict = Verdict(row["verdict"])
                paired = "target" in row or "relation" in row or verdict == Verdict.ACCEPT
                said = verdict, row["reviewer"], row["time"], Via(row["via"])
                ends = str(row["source"]), str(row["target"]) if paired else None
                cells = [*ends, *map(str, said), str(row.get("of", "")) or None]
                rows.append([*cells, Kind.named(str(row["relation"])).value if "relation" in row else None])
        except (ValueError, LookupError, TypeError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
            raise SourceError(f"Line {number} of {path} is not a verdict: {cause}") from error
    log = pl.DataFrame(rows, RELATION_COLUMNS, orient="row")
    return log.drop_nulls("relation") if on_relations else log.filter(RELATION.is_null()).drop("relation")
