"""The stages, in order."""

from datetime import UTC, datetime
from os import PathLike
from pathlib import Path

from threadpoolctl import threadpool_limits

from linkavenger.blocking.lexical import lexical_candidates
from linkavenger.matching.matcher import match
from linkavenger.profiles.profile import build_profiles
from linkavenger.profiles.scope import choose
from linkavenger.progress import Steps, Watcher, unwatched
from linkavenger.publishing.results import save
from linkavenger.resolution.linkset import Linkset, resolve
from linkavenger.runs.folder import RunFolder
from linkavenger.runs.run import Run
from linkavenger.settings import Settings
from linkavenger.sources import Source, read


def link(
    source: Source,
    target: Source,
    settings: Settings | None = None,
    *,
    output: str | PathLike[str] | None = None,
    progress: Watcher = unwatched,
) -> Linkset:
    """Find the entities of `source` and `target` that are the same thing.

    Each is the path of an RDF file or an `rdflib.Graph`. With `output`, the run is also written to
    that folder. `progress` is told each step's name and the share of it that is done.
    """
    settings, started, step = settings or Settings(), datetime.now(UTC), Steps(progress)
    folder = None if output is None else RunFolder(Path(output))
    if folder:
        folder.check({})
    with step("reading source") as advance:
        ours = read(source, advance)
    with step("reading target") as advance:
        theirs = read(target, advance)
    origins = {"source": ours.origin, "target": theirs.origin}
    if folder:
        folder.check(origins)
    # BLAS threads would fight the pool's, and their number could change the rounding.
    with threadpool_limits(1, "blas"):
        with step("profiling"):
            scope = choose(ours, theirs, settings)
            profiles = build_profiles(scope)
        with step("blocking") as advance:
            candidates = lexical_candidates(profiles, advance)
        with step("matching") as advance:
            linkset = resolve(profiles, match(profiles, candidates, advance), scope.notes)
    if folder:
        with step("writing"):
            save(Run(linkset, profiles, origins, settings, started, datetime.now(UTC), step.seconds), folder)
    return linkset
