"""The index of a spooled target, which is kept beside it, and that of a source, which is not."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from linkavenger.cache import key_of
from linkavenger.namespaces import TYPE
from linkavenger.progress import Advance
from linkavenger.shortlist.index import BUCKETS, write_index
from linkavenger.sources.neighbourhood import Spool
from linkavenger.sources.triples import in_languages

ROOM = 4  # times the size of its statements that an index takes while it is made
SUBJECT, PREDICATE, OBJECT = pl.col("subject"), pl.col("predicate"), pl.col("object")


def target_index(
    spool: Spool, classes: list[str], ignored: list[str], languages: Sequence[str], advance: Advance
) -> dict[Path, int]:
    """The shards for these settings, with their numbers of entities. An earlier run may have left them."""
    folder = spool.folder / f"index-{key_of(classes, ignored, languages)[:16]}"
    if found := _shards_in(folder):
        return found
    needed = ROOM * sum(file.stat().st_size for file in spool.files)
    if needed > shutil.disk_usage(spool.folder).free:
        raise OSError(f"its index needs about {needed / 1e6:,.0f} MB more")
    shutil.rmtree(folder, ignore_errors=True)
    shutil.rmtree(work := spool.folder / "unfinished", ignore_errors=True)
    (work / "index").mkdir(parents=True)
    write_index(
        spool.files,
        lambda frame: in_languages(frame.filter(~PREDICATE.is_in(ignored)), languages),
        lambda frame: frame.filter(PREDICATE == TYPE, OBJECT.is_in(classes)) if classes else frame,
        work,
        work / "index",
        advance,
    )
    (work / "index").rename(folder)
    shutil.rmtree(work)
    return _shards_in(folder)


def source_index(statements: pl.DataFrame, iris: pl.Series) -> pl.DataFrame:
    """All its shards in one frame."""
    with TemporaryDirectory() as name:
        (index := Path(name, "index")).mkdir()
        write_index(
            Spool.of([statements], index.parent).files,
            lambda frame: frame,
            lambda frame: frame.filter(SUBJECT.is_in(iris.implode())),
            index.parent,
            index,
        )
        return pl.read_parquet(sorted(index.iterdir()), glob=False)


def _shards_in(folder: Path) -> dict[Path, int]:
    """None unless they are all there and whole. Each is named for its first and its last bucket."""
    files = sorted(folder.glob("*-*.parquet"))
    spans = (map(int, file.stem.split("-")) for file in files)
    if sum(last - first + 1 for first, last in spans) != BUCKETS:
        return {}
    try:
        return {file: pl.scan_parquet(file, glob=False).select(pl.len()).collect().item() for file in files}
    except pl.exceptions.PolarsError:
        return {}
