"""Gather all that a run starts from: the two sides, and what is already known of them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import polars as pl

from linkavenger.cache import Cache
from linkavenger.errors import SettingsError
from linkavenger.known import check_known, read_known
from linkavenger.profiles.profile import Profiles
from linkavenger.progress import Steps
from linkavenger.resolution.verdicts import NO_VERDICTS, SIDES, in_force
from linkavenger.runs.folder import RunFolder
from linkavenger.runs.log import VerdictLog
from linkavenger.runs.stored import StoredRun
from linkavenger.settings import Settings
from linkavenger.shortlist.target import shelf_for, shortlisted
from linkavenger.sources import Fetching, Origin, Reading, Source, Triples, read, read_or_spool
from linkavenger.sources.shelf import Spooled

BYTES = 450  # of memory at the peak of a run, for each statement that it holds


@dataclass(frozen=True)
class Inputs:
    """Under `source`, and `target` unless one source is deduplicated."""

    triples: Mapping[str, Triples]
    unsearched: frozenset[str]
    """The source entities for which a look-up failed."""
    log: pl.DataFrame
    """The known links, and then the log of verdicts."""
    verdicts_sha256: str

    @property
    def sides(self) -> tuple[Triples, Triples]:
        return self.triples["source"], self.triples.get("target", self.triples["source"])

    @property
    def origins(self) -> dict[str, Origin]:
        return {side: statements.origin for side, statements in self.triples.items()}

    def notes(self, profiles: Profiles, limit: int | None) -> list[str]:
        """What was read only in part, or cannot be used."""
        notes = [f"This is a pilot run on at most {limit:,} source entities."] if limit else []
        for side, origin in self.origins.items():
            notes += origin.notes
            notes += [
                f"Bad lines skipped in the {side}: {origin.skipped_lines:,}, listed in run.json. "
                f"The first is {first}"
                for first in origin.skipped[:1]
            ]
        return notes + check_known(in_force(self.log), profiles, pilot=bool(limit))


def _whole_of(side: str, triples: Mapping[str, Triples], settings: Settings) -> object:
    """What tells a side from another part of the same data."""
    how = Reading.of(side, settings)
    return triples[side].origin.sha256, how.classes, how.sheet, how.graph, how.where


def _check_memory(statements: int, step: Steps) -> None:
    """The estimate is rough, and a machine may swap, so the run goes on."""
    if (needed := BYTES * statements) < 2**30:
        return
    import psutil

    if needed > (total := psutil.virtual_memory().total):
        step.tell(
            f"This run may need {needed / 1e9:,.0f} GB of memory, and this machine has {total / 1e9:,.0f}. "
            "Name the classes to link, or link the source in parts. Make the larger side the target."
        )


def gather(
    sources: Mapping[str, Source],
    settings: Settings,
    folder: RunFolder | None,
    cache: Cache,
    step: Steps,
    earlier: StoredRun | None = None,
) -> Inputs:
    """Read the sources, or the source and what a look-up finds for it.

    The folder must suit them, unless they are to update its `earlier` run. Then they are fetched anew.
    """
    log, fingerprint = VerdictLog(folder.path).read() if folder else (NO_VERDICTS, "")
    log = pl.concat([read_known(settings.known), log])
    fetching, lookup = Fetching(cache, folder.downloads if folder else None), None
    if settings.lookup:
        from linkavenger.lookup.rounds import Lookup  # most runs need no HTTP client

        lookup = Lookup(
            sources["target"], settings, replace(fetching, advance=partial(step.watcher, "describing")), step
        )
    how = {s: replace(Reading.of(s, settings), refresh=settings.refresh or bool(earlier)) for s in sources}
    named = in_force(log).unpivot(SIDES)["value"].drop_nulls()
    with step("reading source") as advance:
        triples = {"source": read(sources["source"], how["source"], replace(fetching, advance=advance))}
    if "target" in sources and not lookup:
        owner = folder.location_of("target") if folder and not earlier else None
        with shelf_for(triples["source"], settings, folder.prepared if folder else None, owner) as shelf:
            with step("reading target") as advance:
                found = read_or_spool(
                    sources["target"], how["target"], replace(fetching, advance=advance), shelf
                )
            if isinstance(found, Spooled):
                before = earlier.linkset.entities[1]["iri"].to_list() if earlier else list[str]()
                found = shortlisted(triples["source"], found, settings, [*named, *before], step)
        triples["target"] = found
    if len(triples) == 2 and _whole_of("source", triples, settings) == _whole_of("target", triples, settings):
        raise SettingsError(
            f"{triples['source'].origin.name} is both the source and the target. "
            "To find the duplicates within one source, run: linkavenger dedupe SOURCE -o RUN"
        )
    _check_memory(sum(len(side.frame) for side in triples.values()), step)
    inputs = Inputs(triples, frozenset(), log, fingerprint)
    if folder and not earlier:
        folder.check(
            inputs.origins | ({"target": lookup.origin} if lookup else {}), pilot=bool(settings.limit)
        )
    if not lookup:
        return inputs
    earlier_records = (
        None if settings.refresh or not earlier else (earlier.records("source"), earlier.records("target"))
    )
    target, failed = lookup.find(triples["source"], named, earlier_records)
    return replace(inputs, triples=triples | {"target": target}, unsearched=failed)
