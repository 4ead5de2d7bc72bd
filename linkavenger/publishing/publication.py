"""From a run folder to a folder that can go on the web as it is."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from linkavenger.errors import PublishError, SettingsError, ViolationError
from linkavenger.publishing import formats, site
from linkavenger.publishing.gate.check import Findings, Gate
from linkavenger.publishing.gate.report import summary, write_report
from linkavenger.publishing.gate.shapes import Shapes
from linkavenger.publishing.mappings import IS_RELATION, last_verdicts, mappings_of
from linkavenger.publishing.options import PublishOptions
from linkavenger.publishing.predicates import suited
from linkavenger.publishing.provenance import Provenance
from linkavenger.publishing.results import current
from linkavenger.publishing.terms import vocabulary_file
from linkavenger.publishing.upload import GraphStore
from linkavenger.publishing.void import describe_linkset, lod_criteria
from linkavenger.publishing.worksheet import check_imported
from linkavenger.resolution.audit import Audit
from linkavenger.resolution.verdicts import SIDES
from linkavenger.runs.stored import StoredRun

VALIDATION = "validation"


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
    """The measured precision, if it describes the published links."""
    relations: int
    """The broader and narrower matches, which `links` does not count."""
    predicates: Mapping[str, int]
    """How many statements have each predicate, by its IRI."""


def publish(run: str | PathLike[str], output: str | PathLike[str], **options: Any) -> Publication:
    """Validate the links in the folder `run`, and write them with their metadata to `output`.

    The keywords are those of `PublishOptions`, of which `license` is required. Raises
    `ViolationError`, and publishes nothing, if a link is unsound and `drop_invalid` is not set.
    """
    chosen, run, output = PublishOptions(**options), Path(run), Path(output)
    site.check_replaceable(output)
    files = [chosen.shapes] if isinstance(chosen.shapes, str | PathLike) else chosen.shapes
    users = [Shapes.read(Path(file), chosen.shapes_timeout) for file in files]
    parts = "entities", *["statements"] * bool(users or not chosen.predicate)
    tables = [f"{side}-{part}" for side in SIDES for part in parts]
    stored = current(run, "identities", *tables)
    check_imported(run, stored)
    links, cardinality = _links(stored, run, chosen), _cardinality(stored, chosen)
    before = site.published_links(Path(chosen.since)) if chosen.since else None
    provenance = Provenance(stored.record, chosen.namespace("provenance.ttl", links))
    store = GraphStore(chosen.to, chosen.graph) if chosen.to and chosen.graph else None
    if store:
        store.check_replaceable([provenance.namespace, chosen.namespace("void.ttl", links)])
    sound, findings = _through(
        Gate(stored.tables, provenance, cardinality, users), links, chosen.drop_invalid, run / VALIDATION
    )
    linked = sound.filter(~IS_RELATION)
    if len(linked) < len(links.filter(~IS_RELATION)):  # the audit was of other links
        provenance = replace(provenance, record=stored.record | {"audit": None})
    stated = sound.select(*SIDES, predicate=pl.when(IS_RELATION).then("predicate"))
    verdicts = last_verdicts(stored.linkset).join(
        stated, on=stated.columns, how="semi", nulls_equal=True, maintain_order="left"
    )
    with site.replacing(output) as staged:
        lines = _write(staged, sound, verdicts, provenance, cardinality, chosen)
        changes = None if before is None else site.write_changes(staged, before, lines, chosen.graph)
        if store:
            store.replace([staged / name for name in ("links.ttl", "provenance.ttl", "void.ttl")])
    criteria = lod_criteria(sound, stored.record["inputs"], chosen)
    return Publication(
        len(linked),
        len(links) - len(sound),
        summary(findings),
        changes,
        criteria,
        stored.linkset.audit if provenance.record["audit"] else None,
        len(sound) - len(linked),
        dict(sound["predicate"].value_counts().sort("predicate").rows()),
    )


def _links(stored: StoredRun, run: Path, chosen: PublishOptions) -> pl.DataFrame:
    """The links and relations, with true labels only: a stand-in label is some field's value."""
    if stored.record["pilot"]:
        raise PublishError(f"The run in {run} is a pilot, made with --limit. Link the whole source first.")
    if stored.record["counts"]["error"]:
        raise PublishError(f"The run in {run} is unfinished, since some calls failed. Run the linking again.")
    links = (
        mappings_of(stored.linkset)
        .drop("source_label", "target_label")
        .filter(~IS_RELATION | chosen.relations)
    )
    if links.is_empty():
        raise PublishError(f"The run in {run} has no links to publish.")
    equal = pl.lit(chosen.predicate_iri or suited(links, stored.tables))
    links = links.with_columns(predicate=pl.when(IS_RELATION).then("predicate").otherwise(equal))
    for side in SIDES:
        labels = (
            stored.tables[f"{side}-entities"]
            .filter("named")
            .select(pl.col("iri").alias(side), pl.col("label").alias(f"{side}_label"))
        )
        links = links.join(labels, on=side, how="left", maintain_order="left")
    return links


