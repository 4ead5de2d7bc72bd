"""A finished run, read back from its folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from linkavenger.errors import RunFolderError
from linkavenger.runs.folder import RunFolder


@dataclass(frozen=True)
class StoredRun:
    """The record and the tables under `state/`, all from the same run."""

    record: dict[str, Any]
    tables: dict[str, pl.DataFrame]

    @classmethod
    def load(cls, folder: Path, *names: str) -> "StoredRun":
        """Read the named tables."""
        with RunFolder(folder).reading() as record:
            try:
                return cls(
                    record, {n: pl.read_parquet(folder / "state" / f"{n}.parquet", glob=False) for n in names}
                )
            except pl.exceptions.PolarsError as error:
                raise RunFolderError(f"The state of {folder} is damaged. Run the linking again.") from error
