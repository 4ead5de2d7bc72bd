"""Count a source's statements. RDF is a set, so one that is repeated, in any graph or file, counts once."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

PARTS = 16  # files of hashes, of which one is in memory at a time: half a byte a statement


def distinct(frame: pl.DataFrame) -> int:
    """How many different statements there are among those in memory."""
    return frame.hash_rows().n_unique()


class Tally:
    """Counts statements as they pass, by hashes on disk, since most of a large dump may never be kept."""

    def __init__(self, folder: Path) -> None:
        self.files = [folder / f"{k}.hashes" for k in range(PARTS)]

    def counting(self, batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        """The same batches."""
        starts = np.arange(1, PARTS, dtype=np.uint64) * np.uint64(2**64 // PARTS)
        for batch in batches:
            hashes = np.sort(batch.hash_rows().to_numpy())
            for path, part in zip(self.files, np.split(hashes, hashes.searchsorted(starts)), strict=True):
                with path.open("ab") as file:
                    file.write(part.tobytes())
            yield batch

    def total(self) -> int:
        """How many different statements have passed."""
        return sum(pl.Series(np.fromfile(path, np.uint64)).n_unique() for path in self.files)
