"""From a spooled target to the statements of its shortlist, with what is known of the rest."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from linkavenger.arrays import Ints
from linkavenger.errors import SourceError
from linkavenger.namespaces import EQUATING, OWL, TYPE, column_iri, expand
from linkavenger.profiles.edges import is_bare_graph, is_vocabulary
from linkavenger.profiles.scope import choose
from linkavenger.progress import Steps
from linkavenger.settings import Settings
from linkavenger.shortlist.prepared import source_index, target_index
from linkavenger.shortlist.search import AT_MOST, search
from linkavenger.shortlist.surroundings import Surroundings
from linkavenger.sources.neighbourhood import Spool, neighbourhood
from linkavenger.sources.reading import Reading
from linkavenger.sources.shelf import Shelf, Spooled, no_room
from linkavenger.sources.triples import Census, Triples, in_languages

LARGE, LARGER = 2_000_000, 8  # statements, and times the source's, past which a target is shortlisted
RELUCTANCE = 10  # times the first for a source that is linked by its neighbours, of which a shortlist has few
# The share of the entities that stand for all those that are no candidates, and how many at most.
SHARE, SAMPLE = 0.02, 40_000
IRI, PREDICATE, OBJECT = pl.col("iri"), pl.col("predicate"), pl.col("object")


@contextmanager
def shelf_for(
    source: Triples, settings: Settings, own: Path | None, owner: str | None
) -> Iterator[Shelf | None]:
    """Where a large target goes: the folder in the settings, the run's `own`, or one that is thrown away.

    The run's own is only for the target at the location of its `owner`, if it has one. A search by meaning
    and broader matches need the whole target, so with those there is none.
    """
    if settings.embedder or settings.relations:
        yield None
        return
    with ExitStack() as held:
        spare = Path(held.enter_context(TemporaryDirectory()), "target")
        shared = Path(settings.prepared) if settings.prepared else None
        shelf = Shelf(own or spare, max(LARGE, LARGER * len(source.frame)), held, shared, owner, spare)
        try:
            yield shelf
        except OSError as error:
            raise SourceError(no_room(shared or shelf.folder.parent, error)) from error


def shortlisted(
    source: Triples, target: Spooled, settings: Settings, named: Iterable[str], step: Steps
) -> Triples:
    """The source's candidates, the `named` entities and a sample, or the whole if that is not much more."""
    how, spool, prefixes = Reading.of("target", settings), target.spool, target.origin.prefixes
    hierarchy, classes = spool.classes(how.classes, prefixes)
    ignored = sorted({iri for name in settings.ignore for iri in (*expand(name, prefixes), column_iri(name))})
    examples = _examples(target, settings, ignored)
    ours = choose(source, Triples(examples, target.origin, pooled=True), settings).source
    large = LARGE * (RELUCTANCE if is_vocabulary(ours) or is_bare_graph(ours) else 1)
    least = SAMPLE + AT_MOST * len(ours.iris)
    if spool.count() <= max(large, LARGER * len(source.frame)) or (
        classes and spool.count(PREDICATE == TYPE, OBJECT.is_in(classes)) <= least
    ):
        return target.whole(how)
    with step("indexing target") as advance:
        shards = target_index(spool, classes, ignored, settings.language, advance)
    if (size := sum(shards.values())) <= least:
        return target.whole(how)
    with step("shortlisting") as advance:
        found = search(
            source_index(ours.triples.frame, ours.iris), list(shards), list(shards.values()), advance
        )
        entities = _listed(list(shards), size, found.candidates, _cited(source, spool, named))
    with step("describing"):
        around = neighbourhood(Surroundings(spool, entities["iri"], classes), entities["iri"])
    census = Census(size - len(entities), entities.filter("drawn", ~pl.col("found"))["iri"], found.holders)
    note = (
        f"{target.origin.name} has {size:,} entities. All were searched, and {len(entities):,} were "
        "compared in full: the candidates and a sample. The review can show only those."
    )
    origin = replace(target.origin, notes=(*target.origin.notes, note))
    frame = in_languages(pl.concat([hierarchy, examples, around]), how.languages)
    return Triples(frame, origin, entities["iri"], census=census)


def _examples(target: Spooled, settings: Settings, ignored: Sequence[str]) -> pl.DataFrame:
    """A statement for each class and predicate that the settings name, so that only a slip is refused."""
    spool, names = target.spool, {*settings.source_class, *settings.target_class}
    classes = (spool.classes([name], target.origin.prefixes) for name in sorted(names))
    parts = [
        pl.concat([hierarchy, spool.first((PREDICATE == TYPE) & OBJECT.is_in(iris))])
        for hierarchy, iris in classes
    ]
    return pl.concat(
        [spool.first(pl.lit(False)), *parts, *(spool.first(PREDICATE.eq(iri)) for iri in ignored)]
    )


def _cited(source: Triples, spool: Spool, named: Iterable[str]) -> pl.Series:
    """What the source or a verdict names, and what the target declares to be the same as that, or not."""
    frame = source.frame
    iris = pl.concat([frame.filter(~pl.col("literal"))["object"], frame["subject"].alias("object")])
    iris = iris.append(pl.Series(list(named), dtype=pl.String)).unique()
    stated = spool.referring(
        PREDICATE.is_in([*EQUATING, OWL + "differentFrom"]), OBJECT.is_in(iris.implode())
    )
    return iris.append(stated["subject"])


def _listed(files: list[Path], size: int, candidates: Ints, cited: pl.Series) -> pl.DataFrame:
    """iri, found, drawn. The same are drawn whatever the source is, and most again from a newer dump."""
    return (
        pl.scan_parquet(files, glob=False)
        .select(IRI)
        .with_row_index()
        .with_columns(
            found=pl.col("index").is_in(pl.Series(candidates, dtype=pl.UInt32).implode()),
            drawn=IRI.hash() < int(2**64 * min(SHARE, SAMPLE / size)),
        )
        .filter(pl.col("found") | pl.col("drawn") | IRI.is_in(cited.implode()))
        .collect(engine="streaming")
    )