def _cardinality(stored: StoredRun, chosen: PublishOptions) -> str:
    found = str(stored.record["cardinality"])
    if stored.record["cardinality_inferred"] and found != "1:1" and not chosen.cardinality:
        raise SettingsError(
            f"The cardinality {found} was inferred, and such links merge entities of one source. "
            f"If those are duplicates, say so with --cardinality {found}"
        )
    return chosen.cardinality or found


def _through(gate: Gate, links: pl.DataFrame, drop: bool, folder: Path) -> tuple[pl.DataFrame, Findings]:
    """The links that pass. What is left after dropping some is checked again."""
    first = latest = gate.check(links)
    held = [links.join(first.faulty, on="number")]
    while (
        drop
        and len(latest.faulty)
        and len(links := links.join(latest.faulty, on="number", how="anti", maintain_order="left"))
    ):
        latest = gate.check(links, first=False)
        held.append(links.join(latest.faulty, on="number"))
    try:
        write_report(first, pl.concat(held).sort("number"), folder)
    except OSError as error:
        raise PublishError(
            f"Cannot write the validation report in {folder}: {error.strerror or error}"
        ) from error
    if latest.violations:
        advice = "No set of links passes." if drop else "--drop-invalid would publish the rest."
        message = f"Nothing was published. Violations: {first.violations:,}; see {folder}. {advice}"
        raise ViolationError(message, summary(first))
    return links, first


def _write(
    folder: Path,
    links: pl.DataFrame,
    verdicts: pl.DataFrame,
    provenance: Provenance,
    cardinality: str,
    chosen: PublishOptions,
) -> pl.Series:
    today = datetime.now(UTC).date()
    linkset, lines = chosen.namespace("void.ttl", links) + "linkset", formats.statements(links)
    about = {"mapping_set_id": linkset, "license": chosen.license, "mapping_tool": "linkavenger"}
    about |= {"mapping_tool_version": provenance.record["linkavenger"], "publication_date": str(today)}
    formats.write_lines(folder / site.LINKS, lines)
    formats.write_lines(folder / "links.ttl", lines)
    formats.write_lines(folder / "links.nq", formats.statements(links, chosen.graph or linkset))
    formats.write_json_ld(folder / "links.jsonld", links)
    formats.write_sssom(folder / "links.sssom.tsv", links, about)
    formats.write_alignment(folder / "alignment.rdf", links, cardinality)
    formats.write_csv(folder / "links.csv", links)
    formats.write_lines(
        folder / "provenance.ttl",
        provenance.of_links(links),
        provenance.of_run(),
        provenance.of_verdicts(verdicts, chosen.name_reviewers),
    )
    void = describe_linkset(links, chosen, provenance.namespace + "activity", today)
    (folder / "void.ttl").write_text(void, encoding="utf-8")
    shutil.copyfile(vocabulary_file("linkavenger.ttl"), folder / "vocabulary.ttl")
    return lines
