"""Keep a source that is too large for memory on the disk, so that it is parsed only once."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import polars as pl
from filelock import FileLock

from linkavenger.cache import key_of
from linkavenger.errors import SettingsError, SourceError
from linkavenger.sources.archives import reading
from linkavenger.sources.neighbourhood import Spool
from linkavenger.sources.reading import Reading
from linkavenger.sources.triples import Origin, Triples, in_languages
from linkavenger.version import __version__

RECORD = "prepared.json"  # written last, so that a folder without it is known to be unfinished


@dataclass(frozen=True)
class Spooled:
    """All the statements of a source, on the disk."""

    spool: Spool
    origin: Origin

    def whole(self, how: Reading) -> Triples:
        """In memory, as a small source is read."""
        spool = self.spool
        frame = spool.of_classes(how.classes, self.origin.prefixes) if how.classes else spool.select()
        return Triples(in_languages(frame, how.languages), self.origin)


@dataclass(frozen=True)
class Shelf:
    """A folder for one source of more than `limit` statements. It is locked until `held` is closed."""

    folder: Path
    limit: int
    held: ExitStack
    shared: Path | None
    """If given, it has a folder for each location, in place of the one above."""
    owner: str | None
    spare: Path
    """For a source from elsewhere than the `owner`, which may yet be refused."""

    def at(self, location: str | None, paths: Sequence[Path]) -> Shelf:
        """The shelf for the source at this location, which is read from these paths."""
        if not self.shared:
            return self if self.owner in (None, location) else replace(self, folder=self.spare)
        if any(self.shared.resolve().is_relative_to(path.resolve()) for path in paths):
            raise SettingsError(f"{self.shared} lies within the target. Give --prepared a folder outside it.")
        return replace(self, folder=self.shared / key_of(location)[:16])

    def find(self, files: Sequence[Path], how: Reading) -> Spooled | None:
        """What was made of the same bytes with the same settings."""
        if not self.folder.exists():
            return None
        self._lock()
        try:
            record = json.loads((self.folder / RECORD).read_bytes())
        except FileNotFoundError, ValueError:
            return None
        spool = Spool(self.folder)
        if (
            record["key"] != _key(files, list(map(_sha256, files)), how)
            or _parts(self.folder) != record["parts"]
        ):
            return None
        origin = Origin(**record["origin"])
        return Spooled(spool, replace(origin, notes=tuple(origin.notes), skipped=tuple(origin.skipped)))

    def fill(self, batches: Iterable[pl.DataFrame]) -> Spool:
        """In place of whatever it held."""
        try:
            self._lock()
            (self.folder / RECORD).unlink(missing_ok=True)
            shutil.rmtree(self.folder, ignore_errors=True)
            self.folder.mkdir()
            return Spool.of(batches, self.folder)
        except OSError as error:
            shutil.rmtree(self.folder, ignore_errors=True)
            raise SourceError(no_room(self.folder.parent, error)) from error

    def seal(
        self, spool: Spool, origin: Origin, files: Sequence[Path], hashes: list[str], how: Reading
    ) -> Spooled:
        """Let later runs `find` it. The `hashes` are of the files as they were read."""
        record = {"key": _key(files, hashes, how), "parts": _parts(self.folder), "origin": asdict(origin)}
        (self.folder / RECORD).write_text(json.dumps(record))
        return Spooled(spool, origin)

    def _lock(self) -> None:
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        self.held.enter_context(FileLock(self.folder.with_suffix(".lock").resolve(), is_singleton=True))


def no_room(folder: Path, error: OSError) -> str:
    """The message for a shelf that cannot be written."""
    return (
        f"Cannot keep the prepared target in {folder}: {error.strerror or error}. "
        "Make room there, or name another folder with --prepared."
    )


def _parts(folder: Path) -> dict[str, int]:
    return {file.name: file.stat().st_size for file in folder.glob("*.parquet")}


def _key(files: Sequence[Path], hashes: list[str], how: Reading) -> str:
    contexts = [_sha256(Path(context.rpartition("=")[2])) for context in how.contexts]
    settings = how.format, how.base, how.key, how.sheet, how.split, how.contexts, contexts
    return key_of(__version__, [file.name for file in files], hashes, settings)


def _sha256(file: Path) -> str:
    with reading(file), file.open("rb") as raw:
        return hashlib.file_digest(raw, "sha256").hexdigest()
