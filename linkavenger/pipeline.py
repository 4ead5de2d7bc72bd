"""The stages, in order."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from linkavenger.blocking.candidates import Blocker
from linkavenger.blocking.dense import dense_blocker
from linkavenger.blocking.embedding import Embedder
from linkavenger.blocking.lexical import lexical_blocker, shares_little_text
from linkavenger.cache import Cache
from linkavenger.cluster import on_cluster
from linkavenger.ensemble.consultation import Consultation
from linkavenger.errors import SettingsError
from linkavenger.inputs import gather
from linkavenger.matching.model_file import ModelFile
from linkavenger.profiles.profile import Profiles, build_profiles
from linkavenger.profiles.scope import choose
from linkavenger.progress import Steps, Watcher, unwatched
from linkavenger.publishing.results import save
from linkavenger.relations.proposals import propose
from linkavenger.resolution.linkset import Linkset
from linkavenger.resolution.relations import NO_RELATION_VERDICTS, Proposals
from linkavenger.resolution.resolve import aligned_edges, resolve
from linkavenger.resolution.verdicts import Via, in_force
from linkavenger.runs.changes import Account
from linkavenger.runs.folder import RunFolder
from linkavenger.runs.log import VerdictLog
from linkavenger.runs.run import Run
from linkavenger.scoring import score
from linkavenger.settings import Settings
from linkavenger.sources import Source
from linkavenger.updating.account import account
from linkavenger.updating.earlier import Comparison, Earlier, focus_of
from linkavenger.updating.misfits import check_fields

if TYPE_CHECKING:
    from linkavenger.ensemble.models import Models

TRY_AN_EMBEDDER = (
    "The two sides share little text. If they are in different languages, add "
    "--embedder sentence-transformers/LaBSE"
)
AUDIT_ENDED = (
    "The audit was of other links than these. Its verdicts still count, but its precision is not given."
)


def link(
    source: Source,
    target: Source,
    settings: Settings | None = None,
    *,
    output: str | PathLike[str] | None = None,
    progress: Watcher = unwatched,
) -> Linkset:
    """Find the entities of `source` and `target` that are the same thing.

    Each is a path, several paths, a URL, an `rdflib.Graph`, or a frame of Polars or pandas. With `output`,
    the run is also written to that folder. `progress` is told each step's name and the share that is done.
    """
    return _run({"source": source, "target": target}, _checked(settings), output, Steps(progress))


def dedupe(
    source: Source,
    settings: Settings | None = None,
    *,
    output: str | PathLike[str] | None = None,
    progress: Watcher = unwatched,
) -> Linkset:
    """Find the duplicates within one source: every pair of each cluster, once. Otherwise as `link`."""
    settings = _checked(settings)
    if (
        settings.target_class
        or settings.lookup
        or settings.relations
        or settings.cardinality not in ("auto", "n:m")
        or settings.voting != "evidence"
    ):
        raise SettingsError(
            "Deduplication takes no target_class, lookup, relations, cardinality or voting strategy."
        )
    return _run({"source": source}, settings, output, Steps(progress))


def updated(
    earlier: Earlier, sources: Mapping[str, Source], settings: Settings, step: Steps
) -> tuple[Linkset, Account]:
    """Run the stages again, and keep what they decided before wherever nothing has changed."""
    folder = RunFolder(earlier.folder)
    run, comparison = _stages(sources, settings, folder, step, earlier)
    assert comparison
    linkset = comparison.with_votes(run.linkset)
    changes = account(comparison, linkset, run.scope, run.profiles)
    with step("writing"):
        return save(replace(run, linkset=linkset, account=changes), folder, earlier.run.fit), changes


def _run(
    sources: Mapping[str, Source], settings: Settings, output: str | PathLike[str] | None, step: Steps
) -> Linkset:
    folder = None if output is None else RunFolder(Path(output))
    run, _ = _stages(sources, settings, folder, step)
    if not folder:
        return run.linkset
    with step("writing"):
        return save(run, folder)


def _stages(
    sources: Mapping[str, Source],
    settings: Settings,
    folder: RunFolder | None,
    step: Steps,
    earlier: Earlier | None = None,
) -> tuple[Run, Comparison | None]:
    started, comparison = datetime.now(UTC), None
    if settings.model:  # a slip costs no long work
        ModelFile.read(settings.model)
    workers = on_cluster(settings.cluster) if settings.cluster else nullcontext()
    with folder.cache() if folder else nullcontext(dict[str, bytes]()) as cache, workers:
        models = _models(settings, cache, step)
        embedder = Embedder(settings.embedder) if settings.embedder else None
        inputs = gather(sources, settings, folder, cache, step, earlier.run if earlier else None)
        with step("profiling"):
            scope = choose(*inputs.sides, settings)
            profiles = build_profiles(scope)
        if earlier:
            check_fields(earlier, profiles)
            with step("comparing"):
                comparison = earlier.compared(scope, profiles, inputs.origins)
        saved, kept = earlier.model if earlier else None, comparison.kept() if comparison else None
        notes = [*inputs.notes(profiles, settings.limit), *scope.notes, *profiles.notes]
        blockers = blockers_for(profiles, settings, embedder, cache, step)
        scoring = score(
            profiles, blockers, settings, step, in_force(inputs.log), saved, focus_of(kept) if kept else None
        )
        scores = scoring.scores
        result = models.consult(profiles, scores) if models else Consultation.skipped(scores)
    result = replace(result, shift=result.scores.log_odds - scores.log_odds)
    notes += [TRY_AN_EMBEDDER] if not (embedder or settings.lookup) and shares_little_text(profiles) else []
    notes += models.notes(result) if models else []
    hosts = models.hosts if models else ()
    linkset = resolve(profiles, result, settings, inputs.log, inputs.unsearched, hosts, notes, kept)
    rows = next(((k, side.rows) for k, side in enumerate(inputs.sides) if side.rows), None)
    linkset = replace(linkset, aligned_edges=aligned_edges(profiles, scoring.aligned_edges), rows=rows)
    if not linkset.audit and len(linkset.verdicts.filter(via=Via.AUDIT)):
        linkset = replace(linkset, notes=(*linkset.notes, AUDIT_ENDED))
    if settings.relations:
        with step("relating"):
            linkset = _with_relations(linkset, profiles, settings, folder)
    found = linkset, scope, profiles, scoring.model, scoring.neighbours, inputs.origins
    return Run(*found, settings, started, datetime.now(UTC), step.seconds, inputs.verdicts_sha256), comparison


def _with_relations(
    linkset: Linkset, profiles: Profiles, settings: Settings, folder: RunFolder | None
) -> Linkset:
    said = in_force(VerdictLog(folder.path, on_relations=True).read()[0]) if folder else NO_RELATION_VERDICTS
    proposals = Proposals(
        propose(profiles, linkset.table), linkset.oriented(said), settings.min_relation_probability
    )
    return replace(linkset, proposals=proposals)


def _models(settings: Settings, cache: Cache, step: Steps) -> Models | None:
    if not settings.llm:
        return None
    from linkavenger.ensemble.models import Models  # most runs need no HTTP client

    return Models(settings, cache, step)


def blockers_for(
    profiles: Profiles, settings: Settings, embedder: Embedder | None, cache: Cache, step: Steps
) -> list[Blocker]:
    """The ways to search that the settings ask for. The first gives the similarity that the model weighs."""
    blockers: list[Blocker] = []
    if settings.lexical or not (profiles.source and profiles.target):
        with step("blocking"):
            blockers.append(lexical_blocker(profiles))
    if embedder and profiles.source and profiles.target:
        with step("embedding") as advance:
            blockers.append(dense_blocker(profiles, embedder, cache, advance))
    return blockers


def _checked(settings: object) -> Settings:
    if not isinstance(settings, Settings | None):
        raise TypeError(
            f"settings must be a Settings, not {type(settings).__name__}. A run folder goes in output=."
        )
    return settings or Settings()
