"""From run folders to a folder that can go on the web as it is."""

import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from linkavenger.errors import PublishError, SettingsError, SourceError, ViolationError
from linkavenger.progress import LOG
from linkavenger.publishing import site
from linkavenger.publishing.earlier import Earlier
from linkavenger.publishing.editions import Edition
from linkavenger.publishing.files import TURTLE, write_linkset
from linkavenger.publishing.formats import STATEMENT, statements, write_lines
from linkavenger.publishing.gate.check import Gate
from linkavenger.publishing.gate.passage import Passage, through
from linkavenger.publishing.gate.report import summary, write_report
from linkavenger.publishing.gate.shapes import Shapes
from linkavenger.publishing.guard import guard
from linkavenger.publishing.mappings import IS_RELATION
from linkavenger.publishing.names import linkset_names
from linkavenger.publishing.options import PublishOptions, host
from linkavenger.publishing.provenance import Provenance
from linkavenger.publishing.publishable import Publishable
from linkavenger.publishing.terms import vocabulary_file
from linkavenger.publishing.upload import GraphStore
from linkavenger.publishing.void import Described, describe, lod_criteria
from linkavenger.resolution.audit import Audit

type Folder = str | PathLike[str]


class PublishedLinkset(NamedTuple):
    """One run's part of a publication."""

    name: str
    """Its folder within the site. Empty if the site has no other linkset."""
    run: Path
    links: int
    relations: int
    held_back: int
    audit: Audit | None


@dataclass(frozen=True)
class Publication:
    """What was published."""

    links: int
    held_back: int
    validation: str
    """Each shape with its focus nodes and results, as text."""
    changes: tuple[int, int] | None
    """The links added and withdrawn since the publication that was named."""
    lod_cloud: Mapping[str, bool | None]
    """The LOD Cloud's criteria. None where a linkset cannot tell."""
    audit: Audit | None
    """The measured precision, if it describes the published links. For several runs, see `linksets`."""
    relations: int
    """The broader and narrower matches, which `links` does not count."""
    predicates: Mapping[str, int]
    """How many statements have each predicate, by its IRI."""
    linksets: tuple[PublishedLinkset, ...]
    """One for each run, in their order."""
    withdrawn: Mapping[str, int]
    """How many statements of the earlier publications are gone, by cause."""


def publish(run: Folder | Iterable[Folder], output: Folder, **options: Any) -> Publication:
    """Validate the links in the folder `run`, or in several, and write them with their metadata to `output`.

    The keywords are those of `PublishOptions`, of which `license` is required. Nothing is published if a
    link is unsound and `drop_invalid` is not set, which raises `ViolationError`, or if many earlier links
    would go and `allow_withdrawals` is not set, which raises `WithdrawalError`.
    """
    folders, output = _folders(run), Path(output)
    each = PublishOptions.for_each(len(folders), options)
    chosen = each[0]
    site.check_replaceable(output)
    files = [chosen.shapes] if isinstance(chosen.shapes, str | PathLike) else chosen.shapes
    users = [Shapes.read(Path(file), chosen.shapes_timeout) for file in files]
    runs = [Publishable.load(folder, own) for folder, own in zip(folders, each, strict=True)]
    _check_targets(runs)

    store = GraphStore(chosen.to, chosen.graph) if chosen.to and chosen.graph else None
    earlier, since = _earlier(output, runs, store)
    names = linkset_names([run.links for run in runs], [publication.links for publication in earlier])
    namespace, provenances = _namespaces(runs, names)
    gates = [
        Gate(run.stored.tables, provenance, run.cardinality, users)
        for run, provenance in zip(runs, provenances, strict=True)
    ]
    passages = through(gates, [run.links for run in runs], chosen.drop_invalid)
    validation = _report(runs, passages)
    withdrawn = guard(earlier, runs, passages)

    links = pl.concat(passage.sound.select(*STATEMENT, IS_RELATION) for passage in passages).unique(STATEMENT)
    lines = statements(links)
    edition = Edition.new(namespace, lines)
    editions = [publication.edition for publication in earlier if publication.edition]
    described, published = [], []
    with site.replacing(output) as staged:
        for name, own, passage, provenance in zip(names, runs, passages, provenances, strict=True):
            sound, counts = _dated(passage.sound, earlier, edition.issued), _counts(name, own, passage)
            if not counts.audit:
                provenance = replace(provenance, record=own.stored.record | {"audit": None})
            linkset = Described(name, sound, own.options, provenance.namespace + "activity")
            iri = namespace + linkset.local("linkset")
            write_linkset(staged / name, iri, sound, own, provenance, edition.issued)
            described.append(linkset)
            published.append(counts)
        if len(runs) > 1:
            write_lines(staged / site.LINKS, lines)
        previous = max(editions, key=lambda found: found.time, default=None)
        void = describe(sorted(described, key=lambda linkset: linkset.name), namespace, edition, previous)
        (staged / site.VOID_FILE).write_text(void, encoding="utf-8")
        shutil.copyfile(vocabulary_file("linkavenger.ttl"), staged / "vocabulary.ttl")
        changes = None
        if since:
            changes = site.write_changes(
                staged, statements(since.links.unique(STATEMENT)), lines, chosen.graph
            )
        if store:
            parts = [staged / name / file for name in names for file in (TURTLE, site.PROVENANCE)]
            store.replace([*parts, staged / site.VOID_FILE])
    relations = len(links.filter(IS_RELATION))
    return Publication(
        len(links) - relations,
        sum(linkset.held_back for linkset in published),
        validation,
        changes,
        lod_criteria(described, [run.stored.record["inputs"] for run in runs]),
        published[0].audit if len(runs) == 1 else None,
        relations,
        dict(links["predicate"].value_counts().sort("predicate").rows()),
        tuple(published),
        withdrawn,
    )


