"""Keep a run's files so that they change together or not at all.

New files are written under `state/staged`. One rename to `state/ready` commits them, and they are
then moved into place. Whoever next takes the lock finishes a move that was interrupted.
"""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from linkavenger.errors import RunFolderError
from linkavenger.runs.cache import SqliteCache
from linkavenger.sources import Origin

FORMAT = 2
RECORD, MODEL = "run.json", "model.json"
LINKS, PROVENANCE, REVIEW, REPORT = "links.nt", "provenance.ttl", "review.csv", "report.html"
RELATIONS, PROPOSALS = "relations.nt", "state/proposals.parquet"
MATCHED, CELLS = "matched.csv", "state/cells.parquet"
CHANGES = "changes.csv"
OPTIONAL = {  # by their keys in the record
    "relations": (RELATIONS, PROPOSALS),
    "table": (MATCHED, CELLS),
    "shortlist": ("state/sample.parquet", "state/holders.parquet"),
    "update": (CHANGES, "state/changes.parquet"),
}
VERDICTS, VERDICTS_LOCK, IMPORTED = "verdicts.jsonl", "state/verdicts.lock", "state/imported"
CACHE, DOWNLOADS, PREPARED = "state/cache.sqlite", "state/downloads", "state/prepared"
LOCK, STAGED, READY = "state/run.lock", "state/staged", "state/ready"


def before_refit(number: int | str) -> str:
    """Where the model and the pairs from before a refit are kept, so that it can be undone."""
    return f"state/before-refit-{number}"


class RunFolder:
    """A folder that holds one run, or is about to."""

    def __init__(self, path: Path) -> None:
        self.path, self.downloads, self.prepared = path, path / DOWNLOADS, path / PREPARED / "target"

    def check(self, origins: Mapping[str, Origin], pilot: bool = False) -> None:
        """Refuse a folder that holds anything but an earlier run on the same sources."""
        with self._reported():
            # Verdicts may be put in a new folder, and a file manager may leave a hidden file there.
            names = [entry.name for entry in self.path.iterdir()] if self.path.exists() else []
            if not (names := [name for name in names if name not in (VERDICTS, ".DS_Store")]):
                return
            if (self.path / READY).exists():
                with self.reading():  # finishes an interrupted swap
                    pass
            if names == ["state"] and any(
                (self.path / name).exists() for name in (LOCK, CACHE, DOWNLOADS, PREPARED)
            ):
                return  # a first run was stopped before it had results
            record = self._record()
        if pilot and not record["pilot"]:
            raise RunFolderError(
                f"{self.path} holds a full run, which a pilot may not replace. Choose another folder."
            )
        if origins and origins.keys() != record["inputs"].keys():
            raise RunFolderError(f"{self.path} holds a run of other sources. Choose another folder.")
        for side, origin in origins.items():
            earlier = record["inputs"][side]
            if earlier["sha256"] != origin.sha256 and (
                not origin.location or earlier["location"] != origin.location
            ):
                raise RunFolderError(
                    f"{self.path} holds a run whose {side} is {earlier['location'] or earlier['name']}. "
                    f"If this is a newer copy, run: linkavenger update {self.path} --{side} NEW. "
                    "Otherwise choose another folder."
                )

    def location_of(self, side: str) -> str | None:
        """Where its run read a side from, or "" if not from a place. None if it holds no run."""
        if not (self.path / RECORD).exists():
            return None
        return self._record()["inputs"].get(side, {}).get("location") or ""

    def cache(self) -> AbstractContextManager[SqliteCache]:
        """Where replies and vectors are kept from one run to the next."""
        self.check({})
        return closing(SqliteCache(self.path / CACHE))

    @contextmanager
    def reading(self) -> Iterator[dict[str, Any]]:
        """Hold the results still, and give the run's record."""
        with self._reported():
            if not (self.path / READY).exists():
                self._record()
            with self._locked():
                yield self._record()

    @contextmanager
    def replacing(self, origins: Mapping[str, Origin]) -> Iterator[Path]:
        """Give an empty folder to write in. If that ends well, its files become the run's."""
        self.check(origins)
        with self._reported(), self._locked():
            self.check(origins)  # another run may have finished while this one waited
            staged = self.path / STAGED
            shutil.rmtree(staged, ignore_errors=True)
            (staged / "state").mkdir(parents=True)
            try:
                yield staged
                staged.rename(self.path / READY)
            finally:
                shutil.rmtree(staged, ignore_errors=True)
            self._move_in()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with FileLock((self.path / LOCK).resolve(), is_singleton=True):
            self._move_in()
            yield

    def _move_in(self) -> None:
        ready = self.path / READY
        if not ready.exists():
            return
        files = [file.relative_to(ready) for file in ready.rglob("*") if file.is_file()]
        files.sort(key=lambda file: (file.name == RECORD, file.suffix != ".csv"))
        # Old files go before any new one comes, so that not even a kill leaves a mixture in view.
        # The review file is first, because it is the one that a spreadsheet program may hold open.
        for file in files:
            (self.path / file).unlink(missing_ok=True)
        for key, names in OPTIONAL.items():
            if (
                (self.path / names[-1]).exists()
                and files
                and not json.loads((ready / RECORD).read_bytes()).get(key)
            ):
                for name in names:  # an earlier run's, which nothing replaces
                    (self.path / name).unlink(missing_ok=True)
        for file in files:
            (ready / file).rename(self.path / file)
        shutil.rmtree(ready)

    def _record(self) -> dict[str, Any]:
        try:
            record: dict[str, Any] = json.loads((self.path / RECORD).read_bytes())
            version, _ = int(record["format"]), record["linkavenger"]
        except FileNotFoundError, ValueError, KeyError, TypeError:
            raise RunFolderError(
                f"{self.path} is not a run folder: it has no {RECORD} from linkavenger."
            ) from None
        if version > FORMAT:
            raise RunFolderError(f"{self.path} was written by a newer linkavenger. Upgrade to use it.")
        return record

    @contextmanager
    def _reported(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RunFolderError(
                f"Cannot use {self.path} as a run folder: {error.strerror or error}"
            ) from error
