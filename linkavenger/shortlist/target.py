"""From a spooled target to the statements of its shortlist, with what is known of the rest."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from linkavenger.cache import key_of
from linkavenger.errors import SourceError
from linkavenger.namespaces import TYPE, column_iri, expand
from linkavenger.profiles.scope import choose
from linkavenger.progress import Advance, Steps
from linkavenger.settings import Settings
from linkavenger.shortlist.index import BUCKETS, write_index
from linkavenger.shortlist.search import AT_MOST, search
from linkavenger.shortlist.surroundings import Surroundings
from linkavenger.sources import Source, is_url
from linkavenger.sources.neighbourhood import Spool, neighbourhood
from linkavenger.sources.reading import Reading
from linkavenger.sources.shelf import Shelf, Spooled, no_room
from linkavenger.sources.triples import Census, Triples, in_languages, to_columns

LARGE, LARGER = 2_000_000, 8  # statements, and times the source's, past which a target is shortlisted
# The share of the entities that stand for all those that are no candidates, and how many at most.
SHARE, SAMPLE = 0.02, 40_000
ROOM = 4  # times the size of its statements that an index takes while it is made
SUBJECT, PREDICATE, OBJECT = pl.col("subject"), pl.col("predicate"), pl.col("object")


@contextmanager
def shelf_for(
    target: Source, source: Triples, settings: Settings, own: Path | None
) -> Iterator[Shelf | None]:
    """Where a large target goes: the folder in the settings, the run's `own`, or one that is thrown away.

    A search by meaning and broader matches need the whole target, so with those there is none.
    """
    if settings.embedder or settings.relations:
        yield None
        return
    with ExitStack() as held:
        if settings.prepared:
            names = (
                [target]
                if isinstance(target, str | PathLike)
                else target
                if isinstance(target, Sequence)
                else []
            )
            own = Path(
                settings.prepared, key_of([str(n if is_url(n) else Path(n).resolve()) for n in names])[:16]
            )
        folder = own or Path(held.enter_context(TemporaryDirectory()), "target")
        try:
            yield Shelf(folder, max(LARGE, LARGER * len(source.frame)), held)
        except OSError as error:
            raise SourceError(no_room(folder, error)) from error


def shortlisted(
    source: Triples, target: Spooled, settings: Settings, named: Iterable[str], step: Steps
) -> Triples:
    """The source's candidates, the `named` entities and a sample, or the whole if that is not much more."""
    how, spool = Reading.of("target", settings), target.spool
    if spool.count() <= max(LARGE, LARGER * len(source.frame)):  # it was prepared for a smaller source
        return target.whole(how)
    nobody = Triples(to_columns(iter(())), target.origin, pooled=True)
    ours = choose(source, nobody, settings).source
    hierarchy, classes = spool.classes(how.classes, target.origin.prefixes)
    least = SAMPLE + AT_MOST * len(ours.iris)
    if classes and spool.count(PREDICATE == TYPE, OBJECT.is_in(classes)) <= least:
        return target.whole(how)
    with step("indexing target") as advance:
        files = _index(target, classes, settings, advance)
    lengths = [pl.scan_parquet(file, glob=False).select(pl.len()).collect().item() for file in files]
    if sum(lengths) <= least:
        return target.whole(how)
    with step("shortlisting") as advance:
        found = search(_index_of(ours.triples.frame, ours.iris), files, lengths, advance)
        cited = pl.concat(
            [pl.Series(list(named), dtype=pl.String), source.frame.filter(~pl.col("literal"))["object"]]
        )
        # The same entities are drawn whatever the source is, and most of them again from a newer dump.
        entities = (
            pl.scan_parquet(files, glob=False)
            .select("iri")
            .with_row_index()
            .with_columns(
                found=pl.col("index").is_in(pl.Series(found.candidates, dtype=pl.UInt32).implode()),
                drawn=pl.col("iri").hash() < int(2**64 * min(SHARE, SAMPLE / sum(lengths))),
            )
            .filter(pl.col("found") | pl.col("drawn") | pl.col("iri").is_in(cited.unique().implode()))
            .collect(engine="streaming")
        )
    with step("describing"):
        frame = pl.concat(
            [hierarchy, neighbourhood(Surroundings(spool, entities["iri"], classes), entities["iri"])]
        )
    sample = entities.filter("drawn", ~pl.col("found"))["iri"]
    census = Census(sum(lengths) - len(entities), sample, found.holders)
    note = (
        f"{target.origin.name} has {sum(lengths):,} entities. All were searched, and {len(entities):,} were "
        "compared in full: the candidates and a sample. The review can show only those."
    )
    origin = replace(target.origin, notes=(*target.origin.notes, note), unlisted=census.unlisted)
    return Triples(in_languages(frame, how.languages), origin, entities["iri"], census=census)


def _index(target: Spooled, classes: list[str], settings: Settings, advance: Advance) -> list[Path]:
    """The shards of the index for these settings, which an earlier run may have left."""
    ignored = sorted(
        {iri for name in settings.ignore for iri in (*expand(name, target.origin.prefixes), column_iri(name))}
    )
    folder = target.spool.folder / f"index-{key_of(classes, ignored, settings.language)[:16]}"
    if not (files := _shards_in(folder)):
        needed = ROOM * sum(file.stat().st_size for file in target.spool.files)
        if needed > shutil.disk_usage(target.spool.folder).free:
            raise OSError(f"its index needs about {needed / 1e6:,.0f} MB more")
        shutil.rmtree(folder, ignore_errors=True)
        shutil.rmtree(work := target.spool.folder / "unfinished", ignore_errors=True)
        (work / "index").mkdir(parents=True)
        write_index(
            target.spool.files,
            lambda frame: in_languages(frame.filter(~PREDICATE.is_in(ignored)), settings.language),
            lambda frame: frame.filter(PREDICATE == TYPE, OBJECT.is_in(classes)) if classes else frame,
            work,
            work / "index",
            advance,
        )
        (work / "index").rename(folder)
        shutil.rmtree(work)
    return files or _shards_in(folder)


def _shards_in(folder: Path) -> list[Path]:
    """None unless they are all there. Each is named for its first and its last bucket."""
    files = sorted(folder.glob("*-*.parquet"))
    spans = (map(int, file.stem.split("-")) for file in files)
    return files if sum(last - first + 1 for first, last in spans) == BUCKETS else []


def _index_of(statements: pl.DataFrame, iris: pl.Series) -> pl.DataFrame:
    with TemporaryDirectory() as name:
        (index := Path(name, "index")).mkdir()
        files = Spool.of([statements], index.parent).files
        write_index(
            files,
            lambda frame: frame,
            lambda frame: frame.filter(SUBJECT.is_in(iris.implode())),
            index.parent,
            index,
        )
        return pl.read_parquet(sorted(index.iterdir()), glob=False)
