"""Replies and vectors that outlive a run's results."""

import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from linkavenger.errors import RunFolderError


class SqliteCache:
    """A `Cache` in one file. What `update` was given survives a kill."""

    def __init__(self, path: Path) -> None:
        self.path, self.lock = path, threading.Lock()
        self.database: sqlite3.Connection | None = None

    def get(self, key: str) -> bytes | None:
        with (
            self._open() as database,
            closing(database.execute("SELECT value FROM cache WHERE key = ?", [key])) as rows,
        ):
            return next((bytes(value) for (value,) in rows), None)

    def update(self, entries: Mapping[str, bytes]) -> None:
        with self._open() as database, database:
            database.executemany("INSERT OR REPLACE INTO cache VALUES (?, ?)", entries.items())

    def close(self) -> None:
        with self.lock:
            if self.database:
                self.database.close()
            self.database = None

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        """Connect on first use, so that a run which fails early leaves no folder."""
        try:
            with self.lock:
                if not self.database:
                    self.path.parent.mkdir(parents=True, exist_ok=True)
                    self.database = sqlite3.connect(self.path, timeout=60, check_same_thread=False)
                    self.database.execute(
                        "CREATE TABLE IF NOT EXISTS cache (key TEXT PRIMARY KEY, value BLOB)"
                    )
                yield self.database
        except (OSError, sqlite3.Error) as error:
            raise RunFolderError(f"Cannot use the cache {self.path}: {error}") from error
