"""Keep a table on the disk."""

import os
import re
from pathlib import Path

import polars as pl


def write_parquet(table: pl.DataFrame, path: Path, groups: int = 0) -> None:
    """Raises `OSError` for a full disk, which Polars would report as a fault of the format.

    With `groups`, a reader can skip that many parts of a sorted table.
    """
    size = len(table) // groups + 1 if groups else None
    try:
        table.write_parquet(path, compression="lz4", statistics=bool(groups), row_group_size=size)
    except pl.exceptions.ComputeError as error:
        if code := re.search(r"\(os error (\d+)\)", str(error)):
            raise OSError(int(code[1]), os.strerror(int(code[1]))) from error
        raise