def _folders(given: Folder | Iterable[Folder]) -> list[Path]:
    folders = [Path(given)] if isinstance(given, str | PathLike) else [Path(folder) for folder in given]
    if not folders:
        raise SettingsError("Give at least one run to publish.")
    for k, folder in enumerate(folders):
        if folder.resolve() in [other.resolve() for other in folders[:k]]:
            raise SettingsError(f"The run in {folder} is given twice.")
    return folders


def _check_targets(runs: Sequence[Publishable]) -> None:
    iris = {run.options.target_dataset for run in runs}
    if (
        len(runs) > 1
        and len(iris) == 1
        and all(iris)
        and len({host(run.links["target"]) for run in runs}) > 1
    ):
        raise SettingsError(
            "The runs have different targets. Give --target-dataset once for each run, in their order."
        )


def _earlier(
    output: Path, runs: Sequence[Publishable], store: GraphStore | None
) -> tuple[list[Earlier], Earlier | None]:
    """The publications in the folder, in `since` and in the graph; and the one in `since` again."""
    chosen, since, replaced = runs[0].options, None, None
    if chosen.since:
        site.restore(Path(chosen.since))
        since = Earlier.in_folder(Path(chosen.since))
    if (output / site.LINKS).exists() and not (chosen.since and output.samefile(chosen.since)):
        try:
            replaced = Earlier.in_folder(output)
        except SourceError as error:
            problem = f"The publication in {output} cannot be read. {str(error).rstrip('.')}."
            if not chosen.allow_withdrawals:
                raise PublishError(
                    f"{problem} Restore it from a copy, or add --allow-withdrawals to replace it "
                    "unchecked and lose its dates."
                ) from error
            LOG.warning(f"{problem} It is replaced unchecked.")
    uploaded = None
    if store:
        # A site may have had one run before and several now, or the reverse.
        alone = [chosen.namespace(site.VOID_FILE, run.links) for run in runs]
        uploaded = store.publication([*alone, *(chosen.site_namespace(run.links) for run in runs)])
    return [publication for publication in (replaced, since, uploaded) if publication], since


def _namespaces(runs: Sequence[Publishable], names: Sequence[str]) -> tuple[str, list[Provenance]]:
    """That of the VoID description, and each run's provenance in its own."""
    chosen = runs[0].options
    if len(runs) == 1:
        void, own = (chosen.namespace(file, runs[0].links) for file in (site.VOID_FILE, site.PROVENANCE))
        return void, [Provenance(runs[0].stored.record, own)]
    void = min(chosen.site_namespace(run.links) for run in runs)
    addresses = [chosen.address(f"{name}/{site.PROVENANCE}#") or f"{void}{name}/" for name in names]
    return void, [Provenance(run.stored.record, own) for run, own in zip(runs, addresses, strict=True)]


def _report(runs: Sequence[Publishable], passages: Sequence[Passage]) -> str:
    """Write the gate's findings into each run, and give their summary. Raises if a run did not pass."""
    texts, failed = [], []
    for run, passage in zip(runs, passages, strict=True):
        try:
            write_report(passage.findings, passage.held, run.reports)
        except OSError as error:
            raise PublishError(
                f"Cannot write the validation report in {run.reports}: {error.strerror or error}"
            ) from error
        texts.append(f"{run.folder}:\n" * (len(runs) > 1) + summary(passage.findings))
        if not passage.passed:
            failed.append(f"{passage.findings.violations:,}; see {run.reports}.")
    if failed:
        dropped = runs[0].options.drop_invalid
        advice = "No set of links passes." if dropped else "--drop-invalid would publish the rest."
        message = f"Nothing was published. Violations: {' And '.join(failed)} {advice}"
        raise ViolationError(message, "\n".join(texts))
    return "\n".join(texts)


def _dated(links: pl.DataFrame, earlier: Sequence[Earlier], today: str) -> pl.DataFrame:
    """Each link with the first date that any earlier publication gives it."""
    if not earlier:
        return links.with_columns(issued=pl.lit(today))
    dates = pl.concat(publication.links.select(*STATEMENT, "issued") for publication in earlier)
    first = dates.group_by(STATEMENT).agg(pl.col("issued").min())
    dated = links.join(first, on=STATEMENT, how="left", maintain_order="left")
    return dated.with_columns(pl.col("issued").fill_null(today))


def _counts(name: str, run: Publishable, passage: Passage) -> PublishedLinkset:
    relations = len(passage.sound.filter(IS_RELATION))
    # With a link held back, the audit was of other links.
    audited = run.stored.record["audit"] and passage.held.filter(~IS_RELATION).is_empty()
    audit = run.stored.linkset.audit if audited else None
    return PublishedLinkset(
        name, run.folder, len(passage.sound) - relations, relations, len(passage.held), audit
    )
